package supervisor

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/git"
	"loopagent/backend/system/textfile"
)

// maxGitFiles bounds the files that a status lists. Acting on all of them reaches the rest too.
const maxGitFiles = 5000

// GitStatus is what the Git view shows.
type GitStatus struct {
	// Absent says why there is no repository, if so.
	Absent  phrase.Phrase `json:"absent,omitzero"`
	Trusted bool          `json:"trusted"`
	// Branch is empty if HEAD is detached, Head before the first commit, and Upstream until the branch is pushed.
	Branch   string `json:"branch"`
	Head     string `json:"head"`
	Upstream string `json:"upstream"`
	Ahead    int    `json:"ahead"`
	Behind   int    `json:"behind"`
	// Operation is the merge, rebase or the like that git is in the middle of.
	Operation string    `json:"operation"`
	Files     []GitFile `json:"files"`
	Unlisted  int       `json:"unlisted"`
	// Signals are the folders to watch for what git does elsewhere.
	Signals []string `json:"signals"`
}

// GitFile is a changed file. Its paths are relative to the workspace, and ID names it even if they are not UTF-8.
type GitFile struct {
	ID        string    `json:"id"`
	Path      string    `json:"path"`
	From      string    `json:"from,omitempty"`
	Staged    git.State `json:"staged,omitempty"`
	Unstaged  git.State `json:"unstaged,omitempty"`
	Submodule bool      `json:"submodule,omitempty"`
}

func idOf(e git.Entry) string { return hex.EncodeToString([]byte(e.Path)) }

func (s *Supervisor) repository(ctx context.Context, w *host.Workspace) (git.Repository, error) {
	return git.Open(ctx, s.Home.Procs, w.Root, w.Remembered().Trusted)
}

func (s *Supervisor) gitState(ctx context.Context, w *host.Workspace) (git.Repository, git.Status, error) {
	repo, err := s.repository(ctx, w)
	if err != nil {
		return repo, git.Status{}, err
	}
	status, err := repo.Status(ctx)
	return repo, status, err
}

// GitStatus needs no trust.
func (s *Supervisor) GitStatus(ctx context.Context, w *host.Workspace) (GitStatus, error) {
	shown := GitStatus{Trusted: w.Remembered().Trusted, Files: []GitFile{}, Signals: []string{}}
	repo, status, err := s.gitState(ctx, w)
	if errors.Is(err, git.ErrNoGit) || errors.Is(err, git.ErrNoRepository) {
		shown.Absent = phrase.Of(err)
		return shown, nil
	}
	if err != nil {
		return shown, err
	}
	shown.Branch, shown.Head, shown.Ahead, shown.Behind = status.Branch, status.Head, status.Ahead, status.Behind
	shown.Operation, shown.Signals = git.Unfinished(repo.Dir), repo.Signals(status)
	if status.Published {
		shown.Upstream = status.Upstream
	}
	relative := func(name string) string {
		if inside, ok := strings.CutPrefix(name, repo.Prefix); ok || name == "" {
			return inside
		}
		return strings.Repeat("../", strings.Count(repo.Prefix, "/")) + name
	}
	shown.Unlisted = max(len(status.Entries)-maxGitFiles, 0)
	for _, e := range status.Entries[:len(status.Entries)-shown.Unlisted] {
		shown.Files = append(shown.Files, GitFile{idOf(e), relative(e.Path), relative(e.From), e.Staged, e.Unstaged, e.Submodule})
	}
	return shown, nil
}

// pick returns the files with a staged change, or an unstaged one: that with an ID, or with none all but the conflicts.
func pick(status git.Status, staged bool, id string) []git.Entry {
	return slices.DeleteFunc(slices.Clone(status.Entries), func(e git.Entry) bool {
		if (staged && e.Staged == "") || (!staged && e.Unstaged == "") {
			return true
		}
		return (id != "" && idOf(e) != id) || (id == "" && e.Unstaged == git.Conflicted)
	})
}

// GitDiff is the two sides of a change, as text with LF line ends.
type GitDiff struct {
	Before string `json:"before"`
	After  string `json:"after"`
	// Opaque is "binary" or "large" if there is no text to show.
	Opaque string `json:"opaque,omitempty"`
}

// GitDiff returns a file's staged change, or its unstaged one.
func (s *Supervisor) GitDiff(ctx context.Context, w *host.Workspace, id string, staged bool) (GitDiff, error) {
	repo, status, err := s.gitState(ctx, w)
	picked := pick(status, staged, id)
	if err != nil || len(picked) == 0 {
		return GitDiff{}, cmp.Or(err, git.ErrUnchanged)
	}
	before, after, err := repo.Sides(ctx, picked[0], staged)
	if errors.Is(err, textfile.ErrTooLarge) {
		return GitDiff{Opaque: "large"}, nil
	}
	if err != nil {
		return GitDiff{}, err
	}
	was, errWas := textfile.Decode(before)
	is, errIs := textfile.Decode(after)
	if errWas == nil && errIs == nil {
		return GitDiff{Before: was.Text, After: is.Text}, nil
	}
	return GitDiff{Opaque: "binary"}, nil
}

