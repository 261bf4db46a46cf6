// Package watch reports changes to chosen files and folders.
package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopagent/backend/system/realpath"

	"github.com/fsnotify/fsnotify"
)

const (
	debounce     = 80 * time.Millisecond
	pollInterval = time.Second
	// maxWatches leaves the system's watches to other programs. Folders past it are polled.
	maxWatches = 512
)

// Watcher reports changes to a chosen set of paths: a folder's list of names, or a file's content. It never
// descends by itself. What the system cannot watch, or what does not exist yet, it polls.
type Watcher struct {
	system  *fsnotify.Watcher // nil if the system gave none
	changed func(paths []string)
	wanted  chan []string
	applied chan struct{}
	closing chan struct{}
	done    chan struct{}

	// Only the goroutine of run touches these.
	targets map[string]*target
	pending map[string]bool
}

type target struct {
	real   string
	seen   fs.FileInfo // nil if it was missing
	polled bool
}

// New returns a watcher of nothing. It calls changed from its own goroutine, once for a burst of changes.
func New(changed func(paths []string)) *Watcher {
	system, _ := fsnotify.NewWatcher()
	return newWatcher(system, changed)
}

func newWatcher(system *fsnotify.Watcher, changed func([]string)) *Watcher {
	w := &Watcher{
		system: system, changed: changed, pending: map[string]bool{},
		wanted: make(chan []string), applied: make(chan struct{}), closing: make(chan struct{}), done: make(chan struct{}),
	}
	go w.run()
	return w
}

// Set replaces the watched absolute paths. Every change after it returns is reported.
func (w *Watcher) Set(paths []string) {
	select {
	case w.wanted <- paths:
		<-w.applied
	case <-w.done:
	}
}

// Close ends the watching. Call it once.
func (w *Watcher) Close() {
	close(w.closing)
	<-w.done
}

func (w *Watcher) run() {
	defer close(w.done)
	var events <-chan fsnotify.Event
	var faults <-chan error
	if w.system != nil {
		events, faults = w.system.Events, w.system.Errors
		defer func() { _ = w.system.Close() }()
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	var flush <-chan time.Time
	for {
		select {
		case <-w.closing:
			return
		case paths := <-w.wanted:
			w.retarget(paths)
			w.applied <- struct{}{}
		case event := <-events:
			w.note(event)
		case <-faults: // events were lost, so anything may have changed
			for path := range w.targets {
				w.pending[path] = true
			}
		case <-poll.C:
			w.poll()
		case <-flush:
			// A change may have replaced a folder or a link, and the watch with it.
			w.retarget(slices.Collect(maps.Keys(w.targets)))
			w.changed(slices.Sorted(maps.Keys(w.pending)))
			clear(w.pending)
			flush = nil
		}
		if flush == nil && len(w.pending) > 0 {
			flush = time.After(debounce)
		}
	}
}

func (w *Watcher) retarget(paths []string) {
	w.poll()
	w.targets = make(map[string]*target, len(paths))
	wanted := map[string]bool{}
	for _, path := range paths {
		t := &target{real: path}
		if resolved, err := realpath.Of(path, path); err == nil {
			t.real = resolved
		}
		t.seen, _ = os.Stat(t.real)
		w.targets[path], wanted[t.dir()] = t, true
	}
	// Old watches go first: a folder that was moved cannot be watched under its new name while the old one holds it.
	if w.system != nil {
		for _, dir := range w.system.WatchList() {
			if !wanted[dir] {
				_ = w.system.Remove(dir)
			}
		}
	}
	watched := map[string]bool{}
	for _, path := range paths {
		dir := w.targets[path].dir()
		if !watched[dir] && w.system != nil && len(watched) < maxWatches && w.system.Add(dir) == nil {
			watched[dir] = true
		}
		w.targets[path].polled = !watched[dir]
	}
}

// dir is the folder to watch. Editors save by renaming, which a watch on a file itself would not outlive.
func (t *target) dir() string {
	if t.seen != nil && t.seen.IsDir() {
		return t.real
	}
	return filepath.Dir(t.real)
}

func (w *Watcher) note(event fsnotify.Event) {
	name := filepath.Clean(event.Name)
	parent := filepath.Dir(name)
	namesChanged := event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename)
	for path, t := range w.targets {
		if t.real == name && event.Op != fsnotify.Chmod || namesChanged && (t.real == parent || filepath.Dir(t.real) == name) {
			w.pending[path] = true
		}
	}
}

func (w *Watcher) poll() {
	for path, t := range w.targets {
		// A watch goes along with a folder when one above it is moved, and says nothing.
		now, _ := os.Stat(t.real)
		swapped := (now == nil) != (t.seen == nil) || now != nil && !os.SameFile(now, t.seen)
		if swapped || t.polled && now != nil && (!now.ModTime().Equal(t.seen.ModTime()) || now.Size() != t.seen.Size()) {
			w.pending[path], t.seen = true, now
		}
	}
}
