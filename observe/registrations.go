package observe

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"lastcall/observe/registry"
	"lastcall/timeline"
)

// ageWithin bounds the error of an age, which a registry gives by its own clock.
const ageWithin = time.Second

// registrations is what the sender last saw in the registry.
type registrations struct {
	entries []entry
	// problem is why it cannot be read now.
	problem string
}

// entry is an instance, with when it was registered.
type entry struct {
	host       string
	port       int
	at, within time.Duration
}

// SeeRegistry takes in a change that the sender saw.
func (o *Observer) SeeRegistry(listing registry.Listing) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ctx.Err() != nil {
		return
	}
	if o.registered.problem = listing.Problem; listing.Problem != "" {
		o.event(timeline.Event{At: listing.At, Within: listing.Within, Kind: timeline.Blind, Source: timeline.FromRegistry, Text: listing.Problem})
		return
	}
	var entries []entry
	for _, instance := range listing.Instances {
		e := entry{instance.Host, instance.Port, listing.At, listing.Within}
		if i := slices.IndexFunc(o.registered.entries, func(old entry) bool { return old.host == e.host && old.port == e.port }); i >= 0 {
			e = o.registered.entries[i]
		} else if instance.Age > 0 {
			e.at, e.within = e.at-instance.Age, ageWithin
		}
		entries = append(entries, e)
	}
	o.registered.entries = entries
	o.matchEntries(listing.At, listing.Within)
	o.notify()
}

// matchEntries records which pods have gained or lost an entry. A pod can register before its address is known here.
func (o *Observer) matchEntries(at, within time.Duration) {
	if !o.Registry {
		return
	}
	owned := map[*pod]entry{}
	for _, e := range o.registered.entries {
		if p := o.ownerOf(e); p != nil {
			owned[p] = e
		}
	}
	for _, p := range o.pods {
		e, listed := owned[p]
		if listed == p.Listed {
			continue
		}
		event := timeline.Event{At: at, Within: within, Kind: timeline.Deregistered, Source: timeline.FromRegistry, Pod: p.Name}
		if p.Listed = listed; listed {
			event.Kind, event.At = timeline.Registered, max(e.at, p.createdAt, p.UnlistedAt)
			event.Within = min(e.within, event.At-p.createdAt)
		} else {
			p.UnlistedAt = at
		}
		o.event(event)
	}
}

// ownerOf gives the newest pod that an entry leads to, as addresses and names are used again.
func (o *Observer) ownerOf(e entry) (owner *pod) {
	name, _, _ := strings.Cut(e.host, ".")
	for _, p := range o.pods {
		if p.Backend && p.IP != "" && p.Port == e.port && (p.IP == e.host || p.Object.Name == name) && (owner == nil || p.createdAt > owner.createdAt) {
			owner = p
		}
	}
	return owner
}

// Departed lists the pods that have ended, and that a registry listed at a time or since.
func (o *Observer) Departed(since time.Duration) (pods []Pod) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, p := range o.pods {
		if o.Registry && !p.present() && (p.Listed || p.UnlistedAt > 0 && p.UnlistedAt >= since) {
			pods = append(pods, p.Pod)
		}
	}
	return pods
}

// RegistryState says why the registry cannot be read, or else what it lists.
func (o *Observer) RegistryState() (problem, lists string) {
	const shown = 5
	o.mu.Lock()
	defer o.mu.Unlock()
	var addresses []string
	for _, e := range o.registered.entries[:min(shown, len(o.registered.entries))] {
		addresses = append(addresses, fmt.Sprintf("%.100q", net.JoinHostPort(e.host, strconv.Itoa(e.port))))
	}
	if len(addresses) == 0 {
		return o.registered.problem, "no instance"
	}
	return o.registered.problem, strings.Join(addresses, ", ")
}
