package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// Swap gives some files another state while work runs. The run's versions are in the store and named in the journal
// before any is replaced, so whoever takes the checkout after a crash puts them back. trouble says why the files
// could not be swapped.
func (l *Ledger) Swap(placed event.OriginalsPlaced, work func() error) (trouble, err error) {
	for _, swap := range placed.Changes {
		if !swap.Before.Saved() || !swap.After.Saved() {
			return phrase.Errorf("cause.tooLarge", "%s is too large to compare with what it was", swap.Path), nil
		}
	}
	held, err := l.leases.Take(l.swapLease, time.Minute)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	l.held = append(l.held, held) // if the run ends in the middle, it settles before it frees this
	l.mu.Unlock()
	if err := l.Append(placed); err != nil {
		return nil, err
	}
	differing := slices.DeleteFunc(slices.Clone(placed.Changes), func(c change.Change) bool { return c.Before == c.After })
	if trouble = l.Saved.Apply(differing); trouble == nil {
		err = work()
	}
	if err != nil {
		return nil, err
	}
	defer held.Release()
	return trouble, l.swapBack()
}

// AwaitFiles holds a run that only reads back while another has the checkout's files swapped.
func (l *Ledger) AwaitFiles(ctx context.Context) error {
	for l.leases.Held(l.swapLease) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

// swapBack puts the run's versions back. If someone has changed one of those files meanwhile, both versions are kept.
func (l *Ledger) swapBack() error {
	placed := l.Run().Swapped
	if placed.Changes == nil {
		return nil
	}
	var back []change.Change
	var warnings []phrase.Phrase
	for _, swap := range placed.Changes {
		now, err := l.Saved.Capture(swap.Path)
		if err != nil {
			return err
		}
		restored := change.Change{Path: swap.Path, Before: now, After: swap.Before}
		switch {
		case now == swap.Before:
		case now == swap.After || now.Kind != change.File || l.writtenByChecks(swap):
			back = append(back, restored)
		case swap.Before.Kind == change.Absent:
		default:
			both, warning := l.keepBoth(placed.Pass, swap, now)
			back, warnings = append(back, both...), append(warnings, warning)
		}
	}
	slices.SortFunc(back, func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) })
	if err := l.Saved.Apply(back); err != nil {
		return err
	}
	for _, warning := range warnings {
		if err := l.Warn(warning); err != nil {
			return err
		}
	}
	return l.Append(event.OriginalsRemoved{})
}

// keepBoth settles a file that was edited while it was swapped. An edited test stays. An edit of the starting code
// goes beside the file, since it must not take the place of the run's work.
func (l *Ledger) keepBoth(pass event.Pass, swap change.Change, edited change.Version) ([]change.Change, phrase.Phrase) {
	if pass.OnStartingCode() {
		beside := fmt.Sprintf("%s.edit-%s", swap.Path, l.id)
		return []change.Change{{Path: swap.Path, Before: edited, After: swap.Before}, {Path: beside, After: edited}},
			phrase.New("warn.editedInStart",
				"%s was edited while the starting code was being checked. The run's version is back, and that edit is in %s.",
				swap.Path, beside)
	}
	beside := fmt.Sprintf("%s.run-%s", swap.Path, l.id)
	return []change.Change{{Path: beside, After: swap.Before}}, phrase.New("warn.editedInSwap",
		"%s was edited while its original was being checked. That edit is kept, and the run's version is in %s.",
		swap.Path, beside)
}

// writtenByChecks reports whether the version that was swapped out is itself a check's output, such as a log.
func (l *Ledger) writtenByChecks(swap change.Change) bool {
	wrote := func(c change.Change) bool { return c.Path == swap.Path && c.After == swap.Before }
	return swap.Before == swap.After || slices.ContainsFunc(l.Run().Spans, func(span run.Span) bool {
		return span.Check && slices.ContainsFunc(span.Changes, wrote)
	})
}
