package cluster

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func joined(t *testing.T) *tenancy {
	t.Helper()
	share, err := join(t.Context(), "shared")
	if err != nil {
		t.Fatal(err)
	}
	return share
}

func TestOfRunsThatLeaveAtOnceOneIsLast(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for range 200 {
		stays, others := joined(t), []*tenancy{joined(t), joined(t), joined(t)}
		var lasts atomic.Int32
		leave := func(share *tenancy) { _ = share.leave(func() error { lasts.Add(1); return nil }) }
		if leave(stays); lasts.Load() > 0 {
			t.Fatal("a run was last while others had a share")
		}
		var leaving sync.WaitGroup
		for _, share := range others {
			leaving.Go(func() { leave(share) })
		}
		if leaving.Wait(); lasts.Load() == 0 {
			t.Fatal("no run was last")
		}
	}
}

func TestNoRunJoinsWhileTheLastDeletes(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	err := joined(t).leave(func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := join(ctx, "shared")
		return err
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("joining gave %v", err)
	}
}

func TestOnlyTheClusterThatARunMadeIsTemporary(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	maker, stranger := joined(t), joined(t)
	if err := errors.Join(maker.begin(), maker.write(temporary)); err != nil {
		t.Fatal(err)
	}
	if !maker.temporary() || stranger.temporary() {
		t.Errorf("it is temporary to its maker: %t, and to a run on another cluster of that name: %t", maker.temporary(), stranger.temporary())
	}
	if err := stranger.write(kept); err != nil || maker.temporary() {
		t.Errorf("it is temporary after --keep (%v)", err)
	}
}
