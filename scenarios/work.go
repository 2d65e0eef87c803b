package scenarios

import (
	"regexp"

	"lastcall/timeline"
)

// Work is a sort of background work, and how to tell that it is finished. One that is asked about
// has an Ask in the class that hands it in.
type Work struct {
	timeline.Work
	// Started and Finished are regular expressions for a log's lines.
	Started, Finished string
	Command           []string
}

// Ask is a request that tells whether the work which a class's chain handed in is finished.
type Ask struct {
	// Work indexes Scenario.Work.
	Work int
	// ID is the placeholder that names a piece of the work.
	ID      string
	Request Request
}

// IDGroup is the group of a log pattern that holds the id: the one named so, or else the first. It is 0 if there is none.
func IDGroup(pattern *regexp.Regexp) int {
	return max(pattern.SubexpIndex("id"), min(1, pattern.NumSubexp()))
}
