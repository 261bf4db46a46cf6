package checkpoint

import "loopagent/backend/base/change"

// watchID names the watch on a file or folder. Zero is none.
type watchID int32

const (
	// A watcher costs about two scans to set up, so it starts only once a run has made this many in a row.
	scansBeforeWatching = 2
	// One that is lost within so many scans has not paid for itself, and the next waits twice as long.
	scansToPayOff = 6
)

// followChanges ends the quiet of what may have changed, and reports whether the scan may pass over the rest.
func (s *Saver) followChanges() bool {
	if s.scans++; s.watcher != nil && !s.watcher.rouse() {
		s.stopWatching()
	}
	if s.watcher == nil {
		if s.scans > scansBeforeWatching<<s.setbacks && s.root.size >= s.WatchFrom {
			if s.watcher = newWatcher(s.root.size, &s.watches); s.watcher != nil {
				s.scans = 0
			}
		}
		return false
	}
	now, _ := lstat(s.files.Root()) // a folder above it may have moved
	s.root.quiet = s.root.quiet && s.root.Stamp.allows(now)
	return true
}

func (s *Saver) stopWatching() {
	if s.watcher == nil {
		return
	}
	if s.setbacks++; s.scans > scansToPayOff {
		s.setbacks = 0
	}
	s.watcher.close()
	s.watcher, s.scans = nil, 0
	s.root.unwatch()
}

// unwatch ends all quiet, also where the next scans will not reach: beneath a folder that cannot be read for now.
func (n *node) unwatch() {
	n.quiet, n.watch = false, 0
	for i := range n.Entries {
		if child := n.Entries[i].Child; child != nil {
			child.unwatch()
		}
	}
}

// sumUp notes what later scans and surveys need to know of a folder without going into it.
func (n *node) sumUp() {
	n.size, n.allSaved = int64(len(n.Entries)), !n.HasGit
	for i := range n.Entries {
		e := &n.Entries[i]
		n.allSaved = n.allSaved && e.Version.Kind != change.Ignored
		if e.Child != nil {
			n.size += e.Child.size
			n.allSaved, n.quiet = n.allSaved && e.Child.allSaved, n.quiet && e.Child.quiet
		}
	}
}
