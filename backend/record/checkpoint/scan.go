package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
)

// MaxScanned bounds a file that a scan saves.
const MaxScanned = 5 << 20

// ErrUnbounded reports a workspace that is too big to save whole. Its text ends the sentence with the reason.
var ErrUnbounded = phrase.Errorf("checkpoint.unbounded", "only what the file tools touch can be undone here")

// stamp is what tells that a file has not changed, without reading it. The zero stamp matches nothing.
type stamp struct {
	Size, Modified, Changed int64
	Inode, Links            uint64
	Mode                    fs.FileMode
}

// allows reports whether a folder can still be the one that had this stamp, which may not have been settled.
func (was stamp) allows(now stamp) bool { return was == now || was == stamp{Inode: now.Inode} }

// node is one folder in the stat cache.
type node struct {
	Stamp   stamp
	Entries []entry
	// Tree is empty while the entries differ from the last tree that was written.
	Tree string
	// Seal is that of the tree's object, and in an entry that of the file's.
	Seal   int64
	HasGit bool
	// Covered is set if the ignore rules covered the folder when it was first met: only what git tracks is saved there.
	Covered bool

	// rules are those in force inside the folder, made from outer and the .gitignore stamped rulesFile.
	rules, outer *folder.Ignore
	rulesFile    stamp
	hasRulesFile bool

	// quiet is set while all in and beneath the folder is up to date and watched, and nothing has happened to it since.
	quiet  bool
	watch  watchID
	parent *node
	// size counts the entries in and beneath the folder, and allSaved says that none is ignored or a repository.
	size     int64
	allSaved bool
}

type entry struct {
	Name    string
	Stamp   stamp
	Version change.Version
	Seal    int64
	Child   *node
	watch   watchID
}

type scan struct {
	*Saver
	ctx    context.Context
	cancel context.CancelCauseFunc
	// fresh applies the ignore rules to everything. Later in a run, what is saved stays saved, as in git,
	// so that adding a file to .gitignore does not take it out of sight.
	fresh bool
	// wary checks each object that the stat cache names.
	wary bool
	// trusting passes over the folders that are quiet.
	trusting bool
	began    time.Time
	// slots outnumber the cores, since a goroutine that waits for its subfolders keeps its own.
	slots    chan struct{}
	count    atomic.Int64
	already  int64
	panicked atomic.Bool
}

// Scan saves the workspace and returns its tree. The first scan of a run is fresh.
func (s *Saver) Scan(ctx context.Context, fresh bool) (string, error) {
	root := s.files.Root()
	if home, _ := os.UserHomeDir(); filepath.Dir(root) == root || s.isAbove(home) {
		return "", phrase.Errorf("checkpoint.homeFolder", "%w, because it is a home or root folder", ErrUnbounded)
	}
	s.scanning.Lock()
	defer s.scanning.Unlock()
	if err := s.betweenCollections(func() error { return s.scan(ctx, fresh) }); err != nil {
		return "", err
	}
	return s.lastTree, nil
}

