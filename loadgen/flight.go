package loadgen

import (
	"net"
	"net/netip"
	"time"

	"lastcall/timeline"
)

// MaxFlights bounds the attempts that run at once, and so the sender's sockets and memory.
const MaxFlights = 20_000

// Flight is an attempt that has no record yet.
type Flight struct {
	Class int
	Conn  timeline.Conn
	// Backend is empty until it is known.
	Backend  string
	Dialling bool
	// Sent is when it began, and Latest when the last one like it did.
	Sent, Latest time.Duration
	// Count is how many attempts it stands for.
	Count int
}

type flight struct {
	class int
	kind  timeline.Conn
	sent  time.Duration
	// place is its index in Load.flights.
	place int
	route *connection
	// conn is what Stop closes.
	conn net.Conn
}

// Flights lists the oldest running attempt of each class and kind of connection on each backend.
func (l *Load) Flights() (list []Flight) {
	type likeness struct {
		class    int
		conn     timeline.Conn
		ip       netip.Addr
		dialling bool
	}
	places := map[likeness]int{}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.flights {
		key := likeness{class: f.class, conn: f.kind, dialling: f.conn == nil}
		if f.route != nil && !l.route.blind {
			key.ip, _ = f.route.heard()
		}
		place, seen := places[key]
		if !seen {
			place, places[key] = len(list), len(list)
			list = append(list, Flight{Class: f.class, Conn: f.kind, Backend: l.recorded(key.ip), Dialling: key.dialling, Sent: f.sent})
		}
		all := &list[place]
		all.Sent, all.Latest, all.Count = min(all.Sent, f.sent), max(all.Latest, f.sent), all.Count+1
	}
	return list
}

// takeOff reports whether there is room for another attempt. If so, land must follow.
func (l *Load) takeOff(f *flight) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.flights) >= MaxFlights {
		return false
	}
	f.place, l.flights = len(l.flights), append(l.flights, f)
	return true
}

func (l *Load) land(f *flight) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := len(l.flights) - 1
	moved := l.flights[last]
	l.flights[f.place], moved.place = moved, f.place
	l.flights[last], l.flights = nil, l.flights[:last]
}

// follow lets an attempt name its backend while it is still dialling, which can hang on one that is gone.
func (l *Load) follow(f *flight, c *connection) {
	if f != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		f.route = c
	}
}

// board puts the attempt on a connection, which Stop will close.
func (l *Load) board(f *flight, c *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f.route, f.conn = c, c.Conn
	if l.ctx.Err() != nil {
		_ = c.Close()
	}
}
