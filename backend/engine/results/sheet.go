package results

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopagent/backend/base/lazy"
)

// The limits of a report. Past MaxTests, tests that pass or are skipped are only counted, and failures become one fault.
const (
	MaxTests = 200_000
	// MaxOutputs is how many failed tests keep their output, and how many faults are kept.
	MaxOutputs = 1000
	maxName    = 1000
	maxRuns    = 20_000
)

// source is how a run became known. A lower one is the better witness.
type source int

const (
	hooked  source = iota // from inside the runner
	printed               // from the runner's own output
	relayed               // from a format that any runner may write besides: TAP or JUnit XML
)

// A run is what one source tells of one start of one runner.
type run struct {
	sheet  *sheet
	runner string
	source source
	// foreign marks a run that started outside the checkout.
	foreign bool

	tests           []Test
	passed, skipped int // without names
	faults          []Fault
	cut             []string
	stopped         bool
}

// sheet gathers the runs of one command.
type sheet struct {
	*checkout
	runs                   []*run
	named, outputs, faults int
	overflowed             bool
}

func (s *sheet) begin(runner string, from source) *run {
	if len(s.runs) == maxRuns {
		return s.runs[maxRuns-1]
	}
	r := &run{sheet: s, runner: runner, source: from}
	s.runs = append(s.runs, r)
	return r
}

func (r *run) add(t Test) {
	s := r.sheet
	if s.named == MaxTests {
		r.count(t.Outcome)
		return
	}
	s.named++
	t.Name, t.Title = s.steady(t.Name), s.steady(t.Title)
	if t.Outcome != Failed || s.outputs == MaxOutputs {
		t.Output = ""
	} else {
		s.outputs++
		t.Output = shorten(s.local(t.Output), MaxOutput)
	}
	r.tests = append(r.tests, t)
}

func (r *run) count(outcome Outcome) {
	switch outcome {
	case Passed:
		r.passed++
	case Skipped:
		r.skipped++
	case Failed:
		r.sheet.overflowed = true
	}
}

func (r *run) fault(unit, output string) {
	f := Fault{Unit: unit, Output: shorten(r.sheet.local(output), MaxOutput)}
	if r.sheet.faults < MaxOutputs && !slices.Contains(r.faults, f) {
		r.sheet.faults++
		r.faults = append(r.faults, f)
	}
}

func (r *run) cutShort(unit string) {
	if len(r.cut) < MaxOutputs {
		r.cut = append(r.cut, unit)
	}
}

// tally takes the runner's own totals. What it counted and did not name is unnamed, or a fault if it failed.
func (r *run) tally(passed, failed, skipped int) {
	r.passed = max(0, passed-r.named(Passed))
	r.skipped = max(0, skipped-r.named(Skipped))
	if failed > 0 && r.named(Failed) == 0 && len(r.faults) == 0 {
		r.fault("", fmt.Sprintf("%s counted %d failed, and gave no names.", r.runner, failed))
	}
}

func (r *run) named(outcome Outcome) (n int) {
	for _, t := range r.tests {
		if t.Outcome == outcome {
			n++
		}
	}
	return n
}

func (r *run) size() int { return len(r.tests) + r.passed + r.skipped }

var address = lazy.Compile(`\b0x[0-9a-f]{9,16}\b`)

// steady takes out of a name what differs from pass to pass.
func (s *sheet) steady(name string) string {
	name = s.local(name)
	if strings.Contains(name, "0x") {
		name = address.ReplaceAllString(name, "0x…")
	}
	return strings.Clone(strings.ToValidUTF8(name[:min(len(name), maxName)], ""))
}

func (s *sheet) report() Report {
	var report Report
	index := map[string]int{}
	for _, r := range s.witnesses() {
		if !slices.Contains(report.Runners, r.runner) {
			report.Runners = append(report.Runners, r.runner)
		}
		for _, t := range numbered(r.tests) {
			// A test that the command runs twice, as with and without the race detector, has its worse result.
			if i, again := index[t.Name]; !again {
				index[t.Name] = len(report.Tests)
				report.Tests = append(report.Tests, t)
			} else if worse(t.Outcome, report.Tests[i].Outcome) {
				report.Tests[i] = t
			}
		}
		report.Unnamed.Passed += r.passed
		report.Unnamed.Skipped += r.skipped
		report.Faults = append(report.Faults, r.faults...)
		report.Cut = append(report.Cut, r.cut...)
		report.Stopped = report.Stopped || r.stopped
	}
	if s.overflowed {
		report.Faults = append(report.Faults, Fault{Output: fmt.Sprintf("Tests failed after the first %d, whose names are kept.", MaxTests)})
	}
	slices.Sort(report.Cut)
	report.Cut = slices.DeleteFunc(slices.Compact(report.Cut), func(unit string) bool {
		return unit != "" && slices.ContainsFunc(report.Faults, func(f Fault) bool { return f.Unit == unit })
	})
	// A file that stands in for its tests has not passed if it was cut short.
	report.Tests = slices.DeleteFunc(report.Tests, func(t Test) bool {
		return t.Name == t.File && t.Outcome == Passed && slices.Contains(report.Cut, t.File)
	})
	s.findLines(report.Tests)
	return report
}

func worse(a, b Outcome) bool { return b != Failed && (a == Failed || b == Skipped) }

// numbered tells apart the tests that one run declares under the same name, by their order.
func numbered(tests []Test) []Test {
	tests = slices.Clone(tests)
	seen := map[string]int{}
	for i, t := range tests {
		seen[t.Name]++
		if n := seen[t.Name]; n > 1 {
			tests[i].Name += " #" + strconv.Itoa(n)
		}
	}
	return tests
}

var counted = lazy.Compile(`(\d+) ([a-z]+(?: [a-z]+)*)`)

// counts reads a summary such as "1 failed, 2 passed".
func counts(summary string) map[string]int {
	found := map[string]int{}
	for _, m := range counted.FindAllStringSubmatch(summary, -1) {
		found[m[2]] += number(m[1])
	}
	return found
}

func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}
