package results

import (
	"cmp"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	cargoTarget  = lazy.Compile(`^ +(?:Running (?:unittests )?(?:(\S+\.rs) )?.*deps[/\\](\w+)-[0-9a-f]{16}\S*|Doc-tests (\S+))$`)
	cargoStart   = lazy.Compile(`^running \d+ tests?$`)
	cargoTest    = lazy.Compile(`^test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. ?(.*)$`)
	cargoOutcome = lazy.Compile(`^(ok|FAILED|ignored)(?:$|, | <| \()`)
	cargoSection = lazy.Compile(`^---- (.+) stdout ----$`)
	cargoResult  = lazy.Compile(`^test result: (?:ok|FAILED)\. (\d+) passed; (\d+) failed; (\d+) ignored;`)
	cargoUnbuilt = lazy.Compile("^error: could not compile `[^`]+`(?: \\(([^)]*)\\))?")
	cargoPlace   = lazy.Compile(`(?m)^ *--> (\S+\.rs):\d+`)
	cargoGoesOn  = lazy.Compile(`^error: \d+ targets? failed`)
	rustDoctest  = lazy.Compile(`^(\S+) - (.*?) ?\(line (\d+)\)`)
)

// cargo reads `cargo test`. Stable Rust has no machine format, and with -q it names only the tests that fail.
type cargo struct {
	sheet *sheet
	rustSource

	// target is what Cargo last said it would run.
	target rustTarget
	block  *cargoBlock
	last   *run
	// errors holds what the compiler has printed since its first error.
	errors   *excerpt
	amidText bool
}

// cargoBlock is the output of one test binary.
type cargoBlock struct {
	names    []string
	outcomes map[string]Outcome
	outputs  map[string]*excerpt
	// pending is a test whose outcome is still to come, after what it prints.
	pending string
	section *excerpt
	loose   excerpt
	// listed are the names since the last "failures:". The list that comes right before the result is the runner's.
	listed          []string
	failures, quote bool
	// depth counts the runs that tests have started and that have not ended.
	depth int
}

func (c *cargo) busy() bool { return c.block != nil && c.certain() }

// certain reports whether there is more to go by than the words "running 1 test", which any program may print.
func (c *cargo) certain() bool {
	return c.target.crate != "" || c.last != nil || c.sheet.mentions("cargo")
}

func (c *cargo) read(l line) bool {
	text, b, afterBlank := l.text, c.block, !c.amidText
	c.amidText = text != ""
	quoted := b != nil && b.failures
	switch m := cargoTarget.FindStringSubmatch(text); {
	case m != nil && !quoted:
		c.end()
		c.target = rustTarget{source: m[1], crate: m[2] + m[3]}
	case cargoStart.MatchString(text) && (afterBlank || b != nil):
		// With -q nothing but the next start shows that a binary has exited.
		if b != nil && (quoted || c.target.crate != "") {
			b.depth++
			b.keep(text)
			break
		}
		c.end()
		c.block, c.errors = &cargoBlock{outcomes: map[string]Outcome{}, outputs: map[string]*excerpt{}}, nil
	case !quoted && (strings.HasPrefix(text, "error: test failed") || strings.HasPrefix(text, "error: doctest failed")):
		c.stop(text)
	case b != nil:
		c.follow(b, text)
	case cargoGoesOn.MatchString(text):
		for _, r := range c.sheet.runs {
			r.stopped = r.stopped && r.runner != "cargo"
		}
	default:
		c.compile(text)
	}
	return false
}

func (c *cargo) follow(b *cargoBlock, text string) {
	result := cargoResult.FindStringSubmatch(text)
	switch section := cargoSection.FindStringSubmatch(text); {
	case b.depth > 0:
		if result != nil {
			b.depth--
		}
		b.keep(text)
	case result != nil:
		for _, name := range b.listed {
			b.set(name, Failed)
		}
		c.finish().tally(number(result[1]), number(result[2]), number(result[3]))
	case text == "failures:" || text == "successes:":
		b.failures, b.listed, b.section = true, nil, nil
		b.quote = text == "successes:"
	case section != nil && b.failures:
		b.section = &excerpt{}
		if !b.quote && len(b.outputs) < MaxOutputs {
			b.outputs[section[1]] = b.section
		}
	case b.failures && b.section == nil:
		if name, ok := strings.CutPrefix(text, "    "); ok && !b.quote && len(b.listed) < MaxTests {
			b.listed = append(b.listed, name)
		}
	case b.failures:
		b.keep(text)
	default:
		b.progress(text)
	}
}

func (b *cargoBlock) progress(text string) {
	if m := cargoTest.FindStringSubmatch(text); m != nil {
		b.pending, text = m[1], m[2]
	}
	m := cargoOutcome.FindStringSubmatch(text)
	if m == nil || b.pending == "" {
		b.keep(text)
		return
	}
	b.set(b.pending, map[string]Outcome{"ok": Passed, "FAILED": Failed, "ignored": Skipped}[m[1]])
	b.pending = ""
}

func (b *cargoBlock) keep(text string) { cmp.Or(b.section, &b.loose).add(text) }

func (b *cargoBlock) set(name string, outcome Outcome) {
	if _, known := b.outcomes[name]; !known {
		if len(b.names) == MaxTests {
			return
		}
		b.names = append(b.names, name)
	}
	b.outcomes[name] = outcome
}

func (c *cargo) finish() *run {
	b, r := c.block, c.sheet.begin("cargo", printed)
	var tests []Test
	for _, name := range b.names {
		t := c.test(c.sheet.checkout, c.target, name)
		t.Outcome = b.outcomes[name]
		if t.Outcome == Failed {
			t.Output = cmp.Or(b.outputs[name], &b.loose).String()
		}
		tests = append(tests, t)
	}
	for _, t := range inSourceOrder(tests) {
		r.add(t)
	}
	c.block, c.last = nil, r
	return r
}

// stop takes Cargo's word that a binary failed, after which it runs no other.
func (c *cargo) stop(text string) {
	if b := c.block; b != nil {
		b.keep(text)
		c.finish().fault(c.root(c.sheet.checkout, c.target), b.loose.String())
	} else if c.last == nil || (c.last.named(Failed) == 0 && len(c.last.faults) == 0) {
		c.last = c.sheet.begin("cargo", printed)
		c.last.fault(c.root(c.sheet.checkout, c.target), text)
	}
	c.last.stopped = true
}

func (c *cargo) compile(text string) {
	if c.errors == nil && (strings.HasPrefix(text, "error[E") || strings.HasPrefix(text, "error: ")) {
		c.errors = &excerpt{}
	}
	if c.errors == nil {
		return
	}
	m := cargoUnbuilt.FindStringSubmatch(text)
	if m == nil {
		c.errors.add(text)
		return
	}
	if output := c.errors.String(); output != "" && (strings.Contains(m[1], "test") || c.sheet.mentions("cargo test")) {
		unit := ""
		if at := cargoPlace.FindStringSubmatch(output); at != nil {
			unit = c.sheet.find(at[1])
		}
		c.sheet.begin("cargo", printed).fault(unit, output)
	}
	c.errors = nil
}

func (c *cargo) end() {
	if c.busy() {
		c.finish().cutShort(c.root(c.sheet.checkout, c.target))
	}
}
