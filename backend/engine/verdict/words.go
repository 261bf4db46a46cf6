package verdict

import (
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// few keeps a reason readable. The findings hold every name.
func few(list []string) phrase.Phrase { return phrase.First(list, 5) }

// unlessNone drops a sentence about an empty list.
func unlessNone(list []string, sentence func(phrase.Phrase) phrase.Phrase) phrase.Phrase {
	if len(list) == 0 {
		return phrase.Phrase{}
	}
	return sentence(few(list))
}

func (e Evidence) whyVerified(t *tally, proof event.Proof) phrase.Phrase {
	passed := phrase.New("end.verified", "The engine ran every check on the final files, and all passed.")
	if len(t.failed)+len(t.ignored) > 0 {
		passed = phrase.New("end.verifiedBesideOld",
			"The engine ran every check on the final files, and nothing fails that did not before.")
	}
	switch proof {
	case event.Unchanged:
		return phrase.Join(" ", passed, phrase.New("proof.unchanged", "No file changed."))
	case event.Fixed:
		fixed := few(slices.Concat(names(t.fixed), t.fixedChecks))
		return phrase.Join(" ", passed, phrase.New("proof.fixed", "Failing on the starting code, and passing now: %s.", fixed))
	default:
		return phrase.Join(" ", passed, phrase.New("proof.unbroken", "No test shows the change itself."))
	}
}

func (e Evidence) whyFailed(t *tally) phrase.Phrase {
	var commands []string
	for _, result := range t.failed {
		commands = append(commands, result.Command)
	}
	why := phrase.New("end.checksStillFail",
		"The checks still fail after %d retries that changed nothing: %s.", run.Retries, strings.Join(commands, "; "))
	if e.Direct {
		why = phrase.New("end.checksFail", "The checks fail: %s.", strings.Join(commands, "; "))
	}
	return phrase.Join(" ", why,
		unlessNone(names(t.broken), func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("end.broken", "Failing now: %s.", list)
		}),
		oldFailures(t))
}

func oldFailures(t *tally) phrase.Phrase {
	return unlessNone(names(t.old), func(list phrase.Phrase) phrase.Phrase {
		return phrase.New("caveat.old", "Already failing before the run: %s.", list)
	})
}

func whyOld(t *tally) phrase.Phrase {
	return phrase.New("end.oldFailures", "The run fixed %s and broke nothing, but these failed before and still do: %s. "+
		"To let them pass, resume with --allow-old-failures.", few(slices.Concat(names(t.fixed), t.fixedChecks)), few(names(t.old)))
}

func (e Evidence) whyReview(t *tally) phrase.Phrase {
	files := change.Paths(e.Changes.Tests)
	return phrase.Join(" ",
		unlessNone(names(t.missing), func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("end.missing", "These tests ran before, and no longer do: %s.", list)
		}),
		unlessNone(slices.Concat(names(t.bent), t.bentChecks), func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("end.bent", "With the tests as they were, these fail: %s.", list)
		}),
		unlessNone(files, func(phrase.Phrase) phrase.Phrase {
			return phrase.New("end.changedTests", "The checks pass only with changed tests: %s.", phrase.List(files))
		}),
		howToAccept())
}

func (e Evidence) whyUntried() phrase.Phrase {
	cause := e.Changes.Trouble
	if len(e.Changes.Dropped) > 0 {
		cause = phrase.New("cause.dropped", "they still await review, and this run lacks the checks that sent them there (%s)",
			phrase.List(e.Changes.Dropped))
	} else if cause.IsZero() {
		cause = phrase.New("cause.noBaseline", "checks run on the final files only")
	}
	why := phrase.New("end.untried", "The checks pass with changed tests (%s), and could not be tried with the old ones: %s.",
		phrase.List(change.Paths(e.Changes.Tests)), cause)
	return phrase.Join(" ", why, howToAccept())
}

