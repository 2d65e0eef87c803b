package loadgen

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"syscall"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"lastcall/loadgen/protocol"
	"lastcall/loadgen/tcp"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// idleService is a load that sends nothing, and whose Service is a listener on loopback.
func idleService(t *testing.T) (*Load, net.Listener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	plan := Plan{Classes: []scenarios.Class{get("short", "/", false)}, Service: netip.MustParseAddrPort(listener.Addr().String())}
	l, err := New(plan, func() time.Duration { return 0 }, func(timeline.Record) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Stop)
	return l, listener
}

// pair dials, and gives both ends.
func pair(t *testing.T, l *Load, listener net.Listener) (*connection, net.Conn) {
	t.Helper()
	ours, err := l.route.dial(nil, time.Now().Add(time.Minute), false)
	if err != nil {
		t.Fatal(err)
	}
	theirs, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tcp.Abort(ours.Conn); _ = theirs.Close() })
	return ours, theirs
}

func TestADialPassesALongRunOfPortsInUse(t *testing.T) {
	l, listener := idleService(t)
	var source *ports
	for range portTries + 100 {
		ours, _ := pair(t, l, listener)
		source = ours.source
		source.keep(ours.port, 0)
	}
	source.next.Store(0)
	ours, theirs := pair(t, l, listener)
	backend := netip.MustParseAddr("127.0.0.2")
	l.Attribute(netip.MustParseAddrPort(theirs.RemoteAddr().String()).Port(), backend)
	if ip, _ := ours.heard(); ip != backend {
		t.Errorf("the connection is put down to %s", ip)
	}
}

func TestConnectionsAreResetOnlyPastTheBudget(t *testing.T) {
	l, listener := idleService(t)
	l.orderly = rate.NewLimiter(0, 1)
	for _, want := range []error{io.EOF, syscall.ECONNRESET} {
		ours, theirs := pair(t, l, listener)
		l.open(l.classes[0], ours).Close()
		if _, err := theirs.Read(make([]byte, 1)); !errors.Is(err, want) {
			t.Errorf("the server read %v, want %v", err, want)
		}
	}
}

func TestAPortRestsWhileConntrackWouldMisleadItsNextConnection(t *testing.T) {
	for outcome, want := range map[timeline.Outcome]time.Duration{
		timeline.OK: attributionWait, timeline.Refused: attributionWait, timeline.Reset: restAfterReset, timeline.Timeout: restAfterSilence,
	} {
		source := &ports{began: time.Now()}
		first := source.take(1)
		first.rest(outcome, false)
		for _, passed := range []time.Duration{want / 2, want} {
			source.began = source.began.Add(-passed)
			source.next.Store(0)
			if reused := source.take(1).port == first.port; reused != (passed == want) {
				t.Errorf("%s or more after %s, the port was reused: %t", passed, outcome, reused)
			}
		}
	}
}

func TestWithNoPortFreeNothingIsSent(t *testing.T) {
	l, _ := idleService(t)
	source := &ports{began: time.Now()}
	for port := range uint16(portCount) {
		source.keep(firstPort+port, time.Hour)
	}
	_, err := l.dialService(source, nil, time.Now().Add(time.Minute), false)
	if outcome, _ := protocol.Classify(err); outcome != timeline.Unsent {
		t.Errorf("the dial gave %v", err)
	}
}