// CommittedText returns a file of the workspace as the last commit has it; nil if that has no such text.
func (s *Supervisor) CommittedText(ctx context.Context, w *host.Workspace, path string) (*textfile.Document, error) {
	repo, err := s.repository(ctx, w)
	if err != nil || !filepath.IsLocal(path) {
		return nil, err
	}
	data, found, err := repo.Committed(ctx, repo.Prefix+path)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, nil
	}
	if !found {
		return nil, err
	}
	doc, _ := textfile.Decode(data) // which fails only for what is not text
	return doc, nil
}

var errUntrusted = phrase.Errorf("git.untrusted", "git would run this repository's hooks and filters, so trust the folder first")

// inGit does and audits something of the Git view. work returns what the audit log calls it.
// With still set, it waits until the files are the person's own, and keeps them so.
func (s *Supervisor) inGit(ctx context.Context, w *host.Workspace, still bool, work func(git.Repository, git.Status) (string, error)) error {
	if !w.Remembered().Trusted {
		return errUntrusted
	}
	if still {
		release, err := s.holdStill(ctx, w)
		if err != nil {
			return err
		}
		defer release()
	}
	repo, status, err := s.gitState(ctx, w)
	if err != nil {
		return err
	}
	what, err := work(repo, status)
	return s.did(err, gitDeed(what))
}

func gitDeed(what string) deed { return deed{Git, event.KindCommand, "git", what} }

func (s *Supervisor) holdStill(ctx context.Context, w *host.Workspace) (release func(), err error) {
	if release, err = w.Main.Engine.Book.HoldStill(ctx); err != nil && ctx.Err() != nil {
		err = git.ErrCancelled
	}
	return release, err
}

func namesOf(entries []git.Entry) string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = strings.ToValidUTF8(e.Path, "\uFFFD")
	}
	return phrase.List(names).Text
}

// Stage stages one file, or with no ID every one that has no conflict.
func (s *Supervisor) Stage(ctx context.Context, w *host.Workspace, id string) error {
	return s.inGit(ctx, w, true, func(repo git.Repository, status git.Status) (string, error) {
		picked := pick(status, false, id)
		return "stage " + namesOf(picked), repo.Stage(ctx, picked)
	})
}

// Unstage unstages one file, or with no ID every one.
func (s *Supervisor) Unstage(ctx context.Context, w *host.Workspace, id string) error {
	return s.inGit(ctx, w, false, func(repo git.Repository, status git.Status) (string, error) {
		picked := pick(status, true, id)
		return "unstage " + namesOf(picked), repo.Unstage(ctx, picked)
	})
}

// Commit commits what is staged, after staging every change if all is set. It returns the commit's short name.
func (s *Supervisor) Commit(ctx context.Context, w *host.Workspace, message string, all bool) (name string, err error) {
	if strings.TrimSpace(message) == "" {
		return "", phrase.Errorf("git.noMessage", "a commit needs a message")
	}
	err = s.inGit(ctx, w, true, func(repo git.Repository, status git.Status) (_ string, err error) {
		conflicts := slices.DeleteFunc(slices.Clone(status.Entries), func(e git.Entry) bool { return e.Unstaged != git.Conflicted })
		switch {
		case len(conflicts) > 0:
			return "", phrase.Errorf("git.conflicts", "resolve and stage these first: %s", namesOf(conflicts))
		case len(pick(status, true, "")) == 0 && (!all || len(status.Entries) == 0) && git.Unfinished(repo.Dir) != "merge":
			return "", git.ErrNothing
		}
		if err = repo.CheckIdentity(ctx); err == nil && all {
			err = repo.Stage(ctx, pick(status, false, ""))
		}
		if err == nil {
			name, err = repo.Commit(ctx, message)
		}
		return "commit " + name, err
	})
	return name, err
}

// SetGitIdentity tells the workspace's repository who commits.
func (s *Supervisor) SetGitIdentity(ctx context.Context, w *host.Workspace, name, email string) error {
	return s.inGit(ctx, w, false, func(repo git.Repository, _ git.Status) (string, error) {
		return "set the author to " + name + " <" + email + ">", repo.SetIdentity(ctx, name, email)
	})
}

// NewBranch makes a branch and goes on to it, with the changes as they are.
func (s *Supervisor) NewBranch(ctx context.Context, w *host.Workspace, name string) error {
	return s.inGit(ctx, w, false, func(repo git.Repository, _ git.Status) (string, error) {
		if err := repo.CheckAtRest(); err != nil {
			return "", err
		}
		return "new branch " + name, repo.NewBranch(ctx, name)
	})
}

// Push pushes the branch, and sets its upstream the first time.
func (s *Supervisor) Push(ctx context.Context, w *host.Workspace) error {
	return s.inGit(ctx, w, false, func(repo git.Repository, status git.Status) (string, error) {
		return "push " + status.Branch, repo.Push(ctx, status)
	})
}
