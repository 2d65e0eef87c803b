package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"lastcall/scenarios"
)

func TestTheCollectorFollowsResultsToTheirEnd(t *testing.T) {
	for problem, ending := range map[string]func(*os.File) error{
		"":              func(*os.File) error { return nil },
		"cut short":     func(file *os.File) error { _, err := file.WriteString("\x20\x01"); return err },
		"started again": func(file *os.File) error { return file.Truncate(0) },
	} {
		path, began, reports, interrupts := filepath.Join(t.TempDir(), "results"), time.Now(), make(chan Report, 10), 0
		c := newCollector(began, func(r Report) { reports <- r }, func() error { interrupts++; return nil })
		c.obey(Command{Collect: &Collect{Path: path, Format: scenarios.Vegeta, Offset: time.Minute}})
		file, err := os.Create(path)
		write := vegeta.NewEncoder(file)
		result := &vegeta.Result{Timestamp: began.Add(time.Second), Code: 200}
		err = errors.Join(err, write(result))
		if first := <-reports; len(first.Requests) != 1 || first.Requests[0].Sent != 61*time.Second || first.Done {
			t.Fatalf("while the tool runs: got %+v", first)
		}
		c.obey(Command{Stop: true})
		if err := errors.Join(err, write(result), ending(file), file.Close()); err != nil || interrupts != 1 {
			t.Fatalf("%d interrupts, %v", interrupts, err)
		}
		c.obey(Command{Drain: true})
		var last Report
		late := 0
		for !last.Done {
			last = <-reports
			late += len(last.Requests)
		}
		if !strings.Contains(last.Problem, problem) || problem == "" && (late != 1 || last.Problem != "") {
			t.Errorf("want %q: got %d more results, and %q", problem, late, last.Problem)
		}
		c.close()
	}
}
