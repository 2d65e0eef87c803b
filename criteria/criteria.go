// Package criteria holds the rules that the runner and the verdict share, so that a run stops waiting by the
// rule that it is judged by.
package criteria

import "time"

// OverdueAfter returns how long a request or a job may take, given how long others of its kind take.
func OverdueAfter(typical time.Duration) time.Duration {
	return typical*3/2 + time.Second
}
