package ledger

import (
	"fmt"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// SwapBack puts the run's versions back. If someone has changed one of those files meanwhile, both versions are kept.
func (l *Ledger) SwapBack() error {
	state := l.Run()
	if state.Swapped == nil {
		return nil
	}
	var back []change.Change
	var warnings []phrase.Phrase
	for _, swap := range state.Swapped {
		now, err := l.Saved.Capture(swap.Path)
		switch {
		case err != nil:
			return err
		case now == swap.Before:
		case now == swap.After || now.Kind == change.Absent || swap.OfFolder() || writtenByChecks(state, swap):
			back = append(back, change.Change{Path: swap.Path, Before: now, After: swap.Before})
		case swap.Before.Kind != change.Absent:
			beside := fmt.Sprintf("%s.run-%s", swap.Path, l.id)
			back = append(back, change.Change{Path: beside, After: swap.Before})
			warnings = append(warnings, phrase.New("warn.editedInSwap",
				"%s was edited while its original was being checked. That edit is kept, and the run's version is in %s.",
				swap.Path, beside))
		}
	}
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

// writtenByChecks reports whether the version that was swapped out is itself a check's output, such as a log among the tests.
func writtenByChecks(state *run.Run, swap change.Change) bool {
	return slices.ContainsFunc(state.Spans, func(span run.Span) bool {
		return span.Check && slices.ContainsFunc(span.Changes, func(c change.Change) bool { return c.Path == swap.Path && c.After == swap.Before })
	})
}
