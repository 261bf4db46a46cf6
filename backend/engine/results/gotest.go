package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"loopagent/backend/base/lazy"
	"loopagent/backend/system/proc"
)

// goMark leads the testing package's own lines under -test.v=test2json, which tells them from what tests print.
const goMark = 0x16

var (
	goFrame   = lazy.Compile(`^ *(?:=== (RUN|PAUSE|CONT|NAME|ATTR|ARTIFACTS) *(\S*).*|--- (PASS|FAIL|SKIP): (\S+)(?: \([\d.]+s\))?)$`)
	goSummary = lazy.Compile(`^(ok  |FAIL|\?   )\t(\S+)(?:\t(?:[\d.]+s|\(cached\)|\[no test files\]).*| (\[(?:build|setup) failed\]))$`)
	goBuild   = lazy.Compile(`^# \[?([^\s\]]+)\]?(?: \[\S+\])?$`)
)

// goTest reads `go test`: verbose by our switch or the script's, as JSON, or plain where a script replaced GOFLAGS.
type goTest struct {
	sheet *sheet
	show  func([]byte)
	goSource

	// packages are those being read: by import path from JSON, which interleaves them, and under "" from text.
	packages map[string]*goPackage
	// built holds the compiler's messages by package, and building is the one that it is printing.
	built    map[string]*excerpt
	building *excerpt
	verbose  bool
	// silent are the packages that passed without a word.
	silent []*run
}

// goPackage is the output of one test binary, whose name comes last.
type goPackage struct {
	tests  []*goCase
	byName map[string]*goCase
	// current is the test that output belongs to.
	current           *goCase
	running, failures int
	loose             excerpt
	marked, concluded bool
}

type goCase struct {
	name            string
	outcome         Outcome
	running, paused bool
	output          excerpt
}

func (g *goTest) busy() bool {
	p := g.packages[""]
	return p != nil && p.running > 0
}

func (g *goTest) read(l line) bool {
	if strings.HasPrefix(l.text, `{"`) && !g.busy() {
		var event struct{ Action, Package, ImportPath, Output string }
		if json.Unmarshal([]byte(l.text), &event) == nil && event.Action != "" && event.Package+event.ImportPath != "" {
			for text := range strings.Lines(event.Output) {
				g.follow(event.Package, strings.TrimSuffix(text, "\n"), false)
			}
			return false
		}
	}
	at := bytes.LastIndexByte(l.raw, goMark)
	if at > 0 && len(bytes.TrimSpace(l.raw[:at])) > 0 && g.busy() {
		// A test's last words may lack a line end.
		g.follow("", proc.Clean(l.raw[:at]), false)
		l.text, at = strings.TrimSuffix(proc.Clean(l.raw[at:]), "\n"), 0
	}
	hide := g.follow("", l.text, at == 0)
	if !hide && at == 0 {
		g.show([]byte(l.text + "\n"))
		return true
	}
	return hide
}

// follow takes a line of a package, and reports whether to hide it. Under our switch a test's output is held back,
// and shown if it fails, as it is without the switch.
func (g *goTest) follow(key, text string, marked bool) bool {
	p := g.open(key)
	if m := goSummary.FindStringSubmatch(text); m != nil && !g.quoted(p, m[2]) {
		g.finish(key, m[2], m[1], m[3] != "")
		return false
	}
	if marked || !p.marked {
		if at := strings.LastIndex(text, "--- "); !marked && at > 0 && p.running > 0 && goFrame.MatchString(text[at:]) {
			text = text[at:]
		}
		if m := goFrame.FindStringSubmatch(text); m != nil {
			p.marked, g.building = marked, nil
			g.verbose = g.verbose || m[1] != ""
			g.frame(p, m[1]+m[3], m[2]+m[4], text)
			return marked
		}
		if (text == "PASS" || text == "FAIL" || (len(p.tests) > 0 && strings.HasSuffix(text, "FAIL"))) && p.running == 0 {
			p.concluded, p.current = true, nil
			return marked && text == "PASS"
		}
	}
	if p.current != nil {
		p.current.output.add(text)
		return p.marked && p.current.running
	}
	if m := goBuild.FindStringSubmatch(text); m != nil && len(g.built) < MaxOutputs {
		g.building = cmp.Or(g.built[m[1]], &excerpt{})
		g.built[m[1]] = g.building
	}
	cmp.Or(g.building, &p.loose).add(text)
	return false
}

// quoted reports whether the summary of a package is only something that a test printed.
func (g *goTest) quoted(p *goPackage, importPath string) bool {
	amid := len(p.tests) > 0 && !p.concluded
	return amid && g.folder(g.sheet.checkout, importPath) == "" && len(g.modules) > 0 && importPath != "command-line-arguments"
}

