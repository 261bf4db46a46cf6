package worktree

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/git"
)

// repositoryOf returns the top of the repository that a workspace belongs to, or "" if it is to be copied plainly.
func repositoryOf(ctx context.Context, workspace string) (string, error) {
	files, err := folder.Open(workspace)
	if err != nil || !folder.Exists(files.GitDir()) {
		return "", err
	}
	output, err := git.Inert(ctx, workspace, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	top, err := filepath.EvalSymlinks(filepath.FromSlash(strings.TrimSuffix(output, "\n")))
	if err != nil || (top != workspace && (isHomeOrAbove(top) || !holdsTracked(ctx, workspace))) {
		return "", err // the folder merely lies in someone's repository, such as that of a home's settings
	}
	if operation := git.Unfinished(files.GitDir()); operation != "" {
		return "", phrase.Errorf("worktree.unfinished",
			"git is in the middle of a %s here, so the files are no state to start from; "+
				"finish it or abort it, or run in the workspace itself", operation)
	}
	if _, err := git.Inert(ctx, top, "rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return "", phrase.Errorf("worktree.noCommit",
			"the repository has no commit yet, and git needs one for a worktree; commit first, or run in the workspace itself")
	}
	return top, nil
}

func holdsTracked(ctx context.Context, dir string) bool {
	listing, _ := git.Inert(ctx, dir, "ls-files", "--cached")
	return listing != ""
}

// register makes the empty copy a worktree on no branch. It gets the original's index, so that what is staged stays
// so, and git writes no file: a checkout could start a filter.
func (t Tree) register(ctx context.Context) error {
	if _, err := git.Inert(ctx, t.From, "worktree", "add", "--quiet", "--detach", "--no-checkout", t.To, "HEAD"); err != nil {
		return err
	}
	from, errFrom := folder.Open(t.From)
	to, errTo := folder.Open(t.To)
	if err := errors.Join(errFrom, errTo); err != nil {
		return err
	}
	entries, err := os.ReadDir(from.GitDir())
	for _, entry := range entries {
		if name := entry.Name(); name == "index" || strings.HasPrefix(name, "sharedindex.") {
			info, errInfo := entry.Info()
			if errInfo == nil {
				errInfo = copyFile(filepath.Join(from.GitDir(), name), filepath.Join(to.GitDir(), name), info)
			}
			err = errors.Join(err, errInfo)
		}
	}
	return err
}

// unregister fails if git never knew the copy, or the repository is gone, and then nothing is left to do.
func (t Tree) unregister(ctx context.Context) {
	_, _ = git.Inert(ctx, t.From, "worktree", "remove", "--force", "--force", t.To)
}
