package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kind "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/log"
	"sigs.k8s.io/yaml"

	"lastcall"
)

// stages is told of each stage that kind begins, by the log. kind goes on when it returns.
type stages struct {
	log.NoopLogger
	log.NoopInfoLogger
	begin func(name string)
}

func (s stages) V(log.Level) log.InfoLogger {
	return s
}

func (s stages) Infof(format string, args ...any) {
	if strings.Contains(format, "•") {
		s.begin(fmt.Sprint(args...))
	}
}

// create makes the kind cluster, and meanwhile does all that needs only its nodes or its API server.
func (c *Cluster) create(ctx context.Context) error {
	config, err := c.kindConfig()
	if err != nil {
		return err
	}
	meanwhile, running := errgroup.WithContext(ctx)
	var hasNodes atomic.Bool
	started := &kindCluster{name: c.kind.name, engine: c.kind.engine, provider: c.kind.provider}
	sign := sync.OnceValue(func() (err error) {
		if started.nodes, err = started.provider.ListInternalNodes(started.name); err != nil {
			return err
		}
		return c.tenancy.sign(started.nodes)
	})
	overlap := sync.OnceFunc(func() {
		meanwhile.Go(func() error {
			if err := sign(); err != nil {
				return err
			}
			meanwhile.Go(func() error { c.preload(running, started); return nil })
			if c.options.Config != "" {
				return nil
			}
			return started.prime(running)
		})
	})
	provider := c.kind.engine.provider(kind.ProviderWithLogger(stages{begin: func(name string) {
		switch {
		case strings.HasPrefix(name, "Preparing nodes"):
			hasNodes.Store(true)
		case strings.HasPrefix(name, "Writing configuration"):
			_ = sign() // overlap gives its error
		case strings.HasPrefix(name, "Starting control-plane"):
			overlap()
		}
	}}))
	meanwhile.Go(func() error {
		err := c.kind.abortable(running, &hasNodes, func(kubeconfig string) error {
			return provider.Create(started.name, config, kind.CreateWithNodeImage(c.options.NodeImage), kind.CreateWithKubeconfigPath(kubeconfig))
		})
		if err == nil {
			overlap()
		}
		return err
	})
	if err := meanwhile.Wait(); err != nil {
		return err
	}
	c.kind = started
	return nil
}

// abortable runs kind, which takes no context but fails soon once its nodes are gone. While it has
// none it may be pulling their image for minutes, and is not waited for.
func (k *kindCluster) abortable(ctx context.Context, hasNodes *atomic.Bool, create func(kubeconfig string) error) error {
	done := make(chan error, 1)
	go func() { done <- withScratchKubeconfig(create) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	for ; hasNodes.Load() && len(done) == 0; time.Sleep(pollInterval) {
		if err := k.delete(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *Cluster) kindConfig() (kind.CreateOption, error) {
	if c.options.Config != "" {
		return kind.CreateWithConfigFile(c.options.Config), nil
	}
	var config v1alpha4.Cluster
	err := yaml.UnmarshalStrict([]byte(lastcall.KindConfig), &config)
	config.Nodes = append([]v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}},
		slices.Repeat([]v1alpha4.Node{{Role: v1alpha4.WorkerRole}}, c.options.Workers)...)
	config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, oneAccountPatch, noKubeletRestartPatch)
	return kind.CreateWithV1Alpha4Config(&config), err
}
