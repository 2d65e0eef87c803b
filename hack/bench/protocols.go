package main

import (
	"fmt"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// speech is how a load asks, and for what.
type speech struct {
	protocol scenarios.Protocol
	tls      bool
	path     string
}

const largePath, largeSize = "/large", 1 << 20

var plain = speech{scenarios.HTTP1, false, "/"}

func (s speech) url(address string) string {
	if s.tls {
		return "https://" + address + s.path
	}
	return "http://" + address + s.path
}

// vegetaFlags also spare it keeping a large body, which lastcall does not either.
func (s speech) vegetaFlags() []string {
	http2 := s.protocol == scenarios.HTTP2
	flags := []string{"-insecure", fmt.Sprint("-http2=", http2), fmt.Sprint("-h2c=", http2 && !s.tls)}
	if s.path == largePath {
		flags = append(flags, "-max-body=0")
	}
	return flags
}

// beside compares the two at a rate that both keep up.
func beside(s speech, only timeline.Conn, rate int) func(dir string) (result, error) {
	return func(dir string) (result, error) {
		return compare(dir, s, lastcall(only, rate), vegetaAttack(fmt.Sprint("-rate=", rate), fmt.Sprint("-keepalive=", only == timeline.KeptAlive)))
	}
}
