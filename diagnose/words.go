package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"lastcall/timeline"
)

// seconds has as many decimals as matter.
func seconds(d time.Duration) string {
	switch d = max(0, d); {
	case d >= never/2:
		return "an unknown time"
	case d%time.Second == 0 || d >= time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func milliseconds(d time.Duration) string {
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func wholeSeconds(d time.Duration) int {
	return int(math.Ceil(d.Seconds()))
}

// Number groups digits in thousands.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Counted is such as "1 pod" or "1,200 requests".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

func sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// symptoms lists the commonest ways that attempts failed, such as "12 refused, 3 status 503".
func symptoms(attempts []*Attempt) string {
	byForm, counts := map[*Form]int{}, map[string]int{}
	for _, a := range attempts {
		byForm[a.Form]++
	}
	for f, n := range byForm {
		if f.Outcome == timeline.BadStatus {
			counts[fmt.Sprint("status ", f.Status)] += n
		} else {
			counts[string(f.Outcome)] += n
		}
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var parts []string
	for _, name := range names[:min(3, len(names))] {
		parts = append(parts, Number(counts[name])+" "+name)
	}
	return strings.Join(parts, ", ")
}

// greatest is the greatest of a measure over attempts that have a pod, and at least zero.
func greatest(attempts []*Attempt, measure func(*Attempt) time.Duration) (most time.Duration) {
	for _, a := range attempts {
		if a.pod != nil {
			most = max(most, measure(a))
		}
	}
	return most
}

// exitWords is such as "exited with code 0".
func (c *container) exitWords() string {
	switch {
	case c.killed:
		return "was killed"
	case c.code == nil:
		return "exited"
	}
	return fmt.Sprint("exited with code ", *c.code)
}
