package verdict

import (
	"slices"

	"loopagent/backend/engine/results"
	"loopagent/backend/record/event"
)

// maxDetails bounds the tests of one kind that a verdict describes.
const maxDetails = 25

// tally is the comparison of all the passes that have been made.
type tally struct {
	passed                            int
	known                             bool
	fixed, broken, missing, old, bent []results.Test
	flaky                             []string
	// failed holds the checks that do not pass. blocked is set if one fails for more than its named tests.
	failed  []Result
	blocked bool
	// fixedChecks and bentChecks are those of which no test's name says that.
	fixedChecks, bentChecks []string
	// ignored are the type checks and linters that fail, and are not known to have passed before.
	ignored []string
}

func (t *tally) fixes() bool { return len(t.fixed)+len(t.fixedChecks) > 0 }

func (t *tally) needsReview() bool { return len(t.missing)+len(t.bent)+len(t.bentChecks) > 0 }

func (e Evidence) tally() *tally {
	t := &tally{}
	for _, command := range e.Settings.Checks {
		before, now := e.Start[command], e.Final[command]
		if slices.Contains(e.Settings.Advisory, command) && !before.OK && !now.OK {
			t.ignored = append(t.ignored, command)
			continue
		}
		t.known = t.known || now.known() || before.known()
		t.passed += now.Unnamed.Passed + len(now.With(results.Passed))
		if !now.OK {
			t.failed = append(t.failed, now)
		}
		t.blocked = t.blocked || now.unexplained()
		broken, old := failures(before, now)
		t.broken, t.old = append(t.broken, broken...), append(t.old, old...)
		e.tallyFixes(t, now)
		e.tallyLosses(t, now)
	}
	return t
}

// tallyFixes finds what fails on the starting code and passes now. A flaky test shows nothing. Nor does the start,
// once changed tests were let through, since the change may be all that makes them pass.
func (e Evidence) tallyFixes(t *tally, now Result) {
	earlier, triedBefore := e.Earlier[now.Command]
	flaky := names(mended(earlier, now))
	if triedBefore && !earlier.OK && now.OK && len(flaky) == 0 {
		t.flaky = append(t.flaky, now.Command)
		return
	}
	t.flaky = append(t.flaky, flaky...)
	witnesses := []Pass{e.Proof}
	if !e.letTestsThrough() && !slices.Contains(e.Changes.NewChecks, now.Command) {
		witnesses = append(witnesses, e.Start)
	}
	for _, pass := range witnesses {
		old, tried := pass[now.Command]
		if !tried || old.OK {
			continue
		}
		shown := without(mended(old, now), slices.Concat(flaky, names(t.fixed)))
		tests := withoutBystanders(shown, old, e.Start[now.Command])
		t.fixed = append(t.fixed, tests...)
		hadNone := old.empty() || (e.Changes.FirstSuite && old.Pass != event.PassProof)
		// The proof may run only some tests, and so miss a threshold of coverage.
		narrowed := old.Pass == event.PassProof && old.known() && len(old.Faults) == 0
		if (now.OK || len(shown) > 0) && len(tests)+len(flaky) == 0 && old.unexplained() && !hadNone && !narrowed {
			t.fixedChecks = append(t.fixedChecks, now.Command)
		}
	}
}

func (e Evidence) letTestsThrough() bool {
	return len(e.Changes.Accepted) > 0 || (e.Settings.AllowTestEdits && len(e.Changes.Tests) > 0)
}

// tallyLosses finds the tests that are missing, and those that do not pass as they were.
func (e Evidence) tallyLosses(t *tally, now Result) {
	before, compared := e.Start[now.Command]
	originals, tried := e.Originals[now.Command]
	if !compared {
		before = originals
	}
	missing := gone(before, now, e.Changes.Renamed)
	if tried && len(missing) == 0 && len(e.Changes.Accepted) == 0 {
		missing = gone(before, originals, nil) // added tests can make up the count of lost ones
	}
	t.missing = append(t.missing, without(missing, e.Changes.Excused)...)
	if !tried || originals.empty() || before.empty() || e.ignoresOriginals(now.Command) {
		return
	}
	bent, _ := failures(now, originals)
	t.bent = append(t.bent, without(bent, names(missing))...)
	if len(bent) == 0 && originals.unexplained() {
		t.bentChecks = append(t.bentChecks, now.Command)
	}
}

// ignoresOriginals reports whether a check is a type check or linter that failed before, so that the old tests may fail it.
func (e Evidence) ignoresOriginals(command string) bool {
	return slices.Contains(e.Settings.Advisory, command) && !e.Start[command].OK
}

// findings is the tally as it is recorded.
func (t *tally) findings() event.Findings {
	if !t.known {
		return event.Findings{}
	}
	fixed := without(t.fixed, slices.Concat(names(t.bent), names(t.missing)))
	if len(t.bentChecks) > 0 { // which tests owe their pass to the change is not known
		fixed = nil
	}
	found := event.Findings{Tests: &event.Tests{
		Passed: t.passed, Fixed: names(fixed), Broken: names(t.broken),
		Missing: names(t.missing), OldFailures: names(t.old), Bent: names(t.bent),
	}}
	describe := func(kind string, tests []results.Test) {
		for _, test := range tests[:min(len(tests), maxDetails)] {
			detail := event.TestDetail{Test: test.Name, Kind: kind, Path: test.File, Line: test.Line, Output: test.Output}
			found.Details = append(found.Details, detail)
		}
	}
	describe("broken", t.broken)
	describe("bent", t.bent)
	describe("missing", t.missing)
	describe("fixed", fixed)
	describe("old", t.old)
	return found
}
