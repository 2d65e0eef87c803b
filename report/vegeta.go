package report

import (
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"lastcall/diagnose"
)

// vegetaResult is the part of vegeta's Result that we have: no header or body is ever recorded.
type vegetaResult struct {
	Attack    string        `json:"attack"`
	Seq       uint64        `json:"seq"`
	Code      uint16        `json:"code"`
	Timestamp time.Time     `json:"timestamp"`
	Latency   time.Duration `json:"latency"`
	BytesIn   uint64        `json:"bytes_in"`
	Error     string        `json:"error"`
	Method    string        `json:"method"`
	URL       string        `json:"url"`
}

// WriteVegeta writes the requests to a file as vegeta's results, in its JSON encoding.
func WriteVegeta(path string, result *diagnose.Result) error {
	return saveAll(filepath.Dir(path), []output[*diagnose.Result]{newVegetaOutput(path)}, result, result.Verdict)
}

func newVegetaOutput(path string) output[*diagnose.Result] {
	return output[*diagnose.Result]{filepath.Base(path), vegetaSignature, writeVegeta}
}

func writeVegeta(w io.Writer, result *diagnose.Result) error {
	// `vegeta plot` wants each attack's results numbered from 0, in the order of their times.
	encoder, sent := json.NewEncoder(w), map[string]uint64{}
	for _, a := range result.Attempts {
		r := vegetaResult{
			Attack: oneLine(a.ClassName), Code: vegetaCode(a), Timestamp: result.Started.Add(a.Due),
			Latency: max(0, a.End-a.Due), BytesIn: uint64(max(0, a.Bytes)),
		}
		r.Seq = sent[r.Attack]
		sent[r.Attack]++
		r.Method, r.URL, _ = strings.Cut(oneLine(a.Label), " ")
		if a.Fate != diagnose.Served {
			r.Error = oneLine(string(a.Fate) + ": " + string(a.Outcome) + cellIf(a.Cause != "", " ("+a.Cause+")"))
		}
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

// vegetaCode allows for vegeta, which takes a code from 200 to 399 as a success whatever the error.
func vegetaCode(a attempt) uint16 {
	switch served := a.Fate == diagnose.Served; {
	case served && a.Status < http.StatusOK: // gRPC and WebSocket
		return http.StatusOK
	case !served && a.Status < http.StatusBadRequest:
		return 0
	}
	return uint16(a.Status)
}
