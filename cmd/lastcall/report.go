package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/report"
	"lastcall/timeline"
)

const defaultOut = "lastcall-out"

func reportCommand(status *int) *cobra.Command {
	var out, old, vegeta string
	command := &cobra.Command{
		Use:   "report RECORDING",
		Short: "Judge a recording and write its reports again, with no cluster",
		Example: "  lastcall report lastcall-out --compare last-week/recording.lastcall\n" +
			"  lastcall report lastcall-out --vegeta results.json",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			var run report.Run
			path, old := recordingAt(args[0]), recordingAt(old)
			if sameFile(vegeta, path) || sameFile(vegeta, old) {
				return fmt.Errorf("--vegeta names the file to write, and %s is a recording", vegeta)
			}
			if sameFile(old, recordingAt(out)) && !sameFile(old, path) {
				return fmt.Errorf("%s holds the old run, whose reports would be replaced: give another folder with --out", out)
			}
			if err := checkReportOutputs(path, out, vegeta); err != nil {
				return err
			}
			if run.Result, err = judgeFile(path); err != nil {
				return err
			}
			if old != "" {
				if run.Baseline, err = judgeFile(old); err != nil {
					return fmt.Errorf("--compare: %w", err)
				}
			}
			*status = statusOf(run.Verdict)
			report.Remove(out)
			if err := present(run, out); err != nil {
				return err
			}
			if vegeta != "" {
				err = report.WriteVegeta(vegeta, run.Result)
			}
			return errors.Join(err, keepRecording(path, out))
		},
	}
	command.Flags().StringVarP(&out, "out", "o", defaultOut, "`folder` for the reports")
	command.Flags().StringVar(&old, "compare", "", "show what changed since this older `recording`, or the one in this folder")
	command.Flags().StringVar(&vegeta, "vegeta", "", "also write the requests to this `file`, as vegeta's results")
	return command
}

// checkReportOutputs returns an error if writing the reports of recording to dir, and its requests to
// vegetaPath, would replace a file that lastcall did not write or mix the files of two runs.
func checkReportOutputs(recording, dir, vegetaPath string) error {
	if vegetaPath != "" {
		vegetaDir, errVegeta := filepath.Abs(filepath.Dir(vegetaPath))
		outDir, errOut := filepath.Abs(dir)
		if err := errors.Join(errVegeta, errOut, report.CheckVegetaFile(vegetaPath)); err != nil {
			return fmt.Errorf("--vegeta: %w", err)
		}
		if name := filepath.Base(vegetaPath); vegetaDir == outDir && (name == drill.RecordingFile || slices.Contains(report.Files, name)) {
			return fmt.Errorf("--vegeta: %s is one of the files in --out: choose another name", vegetaPath)
		}
	}
	existing := filepath.Join(dir, drill.RecordingFile)
	if _, err := os.Lstat(existing); err == nil && !sameFile(existing, recording) {
		expected, errExpected := os.ReadFile(recording)
		actual, errActual := os.ReadFile(existing)
		if err := errors.Join(errExpected, errActual); err != nil {
			return err
		}
		if !bytes.Equal(actual, expected) {
			return fmt.Errorf("%s is the recording of another run than %s: choose another directory with --out", existing, recording)
		}
	}
	return report.CheckRunFiles(dir)
}

// recordingAt lets a run's folder stand for its recording.
func recordingAt(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, drill.RecordingFile)
	}
	return path
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func judgeFile(path string) (*diagnose.Result, error) {
	recording, err := timeline.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return diagnose.Judge(recording), nil
}

// present writes a run's reports and prints its verdict. A suite adds its own summary to the job's.
func present(run report.Run, dir string) error {
	err := run.Write(dir)
	if err != nil && run.Outcome() == diagnose.Pass {
		run.Verdict, run.SurvivableLagMs = diagnose.Error, nil
		run.Summary = "the reports could not be written: `lastcall report` makes them from the recording"
		run.Reasons = []string{run.Summary}
	}
	run.Terminal(os.Stdout, pathUnless(err, dir, report.PageFile), inColour())
	if err == nil && run.Folder == "" {
		addToJobSummary(dir)
	}
	return err
}

func pathUnless(err error, dir, name string) string {
	if err != nil {
		return ""
	}
	return filepath.Join(dir, name)
}

// keepRecording puts a copy beside the reports. It never replaces one, since a recording cannot be made again.
func keepRecording(path, dir string) error {
	copied := filepath.Join(dir, drill.RecordingFile)
	if _, err := os.Lstat(copied); err == nil {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err = os.WriteFile(copied, content, 0o644); err != nil {
		_ = os.Remove(copied)
	}
	return err
}
