// Package canary shows, from inside a pod, whether the egress fence holds. A beacon listens on two ports, of
// which the fence forbids one. The other is the control: it shows that only the fence is in the way.
package canary

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// The agent's first argument. A Canary and a Gate take the beacon's address as their second.
const (
	Beacon = "beacon"
	Canary = "canary"
	// Gate is a Canary that succeeds also where the fence is Late, for use as an init container.
	Gate = "gate"
)

// The beacon's ports.
const (
	OpenPort      = 1997
	ForbiddenPort = 1998
)

// Finding is a canary's exit code.
type Finding int

// The findings. They leave out the codes with which a Go program fails.
const (
	Holds Finding = 0
	// Late means that the pod's first connections got through.
	Late        Finding = 10
	Open        Finding = 11
	Unreachable Finding = 12
)

const (
	patience     = 6 * time.Second
	gatePatience = time.Minute
	leastWait    = 300 * time.Millisecond
	// One connection may be lost by chance.
	blockedInARow = 3
)

// Main gives the exit code for the agent's arguments, if they name one of the roles here.
func Main(args []string) (code int, ok bool) {
	if len(args) == 1 && args[0] == Beacon {
		ended := make(chan error)
		for _, port := range []int{OpenPort, ForbiddenPort} {
			go func() { ended <- listen(port) }()
		}
		fmt.Println(<-ended)
		return 1, true
	}
	if len(args) != 2 || args[0] != Canary && args[0] != Gate {
		return 0, false
	}
	beacon, err := netip.ParseAddr(args[1])
	if err != nil {
		fmt.Println(err)
		return 1, true
	}
	open, forbidden := netip.AddrPortFrom(beacon, OpenPort).String(), netip.AddrPortFrom(beacon, ForbiddenPort).String()
	if args[0] == Canary {
		return int(try(open, forbidden, patience)), true
	}
	if finding := try(open, forbidden, gatePatience); finding != Late {
		return int(finding), true
	}
	return 0, true
}

func listen(port int) error {
	listener, err := net.Listen("tcp", fmt.Sprint(":", port))
	for err == nil {
		var c net.Conn
		if c, err = listener.Accept(); err == nil {
			_ = c.Close()
		}
	}
	return errors.Join(errors.New("the beacon cannot listen"), err)
}

// try begins with the forbidden port, so as to be as early as any app could be.
func try(open, forbidden string, patience time.Duration) Finding {
	held, failed, blocked, wait := Holds, Unreachable, 0, leastWait
	for deadline := time.Now().Add(patience); blocked > 0 || time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		passed := connects(forbidden, wait)
		began := time.Now()
		switch {
		case passed:
			held, failed, blocked = Late, Open, 0
		case !connects(open, time.Second):
			blocked = 0
		default:
			// On a slow network a timeout proves less.
			wait = max(wait, 5*time.Since(began))
			if blocked++; blocked == blockedInARow {
				return held
			}
		}
	}
	return failed
}

func connects(address string, timeout time.Duration) bool {
	c, err := net.DialTimeout("tcp", address, timeout)
	if err == nil {
		_ = c.Close()
	}
	return err == nil
}
