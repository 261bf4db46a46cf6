package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Entry is a file or folder met on a walk.
type Entry struct {
	Path  string // absolute
	Rel   string // as Folder.Rel gives it
	IsDir bool
	// Link is set for a symbolic link. IsDir then describes its target, which the walk does not enter.
	Link bool
	// Regular is set for a plain file: not a link, pipe, socket or device.
	Regular bool
}

// WalkOptions narrows a walk.
type WalkOptions struct {
	// SkipGenerated also leaves out virtual environments and build output that no rule ignores,
	// unless git tracks them.
	SkipGenerated bool
	// Omitted, if set, hears of each entry that is left out, less .git, and of each folder that cannot be read.
	Omitted func(entry Entry, unreadable bool)
}

// Walk calls fn for everything under absDir that is not ignored, in sorted order, a folder before its content.
// fn may return fs.SkipDir or fs.SkipAll. A subfolder that cannot be read is passed over.
func (w *Folder) Walk(ctx context.Context, absDir string, opts WalkOptions, fn func(Entry) error) error {
	listing, err := os.ReadDir(absDir)
	if err != nil {
		return err
	}
	walk := walker{opts: opts, fn: fn, inside: w.Contains(absDir)}
	var rules *Ignore
	var rel string
	switch {
	case !walk.inside:
		rules = RootIgnore(absDir)
	case w.Rel(absDir) == ".":
		rules = w.Rules()
	default:
		rel = w.Rel(absDir)
		if rules = w.rulesAbove(absDir); rules.Covers(rel, true) {
			rules = &Ignore{tracked: rules.tracked} // whoever names an ignored folder wants to see inside it
		}
	}
	if err := walk.folder(ctx, absDir, rel, listing, rules); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

type walker struct {
	opts   WalkOptions
	fn     func(Entry) error
	inside bool
}

func (w *walker) folder(ctx context.Context, dir, rel string, listing []fs.DirEntry, rules *Ignore) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if holds(listing, IgnoreFile) {
		rules = rules.Enter(dir, rel)
	}
	if rel != "" {
		rel += "/"
	}
	dir = strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	for _, item := range listing {
		itemRel := rel + item.Name()
		inner, omitted := rules, false
		if rules.Covers(itemRel, item.IsDir()) || w.opts.SkipGenerated && item.IsDir() && generated(dir, item.Name(), listing) {
			omitted = !rules.tracked.holds(itemRel, item.IsDir())
			if omitted && (w.opts.Omitted == nil || item.Name() == ".git") {
				continue
			}
			inner = rules.coveringAll()
		}
		entry := Entry{Path: dir + item.Name(), Rel: itemRel, IsDir: item.IsDir(), Regular: item.Type().IsRegular()}
		if !w.inside {
			entry.Rel = entry.Path
		}
		if omitted {
			w.opts.Omitted(entry, false)
			continue
		}
		if entry.Link = item.Type()&fs.ModeSymlink != 0; entry.Link {
			entry.IsDir = IsFolder(entry.Path)
		}
		err := w.fn(entry)
		if errors.Is(err, fs.SkipDir) {
			if entry.IsDir {
				continue
			}
			return nil
		}
		if err == nil && item.IsDir() {
			children, unread := os.ReadDir(entry.Path)
			if unread != nil && w.opts.Omitted != nil {
				w.opts.Omitted(entry, true)
			}
			err = w.folder(ctx, entry.Path, itemRel, children, inner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// generated tells output from source by what lies beside a folder, since build/ and target/ are also fine source names.
func generated(dir, name string, siblings []fs.DirEntry) bool {
	beside := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return holds(siblings, name) })
	}
	switch name {
	case ".venv", "dist", ".tox", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".hg", ".svn":
		return true
	case "target":
		return beside("Cargo.toml", "pom.xml", "build.sbt")
	case "build":
		return beside("build.gradle", "build.gradle.kts", "setup.py", "pubspec.yaml") ||
			Exists(filepath.Join(dir, name, "CMakeCache.txt"))
	case "coverage":
		return beside("package.json")
	case "venv", "env":
		return Exists(filepath.Join(dir, name, "pyvenv.cfg"))
	}
	return strings.HasSuffix(name, ".egg-info")
}

func holds(sorted []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(sorted, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}

// Exists reports whether anything has this name, even a link that dangles.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
