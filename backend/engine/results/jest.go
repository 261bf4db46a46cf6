package results

import (
	"cmp"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	jestFile    = lazy.Compile(`^ ?(?:PASS|FAIL) +(?:\S+ +)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`)
	jestFailure = lazy.Compile(`^  ● (.+)$`)
	jestTotals  = lazy.Compile(`^Tests: +((?:\d+ \w+, )*\d+ total)$`)
	jestBailed  = lazy.Compile(`^Test Suites: .*failed.* \d+ of \d+ total$`)
)

// jest reads Jest's ordinary output, for where the hook was not loaded: the failures by name, and the rest in numbers.
type jest struct {
	sheet *sheet
	draft
	file, failing string
	// recap is set while the failures are printed a second time.
	recap, bailed bool
}

func (j *jest) busy() bool { return j.open != nil }

func (j *jest) read(l line) bool {
	text := l.text
	if m := jestFile.FindStringSubmatch(text); m != nil {
		j.file, j.failing, j.open = m[1], "", nil
	} else if m := jestTotals.FindStringSubmatch(text); m != nil {
		n, r := counts(m[1]), j.into(j.sheet.begin("jest", printed))
		r.tally(n["passed"], n["failed"], n["skipped"]+n["todo"])
		r.stopped = j.bailed
		*j = jest{sheet: j.sheet}
	} else if m := jestFailure.FindStringSubmatch(text); m != nil && j.file != "" && !j.recap {
		j.failure(m[1])
	} else if strings.HasPrefix(text, "Test Suites: ") || text == "Summary of all failing tests" {
		j.open, j.recap, j.bailed = nil, true, jestBailed.MatchString(text)
	} else {
		j.keep(text)
	}
	return false
}

func (j *jest) failure(heading string) {
	switch file := j.sheet.find(j.file); heading {
	case j.failing: // One test's second error.
	case "Console":
		j.open = nil
	case "Test suite failed to run":
		j.addFault(file)
	default:
		j.add(titled(cmp.Or(file, j.file), file, strings.Split(heading, " › "), Failed))
	}
	j.failing = heading
}

func (j *jest) end() {}

// titled names a JavaScript test as the hooks do: by its file, its suites and its title.
func titled(shown, file string, titles []string, outcome Outcome) Test {
	name := strings.Join(titles, " > ")
	if shown != "" {
		name = shown + " > " + name
	}
	return Test{Name: name, Title: titles[len(titles)-1], File: file, Outcome: outcome}
}