func (s *Saver) scan(ctx context.Context, fresh bool) error {
	if s.root == nil {
		s.root = s.loadCache()
	}
	wary := !s.trusted || !s.isSealed(s.root.Tree, s.root.Seal)
	s.trusted = false
	if wary {
		s.lastTree = ""
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	work := &scan{Saver: s, ctx: ctx, cancel: cancel, fresh: fresh, wary: wary, began: time.Now(),
		slots: make(chan struct{}, min(4*runtime.GOMAXPROCS(0), 16)), already: s.taken.Load()}
	work.trusting = s.followChanges() && !fresh && !wary
	if root := s.files.Root(); !work.folder(s.root, root, "", s.files.Rules()) {
		cancel(phrase.Errorf("checkpoint.unreadable", "the workspace %s cannot be read", root))
	}
	if s.watcher != nil && s.watcher.isSpent() {
		s.stopWatching() // now, since the command that follows may need watches of its own
	}
	if work.panicked.Load() {
		s.root = &node{} // it may be half updated
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if s.root.Tree != s.lastTree {
		if err := errors.Join(s.retain(change.Folder, s.root.Tree), s.account()); err != nil {
			return err
		}
		s.lastTree = s.root.Tree
	}
	s.trusted = true
	return nil
}

func (s *Saver) isSealed(hash string, seal int64) bool {
	return len(hash) == 64 && seal != 0 && s.seal(hash) == seal
}

func (s *Saver) isAbove(home string) bool {
	resolved, err := filepath.EvalSymlinks(home)
	return err == nil && s.files.Contains(resolved)
}

// settled returns the stamp, or one that matches nothing if another write could still leave the file's times as they are.
func (s *scan) settled(now stamp) stamp {
	tick := 20 * time.Millisecond
	if now.Changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second // the disk keeps coarse times
	}
	if s.began.UnixNano()-now.Changed < int64(tick) {
		return stamp{Inode: now.Inode}
	}
	return now
}

// folder brings a node up to date, and reports whether the folder could be read.
func (s *scan) folder(n *node, abs, rel string, outer *folder.Ignore) bool {
	defer s.contain(abs)
	if n.Covered {
		outer = outer.Into(rel)
	}
	if s.trusting && n.quiet && n.outer == outer {
		s.tally(n.size)
		return true
	}
	n.quiet, n.allSaved = false, false
	dir, now, err := openFolder(abs)
	if err != nil {
		return false
	}
	if now != n.Stamp {
		if err := s.list(n, abs); err != nil {
			dir.close()
			return false
		}
		n.Stamp = s.settled(now)
	}
	n.quiet = s.watcher != nil && s.watcher.covers(dir) && s.watcher.keep(n, &n.watch, now.Inode, func() string { return abs })
	s.tally(int64(len(n.Entries)))
	rulesChanged := s.loadRules(n, dir, abs, rel, outer)
	var folders []*entry
	for i := range n.Entries {
		if i%64 == 0 && s.ctx.Err() != nil {
			n.outer = nil // the entries that remain have yet to meet the rules
			break
		}
		if e := &n.Entries[i]; s.entry(n, e, dir, abs, rel, rulesChanged) {
			folders = append(folders, e)
		}
	}
	dir.close()
	s.descend(n, folders, abs, rel)
	if s.ctx.Err() == nil {
		n.sumUp()
	}
	if s.ctx.Err() == nil && (n.Tree == "" || (s.wary && !s.isSealed(n.Tree, n.Seal))) {
		if n.Tree, err = s.put(encodeTree(n.Entries)); err != nil {
			s.cancel(err)
			return true
		}
		n.Seal = s.seal(n.Tree)
		s.stale.Store(true)
	}
	return true
}

func (s *scan) tally(files int64) {
	if s.count.Add(files) > s.MaxFiles {
		s.cancel(phrase.Errorf("checkpoint.manyFiles", "%w, because it holds over %d files", ErrUnbounded, s.MaxFiles))
	}
}

// contain makes a panic the scan's error. On a worker's goroutine it would end the program, and every run in it.
func (s *scan) contain(abs string) {
	if cause := recover(); cause != nil {
		s.panicked.Store(true)
		slog.Error("a scan panicked", "folder", abs, "cause", cause, "stack", string(debug.Stack()))
		s.cancel(phrase.Errorf("checkpoint.panicked",
			"saving %s failed through a fault in Loop Agent (%v); try again, and report it if it recurs", abs, cause))
	}
}

func (s *scan) descend(n *node, folders []*entry, abs, rel string) {
	readable := make([]bool, len(folders))
	var workers sync.WaitGroup
	for i, e := range folders {
		visit := func() { readable[i] = s.folder(e.Child, filepath.Join(abs, e.Name), path.Join(rel, e.Name), n.rules) }
		select {
		case <-s.ctx.Done():
		case s.slots <- struct{}{}:
			workers.Go(func() {
				visit()
				<-s.slots
			})
		default:
			visit()
		}
	}
	workers.Wait()
	for i, e := range folders {
		version := change.Version{Kind: change.Unreadable}
		if readable[i] {
			version = change.Version{Kind: change.Folder, Mode: uint32(e.Stamp.Mode.Perm()), Hash: e.Child.Tree}
		}
		if s.ctx.Err() == nil {
			s.set(n, e, version)
		}
	}
}

func (s *scan) set(n *node, e *entry, version change.Version) {
	if e.Version != version {
		e.Version, n.Tree = version, ""
		s.stale.Store(true)
	}
}

// list reads a folder's names, and keeps what is known of those that were there before.
func (s *scan) list(n *node, abs string) error {
	dir, err := os.Open(abs)
	if err != nil {
		return err
	}
	names, err := dir.Readdirnames(-1)
	if err = errors.Join(err, dir.Close()); err != nil {
		return err
	}
	n.HasGit = slices.Contains(names, ".git")
	names = slices.DeleteFunc(names, unlisted)
	slices.Sort(names)
	if slices.EqualFunc(names, n.Entries, func(name string, e entry) bool { return name == e.Name }) {
		return nil
	}
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i] = entry{Name: name}
		if at, ok := find(n.Entries, name); ok {
			entries[i] = n.Entries[at]
		}
	}
	n.Entries, n.Tree = entries, ""
	s.stale.Store(true)
	return nil
}

