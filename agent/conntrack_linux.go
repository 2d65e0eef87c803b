package agent

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/mdlayher/netlink"
	"github.com/ti-mo/conntrack"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const (
	// gather is the pause after a batch, in which the next collects: waking costs more than an event does.
	gather   = 2 * time.Millisecond
	maxBatch = 256 * attributionSize
)

// watch tells the sender the backend of each connection that it makes to the Service, until that fails or ctx ends.
// It listens for new entries, since a reset deletes one before it could be looked up.
func watch(ctx context.Context, w Watch, ready, overran func()) error {
	events, err := subscribe(w)
	if err != nil {
		return fmt.Errorf("listening to the node's connection tracking: %w", err)
	}
	defer events.Close()
	dialer := net.Dialer{Timeout: 10 * time.Second}
	sender, err := dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(w.Sender, SenderPort).String())
	if err != nil {
		return err
	}
	defer sender.Close()
	defer context.AfterFunc(ctx, func() { _, _ = events.Close(), sender.Close() })()
	if _, err := io.WriteString(sender, w.Token); err != nil {
		return err
	}
	ready()
	raw, err := events.SyscallConn()
	for buffer, batch := make([]byte, os.Getpagesize()), []byte(nil); err == nil; batch = batch[:0] {
		var stopped error
		err = raw.Read(func(fd uintptr) bool {
			for len(batch) < maxBatch {
				var n int
				if n, stopped = unix.Read(int(fd), buffer); stopped != nil {
					break
				}
				batch = w.appendEvent(batch, buffer[:n])
			}
			return len(batch) > 0 || !errors.Is(stopped, unix.EAGAIN)
		})
		if errors.Is(stopped, unix.ENOBUFS) {
			overran()
		} else if stopped != nil && !errors.Is(stopped, unix.EAGAIN) {
			return stopped
		}
		if _, err := sender.Write(batch); err != nil {
			return errSenderGone
		}
		if len(batch) < maxBatch {
			time.Sleep(gather)
		}
	}
	return err
}

// appendEvent adds the attribution that a datagram brings, if it is of interest.
func (w Watch) appendEvent(batch, datagram []byte) []byte {
	var (
		message netlink.Message
		event   conntrack.Event
	)
	if message.UnmarshalBinary(datagram) != nil || event.Unmarshal(message) != nil || event.Flow == nil {
		return batch
	}
	asked, answering := event.Flow.TupleOrig, event.Flow.TupleReply.IP.SourceAddress
	own := asked.IP.SourceAddress == w.Sender && asked.IP.DestinationAddress == w.Service && answering != w.Service
	if own || slices.Contains(w.Proxies, asked.IP.SourceAddress) {
		return appendAttribution(batch, asked.Proto.SourcePort, answering)
	}
	return batch
}

func subscribe(w Watch) (*netlink.Conn, error) {
	events, err := netlink.Dial(unix.NETLINK_NETFILTER, nil)
	if err != nil {
		return nil, err
	}
	err = errors.Join(events.SetReadBuffer(16<<20), filter(events, w), events.JoinGroup(unix.NFNLGRP_CONNTRACK_NEW))
	if err != nil {
		return nil, errors.Join(err, events.Close())
	}
	return events, nil
}

// filter has the kernel drop the events of all other connections. An IPv4 event starts with the
// original addresses, at fixed offsets.
func filter(events *netlink.Conn, w Watch) error {
	if !w.Sender.Is4() || !w.Service.Is4() {
		return nil
	}
	const sourceOffset, destinationOffset = 32, 40
	program, err := bpf.Assemble([]bpf.Instruction{
		bpf.LoadAbsolute{Off: sourceOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: binary.BigEndian.Uint32(w.Sender.AsSlice()), SkipFalse: 3},
		bpf.LoadAbsolute{Off: destinationOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: binary.BigEndian.Uint32(w.Service.AsSlice()), SkipFalse: 1},
		bpf.RetConstant{Val: 1 << 16},
		bpf.RetConstant{Val: 0},
	})
	if err != nil {
		return err
	}
	return events.SetBPF(program)
}
