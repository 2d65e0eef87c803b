package agent

import (
	"bufio"
	"crypto/subtle"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"time"
)

// After its token, the watcher sends the sender a source port and a backend's address for each connection.
const attributionSize = 2 + 16

func appendAttribution(to []byte, sourcePort uint16, backend netip.Addr) []byte {
	ip := backend.As16()
	return append(binary.BigEndian.AppendUint16(to, sourcePort), ip[:]...)
}

// hearWatcher serves until the listener is closed.
func hearWatcher(listener net.Listener, token string, attribute func(uint16, netip.Addr)) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			said := make([]byte, len(token))
			_ = conn.SetReadDeadline(time.Now().Add(shortPatience))
			if _, err := io.ReadFull(conn, said); err != nil || subtle.ConstantTimeCompare(said, []byte(token)) != 1 {
				return
			}
			_ = conn.SetReadDeadline(time.Time{})
			var entry [attributionSize]byte
			for in := bufio.NewReader(conn); ; {
				if _, err := io.ReadFull(in, entry[:]); err != nil {
					return
				}
				attribute(binary.BigEndian.Uint16(entry[:]), netip.AddrFrom16([16]byte(entry[2:])).Unmap())
			}
		}()
	}
}
