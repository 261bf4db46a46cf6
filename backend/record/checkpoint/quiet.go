package checkpoint

import "loopagent/backend/base/change"

// watchID names the watch on a file or folder. Zero is none.
type watchID int32

// A watcher costs about two scans to set up, so it starts only once a run has made this many in a row.
const scansBeforeWatching = 2

// followChanges ends the quiet of what may have changed, and reports whether the scan may pass over the rest.
func (s *Saver) followChanges() bool {
	if s.scans++; s.watcher != nil && !s.watcher.rouse() {
		s.stopWatching()
	}
	if s.watcher == nil {
		if s.scans == scansBeforeWatching+1 && s.root.size >= s.WatchFrom {
			s.watcher = newWatcher(s.root.size, &s.watches)
		}
		return false
	}
	now, _ := lstat(s.files.Root()) // a folder above it may have moved
	s.root.quiet = s.root.quiet && s.root.Stamp.allows(now)
	return true
}

func (s *Saver) stopWatching() {
	if s.watcher != nil {
		s.watcher.close()
		s.watcher, s.scans = nil, 0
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
