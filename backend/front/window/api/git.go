package api

import (
	"context"
	"strings"
	"sync"

	"loopagent/backend/base/merge"
	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// Git serves the Git view, and the marks in the explorer and the editor. An empty id means every file.
type Git struct {
	session *Session

	mu sync.Mutex
	// acting is the context of the actions under way, which cancel ends.
	acting context.Context
	cancel context.CancelFunc
}

// NewGit returns the bound struct.
func NewGit(s *Session) *Git {
	g := &Git{session: s}
	s.OnWorkspace(func(*host.Workspace) { g.Cancel() })
	return g
}

// Cancel ends the actions under way, with the hooks that they started.
func (g *Git) Cancel() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.acting != nil {
		g.cancel()
		g.acting = nil
	}
}

func (g *Git) context() context.Context {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.acting == nil {
		g.acting, g.cancel = context.WithCancel(g.session.Context())
	}
	return g.acting
}

// Status returns the branch and the changed files.
func (g *Git) Status() (supervisor.GitStatus, error) {
	return withWorkspace(g.session, func(s *supervisor.Supervisor, w *host.Workspace) (supervisor.GitStatus, error) {
		return s.GitStatus(g.session.ctx, w)
	})
}

// Diff returns a file's staged change, or its unstaged one.
func (g *Git) Diff(id string, staged bool) (supervisor.GitDiff, error) {
	return withWorkspace(g.session, func(s *supervisor.Supervisor, w *host.Workspace) (supervisor.GitDiff, error) {
		return s.GitDiff(g.session.ctx, w, id, staged)
	})
}

// Committed returns a file of the last commit as the editor would hold it. Its kind is text or missing.
func (g *Git) Committed(path string) (FileContent, error) {
	return withWorkspace(g.session, func(s *supervisor.Supervisor, w *host.Workspace) (FileContent, error) {
		doc, err := s.CommittedText(g.session.ctx, w, path)
		if doc == nil {
			return FileContent{Kind: "missing"}, err
		}
		return FileContent{Kind: "text", Text: strings.ReplaceAll(doc.Text, "\r", strayCR(doc.Text))}, nil
	})
}

// Hunks compares two texts by lines, here so that typing does not wait for it.
func (*Git) Hunks(before, now string) []merge.Hunk { return merge.Hunks([]byte(before), []byte(now)) }

// Draft words a commit from the runs that made its changes.
func (g *Git) Draft() (string, error) {
	return withWorkspace(g.session, func(s *supervisor.Supervisor, w *host.Workspace) (string, error) {
		return s.DraftMessage(g.session.ctx, w)
	})
}

// Stage stages a file.
func (g *Git) Stage(id string) error {
	return g.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Stage(g.context(), w, id) })
}

// Unstage unstages a file.
func (g *Git) Unstage(id string) error {
	return g.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Unstage(g.context(), w, id) })
}

// Commit commits what is staged, or all, and returns the commit's short name.
func (g *Git) Commit(message string, all bool) (string, error) {
	return withWorkspace(g.session, func(s *supervisor.Supervisor, w *host.Workspace) (string, error) {
		return s.Commit(g.context(), w, message, all)
	})
}

// SetIdentity tells the repository who commits.
func (g *Git) SetIdentity(name, email string) error {
	return g.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error {
		return s.SetGitIdentity(g.context(), w, name, email)
	})
}

// NewBranch makes a branch, and goes on to it.
func (g *Git) NewBranch(name string) error {
	return g.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.NewBranch(g.context(), w, name) })
}

// Push pushes the branch.
func (g *Git) Push() error {
	return g.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Push(g.context(), w) })
}

// LandAndCommit returns once both are over. It says nothing of a landing that was refused, since the run's fate does.
func (g *Git) LandAndCommit(request supervisor.Landing) (phrase.Phrase, error) {
	return withWorkspace(g.session, func(s *supervisor.Supervisor, w *host.Workspace) (phrase.Phrase, error) {
		_, commit, err := s.LandToCommit(g.session.ctx, w, request)
		if err != nil {
			return phrase.Phrase{}, err
		}
		return commit(g.context())
	})
}
