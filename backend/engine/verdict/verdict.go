// Package verdict decides how a run ends from the evidence that was gathered: each test's result before the run,
// beside its result after. It is pure, and it is the only way to the status verified.
package verdict

import (
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// maxReruns bounds how often the checks run again because files changed under them.
const maxReruns = 3

// Need is evidence that is still missing.
type Need int

// The needs, in the order in which they arise.
const (
	Nothing Need = iota
	FinalPass
	StartPass
	ChangedFiles
	OriginalsPass
	ProofPass
)

// Decision is one of three: more is needed, the run ends, or the model gets a note.
type Decision struct {
	Need   Need
	Ending *run.Ending
	Note   *Note
	// Work goes from the starting code to the files that an ending speaks of. The verifier adds it.
	Work []change.Change
	// Unseen counts the commands whose changes Work may lack. Hidden names new files that changed ignore rules cover.
	Unseen int
	Hidden []string
}

// Note is what the model is sent back with.
type Note struct {
	// Kind is one of event's kinds of note.
	Kind string
	// Failed holds the checks that fail.
	Failed []Result
	// Names are the open tasks, the old failures, or the tests under review; Files, the changed test files.
	Names, Files []string
}

// Decide says what the evidence amounts to.
func Decide(e Evidence) Decision {
	switch {
	case len(e.Settings.Checks) == 0:
		return Decision{Ending: e.unchecked()}
	case len(e.OpenTasks) > 0 && e.mayTell(event.NoteOpenTasks):
		return Decision{Note: &Note{Kind: event.NoteOpenTasks, Names: e.OpenTasks}}
	case e.Final == nil || (len(e.Moved) > 0 && e.Reruns < maxReruns):
		return Decision{Need: FinalPass}
	case len(e.Moved) > 0:
		return Decision{Ending: run.End(event.Stopped, phrase.New("end.restless",
			"Files keep changing while the checks run, so no pass speaks for them: %s. Resume when they are still.",
			phrase.List(e.Moved)))}
	case e.Start == nil && e.NoStart.IsZero():
		return Decision{Need: StartPass}
	case e.Changes == nil:
		return Decision{Need: ChangedFiles}
	default:
		return e.judge(e.tally())
	}
}

func (e Evidence) mayTell(kind string) bool { return e.CanStep && !e.Told[kind] }

func (e Evidence) judge(t *tally) Decision {
	onlyOld := len(t.old) > 0 && !e.Settings.AllowOldFailures
	guarded := len(e.Changes.Tests) > 0 && !e.Settings.AllowTestEdits && !e.Changes.FirstSuite
	swappable := e.Changes.Trouble.IsZero() && !e.Settings.NoBaseline
	switch {
	case t.blocked || len(t.broken) > 0:
		return e.failing(t)
	case guarded && swappable && e.Originals == nil:
		return Decision{Need: OriginalsPass}
	case !e.Settings.AllowTestEdits && t.needsReview():
		return e.review(t, e.whyReview(t))
	case guarded && (len(e.Changes.Dropped) > 0 || (!swappable && e.altersTests())):
		return Decision{Ending: e.reviewEnding(t, e.whyUntried())}
	case !t.fixes() && swappable && e.Proof == nil && e.mayProve():
		return Decision{Need: ProofPass}
	case onlyOld && !t.fixes():
		return e.failing(t)
	case onlyOld && e.mayTell(event.NoteOldFailures):
		return Decision{Note: &Note{Kind: event.NoteOldFailures, Failed: t.failed, Names: names(t.old)}}
	case onlyOld:
		return Decision{Ending: e.ending(t, run.Await(event.AwaitsFailures, whyOld(t)))}
	default:
		return Decision{Ending: e.verified(t)}
	}
}

// altersTests reports whether the run did more to the tests than add some.
func (e Evidence) altersTests() bool {
	return !e.Changes.Trouble.IsZero() || !e.Changes.OnlyAdds
}

// mayProve reports whether the run's tests could show its change, by failing on the starting code.
func (e Evidence) mayProve() bool {
	return e.Start != nil && e.Changes.Source && len(e.Changes.Tests)+len(e.Changes.Accepted)+len(e.Changes.NewChecks) > 0
}

func (e Evidence) failing(t *tally) Decision {
	if e.Direct || e.RetriesLeft <= 0 {
		return Decision{Ending: e.ending(t, run.End(event.Failed, e.whyFailed(t)))}
	}
	return Decision{Note: &Note{Kind: event.NoteChecksFailed, Failed: t.failed, Names: names(t.old)}}
}

func (e Evidence) review(t *tally, why phrase.Phrase) Decision {
	if !e.mayTell(event.NoteTestsChanged) {
		return Decision{Ending: e.reviewEnding(t, why)}
	}
	note := &Note{Kind: event.NoteTestsChanged, Files: change.Paths(e.Changes.Tests)}
	note.Names = slices.Concat(names(t.missing), names(t.bent), t.bentChecks)
	return Decision{Note: note}
}

func (e Evidence) reviewEnding(t *tally, why phrase.Phrase) *run.Ending {
	ending := e.ending(t, run.Await(event.AwaitsTests, why))
	if len(e.Changes.Tests)+len(t.missing) > 0 {
		ending.Review = &event.TestReview{Changes: append([]change.Change{}, e.Changes.Tests...), Missing: names(t.missing)}
	}
	return ending
}

func (e Evidence) verified(t *tally) *run.Ending {
	proof := event.Unbroken
	if !e.Changes.Any {
		proof = event.Unchanged
	} else if t.fixes() {
		proof = event.Fixed
	}
	ending := e.ending(t, run.End(event.Verified, e.whyVerified(t, proof)))
	ending.Proof = proof
	return ending
}

// ending adds the findings and the caveats.
func (e Evidence) ending(t *tally, ending *run.Ending) *run.Ending {
	ending.Findings = t.findings()
	ending.Caveats = e.caveats(t, ending.Status)
	ending.Why = phrase.Join(" ", append([]phrase.Phrase{ending.Why}, ending.Caveats...)...)
	ending.Reason = ending.Why.Text
	return ending
}

func (e Evidence) unchecked() *run.Ending {
	why := phrase.New("end.done", "Finished, with no checks to run.")
	if e.Touched {
		why = phrase.New("end.unchecked", "Not verified: files changed, and the run had no checks.")
	}
	ending := run.End(event.Done, phrase.Join(" ", why, e.whyOpen()))
	if len(e.OpenTasks) > 0 {
		ending.Caveats = []phrase.Phrase{e.whyOpen()}
	}
	return ending
}
