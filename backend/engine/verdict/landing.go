package verdict

import (
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// DecideLanding is Decide for merged files. The changes to tests were judged in the worktree, so all that counts is
// that nothing fails. The files as they were are checked only where that could excuse a failure.
func DecideLanding(e Evidence) Decision {
	if len(e.Settings.Checks) == 0 {
		return Decision{Ending: run.End(event.Done, phrase.New("land.unchecked", "Landed, with no checks on the merged files."))}
	}
	if decision := Decide(e); decision.Need == FinalPass || len(e.Moved) > 0 {
		return decision
	}
	e.Changes = &Changes{}
	t := e.tally()
	excusable := len(t.ignored) > 0 || (len(t.failed) > 0 && e.Settings.AllowOldFailures)
	if excusable && e.Start == nil && e.NoStart.IsZero() {
		return Decision{Need: StartPass}
	}
	ending := run.End(event.Verified, phrase.New("land.verified", "Landed: the checks pass on the merged files."))
	if t.blocked || len(t.broken) > 0 || (len(t.old) > 0 && !e.Settings.AllowOldFailures) {
		ending = run.End(event.Failed, whyNotLanded(t))
	}
	ending.Findings = t.findings()
	return Decision{Ending: ending}
}

func whyNotLanded(t *tally) phrase.Phrase {
	var commands []string
	for _, result := range t.failed {
		commands = append(commands, result.Command)
	}
	return phrase.Join(" ",
		phrase.New("land.checksFail", "The checks fail on the merged files: %s.", strings.Join(commands, "; ")),
		unlessNone(names(t.broken), func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("end.broken", "Failing now: %s.", list)
		}))
}
