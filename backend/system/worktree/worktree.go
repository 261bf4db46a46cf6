// Package worktree makes and removes private copies of a workspace: its files as they are, with its installed packages.
package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/git"
)

// IncludeFile names, in the syntax of .gitignore, the ignored files that come along.
const IncludeFile = ".worktreeinclude"

// Tree says what is copied, and where to.
type Tree struct {
	// From is the folder that is copied: the top of the workspace's repository, or with none the workspace.
	From string `json:"from"`
	To   string `json:"to"`
	// Git is set if the copy is a worktree of the repository at From.
	Git bool `json:"git,omitempty"`
}

// Limits bound what is copied. Packages count towards Bytes alone.
type Limits struct {
	Files int
	Bytes int64
}

// Plan says how a workspace would be copied into a new folder beneath home, or why it cannot be. It is quick, and
// writes nothing.
func Plan(ctx context.Context, workspace, home string) (Tree, error) {
	if isHomeOrAbove(workspace) {
		return Tree{}, phrase.Errorf("worktree.home",
			"%s is a home or root folder, which is too large to copy; open the project's own folder", workspace)
	}
	top, err := repositoryOf(ctx, workspace)
	if err != nil {
		return Tree{}, err
	}
	tree := Tree{From: workspace}
	if top != "" {
		tree = Tree{From: top, Git: true}
	}
	tree.To = filepath.Join(home, filepath.Base(tree.From))
	return tree, nil
}

func isHomeOrAbove(dir string) bool {
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	_, holdsHome := beneath(dir, home)
	return holdsHome || filepath.Dir(dir) == dir
}

// beneath returns a path from dir, if it lies there.
func beneath(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// Place returns where a path of the original lies in the copy. Any other path stays as it is.
func (t Tree) Place(path string) string {
	if rel, ok := beneath(t.From, path); ok {
		return filepath.Join(t.To, rel)
	}
	return path
}

// Reversed leads from the copy to the original.
func (t Tree) Reversed() Tree { return Tree{From: t.To, To: t.From} }

// Remove deletes the copy, and has git forget it. It can be called again after a crash.
func (t Tree) Remove(ctx context.Context) error {
	if os.RemoveAll(t.To) != nil { // Go's module cache, for one, is read-only
		_ = filepath.WalkDir(t.To, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		if err := os.RemoveAll(t.To); err != nil {
			return phrase.Errorf("worktree.removing", "removing the worktree: %w", err)
		}
	}
	if t.Git {
		t.unregister(ctx)
	}
	return nil
}

// Size adds up the copy's files, in bytes.
func (t Tree) Size(ctx context.Context) (size int64) {
	_ = filepath.WalkDir(t.To, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return ctx.Err()
	})
	return size
}

// isPassedOver reports whether a file could not be copied for a reason of its own: it went, or may not be read.
func isPassedOver(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// Moved returns the tree of a workspace that now lies elsewhere. It fails if the workspace has another place within
// what was copied.
func (t Tree) Moved(old, now string) (moved Tree, ok bool) {
	rel, _ := beneath(t.From, old)
	t.From, ok = now, true
	if rel != "." {
		t.From, ok = strings.CutSuffix(now, string(filepath.Separator)+rel)
	}
	return t, ok
}

// Repair has the copy's git find a repository that has moved. If it cannot, the copy's files can still be landed.
func (t Tree) Repair(ctx context.Context) {
	if t.Git {
		_, _ = git.Inert(ctx, t.From, "worktree", "repair", t.To)
	}
}
