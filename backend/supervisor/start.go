package supervisor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

// Start begins a run, and returns at once with its first summary. If it returns an error, no run was made.
func (s *Supervisor) Start(w *host.Workspace, spec Spec) (run.Summary, error) {
	return s.launch(w, func(o *outing) error {
		last, err := s.predecessor(w, spec)
		if err != nil {
			return err
		}
		opening := engine.Opening{ID: spec.id, Conversation: last.Conversation, Attended: spec.Options.Attended, Origin: spec.Origin}
		opening.Begins = spec.begins
		checkout, leave, err := s.enter(w, last.Checkout)
		defer leave()
		if errors.Is(err, host.ErrNoWorktree) {
			last, err = s.Find(w, last.Run)
			checkout, opening.Left = w.Main, cmp.Or(last.Fate.Fate, event.Discarded)
		}
		if err != nil {
			return err
		}
		o.then = spec.then
		open := func(checkout *host.Checkout) (engine.Opening, error) { return spec.opening(checkout, opening) }
		if spec.Worktree && checkout == w.Main {
			opening.Errands = setup(w)
			return s.startApart(w, o, open)
		}
		return o.start(checkout, open)
	})
}

// predecessor returns the last run of the conversation that a new run joins, if it joins one.
func (s *Supervisor) predecessor(w *host.Workspace, spec Spec) (last run.Summary, err error) {
	switch {
	case spec.Conversation != "":
		last, err = s.Home.Journal.LastRun(w.Root, spec.Conversation)
		if errors.Is(err, journal.ErrNoRun) {
			err = ledger.Gone(spec.Conversation)
		}
	case spec.Continue:
		last, err = s.Home.Journal.FindRun(w.Root, "")
		if errors.Is(err, journal.ErrNoRun) {
			err = nil
		}
	}
	return last, err
}

// opening adds to an opening what the spec says.
func (spec Spec) opening(checkout *host.Checkout, opening engine.Opening) (_ engine.Opening, err error) {
	opening.Settings = checkout.Workspace.Home.DefaultSettings()
	if spec.settings != nil {
		opening.Settings, spec.Options = *spec.settings, Options{Checks: spec.settings.Checks, Advisory: spec.settings.Advisory}
	}
	if err := spec.Options.apply(checkout, &opening.Settings); err != nil {
		return opening, err
	}
	switch {
	case spec.Skill != nil:
		opening.Message, opening.Call, err = callSkill(checkout, *spec.Skill)
	case spec.Outside != "":
		opening.Message, opening.Call = callOutside(spec.Outside)
	default:
		opening.Message, err = expand(context.Background(), checkout, spec.Message)
	}
	return opening, err
}

// startApart starts a run in a new worktree, and leaves none if that fails.
func (s *Supervisor) startApart(w *host.Workspace, o *outing, open func(*host.Checkout) (engine.Opening, error)) error {
	tree, checkout, err := w.NewWorktree(context.Background())
	if err != nil {
		return err
	}
	if err := o.start(checkout, open); err != nil {
		return errors.Join(err, w.RemoveWorktree(tree))
	}
	return nil
}

// Resume goes on with a run, and returns at once.
func (s *Supervisor) Resume(w *host.Workspace, request Resumption) (run.Summary, error) {
	return s.resume(w, request.Run, func(found run.Summary, checkout *host.Checkout) engine.Reopening {
		request.Options.FromSettings = request.Options.FromSettings && found.Loop == "" // a loop has checks of its own
		return engine.Reopening{
			Plan: request.Plan, Answer: request.Answer, Reject: request.Reject, Attended: request.Options.Attended,
			AcceptFindings: request.AcceptFindings,
			Adjust:         func(settings *event.Settings) error { return request.Options.apply(checkout, settings) },
		}
	}, nil)
}

func (s *Supervisor) resume(
	w *host.Workspace, id string, how func(run.Summary, *host.Checkout) engine.Reopening, then func(),
) (run.Summary, error) {
	return s.launch(w, func(o *outing) error {
		found, checkout, leave, err := s.locate(w, id)
		defer leave()
		if err != nil {
			return err
		}
		o.checkout, o.then = checkout, then
		o.runner, err = checkout.Engine.Resume(found, how(found, checkout))
		return err
	})
}

// outing is a run that is being opened.
type outing struct {
	checkout *host.Checkout
	runner   *engine.Runner
	// after is called last to first once the run has ended, or could not be opened.
	after []func()
	// then, if not nil, is called last, and only if the run was opened.
	then func()
}

func (o *outing) start(checkout *host.Checkout, open func(*host.Checkout) (engine.Opening, error)) error {
	opening, err := open(checkout)
	if err == nil {
		o.checkout = checkout
		o.runner, err = checkout.Engine.Start(opening)
	}
	return err
}

func (o *outing) finish() {
	for _, step := range slices.Backward(o.after) {
		step()
	}
}

var errClosed = phrase.Errorf("workspace.closed", "the workspace has been closed")

// launch opens a run, and gives it a goroutine of its own.
func (s *Supervisor) launch(w *host.Workspace, open func(*outing) error) (run.Summary, error) {
	s.mu.Lock()
	work := s.open[w]
	if work != nil {
		work.Add(1)
	}
	s.mu.Unlock()
	if work == nil {
		return run.Summary{}, errClosed
	}
	defer work.Done()
	o := &outing{}
	if err := open(o); err != nil {
		o.finish()
		return run.Summary{}, err
	}
	summary, over := o.runner.Opened(), make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.driven[summary.Run] = &driven{runner: o.runner, workspace: w, checkout: o.checkout, summary: summary}
	s.busy[summary.Run] = over
	if s.open[w] == nil {
		o.runner.Suspend()
	}
	work.Go(func() {
		defer s.done(summary.Run, over)
		o.runner.Run()
		o.finish()
		s.follow(w, o.checkout, summary)
		if o.then != nil {
			o.then()
		}
	})
	return summary, nil
}

// follow does what the end of a run in a worktree calls for.
func (s *Supervisor) follow(w *host.Workspace, checkout *host.Checkout, opened run.Summary) {
	if opened.Checkout == "" {
		return
	}
	if !checkout.Engine.Book.InUse() { // by a follow-up
		checkout.Rest()
	}
	s.tidy(w)
	if opened.Contest != "" {
		s.report(opened, s.judge(w, opened.Contest))
	}
}

func (s *Supervisor) done(id string, over chan struct{}) {
	s.publish(Update{Changed: Runs})
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy[id] == over { // it may have been resumed already
		delete(s.busy, id)
	}
	close(over)
}

// Await returns once a run of this program has ended, and all that follows from that is done.
func (s *Supervisor) Await(id string) {
	s.mu.Lock()
	over := s.busy[id]
	s.mu.Unlock()
	if over != nil {
		<-over
	}
}

// AwaitAll is Await for every run, and reports whether that was done before ctx ended.
func (s *Supervisor) AwaitAll(ctx context.Context) bool {
	s.mu.Lock()
	all := slices.Collect(maps.Values(s.busy))
	s.mu.Unlock()
	for _, over := range all {
		select {
		case <-over:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
