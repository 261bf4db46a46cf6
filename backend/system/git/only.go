package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/merge"
	"loopagent/backend/base/phrase"
)

// ErrNothing reports changes that would make an empty commit.
var ErrNothing = phrase.Errorf("git.nothing", "there is nothing to commit")

// CheckAtRest says so if a commit made now would become part of a merge, a rebase or the like.
func (r Repository) CheckAtRest() error {
	if operation := Unfinished(r.Dir); operation != "" {
		return phrase.Errorf("git.unfinished", "git is in the middle of a %s here; finish it or abort it first", operation)
	}
	return nil
}

// CommitOnly commits some changes to the workspace's files and nothing else, and returns the commit's short name.
// What else is staged stays staged, and what else was edited stays uncommitted, also within one file.
func (r Repository) CommitOnly(
	ctx context.Context, changes []change.Change, content func(hash string) ([]byte, error), message string,
) (string, error) {
	if err := r.CheckAtRest(); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(r.Dir, "loopagent-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	index, start := filepath.Join(dir, "index"), []string{"--empty"}
	if r.ask(ctx, "rev-parse", "--verify", "--quiet", "HEAD") != "" {
		start = []string{"--reset", "HEAD"} // which keeps the times that the real index knows
	}
	if err := r.act(ctx, "", append([]string{"read-tree", "--no-recurse-submodules", "--index-output=" + index}, start...)...); err != nil {
		return "", err
	}
	apart := r.with("GIT_INDEX_FILE=" + index)
	old, err := apart.indexed(ctx)
	if err != nil {
		return "", err
	}
	objects, err := r.replay(ctx, changes, content, old)
	if err == nil {
		err = apart.setIndex(ctx, objects)
	}
	if err != nil {
		return "", err
	}
	name, err := apart.Commit(ctx, message)
	// Also after a failure, since git may have been stopped in a hook that follows the commit.
	return name, cmp.Or(err, r.catchUp(context.WithoutCancel(ctx), old))
}

// replay returns what changes make of the committed files.
func (r Repository) replay(
	ctx context.Context, changes []change.Change, content func(string) ([]byte, error), committed map[string]object,
) (map[string]object, error) {
	objects, tangled := map[string]object{}, []string{}
	trustsModes := r.ask(ctx, "config", "--type=bool", "core.fileMode") != "false"
	for _, c := range changes {
		name := r.Prefix + c.Path
		old := committed[name]
		if c.Ignored && old == (object{}) {
			continue
		}
		if nested := r.nestedAbove(name); nested != "" {
			return nil, phrase.Errorf("git.nested", "%s belongs to the repository in %s, and has to be committed there", name, nested)
		}
		before, errBefore := r.store(ctx, name, c.Before, content)
		after, errAfter := r.store(ctx, name, c.After, content)
		if err := cmp.Or(errBefore, errAfter); err != nil {
			return nil, err
		}
		if !trustsModes && after.isFile() {
			before.mode, after.mode = cmp.Or(old.mode, modeFile), cmp.Or(old.mode, modeFile)
		}
		next, ok := after, true
		if after != (object{}) && c.Before.Kind != change.Absent {
			next, ok = r.join(ctx, before, old, after)
		}
		if !ok {
			tangled = append(tangled, c.Path)
		} else if next != old {
			objects[name] = next
		}
	}
	switch {
	case len(tangled) > 0:
		return nil, phrase.Errorf("git.tangled",
			"the changes build on uncommitted work of yours in %s, and cannot be committed without it", phrase.List(tangled))
	case len(objects) == 0:
		return nil, ErrNothing
	}
	return objects, nil
}

func (r Repository) nestedAbove(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if exists(r.abs(dir + "/.git")) {
			return dir
		}
	}
	return ""
}

// store gives git a version as `git add` would, with its line ends and filters.
func (r Repository) store(ctx context.Context, name string, v change.Version, content func(string) ([]byte, error)) (object, error) {
	if v.Kind == change.Absent || v.Kind == change.Folder {
		return object{}, nil
	}
	data, err := content(v.Hash)
	if err != nil {
		return object{}, err
	}
	mode, as := modeFile, "--path="+name
	if v.Kind == change.Link {
		mode, as = modeLink, "--no-filters"
	} else if v.Mode&0o100 != 0 {
		mode = modeExecutable
	}
	// A filter that is required may be the one that encrypts, so the file is not stored without it.
	strict := r
	strict.overrides = slices.DeleteFunc(slices.Clone(r.overrides), func(s [2]string) bool { return strings.HasSuffix(s[0], ".required") })
	id, err := strict.read(ctx, data, "hash-object", "-w", "--stdin", as)
	if err != nil && len(strict.overrides) < len(r.overrides) {
		err = phrase.Errorf("git.needsFilter", "%s needs a filter, which runs only in a trusted folder: %w", name, err)
	}
	return object{mode, strings.TrimSpace(id)}, err
}

// join merges what two sides did to a base, and reports false if that cannot be done.
func (r Repository) join(ctx context.Context, base, ours, theirs object) (object, bool) {
	switch {
	case ours == base || ours == theirs:
		return theirs, true
	case !base.isFile() || !ours.isFile() || !theirs.isFile():
		return ours, false
	}
	joined := ours
	if theirs.mode != base.mode {
		joined.mode = theirs.mode
	}
	switch {
	case theirs.id == base.id:
		return joined, true
	case ours.id == base.id:
		return object{joined.mode, theirs.id}, true
	}
	var texts [3][]byte
	for i, o := range []object{base, ours, theirs} {
		text, err := r.read(ctx, nil, "cat-file", "blob", o.id)
		if err != nil {
			return ours, false
		}
		texts[i] = []byte(text)
	}
	merged, ok := merge.Three(texts[0], texts[1], texts[2])
	if !ok {
		return ours, false
	}
	id, err := r.read(ctx, merged, "hash-object", "-w", "--stdin", "--no-filters")
	return object{joined.mode, strings.TrimSpace(id)}, err == nil
}

// catchUp brings into the index what the new commit changed, a hook's edits included. Without that the index would
// stage the commit's reverse. A staged version that cannot be joined with it stays as it is.
func (r Repository) catchUp(ctx context.Context, old map[string]object) error {
	staged, errStaged := r.indexed(ctx)
	now, errNow := r.objects(ctx, 2, "ls-tree", "-r", "-z", "HEAD")
	if err := errors.Join(errStaged, errNow); err != nil {
		return err
	}
	objects := map[string]object{}
	for _, side := range []map[string]object{old, now} {
		for name := range side {
			if _, done := objects[name]; done || old[name] == now[name] {
				continue
			}
			if joined, ok := r.join(ctx, old[name], staged[name], now[name]); ok {
				objects[name] = joined
			}
		}
	}
	if len(objects) == 0 {
		return nil
	}
	return r.setIndex(ctx, objects)
}

func (r Repository) indexed(ctx context.Context) (map[string]object, error) {
	return r.objects(ctx, 1, "ls-files", "--stage", "-z")
}

// objects reads a listing whose lines have the mode first, the object's name in a given column, and the path after a tab.
func (r Repository) objects(ctx context.Context, column int, args ...string) (map[string]object, error) {
	listing, err := r.read(ctx, nil, args...)
	objects := map[string]object{}
	for _, line := range records(listing) {
		facts, name, _ := strings.Cut(line, "\t")
		if f := strings.Fields(facts); len(f) > column {
			objects[name] = object{f[0], f[column]}
		}
	}
	return objects, err
}
