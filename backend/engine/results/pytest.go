package results

import (
	"cmp"
	"strings"

	"loopagent/backend/base/lazy"
)

// pytestSwitch has pytest list the tests that pass. It matters only where a script replaces PYTHONPATH, since the hook
// takes it out again. Loading the hook with -p instead would make pytest fail there.
const pytestSwitch = "-rpxXEf"

var (
	pytestBanner  = lazy.Compile(`^=+ (test session starts|FAILURES|ERRORS|PASSES|warnings summary|short test summary info) =+$`)
	pytestSection = lazy.Compile(`^_+ (.*[^_ ].*?) _+$`)
	pytestListed  = lazy.Compile(`^(PASSED|FAILED|ERROR|XFAIL|XPASS|SUBFAIL\S*?(?:[\[(].*?[\])])*) ([^\s:]+)(::[^\s\[]+(?:\[.*?\])?)?(?: - (.*)| .*)?$`)
	pytestTotals  = lazy.Compile(`^(?:=+ )?((?:\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)(?:, )?)+|no tests ran) in [\d.]+(?:s| seconds)(?: \(\S+\))?(?: =+)?$`)
	pytestDots    = lazy.Compile(`^[.FEsxXRu,-]+ +\[ *\d+%\]$`)
)

// pytest reads pytest's ordinary output, for where the hook was not loaded.
type pytest struct {
	sheet *sheet

	run     *run
	part    string
	section *excerpt
	outputs map[string]*excerpt
	listed  map[string]int
	// depth counts the sessions that tests have printed and that have not ended.
	depth int
	// dots is set by a line of progress, which is all that -q prints before its totals.
	dots        bool
	namesPasses bool
}

// busy ends with the part that holds what tests printed, since -qq prints no totals.
func (p *pytest) busy() bool { return p.run != nil && !strings.Contains(p.part, "summary") }

func (p *pytest) read(l line) bool {
	text := l.text
	banner, totals := pytestBanner.FindStringSubmatch(text), pytestTotals.FindStringSubmatch(text)
	if p.run == nil || (!p.busy() && banner != nil && !strings.Contains(banner[1], "summary") && banner[1] != "PASSES") {
		p.dots = p.dots || pytestDots.MatchString(text)
		if banner == nil && (totals == nil || (!p.dots && !p.sheet.mentions("pytest"))) {
			return false
		}
		*p = pytest{sheet: p.sheet, run: p.sheet.begin("pytest", printed), outputs: map[string]*excerpt{}, listed: map[string]int{}}
	}
	if banner != nil && banner[1] == "test session starts" && p.part != "" {
		p.depth++
	}
	switch section := pytestSection.FindStringSubmatch(text); {
	case p.depth > 0:
		if totals != nil {
			p.depth--
		}
	case totals != nil:
		n := counts(totals[1])
		if p.namesPasses {
			n["passed"] = 0 // It includes tests whose teardown failed.
		}
		p.run.tally(n["passed"], n["failed"]+n["error"]+n["errors"], n["skipped"]+n["xfailed"]+n["xpassed"])
		p.run = nil
		return false
	case banner != nil:
		p.part, p.section = banner[1], nil
	case strings.HasPrefix(text, "!") && (strings.Contains(text, " stopping after ") || strings.Contains(text, " Interrupted: ")):
		p.run.stopped = true
	case strings.HasPrefix(text, "!") && strings.Contains(text, "Exit: "):
		p.run.cutShort("")
	case p.part == "short test summary info":
		return p.list(text)
	case section != nil && len(p.outputs) < MaxOutputs:
		p.section = &excerpt{}
		p.outputs[section[1]] = p.section
		return false
	}
	if p.section != nil {
		p.section.add(text)
	}
	return false
}

// list takes a line of the short summary, and reports whether only our switch put it there.
func (p *pytest) list(text string) bool {
	m := pytestListed.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	file, rest := p.sheet.find(m[2]), strings.TrimPrefix(m[3], "::")
	if rest == "" {
		if m[1] == "ERROR" {
			p.run.fault(file, p.output(m[4], "ERROR collecting "+m[2]))
		}
		return false
	}
	declared, _, _ := strings.Cut(rest, "[")
	t := Test{Name: cmp.Or(file, m[2]) + m[3], Title: lastPart(declared, "::"), File: file}
	t.Outcome = cmp.Or(map[string]Outcome{"PASSED": Passed, "XFAIL": Skipped, "XPASS": Skipped}[m[1]], Failed)
	p.namesPasses = p.namesPasses || t.Outcome == Passed
	heading := strings.ReplaceAll(rest, "::", ".")
	t.Output = p.output(m[4], heading, "ERROR at setup of "+heading, "ERROR at teardown of "+heading, "[doctest] "+heading)
	// A test is listed again if its teardown or a subtest fails.
	if i, again := p.listed[t.Name]; !again && p.sheet.named < MaxTests {
		p.listed[t.Name] = len(p.run.tests)
		p.run.add(t)
	} else if again && worse(t.Outcome, p.run.tests[i].Outcome) {
		p.run.tests[i].Outcome, p.run.tests[i].Output = t.Outcome, t.Output
	}
	return t.Outcome == Passed && !p.sheet.mentions(" -r")
}

func (p *pytest) output(message string, headings ...string) string {
	for _, heading := range headings {
		if output := p.outputs[heading]; output != nil {
			return output.String()
		}
	}
	return message
}

func (p *pytest) end() {
	if p.run != nil && p.part == "test session starts" {
		p.run.cutShort("")
	}
}
