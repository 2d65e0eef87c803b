package report

import (
	"cmp"
	"fmt"
	"math"

	"lastcall/diagnose"
)

// lane is one pod's row in the chart. The lane with no Pod holds the requests that reached none.
type lane struct {
	Pod    string `json:"pod"`
	Role   string `json:"role"`
	Served int    `json:"served"`
	Lost   int    `json:"lost"`
	Bands  []band `json:"bands,omitempty"`
	Marks  []mark `json:"marks,omitempty"`
	Logs   []logs `json:"logs,omitempty"`
	// Density counts the requests that it served.
	Density series[int] `json:"density"`

	// A failure's story is told by these moments.
	Ready    *float64 `json:"ready"`
	Deleted  *float64 `json:"deleted"`
	Signal   *float64 `json:"signal"`
	Inferred bool     `json:"inferred"`
	Closed   *float64 `json:"closed"`
	Killed   *float64 `json:"killed"`
	Exit     *float64 `json:"exit"`

	index int
}

// band is a phase of a pod's life. To is nil if it outlasts the run.
type band struct {
	Phase string   `json:"phase"`
	From  float64  `json:"from"`
	To    *float64 `json:"to"`
}

// mark is a moment. Shape names one of the drawings in chart.html, or is empty for one that is only listed.
type mark struct {
	Shape string  `json:"shape,omitempty"`
	At    float64 `json:"at"`
	Title string  `json:"title"`
	Text  int     `json:"text,omitempty"` // indexes Texts
}

// lifeEnd falls back on the deadline, which a pod whose exit was missed cannot have outlived by much.
func lifeEnd(pod diagnose.Pod) float64 {
	return earliest(cmp.Or(pod.ExitMs, pod.KilledMs, pod.DeadlineMs))
}

func (l *lane) drawLife(pod diagnose.Pod) {
	l.Role, l.Ready, l.Deleted, l.Signal, l.Inferred = oneLine(pod.Role), pod.ReadyMs, pod.DeletedMs, pod.SignalMs, pod.SignalInferred
	l.Closed, l.Killed, l.Exit = pod.ListenerClosedMs, pod.KilledMs, pod.ExitMs

	phase := func(name string, from *float64, until ...*float64) {
		switch to := min(earliest(until...), lifeEnd(pod)); {
		case from == nil || to <= *from:
		case math.IsInf(to, 1):
			l.Bands = append(l.Bands, band{name, *from, nil})
		default:
			l.Bands = append(l.Bands, band{name, *from, &to})
		}
	}
	phase("starting", pod.CreatedMs, pod.ReadyMs, pod.DeletedMs)
	phase("ready", pod.ReadyMs, pod.DeletedMs, pod.SignalMs)
	if pod.SignalMs == nil {
		phase("stopping", pod.DeletedMs)
	} else {
		phase("prestop", pod.DeletedMs, pod.SignalMs)
		phase("draining", pod.SignalMs)
	}

	moment := func(shape, title string, at *float64) {
		if at != nil {
			l.Marks = append(l.Marks, mark{Shape: shape, At: *at, Title: title})
		}
	}
	exit := "exit"
	if pod.ExitCode != nil {
		exit = fmt.Sprintf("exit %d", *pod.ExitCode)
	}
	moment("deadline", "deadline", pod.DeadlineMs)
	moment("exit", exit, pod.ExitMs)
	moment("listener", "listener closed", pod.ListenerClosedMs)
	if pod.DeletedMs != nil { // otherwise it is only the end of the load
		moment("routed", "last new connection", pod.LastRoutedMs)
	}
	moment("kill", "SIGKILL", pod.KilledMs)
}
