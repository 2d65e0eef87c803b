// Package servers identifies HTTP servers, and holds what is known of how each one shuts down.
package servers

import (
	"slices"
	"strings"
	"time"
)

// Server is what a server does with a request whose headers are incomplete when it stops. The zero value is an
// unidentified server, which may close such a connection while it drains correctly, as aiohttp and Go's net/http do.
type Server struct {
	Name string
	// products are the lower-case product names in its Server header, and executables its file names.
	products, executables []string
	// FinishesPartialHeader says that it finishes such a request when it drains.
	FinishesPartialHeader bool
	// AppManagesShutdown marks a runtime whose applications can close such a connection themselves and go on draining.
	AppManagesShutdown bool
	// MinShutdownTime is the least time from the stop signal to the exit when it drains.
	MinShutdownTime time.Duration
}

var node = Server{Name: "Node.js", executables: []string{"node", "nodejs"}, FinishesPartialHeader: true, AppManagesShutdown: true}

var all = []Server{
	{Name: "nginx", products: []string{"nginx", "openresty"}, executables: []string{"nginx", "openresty"}, FinishesPartialHeader: true},
	{Name: "HAProxy", executables: []string{"haproxy"}, FinishesPartialHeader: true},
	{Name: "Apache httpd", products: []string{"apache"}, executables: []string{"apache2", "httpd"}, FinishesPartialHeader: true},
	{Name: "gunicorn", products: []string{"gunicorn"}, FinishesPartialHeader: true},
	{Name: "uWSGI", executables: []string{"uwsgi", "uwsgi-core"}, FinishesPartialHeader: true},
	// It sleeps this long after it closes its idle connections.
	{Name: "uvicorn", products: []string{"uvicorn"}, MinShutdownTime: 100 * time.Millisecond},
	node,
}

// HasOwnExecutable reports whether the server is a binary of its own, and not a program for an interpreter.
func (s Server) HasOwnExecutable() bool {
	return len(s.executables) > 0
}

func find(matches func(Server) bool) Server {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return Server{}
}

// FindByName returns the server with that Name.
func FindByName(name string) Server {
	return find(func(s Server) bool { return s.Name == name })
}

// FindByExecutable returns the server whose executable has that file name.
func FindByExecutable(fileName string) Server {
	return find(func(s Server) bool { return slices.Contains(s.executables, fileName) })
}

// FindByHeaders identifies a server from the Server and Keep-Alive headers of an HTTP/1.1 response.
func FindByHeaders(server, keepAlive string) Server {
	// Node.js sends no Server header, and states its keep-alive timeout even to a client that did not ask for it.
	if server == "" && strings.HasPrefix(keepAlive, "timeout=") {
		return node
	}
	product, _, _ := strings.Cut(strings.ToLower(server), "/")
	return find(func(s Server) bool { return slices.Contains(s.products, product) })
}
