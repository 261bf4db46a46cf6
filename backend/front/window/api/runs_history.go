package api

import (
	"errors"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/engine"
	"loopagent/backend/front/window/wire"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// CatchUp returns a conversation's lines after a cursor, the summaries of its runs, and what is streaming now.
func (r *Runs) CatchUp(conversation string, after int64) (Batch, error) {
	batch := newBatch()
	w, err := r.session.workspaceNow()
	if err != nil {
		return batch, err
	}
	events, err := w.Home.Journal.Read(conversation, after)
	if err != nil {
		return batch, err
	}
	for _, e := range events {
		batch.Lines = append(batch.Lines, wire.Of(e))
	}
	batch.Runs, err = w.Home.Journal.RunsOf(w.Root, conversation)
	if len(batch.Runs) > 0 {
		last := batch.Runs[len(batch.Runs)-1]
		batch.Deltas = append(batch.Deltas, r.session.supervisor.Streamed(last.Run))
	}
	return batch, err
}

// CatchUpChild is CatchUp for the conversation of a sub-agent or a reviewer, which is empty until that has started.
func (r *Runs) CatchUpChild(run string, after int64) (Batch, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (Batch, error) {
		found, err := s.Home.Journal.FindRun(w.Root, run)
		if errors.Is(err, journal.ErrNoRun) {
			return newBatch(), nil
		}
		if err != nil {
			return newBatch(), err
		}
		return r.CatchUp(found.Conversation, after)
	})
}

// Conversations lists the workspace's conversations that hold every word of query.
func (r *Runs) Conversations(query string) ([]journal.Heading, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) ([]journal.Heading, error) {
		return s.Home.Journal.Conversations(w.Root, query)
	})
}

// Rename sets a conversation's title.
func (r *Runs) Rename(conversation, title string) error {
	return r.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Rename(w, conversation, title) })
}

// Delete removes a conversation that has no run going.
func (r *Runs) Delete(conversation string) error {
	return r.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Delete(w, conversation) })
}

func (r *Runs) report(run string) (supervisor.Report, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (supervisor.Report, error) {
		return s.Report(w, run)
	})
}

// Report returns a run's evidence as Markdown.
func (r *Runs) Report(run string) (string, error) {
	report, err := r.report(run)
	return report.Markdown, err
}

// Export saves that where the person chooses, and returns the path, or "" if they cancel.
func (r *Runs) Export(run string) (string, error) {
	report, err := r.Report(run)
	if err != nil {
		return "", err
	}
	return r.session.saveAs("run-"+run+".md", []byte(report))
}

func (s *Session) saveAs(name string, data []byte) (string, error) {
	path, err := s.PickSavePath("", name)
	if err != nil || path == "" {
		return "", err
	}
	return path, atomicfile.Write(path, data, 0o644)
}

// ChangedFiles lists what a run changed, less what was taken back.
func (r *Runs) ChangedFiles(run string) ([]event.File, error) {
	report, err := r.report(run)
	return report.Files, err
}

// Evidence returns the tests and the review of a run's verdict.
func (r *Runs) Evidence(run string) (supervisor.Evidence, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (supervisor.Evidence, error) {
		return s.Evidence(w, run)
	})
}

// Compare returns a file as it was before a run, and as it is.
func (r *Runs) Compare(run, path string) (engine.Comparison, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (engine.Comparison, error) {
		return s.Compare(w, run, path)
	})
}

// Restore undoes, redoes or reverts, or previews that.
func (r *Runs) Restore(request engine.Restore) (engine.Restored, error) {
	return withWorkspace(r.session, func(s *supervisor.Supervisor, w *host.Workspace) (engine.Restored, error) {
		return s.Restore(w, request)
	})
}

// Rewrite gives a changed file new text, if it still has hash. That can be redone like an undo.
func (r *Runs) Rewrite(run, path, text, hash string) error {
	return r.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Rewrite(w, run, path, text, hash) })
}

// FormerSelf returns the gone folder that a workspace with no history seems to have been, or nil.
func (r *Runs) FormerSelf() (*supervisor.Former, error) {
	return withWorkspace(r.session, (*supervisor.Supervisor).FormerSelf)
}

// Adopt gives the workspace the history of a gone folder, and with trust its trust and approvals.
func (r *Runs) Adopt(old string, trust bool) error {
	return r.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error {
		_, err := s.Adopt(w, old, trust)
		return err
	})
}
