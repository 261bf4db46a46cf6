package checkpoint

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/change"
)

// Overlay returns the tree that Scan would give if each change's After were applied to tree. It touches no file.
// Changes that are marked Ignored or lie outside the workspace do not count. The result is saved, so Diff takes it.
func (s *Saver) Overlay(tree string, changes []change.Change) (string, error) {
	root := &layer{}
	for _, c := range changes {
		names := strings.Split(c.Path, "/")
		if !c.Ignored && c.Path != "." && filepath.IsLocal(c.Path) && !slices.ContainsFunc(names, unlisted) {
			root.at(names).after = &c.After
		}
	}
	var result string
	err := s.betweenCollections(func() (err error) {
		if result, _, err = s.overlayFolder(tree, root); err != nil {
			return err
		}
		return s.retain(change.Folder, result)
	})
	return result, err
}

// layer is what the changes say of one path and of those beneath it.
type layer struct {
	after  *change.Version
	inside map[string]*layer
}

func (l *layer) at(names []string) *layer {
	for _, name := range names {
		if l.inside == nil {
			l.inside = map[string]*layer{}
		}
		if l.inside[name] == nil {
			l.inside[name] = &layer{}
		}
		l = l.inside[name]
	}
	return l
}

func (s *Saver) overlayFolder(tree string, over *layer) (hash string, empty bool, err error) {
	versions := map[string]change.Version{}
	listed, err := s.readTree(tree)
	if err != nil {
		return "", false, err
	}
	maps.Copy(versions, listed)
	for name, inner := range over.inside {
		if versions[name], err = s.overlayEntry(versions[name], inner); err != nil {
			return "", false, err
		}
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if versions[name].Kind != change.Absent {
			entries = append(entries, entry{Name: name, Version: versions[name]})
		}
	}
	hash, err = s.put(encodeTree(entries))
	return hash, len(entries) == 0, err
}

// overlayEntry follows Apply: a folder is made for what needs one, and stays while anything is left in it.
func (s *Saver) overlayEntry(was change.Version, over *layer) (change.Version, error) {
	now := was
	if over.after != nil {
		now = *over.after
	}
	if was.Kind == change.Ignored && now.Kind != change.Absent {
		return was, nil
	}
	if now.Kind != change.Folder && now.Kind != change.Absent {
		return now, nil
	}
	hash, empty, err := s.overlayFolder(takeTree(&was), over)
	switch {
	case now.Kind == change.Folder:
	case empty:
		return now, err
	case was.Kind == change.Folder:
		now = change.Version{Kind: change.Folder, Mode: was.Mode | 0o700}
	default:
		now = change.Version{Kind: change.Folder, Mode: 0o755}
	}
	now.Hash = hash
	return now, err
}
