package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"lastcall/diagnose"
	"lastcall/scenarios"
)

const maxCells = 100

// Grid is the settings to sweep. An empty axis keeps the workload's value.
type Grid struct {
	PreStop, Grace []int
}

// Add reads an axis, such as preStop=0,2,5.
func (g *Grid) Add(text string) error {
	name, values, _ := strings.Cut(text, "=")
	axis := map[string]*[]int{"prestop": &g.PreStop, "grace": &g.Grace}[strings.ToLower(strings.TrimSpace(name))]
	if axis == nil {
		return fmt.Errorf("write preStop=0,2,5 or grace=5,10,30, not %q", text)
	}
	for value := range strings.SplitSeq(values, ",") {
		d, err := scenarios.ParseDuration(strings.TrimSpace(value))
		if err != nil {
			return err
		}
		if d.Seconds() != math.Floor(d.Seconds()) {
			return fmt.Errorf("%s is not a whole number of seconds", d)
		}
		*axis = append(*axis, int(d.Seconds()))
	}
	slices.Sort(*axis)
	if *axis = slices.Compact(*axis); max(1, len(g.PreStop))*max(1, len(g.Grace)) > maxCells {
		return fmt.Errorf("a sweep has at most %d cells", maxCells)
	}
	return nil
}

// cells fills in the grid's empty axes, and lists its settings.
func (t *Tuner) cells(grid *Grid) (cells []Settings) {
	current := t.subject.current
	if grid.PreStop == nil {
		grid.PreStop = []int{current.PreStop}
	}
	if grid.Grace == nil {
		grid.Grace = []int{current.Grace}
	}
	for _, sleep := range grid.PreStop {
		for _, grace := range grid.Grace {
			// Kubernetes refuses a sleep that is longer than the grace period.
			if sleep <= grace {
				cells = append(cells, Settings{sleep, grace, current.Startup})
			}
		}
	}
	return cells
}

// CheckSweep finds, with no cluster, a grid that would run nothing, or other settings than it shows.
func (t *Tuner) CheckSweep(grid Grid) error {
	for _, sleep := range grid.PreStop {
		if given := t.subject.sleepGiven(sleep); given != sleep {
			return fmt.Errorf("the preStop hook cannot be patched to sleep %d s, and would sleep %d s", sleep, given)
		}
	}
	if len(t.cells(&grid)) == 0 {
		return errors.New("every preStop sleep is longer than every grace period, which Kubernetes refuses")
	}
	return nil
}

// Sweep runs each cell of a grid that has been checked, and draws what each lost. It passes if any cell does.
func (t *Tuner) Sweep(ctx context.Context, grid Grid) (*Outcome, error) {
	cells := t.cells(&grid)
	results, err := t.tryAll(ctx, cells, t.plan.Steps, func(i int) string { return fmt.Sprintf("prestop-%d-grace-%d", cells[i].PreStop, cells[i].Grace) })
	if err != nil {
		return nil, err
	}
	outcome, header := &Outcome{Verdict: diagnose.Fail}, fmt.Sprintf("%-14s", "")
	for _, grace := range grid.Grace {
		header += fmt.Sprintf("%-18s", fmt.Sprintf("grace %d s", grace))
	}
	outcome.Text = []string{"Requests lost at each setting; darker is worse.", strings.TrimRight(header, " ")}
	for _, sleep := range grid.PreStop {
		row := fmt.Sprintf("%-14s", fmt.Sprintf("preStop %d s", sleep))
		for _, grace := range grid.Grace {
			cell := "not allowed"
			if i := slices.Index(cells, Settings{sleep, grace, t.subject.current.Startup}); i >= 0 {
				cell = drawCell(results[i])
			}
			row += fmt.Sprintf("%-18s", cell)
		}
		outcome.Text = append(outcome.Text, strings.TrimRight(row, " "))
	}
	for _, verdict := range []diagnose.Verdict{diagnose.Error, diagnose.Inconclusive, diagnose.Pass} {
		if slices.ContainsFunc(results, func(r *diagnose.Result) bool { return r.Verdict == verdict }) {
			outcome.Verdict = verdict
		}
	}
	if ctx.Err() != nil {
		outcome.Verdict = diagnose.Inconclusive
	}
	return outcome, nil
}

func drawCell(result *diagnose.Result) string {
	if result.Verdict != diagnose.Fail {
		return "··· " + string(result.Verdict)
	}
	shade, counts := "███", result.Requests
	switch {
	case counts.Lost == 0:
		return "░░░ fail, 0 lost"
	case 100*counts.Lost < counts.Sent:
		shade = "▒▒▒"
	case 20*counts.Lost < counts.Sent:
		shade = "▓▓▓"
	}
	return shade + " " + diagnose.Number(counts.Lost) + " lost"
}
