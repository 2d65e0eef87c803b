package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"lastcall/diagnose"
	"lastcall/report"
)

func TestACleanUpHoldsUpOnlyWhatItCouldDisturb(t *testing.T) {
	for _, c := range []struct {
		kind            string
		interrupt, want time.Duration
	}{{"h", time.Hour, 0}, {"d", time.Hour, time.Minute}, {"d", time.Second, time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.interrupt)
			defer cancel()
			r, began, left := &runner{}, time.Now(), errors.New("the namespace is left")
			err := r.onCluster(ctx, plansOf(c.kind), func(ctx context.Context) error {
				r.cleanUp(ctx, plansOf(c.kind)[0], func(ctx context.Context) error {
					if time.Sleep(time.Minute); ctx.Err() != nil {
						t.Errorf("%+v: the clean-up was interrupted", c)
					}
					return left
				})
				if waited := time.Since(began); waited != c.want {
					t.Errorf("%+v: the next drill waited %s", c, waited)
				}
				return nil
			})
			if !errors.Is(err, left) {
				t.Errorf("%+v: got %v", c, err)
			}
		})
	}
}

func TestARunRemovesAnEarlierSuitesIndexAndNoOther(t *testing.T) {
	dir := t.TempDir()
	index := filepath.Join(dir, report.IndexFile)
	if err := (report.Suite{{Result: &diagnose.Result{Verdict: diagnose.Pass}}}).Write(dir); err != nil {
		t.Fatal(err)
	}
	report.Remove(dir)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}

	if err := os.WriteFile(index, []byte("<h1>lastcall, as we use it</h1>"), 0o644); err != nil {
		t.Fatal(err)
	}
	report.Remove(dir)
	if _, err := os.Stat(index); err != nil {
		t.Error(err)
	}
}