func (g *goTest) open(key string) *goPackage {
	if g.packages == nil {
		g.packages, g.built = map[string]*goPackage{}, map[string]*excerpt{}
	}
	if g.packages[key] == nil {
		if len(g.packages) > maxRuns {
			return g.open("")
		}
		g.packages[key] = &goPackage{byName: map[string]*goCase{}}
	}
	return g.packages[key]
}

func (g *goTest) frame(p *goPackage, verb, name, text string) {
	t := p.byName[name]
	if t == nil {
		// A benchmark starts like a test, and has no result unless it fails.
		starts := verb == "RUN" && !strings.HasPrefix(name, "Benchmark")
		if !starts && verb != "FAIL" {
			p.current = nil
			return
		}
		if len(p.tests) == MaxTests {
			g.sheet.overflowed = g.sheet.overflowed || verb == "FAIL"
			p.current = nil
			return
		}
		t = &goCase{name: strings.Clone(name)}
		p.tests, p.byName[t.name] = append(p.tests, t), t
	}
	p.current = t
	switch verb {
	case "RUN":
		p.setRunning(t, true)
		p.concluded = false
	case "PAUSE", "CONT":
		t.paused = verb == "PAUSE"
	case "FAIL":
		p.setRunning(t, false)
		t.outcome = Failed
		g.release(p, t, text)
		if p.failures++; p.failures > MaxOutputs {
			t.output, p.current = excerpt{}, nil
		}
	case "PASS", "SKIP":
		p.setRunning(t, false)
		p.current = nil
		if t.outcome != Failed {
			t.outcome, t.output = map[string]Outcome{"PASS": Passed, "SKIP": Skipped}[verb], excerpt{}
		}
	}
}

func (p *goPackage) setRunning(t *goCase, running bool) {
	if running && !t.running {
		p.running++
	} else if !running && t.running {
		p.running--
	}
	t.running = running
}

// release shows the output that was held back.
func (g *goTest) release(p *goPackage, t *goCase, heading string) {
	if p.marked {
		g.show([]byte(strings.TrimRight(heading+"\n"+t.output.String(), "\n") + "\n"))
	}
}

// finish records a package. Its status is empty if the output ended before it did.
func (g *goTest) finish(key, importPath, status string, unbuilt bool) {
	p, r := g.packages[key], g.sheet.begin("go", printed)
	delete(g.packages, key)
	g.building = nil
	folder := g.folder(g.sheet.checkout, importPath)
	unit := cmp.Or(folder, importPath)
	for _, t := range p.tests {
		if t.running && !t.paused && status != "ok  " {
			g.release(p, t, "--- UNFINISHED: "+t.name)
			if status == "FAIL" {
				t.outcome = Failed
			}
		}
		title, _, _ := strings.Cut(t.name, "/")
		at, declared := g.declaration(g.sheet.checkout, folder, title)
		if t.outcome != "" && declared {
			r.add(Test{
				Name: within(unit, t.name), Title: title, File: at.file, Line: at.line, Outcome: t.outcome,
				Output: t.output.String(),
			})
		}
	}
	failed := r.named(Failed) > 0
	switch {
	case unbuilt:
		r.fault(folder, g.compilerOutput(importPath, p))
	case status == "FAIL" && !failed:
		r.fault(folder, p.loose.String())
	case status == "FAIL":
		r.stopped = !p.concluded || g.sheet.mentions("-failfast")
	case status == "?   " || p.concluded:
	case len(p.tests) > 0:
		r.cutShort(folder)
	default:
		r.cutShort(folder)
		g.silent = append(g.silent, r)
	}
}

// compilerOutput returns why a package did not build: its own errors, or else those of what it imports.
func (g *goTest) compilerOutput(importPath string, p *goPackage) string {
	var own, all []string
	for name, output := range g.built {
		all = append(all, output.String())
		if strings.TrimSuffix(name, "_test") == importPath {
			own = append(own, output.String())
		}
	}
	if len(own) == 0 {
		own = all
	}
	slices.Sort(own)
	return cmp.Or(strings.Join(own, "\n"), p.loose.String())
}

func (g *goTest) end() {
	for key, p := range g.packages {
		if p.running > 0 && (p.marked || key != "") {
			g.finish(key, key, "", false)
		}
	}
	// Without our switch every package that passes is silent, and all that can be counted is the package.
	if !g.verbose && g.sheet.mentions("GOFLAGS") {
		for _, r := range g.silent {
			r.cut, r.passed = nil, 1
		}
	}
}
