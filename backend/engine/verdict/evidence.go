package verdict

import (
	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/results"
	"loopagent/backend/record/event"
)

// Evidence is what is known so far. What is nil has not been gathered.
type Evidence struct {
	Settings event.Settings
	// Touched is set if the run's actions changed a file.
	Touched bool
	// Direct is set if there is no model. CanStep is set if there is one, with budget for another step.
	Direct, CanStep bool
	RetriesLeft     int
	// Told holds the kinds of note that the model has had in this run.
	Told      map[string]bool
	OpenTasks []string

	Final Pass
	// Moved names the files that changed after the final pass began, other than by the checks' own output.
	// Reruns counts the final passes that were thrown away for that.
	Moved  []string
	Reruns int
	// Earlier holds what the checks gave before in this run, on the very same files.
	Earlier Pass

	// Start is the pass on the starting code. If there can be none, NoStart says why.
	Start   Pass
	NoStart phrase.Phrase
	Changes *Changes
	// Originals is the pass with the old tests on the run's code, and Proof that with the run's tests on the old code.
	Originals, Proof Pass
}

// Result is one check's result.
type Result struct {
	event.CheckFinished
	results.Report
}

// Pass holds a result for each check, by its command.
type Pass map[string]Result

// Changes is how the final files differ from the starting code.
type Changes struct {
	// Any is set if a file differs, and Source if the code under test does.
	Any, Source bool
	// Tests go from each test, helper or harness as it was to what it is, as far as the person has not accepted that.
	Tests []change.Change
	// OnlyAdds is set if those are all new tests and helpers.
	OnlyAdds bool
	// Accepted names the files, and Excused the missing tests, that the person has accepted.
	Accepted, Excused []string
	// Renamed holds the earlier tests that go on under another name, or in another file.
	Renamed map[string]bool
	// NewChecks run by name a test that the run added. That they fail at the start shows nothing.
	NewChecks []string
	// FirstSuite is set if the project had no tests.
	FirstSuite bool
	// Uncovered names the changed parts of the project that no check reaches.
	Uncovered []string
	// Unrun names the changed test files in which no check ran a test.
	Unrun []string
	// Rewritten names the earlier tests' files that lost a line.
	Rewritten []string
	// Hidden names the new ignored files of a run that also changed the ignore rules.
	Hidden []string
	// Dropped names the checks that sent some of Tests to an earlier review, and for which this run has no stand-in.
	Dropped []string
	// Inherited holds the changed tests that another conversation left for review, and on which this one started.
	Inherited []Inherited
	// Blind says which changes could not be seen. Trouble says why the tests cannot be tried as they were.
	Blind, Trouble phrase.Phrase
}

// Inherited names the files of one run's review.
type Inherited struct {
	Run   string
	Files []string
}

// known reports whether a known runner spoke.
func (r Result) known() bool { return len(r.Runners) > 0 }

// empty reports whether a runner looked for tests and found none.
func (r Result) empty() bool { return r.known() && r.ran() == 0 && len(r.Faults) == 0 }

// ran counts the tests that passed or failed.
func (r Result) ran() int {
	return r.Unnamed.Passed + len(r.With(results.Passed)) + len(r.With(results.Failed))
}

// With returns the tests that ended in one way.
func (r Result) With(outcome results.Outcome) (tests []results.Test) {
	for _, test := range r.Tests {
		if test.Outcome == outcome {
			tests = append(tests, test)
		}
	}
	return tests
}

func (r Result) outcomes() map[string]results.Outcome {
	outcomes := make(map[string]results.Outcome, len(r.Tests))
	for _, test := range r.Tests {
		outcomes[test.Name] = test.Outcome
	}
	return outcomes
}

// unexplained reports whether the check fails for more than its named tests: a build error, a crash, a timeout, or
// an unknown runner's exit code.
func (r Result) unexplained() bool {
	return !r.OK && (r.Exit == nil || len(r.Faults) > 0 || len(r.With(results.Failed)) == 0)
}
