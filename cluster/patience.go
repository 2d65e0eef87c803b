package cluster

import (
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// APIPatience is how long the API server may be away before a run gives up.
	APIPatience = 90 * time.Second
	// An API server that has just started refuses requests until it has read its roles.
	warmUp      = 5 * time.Second
	resendPause = 200 * time.Millisecond
)

// patience rides out a restart of the API server. It resends only what cannot take effect twice.
type patience struct {
	limit time.Duration

	mu sync.Mutex
	// answeredAt is zero until the first answer, so that a cluster that is down is reported at once.
	answeredAt, awaySince, failedAt time.Time
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	return f(request)
}

func (p *patience) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		ctx := request.Context()
		for body := request.Body; ; {
			var written atomic.Bool
			try := request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { written.Store(true) }}))
			try.Body = body
			response, err := next.RoundTrip(try)
			if ctx.Err() != nil || !p.worthResending(response, request.Method == http.MethodGet, written.Load()) || body != nil && request.GetBody == nil {
				return response, err
			}
			if response != nil {
				_ = response.Body.Close()
			}
			select {
			case <-time.After(resendPause):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			if body != nil {
				if body, err = request.GetBody(); err != nil {
					return nil, err
				}
			}
		}
	})
}

// worthResending takes a nil response for a request that got none.
func (p *patience) worthResending(response *http.Response, reads, written bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if response != nil {
		p.answeredAt = now
		refused := response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
		return now.Sub(p.failedAt) < warmUp && (refused || reads && response.StatusCode >= http.StatusInternalServerError)
	}
	if p.failedAt = now; p.awaySince.Before(p.answeredAt) {
		p.awaySince = now
	}
	return now.Sub(p.awaySince) < p.limit && (reads || !written)
}