// unlisted reports whether a name is left out of every tree.
func unlisted(name string) bool {
	return name == ".git" || strings.HasPrefix(name, atomicfile.TempPrefix)
}

func find(entries []entry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return strings.Compare(e.Name, name) })
}

// loadRules reports whether the folder's ignore rules are other than at the last scan.
func (s *scan) loadRules(n *node, dir openDir, abs, rel string, outer *folder.Ignore) bool {
	var file stamp
	_, present := find(n.Entries, folder.IgnoreFile)
	if present {
		file, _ = dir.stat(folder.IgnoreFile)
	}
	if n.outer == outer && n.rulesFile == file && n.hasRulesFile == present && !s.fresh {
		return false
	}
	n.outer, n.rules, n.rulesFile, n.hasRulesFile = outer, outer, s.settled(file), present
	if present {
		n.rules = outer.Enter(abs, rel)
	}
	return true
}

// entry brings one entry up to date, and reports whether it is a folder to go into.
func (s *scan) entry(n *node, e *entry, dir openDir, abs, rel string, rulesChanged bool) bool {
	now, err := dir.stat(e.Name)
	if err != nil {
		e.Stamp, n.quiet = stamp{}, false
		s.set(n, e, unread(err))
		return false
	}
	ignored := e.Version.Kind == change.Ignored
	judged := s.fresh || e.Version.Kind == change.Absent || (ignored && (rulesChanged || now.Mode.Type() != e.Stamp.Mode.Type()))
	if judged {
		ignored = n.rules.Ignored(path.Join(rel, e.Name), now.Mode.IsDir()) ||
			(now.Mode.IsDir() && filepath.Join(abs, e.Name) == s.skip)
	}
	if n.watch != 0 && now.Mode.IsRegular() && (!ignored || e.Name == folder.IgnoreFile) {
		n.quiet = s.watcher.keep(n, &e.watch, now.Inode, func() string { return filepath.Join(abs, e.Name) }) && n.quiet
	}
	switch {
	case ignored:
		e.Stamp, e.Child = stamp{Mode: now.Mode.Type()}, nil
		s.set(n, e, change.Version{Kind: change.Ignored})
	case now.Mode.IsDir():
		e.Stamp = (stamp{Mode: now.Mode})
		if e.Child == nil {
			e.Child = &node{}
		}
		// Another folder may have taken this one's place, along with one above it.
		e.Child.parent, e.Child.quiet = n, e.Child.quiet && e.Child.Stamp.allows(now)
		if judged && e.Child.Covered != n.rules.Covers(path.Join(rel, e.Name), true) {
			e.Child.Covered, e.Child.quiet = !e.Child.Covered, false
			s.stale.Store(true)
		}
		return true
	case now != e.Stamp || (s.wary && e.Version.Saved() && !s.isSealed(e.Version.Hash, e.Seal)):
		version, err := s.save(filepath.Join(abs, e.Name), now, MaxScanned, s.fresh)
		if err != nil {
			s.cancel(err)
			return false
		}
		if s.fresh && s.taken.Load()-s.already > s.Share() {
			s.cancel(phrase.Errorf("checkpoint.wouldFill", "%w, because it would fill the checkpoint store", ErrUnbounded))
		}
		if !s.fresh && now.Links > 1 && now.Inode != e.Stamp.Inode {
			s.relinked.Store(path.Join(rel, e.Name), true)
		}
		e.Stamp, e.Child = s.settled(now), nil
		if version.Kind == change.File || version.Kind == change.Link {
			e.Seal = s.seal(version.Hash)
		}
		s.set(n, e, version)
		s.stale.Store(true)
	}
	return false
}
