package checkpoint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/merge"
)

// BesideSuffix ends the name under which a marked merge keeps a version that cannot be merged by lines.
const BesideSuffix = ".from-run"

// Merger is what bringing another checkout's changes here would do.
type Merger struct {
	// Changes go from what is there now, and are sorted by path.
	Changes []change.Change
	// Conflicts names the paths that were changed here too, in a way that cannot be joined.
	Conflicts []string

	saver *Saver
	mark  bool
	// folders holds, for the paths of Changes, whether each will be a folder.
	folders map[string]bool
}

// PlanMerge works out a three-way merge of changes, sorted by path, with the files as they are. It writes no file.
// If mark is set, Changes also holds both sides of each conflict, for someone to join.
func (s *Saver) PlanMerge(incoming []change.Change, mark bool) (Merger, error) {
	m := Merger{saver: s, mark: mark, folders: map[string]bool{}}
	for _, c := range incoming {
		if err := m.take(c); err != nil {
			return m, err
		}
	}
	slices.SortFunc(m.Changes, func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) })
	return m, nil
}

// alike leaves the mode aside, since a copy has the modes that the umask allows.
func alike(a, b change.Version) bool { return a.Kind == b.Kind && a.Hash == b.Hash }

func (m *Merger) take(c change.Change) error {
	now := m.saver.Look(c.Path)
	unchangedHere := alike(now, c.Before) || (c.Before.Kind == change.Large && m.isAsLarge(c))
	switch {
	case c.OfFolder() && (now.Kind == change.Folder || now.Kind == change.Absent) && !unchangedHere:
	case m.leavesMarks(c):
		m.Conflicts = append(m.Conflicts, c.Path)
		if m.mark {
			m.put(c, now, c.After)
		}
	case unchangedHere || alike(now, c.After):
		m.put(c, now, c.After)
	case now.Kind == change.File && c.After.Kind == change.File && c.Before.Hash == c.After.Hash:
		m.put(c, now, now) // only its mode changed there
	default:
		return m.join(c, now)
	}
	return nil
}

func (m *Merger) isAsLarge(c change.Change) bool {
	stamp, err := lstat(m.saver.Abs(c.Path))
	return err == nil && largeVersion(stamp) == c.Before
}

// leavesMarks reports whether a file still holds the conflicts of an earlier merge.
func (m *Merger) leavesMarks(c change.Change) bool {
	holds := func(version change.Version) bool {
		data, _ := m.saver.Content(version.Hash)
		return merge.HasMarks(data)
	}
	return strings.HasSuffix(c.Path, BesideSuffix) && c.Before.Kind == change.Absent || holds(c.After) && !holds(c.Before)
}

// put plans for a path to get a version, in the mode that it has here unless the change gave it another.
func (m *Merger) put(c change.Change, now, next change.Version) {
	if next.Mode = c.After.Mode; now.Kind == next.Kind && c.Before.Kind == next.Kind && c.Before.Mode == c.After.Mode {
		next.Mode = now.Mode
	}
	switch {
	case next == now:
	case next.Kind != change.Absent && !m.makeFolder(path.Dir(c.Path)):
		m.Conflicts = append(m.Conflicts, c.Path)
	default:
		m.Changes = append(m.Changes, change.Change{Path: c.Path, Before: now, After: next, Ignored: c.Ignored})
		m.folders[c.Path] = next.Kind == change.Folder
	}
}

// makeFolder plans for a folder to be there, and reports false if something else is in its place.
func (m *Merger) makeFolder(dir string) bool {
	if isFolder, planned := m.folders[dir]; planned || dir == "." {
		return isFolder || dir == "."
	}
	now := m.saver.Look(dir)
	m.folders[dir] = now.Kind == change.Folder || (now.Kind == change.Absent && m.makeFolder(path.Dir(dir)))
	if m.folders[dir] && now.Kind == change.Absent {
		m.Changes = append(m.Changes, change.Change{Path: dir, After: change.Version{Kind: change.Folder, Mode: 0o755}})
	}
	return m.folders[dir]
}

// join merges a path that both sides changed.
func (m *Merger) join(c change.Change, now change.Version) (err error) {
	var merged []byte
	conflicts := true
	if now.Kind == change.File && c.After.Kind == change.File {
		if merged, conflicts, err = m.byLines(c); err != nil {
			return err
		}
	}
	if conflicts {
		m.Conflicts = append(m.Conflicts, c.Path)
	}
	switch {
	case conflicts && !m.mark:
	case merged != nil:
		next, err := m.saver.Keep(merged, 0)
		m.put(c, now, next)
		return err
	case c.After.Kind == change.File:
		beside := change.Change{Path: c.Path + BesideSuffix, After: c.After}
		m.put(beside, m.saver.Look(beside.Path), c.After)
	}
	return nil
}

// byLines gives no text for what is binary or too large. Two new files have an empty one in common.
func (m *Merger) byLines(c change.Change) (merged []byte, conflicts bool, err error) {
	now, err := m.saver.Secure(c.Path)
	if err != nil || now.Kind != change.File || c.Before.Kind == change.Large {
		return nil, true, err
	}
	var base []byte
	var errBase error
	if c.Before.Kind == change.File {
		base, errBase = m.saver.Content(c.Before.Hash)
	}
	ours, errOurs := m.saver.Content(now.Hash)
	theirs, errTheirs := m.saver.Content(c.After.Hash)
	if err := cmp.Or(errBase, errOurs, errTheirs); err != nil {
		return nil, true, err
	}
	merged, conflicts = merge.Marked(base, ours, theirs)
	return merged, conflicts, nil
}
