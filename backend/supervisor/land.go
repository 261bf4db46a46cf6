package supervisor

import (
	"cmp"
	"context"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/check"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/supervisor/notify"
	"loopagent/backend/system/git"
)

// Landing asks for a worktree's work to be merged into the workspace.
type Landing struct {
	// Run is empty for the workspace's latest.
	Run string `json:"run"`
	// Force lands a run that did not end well. Only the checks that it passed must then pass on the merged files.
	Force bool `json:"force"`
	// SkipChecks runs none of them.
	SkipChecks bool `json:"skipChecks"`
}

// ErrUnfit reports a run that lands only by force.
var ErrUnfit = phrase.Errorf("land.unfit", "only a run that is verified or done lands unforced")

// errMidway holds a landing back until git is at rest.
var errMidway = phrase.Errorf("land.wouldBeLost", "aborting that could take the landed work with it")

// parcel is a worktree's work, on its way to another checkout.
type parcel struct {
	tree    journal.Worktree
	changes []change.Change
	// author is the last run there that could change files. settings are its own, with the last checks that any had.
	author   run.Summary
	settings event.Settings
	// passed holds the checks that the author passed, and outputs the paths that any check wrote.
	passed, outputs []string
}

// Land begins a landing, and returns at once with the run that does it. Landings of one workspace take turns.
// That run ends well only if the merged files pass, and otherwise leaves the workspace as it was.
func (s *Supervisor) Land(ctx context.Context, w *host.Workspace, request Landing) (run.Summary, error) {
	return s.launch(w, func(o *outing) error {
		p, leave, err := s.pack(ctx, w, request.Run)
		o.after = append(o.after, leave)
		if err != nil {
			return err
		}
		if !p.author.Status.Succeeded() && !request.Force {
			return phrase.Errorf("land.status", "run %s ended as %s, and %w", p.author.Run, p.author.Status, ErrUnfit)
		}
		o.after = append(o.after, func() { s.report(p.author, s.conclude(w, p.tree.Path)) })
		turn, err := w.Main.Engine.Book.AwaitLandings(ctx)
		if err != nil {
			return err
		}
		o.after = append(o.after, turn.Release)
		if operation := midway(w); operation != "" && p.tree.Data.Git {
			return phrase.Errorf("land.unfinished", "git is in the middle of a %s here, and %w; finish it or abort it first", operation, errMidway)
		}
		opening := p.landing(w, request)
		if err := s.bequeath(p, opening.ID); err != nil {
			return err
		}
		o.checkout = w.Main
		o.runner, err = w.Main.Engine.Start(opening)
		return err
	})
}

// midway names the rebase, merge or the like that the workspace is in the middle of, if any.
func midway(w *host.Workspace) string { return git.Unfinished(w.Main.Files.GitDir()) }

func (p parcel) landing(w *host.Workspace, request Landing) engine.Opening {
	settings := p.settings
	settings.MaxSeconds, settings.Reviewer = 0, ""
	settings.Checks = slices.DeleteFunc(settings.Checks, func(command string) bool {
		return request.SkipChecks || len(p.changes) == 0 || (!p.author.Status.Succeeded() && !slices.Contains(p.passed, command))
	})
	errands := []event.Errand{p.merge()}
	if len(settings.Checks) > 0 {
		errands = append(errands, p.installs(w)...)
	}
	return engine.Opening{
		ID: journal.NewID(), Origin: event.Origin{Parent: p.author.Run, Role: event.RoleLanding},
		Message: engine.Message{Text: "Land: " + p.author.Goal}, Settings: settings, Errands: errands, Outputs: p.outputs,
	}
}

func (p parcel) merge() event.Errand { return event.Errand{Changes: p.changes, Base: p.tree.Data.Base} }

// installs brings packages in line with the lock files that the work changes. Those in the worktree stay there.
func (p parcel) installs(w *host.Workspace) (errands []event.Errand) {
	present := slices.DeleteFunc(change.Net(p.changes), func(c change.Change) bool { return c.After.Kind != change.File })
	for _, install := range check.Installs(w.Root, change.Paths(present)) {
		errands = append(errands, event.Errand{Command: install.Command, Dir: install.Dir})
	}
	return errands
}

// pack holds a run's worktree, and works out what was done there.
func (s *Supervisor) pack(ctx context.Context, w *host.Workspace, id string) (p parcel, leave func(), err error) {
	found, checkout, leave, err := s.locate(w, id)
	if err == nil {
		p.tree, err = s.worktreeOf(w, found)
	}
	if err != nil {
		return p, leave, err
	}
	l, err := checkout.Engine.Book.Open(ledger.Claim{Run: found.Run, Conversation: found.Conversation, Writes: true, Alone: true})
	if err != nil {
		return p, leave, err
	}
	defer l.Close()
	work := engine.Work{Ledger: l, Base: p.tree.Data.Base, Repoint: p.tree.Data.Reversed().Repoint}
	if work.Runs, err = s.judgeWork(&p, found); err != nil || p.tree.State != journal.Ready {
		return p, leave, cmp.Or(err, phrase.Errorf("land.noCopy", "run %s ended before its worktree was made, so it has no work", found.Run))
	}
	if p.tree.Data.Given, err = s.Home.Checkpoints.Pin(ctx, checkout.Files); err == nil {
		p.changes, err = work.Changes(p.tree.Data.Given)
	}
	return p, leave, err
}

