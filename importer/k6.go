package importer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"lastcall/timeline"
)

// k6Metric has one point for each HTTP request. Its time is the request's end, and its value milliseconds.
const k6Metric = "http_req_duration"

type k6Entry struct {
	Type, Metric string
	Data         struct {
		Time  time.Time
		Value float64
		Tags  map[string]string
	}
}

// k6Failures has the documented error codes that say more than their text may.
var k6Failures = map[int]failure{
	1020: badURL, 1050: timedOut, 1100: unresolved, 1101: unresolved, 1110: badURL, 1111: badURL,
	1201: reset, 1211: dialTimedOut, 1212: refused, 1220: reset,
}

func decodeK6(from *source, in *bufio.Reader) decoder {
	from.lines = true
	return func() (*result, error) {
		if first, _ := in.Peek(1); bytes.Equal(first, []byte{0x1f}) {
			return nil, advice("it is gzipped: have k6 write plain JSON")
		}
		line, err := in.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		// Most lines are of other metrics, and are not worth decoding.
		whole := bytes.TrimSpace(line)
		if len(whole) == 0 || whole[0] == '{' && bytes.Contains(whole, []byte(`"metric"`)) && !bytes.Contains(whole, []byte(k6Metric)) {
			return nil, nil
		}
		var entry k6Entry
		if err := json.Unmarshal(whole, &entry); err != nil {
			return nil, err
		}
		switch {
		case entry.Metric == "":
			return nil, advice("it names no metric: check the tool's format, and use k6's --out json")
		case entry.Metric != k6Metric || entry.Type != "Point":
			return nil, nil
		}
		return entry.result()
	}
}

func (e *k6Entry) result() (*result, error) {
	tags := e.Data.Tags
	status, err := strconv.ParseUint(tags["status"], 10, 16)
	if err != nil {
		return nil, advice("it has no status: keep status among k6's system tags")
	}
	took := time.Duration(max(-1, min(e.Data.Value, 2*float64(maxTime.Milliseconds()))) * float64(time.Millisecond))
	r := &result{sent: e.Data.Time.Add(-took), took: took, method: tags["method"], url: tags["url"]}
	// The codes from 1400 to 1599 only repeat a status.
	code, _ := strconv.Atoi(tags["error_code"])
	if status != 0 && (code == 0 && tags["error"] == "" || code >= 1400 && code < 1600) {
		r.status, r.good = int(status), status >= http.StatusOK && status < http.StatusBadRequest
		if expected, given := tags["expected_response"]; given {
			r.good = expected == "true"
		}
		return r, nil
	}
	if r.failure = k6Failures[code]; r.failure.outcome == "" {
		r.failure = classify(tags["error"])
	}
	switch {
	case r.failure.outcome != timeline.Garbled:
	case code == 1210 || code == 1213:
		r.failure = unreachable
	case code >= 1600 && code < 1700:
		r.failure = streamReset
	}
	return r, nil
}
