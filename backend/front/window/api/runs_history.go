package api

import (
	"errors"
	"slices"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor/host"
)

// Events returns a conversation's events after a cursor.
func (r *Runs) Events(conversation string, after int64) (Batch, error) {
	home, err := r.session.homeNow()
	if err != nil {
		return Batch{}, err
	}
	events, err := home.Journal.Read(conversation, after)
	return r.pump.with(events), err
}

// Catalog is bound so that the frontend gets the type of every event.
func (r *Runs) Catalog() event.Catalog { return event.Catalog{} }

// Conversations lists the workspace's conversations that hold every word of query.
func (r *Runs) Conversations(query string) ([]journal.Conversation, error) {
	return withWorkspace(r.session, func(w *host.Workspace) ([]journal.Conversation, error) {
		return w.Home.Journal.Conversations(w.Files.Root(), query)
	})
}

// Rename sets a conversation's title.
func (r *Runs) Rename(conversation, title string) error {
	w, err := r.session.Workspace()
	if err != nil {
		return err
	}
	return w.Home.Journal.Rename(w.Files.Root(), conversation, title)
}

// Delete removes a conversation that has no run going.
func (r *Runs) Delete(conversation string) error {
	w, err := r.session.Workspace()
	if err != nil {
		return err
	}
	if _, err := w.Engine.Recover(); err != nil {
		return err
	}
	going, err := w.Home.Journal.Unfinished(w.Files.Root())
	if err != nil {
		return err
	}
	if slices.ContainsFunc(going, func(run journal.Run) bool { return run.Conversation == conversation }) {
		return errors.New("a run is going in this conversation; stop it first")
	}
	return w.Home.Journal.Delete(w.Files.Root(), conversation)
}

// Export saves a run's evidence as Markdown where the person chooses, and returns the path, or "" if they cancel.
func (r *Runs) Export(run string) (string, error) {
	report, err := r.Report(run)
	if err != nil {
		return "", err
	}
	return r.session.saveAs("run-"+run+".md", []byte(report))
}

// Report returns a run's evidence as Markdown.
func (r *Runs) Report(run string) (string, error) {
	return withWorkspace(r.session, func(w *host.Workspace) (string, error) {
		state, err := w.Engine.Load(run)
		if err != nil {
			return "", err
		}
		return state.Report(), nil
	})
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
	return withWorkspace(r.session, func(w *host.Workspace) ([]event.File, error) {
		state, err := w.Engine.Load(run)
		if err != nil {
			return nil, err
		}
		return engine.ChangedFiles(state), nil
	})
}

// Compare returns a file as it was before a run, and as it is.
func (r *Runs) Compare(run, path string) (engine.Comparison, error) {
	return withWorkspace(r.session, func(w *host.Workspace) (engine.Comparison, error) { return w.Engine.Compare(run, path) })
}

// Restore undoes, redoes or reverts, or previews that.
func (r *Runs) Restore(request engine.Restore) (engine.Restored, error) {
	return withWorkspace(r.session, func(w *host.Workspace) (engine.Restored, error) { return w.Engine.Restore(request, r.pump.event) })
}

// Rewrite gives a changed file new text, if it still has hash. That can be redone like an undo.
func (r *Runs) Rewrite(run, path, text, hash string) error {
	w, err := r.session.Workspace()
	if err != nil {
		return err
	}
	return w.Engine.Rewrite(run, path, text, hash, r.pump.event)
}
