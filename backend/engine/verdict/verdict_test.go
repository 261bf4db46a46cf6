package verdict

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/results"
	"loopagent/backend/record/event"
)

// ran is a pass of the check "test". Each word is a test: a passes, !a fails, and ~a is skipped. The word FAULT is a
// build error, CUT an early exit, STOPPED a stop at the first failure, and a digit counts tests with no names.
func ran(words string) Pass {
	result := Result{CheckFinished: event.CheckFinished{Command: "test", OK: true, Exit: new(0)}}
	result.Runners = []string{"runner"}
	for word := range strings.FieldsSeq(words) {
		name := strings.TrimLeft(word, "!~")
		outcome := map[byte]results.Outcome{'!': results.Failed, '~': results.Skipped}[word[0]]
		switch count, err := strconv.Atoi(word); {
		case err == nil:
			result.Unnamed.Passed = count
		case word == "FAULT":
			result.Faults = []results.Fault{{}}
		case word == "CUT":
			result.Cut = []string{""}
		case word == "STOPPED":
			result.Stopped = true
		default:
			result.Tests = append(result.Tests, results.Test{Name: name, Title: name, Outcome: cmp.Or(outcome, results.Passed)})
		}
		result.OK = result.OK && outcome != results.Failed && word != "FAULT"
	}
	return Pass{"test": result}
}

// exited is a pass of a check with no known runner.
func exited(code int) Pass {
	return Pass{"test": {CheckFinished: event.CheckFinished{Command: "test", OK: code == 0, Exit: &code}}}
}

