package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"lastcall/report"
)

// GitHub drops the whole of a step's summary if it is larger than this.
const jobSummaryLimit = 1 << 20

// addToJobSummary appends a folder's summary.md to GitHub's. A failure here does not change the verdict.
func addToJobSummary(dir string) {
	to := os.Getenv("GITHUB_STEP_SUMMARY")
	if to == "" {
		return
	}
	if err := appendSummary(to, filepath.Join(dir, report.SummaryFile)); err != nil {
		fmt.Fprintln(os.Stderr, report.Plain("lastcall: summary.md was not added to GITHUB_STEP_SUMMARY: "+err.Error()))
	}
}

func appendSummary(to, from string) error {
	summary, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	// What is there may end in the middle of a line.
	summary = append([]byte("\n"), summary...)
	size := int64(len(summary))
	if info, err := os.Stat(to); err == nil {
		size += info.Size()
	}
	if size > jobSummaryLimit {
		return errors.New("that would pass GitHub's limit of 1 MiB for a step")
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(summary)
	return errors.Join(err, file.Close())
}