// judgeWork finds the run that speaks for a worktree. Neither a question nor a follow-up with no checks clears a failure.
func (s *Supervisor) judgeWork(p *parcel, asked run.Summary) (states []*run.Run, err error) {
	runs, err := s.Home.Journal.RunsIn(p.tree)
	if err != nil {
		return nil, err
	}
	p.author = asked
	for i, one := range runs {
		state, err := s.Home.Journal.Orders(one.Run)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
		if !one.Writes && i > 0 {
			continue
		}
		if slices.ContainsFunc(runs[:i], func(earlier run.Summary) bool { return earlier.Run == asked.Run }) {
			return nil, phrase.Errorf("land.followed", "run %s went on in the worktree of run %s; take that one", one.Run, asked.Run)
		}
		p.adopt(one, state)
	}
	return states, nil
}

func (p *parcel) adopt(author run.Summary, state *run.Run) {
	inWorkspace := func(commands []string) []string {
		moved := make([]string, len(commands))
		for i, command := range commands {
			moved[i] = p.tree.Data.Reversed().Repoint(command)
		}
		return moved
	}
	p.author = author
	if len(state.Settings.Checks) > 0 || len(p.settings.Checks) == 0 {
		p.settings = state.Settings
		p.settings.Checks, p.settings.Advisory = inWorkspace(p.settings.Checks), inWorkspace(p.settings.Advisory)
		p.settings.Plan, p.settings.ReadOnly, p.settings.IfFailing = false, false, false
	}
	for _, span := range state.Spans {
		if span.Check {
			p.outputs = append(p.outputs, change.Paths(span.Changes)...)
		}
	}
	p.passed = nil
	for _, result := range state.Checks {
		if result.OK && result.Pass == event.PassFinal {
			p.passed = append(p.passed, inWorkspace([]string{result.Command})...)
		}
	}
}

// bequeath names the run that is about to be given the work, so that the worktree's fate can follow from that run's.
func (s *Supervisor) bequeath(p parcel, heir string) error {
	p.tree.Data.Heir = heir
	return s.Home.Journal.SaveWorktree(p.tree)
}

// SendBack has a run join its work to the workspace as it is now, in a new worktree, and lands that if it ends well.
// It returns at once.
func (s *Supervisor) SendBack(ctx context.Context, w *host.Workspace, id string, options Options) (run.Summary, error) {
	return s.launch(w, func(o *outing) error {
		p, leave, err := s.pack(ctx, w, id)
		defer leave()
		if err != nil {
			return err
		}
		opening := engine.Opening{
			ID: journal.NewID(), Conversation: p.author.Conversation, Settings: p.settings, Attended: options.Attended,
			Origin: event.Origin{Loop: p.author.Loop}, Left: event.Moved,
			Message: engine.Message{Text: mergeGoal, Context: p.author.Fate.Why.Text},
			Errands: slices.Concat(setup(w), []event.Errand{p.merge()}, p.installs(w)),
		}
		options.Checks, options.Advisory = slices.Concat(p.settings.Checks, options.Checks), p.settings.Advisory
		options.FromSettings = false
		if err := s.bequeath(p, opening.ID); err != nil {
			return err
		}
		o.then = func() {
			if ended, err := s.Find(w, opening.ID); err == nil && ended.Status.Succeeded() {
				s.report(ended, s.landUnwatched(w, ended))
			}
		}
		return s.startApart(w, o, func(checkout *host.Checkout) (engine.Opening, error) {
			err := options.apply(checkout, &opening.Settings)
			return opening, err
		})
	})
}

const mergeGoal = "Make your work fit the workspace as it is now, so that it can land."

// setup returns the errands with which a new worktree begins.
func setup(w *host.Workspace) (errands []event.Errand) {
	for _, command := range w.Setup() {
		errands = append(errands, event.Errand{Command: command})
	}
	return errands
}

// landUnwatched lands a run that has just ended, and waits for that.
func (s *Supervisor) landUnwatched(w *host.Workspace, ended run.Summary) error {
	landing, err := s.Land(context.Background(), w, Landing{Run: ended.Run})
	s.Await(landing.Run)
	return err
}

// report tells the person of a failure that no caller waits to hear.
func (s *Supervisor) report(about run.Summary, err error) {
	if err != nil {
		s.Notify(notify.Trouble(phrase.Of(err), about))
	}
}

// restoreLanding has a run's fate follow an undo or a redo of its landing.
func (s *Supervisor) restoreLanding(w *host.Workspace, id string) error {
	landing, err := s.Find(w, id)
	if err != nil || landing.Role != event.RoleLanding || !landing.Status.Succeeded() {
		return err
	}
	author, err := s.Find(w, landing.Parent)
	if err != nil || author.Fate.Fate.InWorktree() {
		return err
	}
	fate := event.FateChanged{Fate: event.Landed, By: landing.Run, Why: landing.Why}
	if landing.Standing == run.Undone {
		fate = event.FateChanged{Fate: event.Unlanded, By: landing.Run}
	}
	if fate.Fate == author.Fate.Fate {
		return nil
	}
	return s.annotate(w, author, fate)
}
