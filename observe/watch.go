package observe

import (
	"context"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"lastcall/timeline"
)

const (
	// A watch that is open again within longestGap, where it left off, has lost nothing.
	longestGap  = time.Second
	reopenPause = 100 * time.Millisecond
)

type object interface {
	runtime.Object
	metav1.Object
}

// watcher follows one resource. An informer would hide its gaps, and stamp what it had missed as new.
type watcher[T object] struct {
	*Observer
	source timeline.Source
	api    *cache.ListWatch
	see    func(object T, gone bool, at time.Duration)

	known map[types.UID]T
	// version is where to go on from. It is empty if the resource must be listed first.
	version string
}

// watch calls see for all that exists, and then for each change, with the time of receipt and the lock held.
func watch[T object](ctx context.Context, o *Observer, source timeline.Source, client cache.Getter, resource, selector string,
	see func(object T, gone bool, at time.Duration),
) error {
	w := &watcher[T]{Observer: o, source: source, see: see, known: map[types.UID]T{}}
	w.api = cache.NewFilteredListWatchFromClient(client, resource, o.Namespace, func(options *metav1.ListOptions) {
		options.LabelSelector = selector
	})
	if _, err := w.list(ctx); err != nil {
		return fmt.Errorf("cannot watch the namespace's %s: %w", resource, err)
	}
	o.tasks.Go(w.run)
	return nil
}

func (w *watcher[T]) run() {
	for closedAt := w.Now(); w.ctx.Err() == nil; {
		stream, err := w.open(closedAt)
		openedAt := w.Now()
		if openedAt-closedAt > longestGap {
			w.noteOutage(w.source, closedAt)
		}
		if err == nil && (w.follow(stream) || w.Now()-openedAt > reopenPause) {
			closedAt = w.Now()
		} else {
			w.pause(reopenPause)
		}
	}
}

func (w *watcher[T]) open(closedAt time.Duration) (apiwatch.Interface, error) {
	if w.version == "" {
		missed, err := w.list(w.ctx)
		if err != nil {
			return nil, err
		}
		if missed != "" {
			w.blind(w.source, closedAt, "it expired, and missed a change to "+missed)
		}
	}
	stream, err := w.api.WatchWithContext(w.ctx, metav1.ListOptions{ResourceVersion: w.version, AllowWatchBookmarks: true})
	if err != nil {
		w.version = ""
	}
	return stream, err
}

// list catches up with how things stand, and names one object that had changed, if any had.
func (w *watcher[T]) list(ctx context.Context) (changed string, err error) {
	list, err := w.api.ListWithContext(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	missing := maps.Clone(w.known)
	err = meta.EachListItem(list, func(item runtime.Object) error {
		now := item.(T)
		if was, known := missing[now.GetUID()]; !known || was.GetResourceVersion() != now.GetResourceVersion() {
			changed = now.GetName()
			w.take(now, false)
		}
		delete(missing, now.GetUID())
		return nil
	})
	for _, was := range missing {
		changed = was.GetName()
		w.take(was, true)
	}
	w.version = list.(metav1.ListInterface).GetResourceVersion()
	return changed, err
}

// follow reports whether the stream gave anything before it ended.
func (w *watcher[T]) follow(stream apiwatch.Interface) (gave bool) {
	defer stream.Stop()
	for event := range stream.ResultChan() {
		now, ok := event.Object.(T)
		if !ok { // it is a Status, such as that the version has expired
			w.version = ""
			break
		}
		if gave, w.version = true, now.GetResourceVersion(); event.Type != apiwatch.Bookmark {
			w.take(now, event.Type == apiwatch.Deleted)
		}
	}
	return gave
}

func (w *watcher[T]) take(now T, gone bool) {
	at := w.Now()
	if w.known[now.GetUID()] = now; gone {
		delete(w.known, now.GetUID())
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() == nil {
		w.see(now, gone, at)
	}
}
