package main

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"lastcall/agent"
	"lastcall/loadgen"
	"lastcall/scenarios"
	"lastcall/timeline"
)

func (s speech) class() scenarios.Class {
	return scenarios.Class{Name: "bench", Protocol: s.protocol, Timeout: time.Minute, Chain: []scenarios.Request{{Method: http.MethodGet, Path: s.path}}}
}

// begin starts the load with the dense probes of a disruption.
func (s *sender) begin(address string, only timeline.Conn, class scenarios.Class, tls bool) error {
	plan := loadgen.Plan{Only: only, Classes: []scenarios.Class{class}}
	plan.Target.Host, plan.Target.TLS = address, tls
	backends := []loadgen.Backend{{Name: "server", Address: netip.MustParseAddrPort(address), Listed: true}}
	return errors.Join(
		s.Send(agent.Command{Start: &agent.Start{Plan: plan}}), s.Send(agent.Command{Backends: &agent.Backends{List: backends}}),
		s.Send(agent.Command{Go: true}), s.Send(agent.Command{Arm: true}))
}

// lastcall sends at a rate. Its cost is the agent's whole life, plus what this process spends in the
// CLI's place: reading the link and writing each request to a recording.
func lastcall(only timeline.Conn, rate int) generator {
	return func(dir, address string, how speech) (got effort, err error) {
		file, err := os.Create(filepath.Join(dir, "recording.lastcall"))
		if err != nil {
			return got, err
		}
		defer func() { _ = file.Close() }()
		class := how.class()
		class.Rate = float64(rate)
		late := make([]time.Duration, 0, int(class.Rate*(span.Seconds()+1)))
		before := ownCPU()
		s, err := startSender()
		if err != nil {
			return got, err
		}
		if err = s.begin(address, only, class, how.tls); err == nil {
			err = s.record(file, &got, func(r *timeline.Request) { late = append(late, r.Sent-r.Due) })
		}
		got.cpu, got.served = s.end()+ownCPU()-before, len(late)
		if err != nil || got.served == 0 {
			return got, cmp.Or(err, errors.New("no request was served"))
		}
		slices.Sort(late)
		got.late = late[len(late)*99/100]
		return got, nil
	}
}

// record writes the sender's requests to file, and stops the load after the span.
func (s *sender) record(file *os.File, got *effort, served func(*timeline.Request)) error {
	writer, err := timeline.NewWriter(file)
	if err != nil {
		return err
	}
	err = writer.Append(timeline.Record{Header: &timeline.Header{Format: timeline.Format}})
	halfway, over := time.After(*span/2), time.After(*span)
	for err == nil {
		select {
		case <-halfway:
			got.halfway = s.peak()
		case <-over:
			got.peak, err = s.peak(), s.Send(agent.Command{Stop: true})
		case report, open := <-s.Reports:
			for i := range report.Requests {
				r := &report.Requests[i]
				if err = cmp.Or(err, writer.Append(timeline.Record{Request: r})); r.Outcome == timeline.OK {
					served(r)
				}
			}
			switch {
			case !open:
				return s.Err()
			case report.Problem != "":
				return errors.New(report.Problem)
			case report.Done:
				return cmp.Or(err, writer.Flush())
			}
		}
	}
	return err
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
