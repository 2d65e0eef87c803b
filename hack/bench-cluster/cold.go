package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lastcall/timeline"
)

const coldCase = "healthy"

func (b *bench) cold(ctx context.Context) ([]row, error) {
	clusters, err := exec.CommandContext(ctx, b.kind, "get", "clusters").Output()
	if err != nil {
		return nil, fmt.Errorf("%s (`go build -o bin/kind sigs.k8s.io/kind` makes it): %w", b.kind, err)
	}
	if slices.Contains(strings.Fields(string(clusters)), b.cluster.Name) {
		return nil, fmt.Errorf("the cluster %s exists", b.cluster.Name)
	}
	ours, theirs := make([]time.Duration, b.runs), make([]time.Duration, b.runs)
	for i := range b.runs {
		if theirs[i], err = b.byHand(ctx); err != nil {
			return nil, err
		}
		if ours[i], err = b.toFirstRequest(ctx); err != nil {
			return nil, err
		}
	}
	return []row{{
		"from no cluster to the first request", seconds(median(ours)), "by hand " + seconds(median(theirs)),
		timesFaster(median(ours), median(theirs)), "1.5 times",
	}}, nil
}

// toFirstRequest ends when a request has been served through the Service.
func (b *bench) toFirstRequest(ctx context.Context) (time.Duration, error) {
	r, began, _, err := b.runUntil(ctx, coldCase, "Step 1", true)
	if err != nil {
		return 0, err
	}
	for request := range r.Requests.All() {
		if request.Outcome == timeline.OK && request.Conn != timeline.Probe {
			return r.Header.Started.Add(request.End).Sub(began), nil
		}
	}
	return 0, errors.New("no request was served")
}

// byHand ends when the pods are ready, with no client in the cluster yet and no request sent.
func (b *bench) byHand(ctx context.Context) (took time.Duration, err error) {
	scenario, err := b.write(coldCase)
	if err != nil {
		return 0, err
	}
	run := func(ctx context.Context, words ...string) error {
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(b.out, "kubeconfig"), "KIND_CLUSTER_NAME="+b.cluster.Name)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, output)
		}
		return nil
	}
	defer func() { err = errors.Join(err, run(context.WithoutCancel(ctx), b.kind, "delete", "cluster")) }()
	began := time.Now()
	for _, words := range [][]string{
		{b.kind, "create", "cluster", "--image=" + os.Getenv("LASTCALL_NODE_IMAGE")},
		{b.kind, "load", "docker-image", "lastcall-fixture:latest"},
		{"kubectl", "apply", "-f", filepath.Join(filepath.Dir(scenario), "app.yaml")},
		{"kubectl", "rollout", "status", "--timeout=3m", "deployment/app"},
	} {
		if err := run(ctx, words...); err != nil {
			return 0, err
		}
	}
	return time.Since(began), nil
}