// outcome is a decision in a few words: a need, a note, or the status with its proof or what it awaits, and its tests.
func outcome(d Decision) string {
	switch {
	case d.Need != Nothing:
		return "needs " + []string{"", "final", "start", "changes", "originals", "proof"}[d.Need]
	case d.Note != nil:
		return "note " + d.Note.Kind
	}
	words := []string{string(d.Ending.Status), string(d.Ending.Proof), d.Ending.Awaits}
	for _, detail := range d.Ending.Details {
		words = append(words, detail.Kind+":"+detail.Test)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestTheVerdictFollowsFromTheEvidence(t *testing.T) {
	edited := []change.Change{{Path: "a_test"}}
	nothing, code := &Changes{}, &Changes{Any: true, Source: true}
	both := &Changes{Any: true, Source: true, Tests: edited}
	added := &Changes{Any: true, Source: true, Tests: edited, OnlyAdds: true}
	lenient, trusting := event.Settings{AllowOldFailures: true}, event.Settings{AllowTestEdits: true}
	unseen, blind := event.Settings{NoBaseline: true}, phrase.Plain("no start")
	advisory := event.Settings{Advisory: []string{"test"}}

	for name, c := range map[string]struct {
		Evidence
		want, says string
	}{
		"nothing is known":    {Evidence{}, "needs final", ""},
		"only the end":        {Evidence{Final: ran("a")}, "needs start", ""},
		"both ends":           {Evidence{Start: ran("a"), Final: ran("a")}, "needs changes", ""},
		"files moved":         {Evidence{Final: ran("a"), Moved: []string{"x"}}, "needs final", ""},
		"files never rest":    {Evidence{Final: ran("a"), Moved: []string{"x"}, Reruns: maxReruns}, "stopped", "keep changing"},
		"open tasks, untold":  {Evidence{OpenTasks: []string{"store"}, CanStep: true}, "note open_tasks", ""},
		"open tasks, at last": {Evidence{OpenTasks: []string{"store"}, Start: ran("a"), Final: ran("a"), Changes: code}, "verified unbroken", "store"},

		"a fix":             {Evidence{Start: ran("!a b"), Final: ran("a b"), Changes: code}, "verified fixed fixed:a", ""},
		"a refactoring":     {Evidence{Start: ran("a"), Final: ran("a"), Changes: code}, "verified unbroken", ""},
		"no change":         {Evidence{Start: ran("a"), Final: ran("a"), Changes: nothing}, "verified unchanged", ""},
		"a mended build":    {Evidence{Start: ran("FAULT"), Final: ran("a"), Changes: code}, "verified fixed fixed:a", ""},
		"counts alone":      {Evidence{Start: ran("!a 2"), Final: ran("3"), Changes: code}, "verified fixed fixed:a", ""},
		"an unknown runner": {Evidence{Start: exited(1), Final: exited(0), Changes: code}, "verified fixed", "exit code alone"},
		"no tests":          {Evidence{Start: ran(""), Final: ran(""), Changes: code}, "verified unbroken", "Found no tests"},
		"a flaky test":      {Evidence{Start: ran("!a"), Earlier: ran("!a"), Final: ran("a"), Changes: code}, "verified unbroken", "flaky"},
		"a flaky check":     {Evidence{Start: exited(1), Earlier: exited(1), Final: exited(0), Changes: code}, "verified unbroken", "flaky"},

		"a break, with retries":      {Evidence{Start: ran("a"), Final: ran("!a"), Changes: code, RetriesLeft: 1}, "note checks_failed", ""},
		"a break beside an old one":  {Evidence{Settings: lenient, Start: ran("a !b"), Final: ran("!a !b"), Changes: code}, "failed broken:a old:b", "Already failing"},
		"a new test that fails":      {Evidence{Start: ran("a"), Final: ran("a !b"), Changes: added}, "failed broken:b", ""},
		"an old build error":         {Evidence{Settings: lenient, Start: ran("FAULT"), Final: ran("FAULT"), Changes: code}, "failed", ""},
		"an old exit code":           {Evidence{Settings: lenient, Start: exited(1), Final: exited(1), Changes: code}, "failed", ""},
		"old failures and no fix":    {Evidence{Start: ran("!a"), Final: ran("!a"), Changes: code}, "failed old:a", ""},
		"old failures, untold":       {Evidence{Start: ran("!a !b"), Final: ran("a !b"), Changes: code, CanStep: true}, "note old_failures", ""},
		"old failures beside a fix":  {Evidence{Start: ran("!a !b"), Final: ran("a !b"), Changes: code}, "review failures fixed:a old:b", ""},
		"old failures, allowed":      {Evidence{Settings: lenient, Start: ran("!a STOPPED"), Final: ran("!a STOPPED"), Changes: code}, "verified unbroken old:a", "not reached"},
		"a linter that never passed": {Evidence{Settings: advisory, Start: exited(1), Final: exited(1), Changes: code}, "verified unbroken", "Not counted"},
		"a linter that did":          {Evidence{Settings: advisory, Start: exited(0), Final: exited(1), Changes: code}, "failed", ""},

		"a test gone, untold":       {Evidence{Start: ran("a !b"), Final: ran("a"), Changes: code, CanStep: true}, "note tests_changed", ""},
		"a test skipped":            {Evidence{Start: ran("a !b"), Final: ran("a ~b"), Changes: code}, "review tests missing:b", ""},
		"a runner that fell silent": {Evidence{Start: ran("!a"), Final: exited(0), Changes: code}, "review tests missing:a", ""},
		"an early exit":             {Evidence{Start: ran("FAULT"), Final: ran("CUT"), Changes: code}, "review tests missing:the tests of `test`", ""},
		"a count that fell":         {Evidence{Start: ran("!a 2"), Final: ran("2"), Changes: code}, "review tests missing:1 of the 3 tests of `test`", ""},
		"a renamed test":            {Evidence{Start: ran("a"), Final: ran("z"), Changes: &Changes{Any: true, Renamed: map[string]bool{"a": true}}}, "verified unbroken", ""},

		"changed tests":               {Evidence{Start: ran("!a"), Final: ran("a"), Changes: both}, "needs originals", ""},
		"a bent test":                 {Evidence{Start: ran("!a"), Final: ran("a"), Changes: both, Originals: ran("!a")}, "review tests bent:a", "a_test"},
		"old tests that do not build": {Evidence{Start: ran("FAULT"), Final: ran("a"), Changes: both, Originals: ran("FAULT")}, "review tests", ""},
		"a gutted script":             {Evidence{Start: exited(1), Final: exited(0), Changes: both, Originals: exited(1)}, "review tests", ""},
		"a new test":                  {Evidence{Start: ran("a"), Final: ran("a b"), Changes: added, Originals: ran("a")}, "needs proof", ""},
		"a new test that shows it":    {Evidence{Start: ran("a"), Final: ran("a b"), Changes: added, Originals: ran("a"), Proof: ran("!b")}, "verified fixed fixed:b", ""},
		"a new test that needs it":    {Evidence{Start: ran("a"), Final: ran("a b"), Changes: added, Originals: ran("a"), Proof: ran("FAULT")}, "verified fixed fixed:b", ""},
		"a longer test that needs it": {Evidence{Start: ran("a"), Final: ran("a"), Changes: both, Originals: ran("a"), Proof: ran("FAULT")}, "verified fixed", "now: test"},
		"a longer test that shows it": {Evidence{Start: ran("a"), Final: ran("a"), Changes: both, Originals: ran("a"), Proof: ran("!a")}, "verified fixed fixed:a", ""},
		"a new test that does not":    {Evidence{Start: ran("a"), Final: ran("a b"), Changes: added, Originals: ran("a"), Proof: ran("b")}, "verified unbroken", ""},
		"allowed edits prove nothing": {Evidence{Settings: trusting, Start: ran("!a"), Final: ran("a"), Changes: both, Proof: ran("a")}, "verified unbroken", "a_test"},
		"an accepted loss":            {Evidence{Start: ran("a b"), Final: ran("a"), Changes: &Changes{Any: true, Excused: []string{"b"}}}, "verified unbroken", "accepted"},
		"a loss beyond the accepted":  {Evidence{Start: ran("a b"), Final: ran(""), Changes: &Changes{Any: true, Excused: []string{"b"}}}, "review tests missing:a", ""},

		"no baseline":                   {Evidence{Settings: unseen, NoStart: blind, Final: ran("a"), Changes: added}, "verified unbroken", "Nothing was compared"},
		"no baseline, and edited tests": {Evidence{Settings: unseen, NoStart: blind, Final: ran("a"), Changes: both}, "review tests", "could not be tried"},
	} {
		c.Settings.Checks = []string{"test"}
		decision := Decide(c.Evidence)
		if got := outcome(decision); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		} else if c.says != "" && !strings.Contains(decision.Ending.Reason, c.says) {
			t.Errorf("%s: %q does not say %q", name, decision.Ending.Reason, c.says)
		}
	}
}
