package agent

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALinkOutlastsARestartOfTheAPIServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startPod(t, Watcher, false)
		link := p.connect(t.Context(), t)
		p.setDown(true)
		send(t, link, Command{Stop: true})
		time.Sleep(90 * time.Second)
		p.setDown(false)
		if report := <-link.Reports; !report.Done {
			t.Errorf("got %+v, and %v", report, link.Err())
		}
	})
}

func TestALinkThatStaysDownEndsAndSaysWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startPod(t, Watcher, false)
		link, began := p.connect(t.Context(), t), time.Now()
		p.setDown(true)
		<-link.Reports
		took, err := time.Since(began), link.Send(Command{Stop: true})
		if err == nil || !strings.Contains(err.Error(), "could not be resumed in 1m40s: connection refused") || took > ResumeWithin+time.Second {
			t.Errorf("after %s: %v", took, err)
		}
	})
}

func TestALinkThatFallsSilentIsAttachedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startPod(t, Watcher, true)
		link, began := p.connect(t.Context(), t), time.Now()
		p.mu.Lock()
		p.stdout = nil
		p.mu.Unlock()
		send(t, link, Command{Stop: true})
		if report := <-link.Reports; !report.Done || time.Since(began) > laterSilence+time.Second {
			t.Errorf("got %+v after %s, and %v", report, time.Since(began), link.Err())
		}
	})
}

func TestALinkEndsAtOnceWithItsAgent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startPod(t, Watcher, true)
		link, began := p.connect(t.Context(), t), time.Now()
		p.stdin.Close()
		if <-link.Reports; !errors.Is(link.Err(), ErrEnded) || time.Since(began) > time.Second {
			t.Errorf("after %s: %v", time.Since(began), link.Err())
		}
	})
}

func TestAnAgentThatCannotBeReachedIsGivenUpSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := startPod(t, Watcher, true), time.Now()
		p.setDown(true)
		_, err := Connect(t.Context(), p.attach, func() time.Duration { return 0 })
		if err == nil || err.Error() != "connection refused" || time.Since(began) > time.Second {
			t.Errorf("after %s: %v", time.Since(began), err)
		}
	})
}

func TestAnAgentEndsWhenItsCLIIsGone(t *testing.T) {
	for apiUp, want := range map[bool]time.Duration{true: shortPatience, false: longPatience} {
		synctest.Test(t, func(t *testing.T) {
			p := startPod(t, Watcher, apiUp)
			ctx, kill := context.WithCancel(t.Context())
			p.connect(ctx, t)
			time.Sleep(2 * longPatience)
			kill()
			began := time.Now()
			if <-p.ended; p.served == nil || (time.Since(began)-want).Abs() > time.Second {
				t.Errorf("with the API server up %t, it ended after %s with %v", apiUp, time.Since(began), p.served)
			}
		})
	}
}

func TestConnectMeasuresTheOffset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startPod(t, Watcher, true)
		time.Sleep(3 * time.Second)
		if clock := p.connect(t.Context(), t).Clock; (clock.Offset+3*time.Second).Abs() > clock.Within || clock.Within > time.Millisecond {
			t.Errorf("got %+v", clock)
		}
	})
}
