package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"lastcall/scenarios"
)

const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 16384; }
http {
	access_log off;
	client_body_temp_path .;
	proxy_temp_path .;
	fastcgi_temp_path .;
	uwsgi_temp_path .;
	scgi_temp_path .;
	keepalive_requests 100000000;
	server {
		listen %s backlog=4096;
		ssl_certificate certificate.pem;
		ssl_certificate_key key.pem;
		ssl_protocols TLSv1.3;
		location = /large { root .; }
		location / { return 200 "ok\n"; }
	}
}
`

// startNginx serves a short answer and a large one on a free loopback port, from the server's core.
func startNginx(dir string, how speech) (address string, stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address = free.Addr().String()
	_ = free.Close()
	config := filepath.Join(dir, "nginx.conf")
	listen := address
	if how.tls {
		listen += " ssl"
	}
	if how.protocol == scenarios.HTTP2 {
		listen += " http2"
	}
	err = errors.Join(
		os.WriteFile(config, fmt.Appendf(nil, nginxConfig, listen), 0o600),
		os.WriteFile(filepath.Join(dir, largePath), make([]byte, largeSize), 0o600),
		exec.Command("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=bench",
			"-keyout", filepath.Join(dir, "key.pem"), "-out", filepath.Join(dir, "certificate.pem")).Run())
	if err != nil {
		return "", nil, err
	}
	server := pinned(serverCore, "nginx", "-p", dir, "-c", config, "-e", "stderr")
	server.Stderr = os.Stderr
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	stop = func() { _ = server.Process.Signal(syscall.SIGTERM); _ = server.Wait() }
	for range 100 {
		time.Sleep(50 * time.Millisecond)
		var conn net.Conn
		if conn, err = net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return address, stop, nil
		}
	}
	stop()
	return "", nil, fmt.Errorf("nginx did not start: %w", err)
}
