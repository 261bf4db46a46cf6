package results

import (
	"cmp"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	bunFile   = lazy.Compile(`^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$`)
	bunResult = lazy.Compile(`^(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.+?)(?: \[[\d.]+m?s\])?$`)
	bunRecap  = lazy.Compile(`^\d+ tests? (?:failed|skipped|todo):$`)
	bunCount  = lazy.Compile(`^ *(\d+) (pass|fail|skip|todo)$`)
	bunEnd    = lazy.Compile(`^Ran \d+ tests? across \d+ files?\.|did not match any test files|^(?:error: )?(?:No tests found!|0 test files matching|regex .* matched 0 tests)`)
)

// bun reads `bun test`, which has no switch in the environment that its other commands ignore.
type bun struct {
	sheet *sheet

	run, last   *run
	shown, file string
	// before is the output since the last result. A test's error comes before its name.
	before           excerpt
	totals           map[string]int
	unhandled, recap bool
}

func (b *bun) busy() bool { return b.run != nil }

func (b *bun) read(l line) bool {
	text := l.text
	if strings.HasPrefix(text, "bun test v") {
		b.end()
		*b = bun{sheet: b.sheet, run: b.sheet.begin("bun", printed), totals: map[string]int{}}
		b.last = b.run
	} else if b.last != nil && strings.HasPrefix(text, "Bailed out after ") {
		b.last.stopped, b.run = true, nil
	} else if b.run != nil {
		b.follow(text)
	}
	return false
}

func (b *bun) follow(text string) {
	if m := bunFile.FindStringSubmatch(text); m != nil && b.sheet.find(m[1]) != "" {
		b.settle()
		b.shown, b.file = m[1], b.sheet.find(m[1])
	} else if m := bunResult.FindStringSubmatch(text); m != nil && !b.recap {
		outcome := cmp.Or(map[string]Outcome{"(pass)": Passed, "✓": Passed, "(fail)": Failed, "✗": Failed}[m[1]], Skipped)
		t := titled(cmp.Or(b.file, b.shown), b.file, strings.Split(m[2], " > "), outcome)
		t.Output = b.before.String()
		// A hook that fails is reported as a test without a name.
		b.unhandled = b.unhandled || (t.Title == "(unnamed)" && outcome == Failed)
		if t.Title != "(unnamed)" {
			b.run.add(t)
		}
		b.settle()
	} else if m := bunCount.FindStringSubmatch(text); m != nil {
		b.totals[m[2]] = number(m[1])
	} else if bunEnd.MatchString(text) {
		b.settle()
		b.run.tally(b.totals["pass"], b.totals["fail"], b.totals["skip"]+b.totals["todo"])
		b.run = nil
	} else {
		b.recap = b.recap || bunRecap.MatchString(text)
		b.unhandled = b.unhandled || text == "# Unhandled error between tests"
		b.before.add(text)
	}
}

func (b *bun) settle() {
	if b.unhandled {
		b.run.fault(b.file, b.before.String())
	}
	b.before, b.unhandled = excerpt{}, false
}

func (b *bun) end() {
	if b.run != nil {
		b.settle()
		b.run.cutShort("")
	}
}
