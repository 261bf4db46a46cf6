package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/engine/results"
)

// failures splits a check's failed tests into those that are new and those that failed before too.
func failures(before, now Result) (broken, old []results.Test) {
	was := before.outcomes()
	for _, test := range now.With(results.Failed) {
		if was[test.Name] == results.Failed {
			old = append(old, test)
		} else {
			broken = append(broken, test)
		}
	}
	return broken, old
}

// mended returns the tests that fail in one result and pass in another, with the output of their failure.
// A test whose file or package did not build counts as failing.
func mended(failing, passing Result) (tests []results.Test) {
	was, is := failing.outcomes(), passing.outcomes()
	counted := passing.Unnamed.Passed > 0 && passing.ran() >= failing.ran()
	moved := map[string]bool{}
	for _, test := range passing.With(results.Passed) {
		if was[test.Name] != "" {
			continue
		}
		moved[test.Title] = true
		if at := slices.IndexFunc(failing.Faults, func(f results.Fault) bool { return within(f.Unit, test) }); at >= 0 {
			test.Output = failing.Faults[at].Output
			tests = append(tests, test)
		}
	}
	for _, test := range failing.With(results.Failed) {
		outcome, named := is[test.Name]
		if outcome == results.Passed || (!named && (counted || moved[test.Title])) {
			tests = append(tests, test)
		}
	}
	return tests
}

// withoutBystanders drops the tests that passed at the start, and failed in a pass only in that a new test beside
// them did not build.
func withoutBystanders(tests []results.Test, pass, start Result) []results.Test {
	is, was := pass.outcomes(), start.outcomes()
	return slices.DeleteFunc(slices.Clone(tests), func(test results.Test) bool {
		return is[test.Name] == "" && was[test.Name] == results.Passed
	})
}

// within reports whether a test lies in a unit: a file, a folder, or with no name everything.
func within(unit string, test results.Test) bool {
	return unit == "" || unit == "." || test.File == unit || strings.HasPrefix(test.File, unit+"/")
}

// gone returns the tests that ran before, and are now absent or skipped. Where no name can be had, a count or the
// unit that fell silent stands in.
func gone(before, now Result, renamed map[string]bool) (tests []results.Test) {
	if now.unexplained() || (now.Stopped && !before.Stopped) {
		return nil // the failure hides them, and blocks by itself
	}
	is := now.outcomes()
	for _, test := range before.Tests {
		outcome, named := is[test.Name]
		absent := !named && now.Unnamed.Passed == 0 && !renamed[test.Name]
		if test.Outcome != results.Skipped && (absent || outcome == results.Skipped) {
			tests = append(tests, test)
		}
	}
	if lost := before.ran() - now.ran() - len(tests); lost > 0 {
		tests = append(tests, results.Test{Name: fmt.Sprintf("%d of the %d tests of `%s`", lost, before.ran(), now.Command)})
	}
	if len(tests) > 0 {
		return tests
	}
	for _, unit := range silenced(before, now) {
		tests = append(tests, results.Test{Name: fmt.Sprintf("the tests of %s", cmp.Or(unit, "`"+now.Command+"`"))})
	}
	return tests
}

// silenced returns the units whose tests had no names before, because they did not build, and say nothing now.
func silenced(before, now Result) (units []string) {
	for _, unit := range now.Cut {
		if !slices.Contains(before.Cut, unit) {
			units = append(units, unit)
		}
	}
	for _, fault := range before.Faults {
		skipped := slices.ContainsFunc(now.With(results.Skipped), func(t results.Test) bool { return within(fault.Unit, t) })
		ran := now.Unnamed.Passed > 0 || slices.ContainsFunc(now.Tests, func(t results.Test) bool {
			return t.Outcome != results.Skipped && within(fault.Unit, t)
		})
		if !now.known() || (skipped && !ran) {
			units = append(units, fault.Unit)
		}
	}
	slices.Sort(units)
	return slices.Compact(units)
}

func names(tests []results.Test) []string {
	list := make([]string, len(tests))
	for i, test := range tests {
		list[i] = test.Name
	}
	return list
}

func without(tests []results.Test, unwanted []string) []results.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(test results.Test) bool { return slices.Contains(unwanted, test.Name) })
}
