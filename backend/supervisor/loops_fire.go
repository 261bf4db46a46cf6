package supervisor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/loop"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/search"
)

// firing is one look at a loop, and what that sets going. Whoever holds the loop's lease sees its firing through, so
// one that is on record as going while the lease is free has lost its program.
type firing struct {
	*Supervisor
	loop loop.Loop
	held *lease.Lease
	row  loop.Firing
	// started names the run that has taken the lease over.
	started string
}

// FireLoop fires a loop now, also one that is disabled. It returns at once, with the run that it started if any.
func (s *Supervisor) FireLoop(w *host.Workspace, name string) (started string, err error) {
	l, err := s.FindLoop(w, name)
	if err = cmp.Or(s.MayRuleLoops(), err); err != nil {
		return "", err
	}
	f := &firing{Supervisor: s, loop: l}
	defer f.close()
	going, err := f.open()
	if f.started == "" && (err == nil || errors.Is(err, lease.ErrHeld)) {
		err = f.fire(-time.Now().UnixMilli(), phrase.New("loop.byHand", "You fired it."), nil, going || err != nil)
	}
	return f.started, s.did(err, deed{Loops, event.KindAgent, "fire loop", name})
}

// open takes the lease, and picks up a firing that has lost its program. It reports whether one is going.
func (f *firing) open() (going bool, err error) {
	const patience = 100 * time.Millisecond // outlasts another program's look
	f.held, err = f.Home.HoldLoop(f.loop.ID, patience)
	row, going, failure := f.Home.Journal.Going(f.loop.ID)
	if f.row = row; err != nil || !going || failure != nil {
		return going, cmp.Or(failure, err)
	}
	return f.pickUp()
}

func (f *firing) close() {
	if f.started == "" {
		f.held.Release()
	}
}

// workspace returns one that is the loops' own, so that they go on whichever folder the window shows.
func (f *firing) workspace() (*host.Workspace, error) {
	f.looping.Lock()
	defer f.looping.Unlock()
	root := f.loop.Workspace
	if f.loopsIn[root] == nil {
		w, err := f.OpenWorkspace(root)
		if err != nil {
			return nil, err
		}
		f.loopsIn[root] = w
	}
	return f.loopsIn[root], nil
}

func (f *firing) pickUp() (going bool, err error) {
	w, err := f.workspace()
	if err != nil {
		return false, f.skip(phrase.Of(err), true)
	}
	found, err := f.Home.Journal.FindRun(w.Root, f.row.Run)
	switch {
	case errors.Is(err, journal.ErrNoRun):
		return false, f.skip(phrase.New("loop.diedEarly", "The program ended before the run had started."), false)
	case err != nil || found.Status == event.Running:
		return true, err
	}
	state, err := f.Home.Journal.Load(found.Run)
	if err != nil {
		return true, err
	}
	if cutShort := found.Status == event.Interrupted || found.Why.Code == engine.Suspended; cutShort && found.Resumable && !state.Stalled {
		_, err := f.resume(w, found.Run, func(run.Summary, *host.Checkout) engine.Reopening { return engine.Reopening{Automatic: true} }, f.finish)
		if err == nil {
			f.started = found.Run
			return true, nil
		}
	}
	return f.conclude()
}

// fire claims a time, and starts its run unless something speaks against that.
func (f *firing) fire(due int64, cause phrase.Phrase, seen search.Survey, going bool) error {
	earlier, now := f.row, time.Now()
	f.row = loop.Firing{Loop: f.loop.ID, Due: due, At: now.UnixMilli(), Outcome: loop.Going, Run: journal.NewID()}
	if f.row.Data.Cause = cause; going {
		f.row.Outcome, f.row.Run = loop.Skipped, ""
		f.row.Data.Why = phrase.New("loop.stillGoing", "The last firing, run %s, is not over.", earlier.Run)
	}
	claimed, err := f.Home.Journal.Claim(f.row, seen)
	defer f.publish(Update{Changed: Loops})
	if !claimed || going {
		return err
	}
	w, err := f.workspace()
	if err != nil {
		return f.skip(phrase.Of(err), true)
	}
	spec, why, err := f.spec(w, now)
	if err == nil && !why.IsZero() {
		return f.skip(why, false)
	}
	id := f.row.Run
	if err == nil {
		_, err = f.Start(w, spec)
	}
	if err != nil {
		return f.skip(phrase.New("loop.noStart", "The run could not start: %v", err), true)
	}
	f.started = id
	return nil
}

