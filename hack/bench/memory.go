package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"lastcall/scenarios"
	"lastcall/timeline"
)

const openStreams = 5000

func megabytes(bytes int) string {
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

// memoryOverTime says most with a long -span.
func memoryOverTime(dir string) (result, error) {
	ours, err := against(dir, plain, lastcall("", 5000))
	return result{ours: fmt.Sprintf("%s after %s and %d requests", megabytes(ours.peak), *span, ours.served), peer: megabytes(ours.halfway) + " halfway"}, err
}

// memoryForStreams holds quiet event streams.
func memoryForStreams(string) (result, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	s, err := startSender()
	if err != nil {
		return result{}, err
	}
	defer s.end()
	class := speech{scenarios.SSE, false, "/"}.class()
	class.Stream, class.Open = true, openStreams
	began, before := time.Now(), s.peak()
	if err := s.begin(server.Listener.Addr().String(), "", class, false); err != nil {
		return result{}, err
	}
	for report := range s.Reports {
		held := 0
		for _, f := range report.Flights {
			if f.Conn == timeline.KeptAlive {
				held += f.Count
			}
		}
		if peak := s.peak(); held == openStreams {
			return result{ours: fmt.Sprintf("%s, %d kB each, open in %.1f s", megabytes(peak), (peak-before)/held/1000, time.Since(began).Seconds())}, nil
		} else if time.Since(began) > time.Minute {
			return result{}, fmt.Errorf("only %d were open after a minute", held)
		}
	}
	return result{}, errors.Join(errors.New("the link ended"), s.Err())
}
