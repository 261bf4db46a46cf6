package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
	"golang.org/x/sync/errgroup"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
)

// diskReserve is left free for the run's own records and builds.
const diskReserve = 64 << 20

// Copy is a copy that has its sources, and still lacks its packages.
type Copy struct {
	// ImportPaths lead Python to the copy's code where its environment lies elsewhere, and so names the original.
	ImportPaths []string

	survey *survey
}

// CopySources copies all but the installed packages into To, which must hold no file. skip is a folder to leave out.
func (t Tree) CopySources(ctx context.Context, limits Limits, skip string) (*Copy, error) {
	files, err := folder.Open(t.From)
	if err != nil {
		return nil, err
	}
	s := &survey{ctx: ctx, tree: t, limits: limits, skip: skip}
	if s.included, err = folder.ReadPatterns(filepath.Join(t.From, IncludeFile)); err != nil {
		return nil, phrase.Errorf("worktree.include", "%s cannot be read: %w", IncludeFile, err)
	}
	var both errgroup.Group
	both.Go(func() error { return fault.Contain(func() error { return s.sources("", files.Rules()) }) })
	if t.Git {
		both.Go(func() error { return t.register(ctx) })
	}
	if err := both.Wait(); err != nil {
		return nil, err
	}
	return &Copy{survey: s, ImportPaths: s.importPaths()}, s.copyItems()
}

// CopyPackages copies the installed packages, and has what points at the original point at the copy.
func (c *Copy) CopyPackages() error {
	s := c.survey
	s.items, s.limits.Files = nil, math.MaxInt
	copied := s.bytes
	for _, rel := range s.packages {
		if info, err := os.Lstat(filepath.Join(s.tree.From, rel)); err == nil {
			if err := s.whole(rel, fs.FileInfoToDirEntry(info)); err != nil {
				return err
			}
		}
	}
	s.bytes -= copied
	return s.copyItems()
}

func (s *survey) importPaths() (paths []string) {
	holdsEnvironment := func(rel string) bool { return isEnvironment(filepath.Join(s.tree.From, rel)) }
	if slices.ContainsFunc(s.packages, holdsEnvironment) && os.Getenv("CONDA_PREFIX") == "" && s.usesOwnEnvironment() {
		return nil
	}
	const most = 20
	for _, rel := range s.python[:min(len(s.python), most)] {
		if folder.IsFolder(filepath.Join(s.tree.From, rel, "src")) {
			rel = filepath.Join(rel, "src")
		}
		paths = append(paths, filepath.Join(s.tree.To, rel))
	}
	return paths
}

func (s *survey) usesOwnEnvironment() bool {
	active := os.Getenv("VIRTUAL_ENV")
	return active == "" || s.tree.Place(active) != active
}

func (s *survey) copyItems() error {
	if usage, err := disk.Usage(s.tree.To); err == nil && usage.Total > 0 && usage.Free < uint64(s.bytes)+diskReserve {
		return phrase.Errorf("worktree.noRoom", "the disk is too full: the copy needs %d MB, and %s has %d MB free",
			(s.bytes+diskReserve)>>20, filepath.Dir(filepath.Dir(s.tree.To)), usage.Free>>20)
	}
	// One worker takes a run of neighbours, since two that create files in one folder wait for each other.
	const batch = 64
	group, ctx := errgroup.WithContext(s.ctx)
	group.SetLimit(min(2*runtime.GOMAXPROCS(0), 8))
	for items := range slices.Chunk(s.items, batch) {
		if err := s.tree.makeFolders(items); err != nil || ctx.Err() != nil {
			return errors.Join(err, group.Wait(), s.ctx.Err())
		}
		group.Go(func() error { return s.tree.copyFiles(items) })
	}
	return group.Wait()
}

// makeFolders leaves each open to its owner, so that it can be filled.
func (t Tree) makeFolders(items []item) error {
	for _, one := range items {
		if !one.info.IsDir() {
			continue
		}
		if err := os.Mkdir(filepath.Join(t.To, one.rel), one.info.Mode().Perm()|0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (t Tree) copyFiles(items []item) error {
	for _, one := range items {
		var err error
		from, to := filepath.Join(t.From, one.rel), filepath.Join(t.To, one.rel)
		switch {
		case one.info.Mode()&fs.ModeSymlink != 0:
			err = t.copyLink(from, to)
		case !one.info.Mode().IsRegular():
		case mayPointHome(from, one.info):
			err = t.copyPointer(from, to, one.info)
		default:
			err = copyFile(from, to, one.info)
		}
		if err != nil && !isPassedOver(err) {
			return err
		}
	}
	return nil
}

// copyFile keeps the time of the last change, by which build tools and checkpoints know the file. Where the file
// system can, the two share their blocks until one is written.
func copyFile(from, to string, info fs.FileInfo) error {
	if clone(from, to, info) {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	return create(to, source, info)
}

func create(path string, content io.Reader, info fs.FileInfo) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close(), os.Chtimes(path, time.Time{}, info.ModTime()))
}
