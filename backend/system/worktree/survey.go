package worktree

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
)

// item is a file, folder or link to copy. Its folder comes before it in a list.
type item struct {
	rel  string
	info fs.FileInfo
}

// survey lists what is to be copied, so that too much is refused before any of it is.
type survey struct {
	ctx    context.Context
	tree   Tree
	limits Limits
	// skip is the data folder, should it lie in the original.
	skip     string
	included *folder.Patterns

	items []item
	bytes int64
	// packages holds the ignored folders that come along whole.
	packages []string
	// python holds the folders of Python projects.
	python []string
}

func (s *survey) add(rel string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return nil //nolint:nilerr // it went just now
	}
	s.items = append(s.items, item{rel, info})
	if info.Mode().IsRegular() {
		s.bytes += info.Size()
	}
	switch {
	case s.bytes > s.limits.Bytes:
		return phrase.Errorf("worktree.manyBytes", "%s holds over %d GB, which is too large to copy; "+
			"have git ignore what the work does not need, or run in the workspace itself", s.tree.From, s.limits.Bytes>>30)
	case len(s.items) > s.limits.Files:
		return phrase.Errorf("worktree.manyFiles", "%s holds over %d files, which is too large to copy; "+
			"have git ignore what the work does not need, or run in the workspace itself", s.tree.From, s.limits.Files)
	default:
		return s.ctx.Err()
	}
}

// sources lists what is not ignored in a folder, and sorts out what is.
func (s *survey) sources(rel string, rules *folder.Ignore) error {
	dir := filepath.Join(s.tree.From, rel)
	entries, _ := os.ReadDir(dir) // one that may not be read stays empty
	if slices.ContainsFunc(entries, named(folder.IgnoreFile)) {
		rules = rules.Enter(dir, rel)
	}
	if slices.ContainsFunc(entries, named("pyproject.toml", "setup.py")) {
		s.python = append(s.python, rel)
	}
	for _, entry := range entries {
		var err error
		switch inner := path.Join(rel, entry.Name()); {
		case entry.Name() == ".git" || filepath.Join(dir, entry.Name()) == s.skip:
		case rules.Ignored(inner, entry.IsDir()) || (entry.IsDir() && s.ignoresItself(inner, rules)):
			err = s.ignored(inner, entry, entries)
		default:
			if err = s.add(inner, entry); err == nil && entry.IsDir() {
				err = s.sources(inner, rules.Into(inner))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ignoresItself reports whether a folder's own rules cover all that is in it, as those of a cache or a virtual
// environment do.
func (s *survey) ignoresItself(rel string, outer *folder.Ignore) bool {
	dir := filepath.Join(s.tree.From, rel)
	if !folder.Exists(filepath.Join(dir, folder.IgnoreFile)) {
		return false
	}
	rules := outer.Into(rel).Enter(dir, rel)
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !rules.Ignored(path.Join(rel, entry.Name()), entry.IsDir()) })
}

func (s *survey) ignored(rel string, entry fs.DirEntry, siblings []fs.DirEntry) error {
	isPackages := holdsPackages(filepath.Join(s.tree.From, rel), siblings)
	switch {
	case isPackages && entry.IsDir():
		s.packages = append(s.packages, rel)
		return nil
	case isPackages || (!entry.IsDir() && isGeneratedSource(entry.Name())):
		return s.add(rel, entry)
	default:
		return s.named(rel, entry)
	}
}

// named lists what the person's patterns name of something that is ignored.
func (s *survey) named(rel string, entry fs.DirEntry) error {
	if s.included == nil || entry.Name() == ".git" {
		return nil
	}
	isNamed := s.included.Names(rel, entry.IsDir())
	if !isNamed && (!entry.IsDir() || change.IsCache(rel)) {
		return nil
	}
	before := len(s.items)
	err := s.add(rel, entry)
	if err == nil && entry.IsDir() {
		err = s.each(rel, s.named)
	}
	if !isNamed && len(s.items) == before+1 { // nor is anything in it
		s.items = s.items[:before]
	}
	return err
}

func (s *survey) whole(rel string, entry fs.DirEntry) error {
	if err := s.add(rel, entry); err != nil || !entry.IsDir() {
		return err
	}
	return s.each(rel, s.whole)
}

func (s *survey) each(rel string, visit func(string, fs.DirEntry) error) error {
	entries, _ := os.ReadDir(filepath.Join(s.tree.From, rel))
	for _, entry := range entries {
		if err := visit(path.Join(rel, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func named(names ...string) func(fs.DirEntry) bool {
	return func(entry fs.DirEntry) bool { return slices.Contains(names, entry.Name()) }
}

// holdsPackages reports whether an ignored folder is what installing a project leaves: its dependencies, or the
// built form by which one package of a repository imports another.
func holdsPackages(dir string, siblings []fs.DirEntry) bool {
	beside := func(names ...string) bool { return slices.ContainsFunc(siblings, named(names...)) }
	switch name := filepath.Base(dir); name {
	case "node_modules", ".yarn", "__pypackages__", ".bundle", "Pods":
		return true
	case "vendor":
		return beside("composer.json", "Gemfile", "go.mod")
	case "deps":
		return beside("mix.exs")
	case "dist", "lib":
		return beside("package.json")
	default:
		inYarn := filepath.Base(filepath.Dir(dir)) == ".yarn"
		return inYarn || strings.HasSuffix(name, ".egg-info") || isEnvironment(dir)
	}
}

func isEnvironment(dir string) bool { return folder.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// isGeneratedSource reports whether an ignored file among the sources is code that installing or building wrote there.
func isGeneratedSource(name string) bool {
	switch filepath.Ext(name) {
	case ".so", ".pyd", ".node", ".pyi":
		return true
	case ".py":
		return strings.Contains(name, "version") || strings.Contains(name, "_pb2")
	case ".go", ".ts", ".tsx":
		return strings.Contains(name, "gen") || strings.Contains(name, ".pb.") || strings.HasSuffix(name, ".d.ts")
	default:
		return strings.HasPrefix(name, ".pnp.")
	}
}
