package results

import (
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	unittestFailure = lazy.Compile(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)`)
	unittestVerbose = lazy.Compile(`^(\w+) \(([\w.]+)\)(?: \.\.\. (.*))?$`)
	unittestRan     = lazy.Compile(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = lazy.Compile(`^(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
	unittestSkips   = lazy.Compile(`(?:skipped|expected failures)=(\d+)`)
)

// unittest reads unittest's ordinary output, for where the hook was not loaded. Only -v names the tests that pass.
type unittest struct {
	sheet *sheet

	previous string
	order    []string
	cases    map[string]*unittestCase
	// pending is the test whose verbose line has no outcome yet, and failing the one whose traceback is being printed.
	pending, failing *unittestCase
	ran              string
	failures         int
}

type unittestCase struct {
	method  string
	outcome Outcome
	output  excerpt
}

func (u *unittest) busy() bool { return u.failing != nil }

func (u *unittest) read(l line) bool {
	text, previous := l.text, u.previous
	u.previous = text
	if m := unittestFailure.FindStringSubmatch(text); m != nil && previous == strings.Repeat("=", 70) {
		u.failing = u.named(m[1], m[2])
		u.failing.outcome = Failed
		u.failures++
	} else if m := unittestRan.FindStringSubmatch(text); m != nil && strings.HasSuffix(previous, strings.Repeat("-", 70)) {
		u.ran, u.failing = m[1], nil
	} else if m := unittestVerdict.FindStringSubmatch(text); m != nil && u.ran != "" {
		u.finish(m[1] == "FAILED", m[2])
	} else if u.failing == nil {
		u.progress(text)
	} else if isRule := len(text) == 70 && strings.Trim(text, "=-") == ""; !isRule && u.failures <= MaxOutputs {
		u.failing.output.add(text)
	}
	return false
}

func (u *unittest) progress(text string) {
	if m := unittestVerbose.FindStringSubmatch(text); m != nil {
		u.pending = u.named(m[1], m[2])
	}
	if u.pending == nil {
		return
	}
	switch word := lastPart(text, " ... "); {
	case word == "ok":
		u.pending.outcome, u.pending = Passed, nil
	case word == "expected failure" || strings.HasPrefix(word, "skipped "):
		u.pending.outcome, u.pending = Skipped, nil
	}
}

func (u *unittest) named(method, id string) *unittestCase {
	// Before Python 3.11 the brackets hold the class alone.
	if !strings.HasSuffix(id, "."+method) {
		id += "." + method
	}
	if u.cases == nil {
		u.cases = map[string]*unittestCase{}
	}
	if u.cases[id] == nil {
		if len(u.order) == MaxTests {
			return &unittestCase{}
		}
		u.order, u.cases[id] = append(u.order, id), &unittestCase{method: method}
	}
	return u.cases[id]
}

func (u *unittest) finish(failed bool, details string) {
	r := u.sheet.begin("unittest", printed)
	passed, failures, skipped := number(u.ran), 0, 0
	for _, id := range u.order {
		switch c := u.cases[id]; {
		case c.outcome == "":
		case strings.HasPrefix(id, "unittest.loader._FailedTest."):
			passed--
			r.fault(u.file(strings.TrimPrefix(id, "unittest.loader._FailedTest.")), c.output.String())
		case c.outcome == Failed && (strings.HasPrefix(c.method, "setUp") || strings.HasPrefix(c.method, "tearDown")):
			r.fault(u.file(id), c.output.String())
		default:
			r.add(Test{Name: id, Title: c.method, File: u.file(id), Outcome: c.outcome, Output: c.output.String()})
		}
	}
	for _, m := range unittestSkips.FindAllStringSubmatch(details, -1) {
		skipped += number(m[1])
	}
	if failed {
		failures = 1
	}
	r.tally(passed-r.named(Failed)-skipped, failures, skipped)
	*u = unittest{sheet: u.sheet}
}

// file returns the module that a dotted name is in.
func (u *unittest) file(id string) string {
	for parts := strings.Split(id, "."); len(parts) > 0; parts = parts[:len(parts)-1] {
		if file := u.sheet.find(strings.Join(parts, "/") + ".py"); file != "" {
			return file
		}
	}
	return ""
}

func (u *unittest) end() {}
