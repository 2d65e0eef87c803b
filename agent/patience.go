package agent

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// An agent cannot tell a CLI that is gone from a link that is broken. It waits longer than the CLI
// would if the API server was seen to be down, or it has yet to hear anything.
const (
	shortPatience = 20 * time.Second
	longPatience  = ResumeWithin + shortPatience
	// After this silence the API server is looked at.
	suspectAfter = 3 * heartbeat
)

// awaitSilence returns when the CLI must be taken for gone, or ctx ends. It counts ticks, so that
// time in which the agent itself was frozen is not held against the CLI.
func awaitSilence(ctx context.Context, heard <-chan struct{}, apiUp func(context.Context) bool) error {
	patience, ticks := longPatience, time.Tick(heartbeat)
	for silent := time.Duration(0); silent < patience; {
		select {
		case <-heard:
			silent, patience = 0, shortPatience
		case <-ticks:
			if silent += heartbeat; silent >= suspectAfter && patience == shortPatience && !apiUp(ctx) {
				patience = longPatience
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return fmt.Errorf("it heard nothing from lastcall for %s", patience)
}

// APIServerUp asks the API server of the pod's own cluster. It sends no credentials and needs no
// permission, as a refusal shows as much as a welcome.
func APIServerUp(ctx context.Context) bool {
	host := os.Getenv("KUBERNETES_SERVICE_HOST")
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	url := "https://" + net.JoinHostPort(host, os.Getenv("KUBERNETES_SERVICE_PORT")) + "/readyz"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil || host == "" {
		return false
	}
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode < http.StatusInternalServerError
}
