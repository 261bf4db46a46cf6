package results

import (
	"cmp"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	vitestPart    = lazy.Compile(`^⎯+ (Failed Suites|Failed Tests|Unhandled Errors)(?: \d+)? ⎯+$`)
	vitestFailure = lazy.Compile(`^ FAIL +(?:\S+ +)?(\S+\.[cm]?[jt]sx?)(?: > (.+)| \[ .* \])$`)
	vitestTotals  = lazy.Compile(`^ +Tests  (no tests|\d+ [a-z ]+(?:\| \d+ [a-z ]+)*\((\d+)\))$`)
)

// vitest reads Vitest's ordinary output, for where the hook was not loaded: the failures by name, and the rest in numbers.
type vitest struct {
	sheet *sheet
	draft
	part string
}

func (v *vitest) busy() bool { return v.part != "" }

func (v *vitest) read(l line) bool {
	text := l.text
	if m := vitestPart.FindStringSubmatch(text); m != nil {
		v.part, v.open = m[1], nil
		if v.part == "Unhandled Errors" {
			v.addFault("")
		}
	} else if m := vitestFailure.FindStringSubmatch(text); m != nil && v.part != "" {
		v.failure(m[1], m[2])
	} else if m := vitestTotals.FindStringSubmatch(text); m != nil {
		n, r := counts(m[1]), v.into(v.sheet.begin("vitest", printed))
		r.tally(n["passed"], n["failed"], n["skipped"]+n["todo"]+n["expected fail"])
		r.stopped = n["failed"] > 0 && r.size() < number(m[2])
		v.part = ""
	} else if strings.HasSuffix(text, "]⎯") || strings.HasPrefix(text, " Test Files ") {
		v.open = nil
	} else {
		v.keep(text)
	}
	return false
}

func (v *vitest) failure(shown, titles string) {
	file, shared := v.sheet.find(shown), v.open
	if v.part == "Failed Suites" || titles == "" {
		v.addFault(file)
		return
	}
	item := v.add(titled(cmp.Or(file, shown), file, strings.Split(titles, " > "), Failed))
	// Tests that fail alike are listed above one error.
	if shared != nil {
		item.output, v.open = shared, shared
	}
}

func (v *vitest) end() {}
