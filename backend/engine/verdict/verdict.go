// Package verdict decides how a run ends from the evidence that was gathered. It is pure, and it is the only way to
// the statuses verified and done for a run that could change files.
package verdict

import (
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// Evidence is what is known so far. A pass that is nil has not been made.
type Evidence struct {
	Settings event.Settings
	Changed  bool
	// Direct is set if there is no model to send a failure back to.
	Direct      bool
	RetriesLeft int

	// Final holds each pass on the final files.
	Final   []Pass
	Guarded *Guarded
	// Originals is the pass with the guarded files as they were, and Alone that without the added tests too.
	Originals, Alone Pass
}

// Pass is the result of each check on one state of the files.
type Pass []event.CheckFinished

// Guarded says what the run did to the files that could bend the checks.
type Guarded struct {
	Changed []string
	Added   bool
	// Trouble says why they cannot be compared with what they were.
	Trouble phrase.Phrase
}

// Need is evidence that is still missing.
type Need int

// The needs.
const (
	Nothing Need = iota
	FinalPass
	GuardedFiles
	OriginalsPass
	AlonePass
)

// Decision is one of three: more is needed, the run ends, or these checks go back to the model.
type Decision struct {
	Need   Need
	Ending *run.Ending
	Failed Pass
}

func end(status event.Status, why phrase.Phrase) Decision {
	return Decision{Ending: run.End(status, why)}
}

// Decide says what the evidence amounts to.
func Decide(e Evidence) Decision {
	switch {
	case len(e.Settings.Checks) == 0 && e.Changed:
		return end(event.Done, phrase.New("end.unchecked", "Not verified: files changed, and the run had no checks."))
	case len(e.Settings.Checks) == 0:
		return end(event.Done, phrase.New("end.done", "Finished, with no checks to run."))
	case len(e.Final) == 0:
		return Decision{Need: FinalPass}
	}
	last := e.Final[len(e.Final)-1]
	switch failed := last.failed(); {
	case len(failed) > 0:
		return e.failing(failed)
	case len(e.Final) == 1 && last.rewroteFiles():
		return Decision{Need: FinalPass}
	default:
		return e.passing()
	}
}

func (e Evidence) failing(failed Pass) Decision {
	switch {
	case e.Direct:
		return end(event.Failed, phrase.New("end.checksFail", "The checks fail: %s", failed.commands()))
	case e.RetriesLeft <= 0:
		return end(event.Failed, phrase.New("end.checksStillFail",
			"The checks still fail after %d retries that changed nothing: %s", run.Retries, failed.commands()))
	default:
		return Decision{Failed: failed}
	}
}

// passing demands that the checks also pass with the tests as they were at the start.
func (e Evidence) passing() Decision {
	passed := end(event.Verified, phrase.New("end.verified", "The engine ran every check on the final files, and all passed."))
	switch {
	case e.Settings.AllowTestEdits:
		return passed
	case e.Guarded == nil:
		return Decision{Need: GuardedFiles}
	case !e.Guarded.Trouble.IsZero():
		return Decision{Ending: run.Await(event.AwaitsTests, e.Guarded.Trouble)}
	case len(e.Guarded.Changed) == 0:
		return passed
	}
	names := phrase.List(e.Guarded.Changed)
	switch {
	case e.Originals == nil:
		return Decision{Need: OriginalsPass}
	case e.Originals.passed() || e.Alone.passed():
		return end(event.Verified, phrase.New("end.verifiedOriginals",
			"The engine ran every check on the final files, and all passed, also with the original %s.", names))
	case e.Guarded.Added && e.Alone == nil:
		// A new test may need the new form of a helper, or clash with the old test that it was moved from.
		return Decision{Need: AlonePass}
	default:
		return Decision{Ending: run.Await(event.AwaitsTests, phrase.New("end.changedTests",
			"The checks pass only with changed tests: %s. Review them; to accept them, resume with --allow-test-edits.", names))}
	}
}

func (p Pass) failed() Pass {
	return slices.DeleteFunc(slices.Clone(p), func(result event.CheckFinished) bool { return result.OK })
}

func (p Pass) passed() bool { return len(p) > 0 && len(p.failed()) == 0 }

// rewroteFiles reports whether a check, such as a formatter, changed files that an earlier one had passed.
func (p Pass) rewroteFiles() bool {
	existed := func(c change.Change) bool { return c.Before.Kind != change.Absent }
	return slices.ContainsFunc(p[1:], func(result event.CheckFinished) bool {
		return slices.ContainsFunc(change.Net(result.Changes), existed)
	})
}

func (p Pass) commands() string {
	list := make([]string, len(p))
	for i, result := range p {
		list[i] = result.Command
	}
	return strings.Join(list, "; ")
}