// spec describes the run, or says why there is to be none.
func (f *firing) spec(w *host.Workspace, now time.Time) (spec Spec, why phrase.Phrase, err error) {
	orders, settings := f.loop.Orders, f.loop.Orders.Settings
	spent, err := f.spentToday(f.loop, now)
	if err != nil {
		return spec, why, err
	}
	cards, err := f.Board(w)
	waiting := len(slices.DeleteFunc(cards, func(card Card) bool { return card.Worktree == "" || card.Run.Loop != f.loop.ID }))
	switch {
	case err != nil:
	case midway(w) != "":
		why = phrase.New("loop.midway", "Git is in the middle of a %s in the workspace.", midway(w))
	case orders.DailyCost > 0 && spent.Cost >= orders.DailyCost:
		why = phrase.New("loop.costSpent", "Today's budget of $%g is spent.", orders.DailyCost)
	case orders.DailyRuns > 0 && spent.Runs >= orders.DailyRuns:
		why = phrase.New("loop.runsSpent", "Today's budget of %d runs is spent.", orders.DailyRuns)
	case waiting >= loop.MaxWaiting:
		why = phrase.New("loop.piledUp", "%d earlier firings wait for you in their worktrees; land or discard some.", waiting)
	}
	if model, unknown := f.Home.SelectModel(settings.Model); unknown == nil && model.Priced() && orders.DailyCost > 0 {
		left := orders.DailyCost - spent.Cost
		settings.MaxCost = min(left, cmp.Or(settings.MaxCost, left))
	}
	return Spec{
		Message:  engine.Message{Text: orders.Goal, Context: prompt.Firing(f.loop.Name, f.row.Data.Cause.Text, f.lastRun())},
		Worktree: true, Origin: event.Origin{Loop: f.loop.ID}, id: f.row.Run, settings: &settings, then: f.finish,
	}, why, err
}

// lastRun returns the state of the latest firing that asked a model, or nil.
func (f *firing) lastRun() *run.Run {
	runs, _ := f.Home.Journal.RunsOfLoop(f.loop, 0, 1) // without it, the model only knows less
	if len(runs) == 0 {
		return nil
	}
	state, _ := f.Home.Journal.Load(runs[0].Run)
	return state
}

// finish follows the end of the run.
func (f *firing) finish() {
	defer f.held.Release()
	if found, err := f.Home.Journal.FindRun(f.loop.Workspace, f.row.Run); err == nil && found.Why.Code != engine.Suspended {
		_, err = f.conclude()
		f.report(found, err)
	}
	f.publish(Update{Changed: Loops})
}

// conclude acts on how the run ended. A landing that must wait for the workspace leaves the firing going.
func (f *firing) conclude() (going bool, err error) {
	w, err := f.workspace()
	if err != nil {
		return true, err
	}
	ended, err := f.Find(w, f.row.Run)
	switch {
	case err != nil:
		return true, err
	case ended.Why.Code == engine.Green:
		f.row.Data.Sound = true
		return false, errors.Join(f.skip(ended.Why, false), f.dropWorktree(w, ended), f.Home.Journal.Delete(w.Root, ended.Conversation))
	case ended.Changed == 0 && ended.Status != event.Review && ended.Status != event.Paused:
		err = f.dropWorktree(w, ended)
	case f.loop.Orders.Land && ended.Status == event.Verified && ended.Fate.Fate == event.Apart:
		if err = f.landUnwatched(w, ended); errors.Is(err, ledger.ErrBusy) || errors.Is(err, errMidway) || errors.Is(err, errClosed) {
			return true, nil
		}
	}
	f.row.Outcome, f.row.Data.Sound = loop.Ran, ended.Status.Succeeded()
	f.row.Data.Failed = slices.Contains([]event.Status{event.Failed, event.Stopped, event.Interrupted}, ended.Status)
	return false, errors.Join(err, f.save(ended.Why))
}

// dropWorktree removes one that holds no work.
func (f *firing) dropWorktree(w *host.Workspace, ended run.Summary) error {
	if !ended.Fate.Fate.InWorktree() {
		return nil
	}
	p, leave, err := f.pack(context.Background(), w, ended.Run)
	defer leave()
	if p.tree.Path == "" || len(p.changes) > 0 || (err != nil && p.tree.State == journal.Ready) {
		return err
	}
	return cmp.Or(f.announce(w, p.tree, event.FateChanged{Fate: event.Cleared}), w.RemoveWorktree(p.tree))
}

func (f *firing) skip(why phrase.Phrase, failed bool) error {
	f.row.Outcome, f.row.Run, f.row.Data.Why, f.row.Data.Failed = loop.Skipped, "", why, failed
	return f.save(why)
}

// save records the firing, and disables the loop if it is one failure too many.
func (f *firing) save(why phrase.Phrase) error {
	if err := f.Home.Journal.SaveFiring(f.row); err != nil || !f.row.Data.Failed {
		return err
	}
	firings, err := f.Home.Journal.Firings(f.loop.ID, -1)
	if err != nil {
		return err
	}
	var disabled *loop.Loop
	err = f.Home.Journal.ChangeLoop(f.loop.ID, func(l *loop.Loop) {
		if l.Enabled && l.Failures(firings) >= loop.MaxFailures {
			l.Orders.Why = phrase.New("loop.disabled", "%d firings in a row failed. The last: %s", loop.MaxFailures, why)
			l.Enabled, disabled = false, l
		}
	})
	if err == nil && disabled != nil {
		f.tellDisabled(*disabled)
	}
	return err
}
