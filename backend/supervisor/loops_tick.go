package supervisor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/loop"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/supervisor/notify"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/search"
)

const (
	// tickEvery is short, and each look goes by the wall clock, since timers stand still while the machine sleeps.
	tickEvery = 5 * time.Second
	// Stillness is how long watched files must have been left alone, where another look will follow.
	Stillness = 10 * time.Second
)

// ServeLoops keeps ticking until ctx ends. It complains of each fault once for as long as that lasts.
func (s *Supervisor) ServeLoops(ctx context.Context, workspace string, complain func(error)) {
	for last := ""; ctx.Err() == nil; {
		err := s.Tick(ctx, workspace, Stillness)
		if err != nil && ctx.Err() == nil && err.Error() != last {
			complain(err)
		}
		last = fmt.Sprint(err)
		select {
		case <-ctx.Done():
		case <-time.After(tickEvery):
		}
	}
}

// Tick fires what is due in a workspace, or in all if that is empty, and picks up the firings that a crash cut short.
// It does not wait for their runs.
func (s *Supervisor) Tick(ctx context.Context, workspace string, stillness time.Duration) error {
	loops, err := s.Home.Journal.Loops(workspace)
	if err != nil || len(loops) == 0 {
		return err
	}
	if err := s.MayRuleLoops(); err != nil {
		return err
	}
	for _, l := range loops {
		if failure := s.consider(ctx, l, stillness); failure != nil {
			err = errors.Join(err, phrase.Errorf("loop.in", "the loop %q of %s: %w", l.Name, l.Workspace, failure))
		}
	}
	return err
}

func (s *Supervisor) consider(ctx context.Context, l loop.Loop, stillness time.Duration) error {
	if !l.Orders.Why.IsZero() && !l.Orders.Told && s.Home.Resident {
		s.tellDisabled(l)
	}
	f := &firing{Supervisor: s, loop: l}
	defer f.close()
	going, err := f.open()
	if err != nil && !errors.Is(err, lease.ErrHeld) {
		return err
	}
	// Files that change meanwhile wait their turn. With the lease held and no firing going, another program is claiming one.
	if f.started != "" || !l.Enabled || (going && len(l.Orders.Trigger.OnChange) > 0) || (!going && err != nil) {
		return nil
	}
	now := time.Now()
	last, err := s.Home.Journal.LastDue(l.ID, now.Add(loop.Trusted).UnixMilli())
	if err != nil {
		return err
	}
	changed, seen, err := f.changes(ctx, now.Add(-stillness))
	due, cause, ok := loop.Due(l, last, now, changed)
	if err != nil || !ok {
		return err
	}
	return f.fire(due, cause, seen, going)
}

func (s *Supervisor) tellDisabled(l loop.Loop) {
	if s.Home.Journal.ChangeLoop(l.ID, func(l *loop.Loop) { l.Orders.Told = s.Home.Resident }) == nil {
		s.Notify(notify.LoopDisabled(l.Name, l.Orders.Why))
	}
}

// survey is nil for a loop that watches no files.
func survey(ctx context.Context, w *host.Workspace, l loop.Loop, earlier search.Survey) (search.Survey, error) {
	if len(l.Orders.Trigger.OnChange) == 0 {
		return nil, nil
	}
	return search.Look(ctx, w.Main.Files, l.Orders.Trigger.OnChange, earlier)
}

// changes returns the watched files that someone else has changed, once all have been still since a moment and neither
// a run nor git is at work on them. seen is their state now.
func (f *firing) changes(ctx context.Context, stillSince time.Time) (changed []string, seen search.Survey, err error) {
	if len(f.loop.Orders.Trigger.OnChange) == 0 {
		return nil, nil, nil
	}
	w, err := f.workspace()
	if err != nil || w.Main.Engine.Book.InUse() || midway(w) != "" {
		return nil, nil, err
	}
	earlier, err := f.Home.Journal.Seen(f.loop.ID)
	if err == nil {
		seen, err = survey(ctx, w, f.loop, earlier)
	}
	if err != nil || w.Main.Engine.Book.InUse() || maps.Equal(earlier, seen) {
		return nil, nil, err
	}
	changed = earlier.Changed(seen)
	if slices.ContainsFunc(changed, func(path string) bool {
		modified := time.Unix(0, seen[path].Modified)
		return modified.After(stillSince) && modified.Before(time.Now())
	}) {
		return nil, nil, nil
	}
	own, err := f.landedVersions()
	changed = slices.DeleteFunc(changed, func(path string) bool {
		return slices.Contains(own[path], earlier[path].Hash) && slices.Contains(own[path], seen[path].Hash)
	})
	if err == nil && len(changed) == 0 {
		err = f.Home.Journal.KeepSeen(f.loop.ID, seen)
	}
	return changed, seen, err
}

// landedVersions returns, by path, the contents between which the loop's latest landings went. A change among those is
// its own landing, or the undo of one.
func (f *firing) landedVersions() (map[string][]string, error) {
	runs, err := f.Home.Journal.RunsOfLoop(f.loop, 0, 2*loop.MaxWaiting)
	versions := map[string][]string{}
	for _, one := range runs {
		if one.Fate.By == "" {
			continue
		}
		if landing, err := f.Home.Journal.Load(one.Fate.By); err == nil {
			for _, history := range change.Trace(landing.ChangesFrom(0)) {
				for _, version := range history.Versions {
					versions[history.Path] = append(versions[history.Path], version.Hash)
				}
			}
		}
	}
	return versions, err
}