func howToAccept() phrase.Phrase {
	return phrase.New("end.howToAccept", "Review them; to accept them, resume with --allow-test-edits, or to put them back, with --reject-test-edits.")
}

func (e Evidence) whyOpen() phrase.Phrase {
	return unlessNone(e.OpenTasks, func(list phrase.Phrase) phrase.Phrase {
		return phrase.New("caveat.openTasks", "Tasks left open: %s.", list)
	})
}

// caveats say what the verdict could not see, or saw and let pass.
func (e Evidence) caveats(t *tally, status event.Status) []phrase.Phrase {
	all := []phrase.Phrase{
		e.whyOpen(),
		unlessNone(t.flaky, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.flaky",
				"Failed and then passed on the same files, so flaky or dependent on something outside them: %s.", list)
		}),
		unlessNone(t.ignored, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.ignored", "Not counted, since they did not pass before either: %s.", list)
		}),
	}
	if status != event.Failed {
		all = slices.Concat(all, e.letThrough(t, status), e.unseen())
	}
	return slices.DeleteFunc(all, phrase.Phrase.IsZero)
}

// letThrough names what would have stopped the run but for the person's word.
func (e Evidence) letThrough(t *tally, status event.Status) []phrase.Phrase {
	var allowed []string
	if e.Settings.AllowTestEdits && !e.Changes.OnlyAdds {
		allowed = change.Paths(e.Changes.Tests)
	}
	if e.Settings.AllowTestEdits {
		allowed = append(allowed, names(t.missing)...)
	}
	notes := []phrase.Phrase{
		unlessNone(slices.Concat(e.Changes.Accepted, e.Changes.Excused), func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.accepted", "You accepted these changed or missing tests: %s.", list)
		}),
		unlessNone(allowed, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.allowed", "Changed or missing tests needed no review: %s.", list)
		}),
	}
	if status == event.Verified {
		notes = append(notes, oldFailures(t))
	}
	if status == event.Verified && !e.Settings.AllowTestEdits {
		notes = append(notes, unlessNone(e.Changes.Rewritten, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.rewritten", "These tests were edited, not only added to, and also pass as they were: %s.", list)
		}))
	}
	return notes
}

func (e Evidence) unseen() []phrase.Phrase {
	var unknown, empty, unreached []string
	for _, command := range e.Settings.Checks {
		switch now := e.Final[command]; {
		case slices.Contains(e.Settings.Advisory, command):
		case !now.known():
			unknown = append(unknown, command)
		case now.empty():
			empty = append(empty, command)
		case now.Stopped || len(now.Cut) > 0:
			unreached = append(unreached, command)
		}
	}
	notes := []phrase.Phrase{
		unlessNone(unknown, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.unknown", "Judged by exit code alone, since no known test runner reported: %s.", list)
		}),
		unlessNone(empty, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.empty", "Found no tests: %s.", list)
		}),
		unlessNone(unreached, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.unreached", "Stopped early, so some tests were not reached: %s.", list)
		}),
		unlessNone(e.Changes.Uncovered, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.uncovered", "No check covers these changed parts: %s.", list)
		}),
		unlessNone(e.Changes.Unrun, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.unrun", "No check ran a test in these changed test files: %s.", list)
		}),
		unlessNone(e.Changes.Hidden, func(list phrase.Phrase) phrase.Phrase {
			return phrase.New("caveat.hidden", "The ignore rules changed, and no diff shows these new ignored files: %s.", list)
		}),
		e.Changes.Blind,
	}
	for _, review := range e.Changes.Inherited {
		notes = append(notes, phrase.New("caveat.inherited",
			"The starting code holds changed tests that run %s left for review, and that nobody accepted: %s.", review.Run, few(review.Files)))
	}
	if !e.NoStart.IsZero() {
		notes = append(notes, phrase.New("caveat.noStart",
			"Nothing was compared with the starting code, so fixed and missing tests are not known: %s.", e.NoStart))
	}
	return notes
}
