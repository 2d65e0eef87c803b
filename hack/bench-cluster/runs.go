package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"lastcall/fixtures"
	"lastcall/timeline"
)

// write puts a case in a folder of its own, and gives its scenario.
func (b *bench) write(name string) (scenario string, err error) {
	c, _ := fixtures.Find(name)
	return c.Write(filepath.Join(b.out, "cases", name))
}

// runUntil runs a case until it prints some text, and gives when that was. With interrupt it goes no further.
func (b *bench) runUntil(ctx context.Context, name, text string, interrupt bool) (r *timeline.Recording, began, printed time.Time, err error) {
	scenario, err := b.write(name)
	if err != nil {
		return nil, began, printed, err
	}
	dir := filepath.Join(b.out, name)
	run, err := b.cluster.Start(ctx, "run", dir, scenario)
	if err != nil {
		return nil, began, printed, err
	}
	err, printed = run.Await(text), time.Now()
	if interrupt {
		_ = run.CtrlC() // it may have ended
	}
	if run.Status(); err != nil {
		return nil, began, printed, err
	}
	file, err := os.Open(filepath.Join(dir, "recording.lastcall"))
	if err != nil {
		return nil, began, printed, err
	}
	defer file.Close()
	r, err = timeline.Read(file)
	return r, run.Began, printed, err
}

// warmUp makes the cluster once, and puts the fixture's image in it.
func (b *bench) warmUp(ctx context.Context) (err error) {
	if b.down != nil {
		return nil
	}
	if b.down, err = b.cluster.Up(ctx); err == nil {
		_, _, _, err = b.runUntil(ctx, "healthy", "Deploying", true)
	}
	return err
}
