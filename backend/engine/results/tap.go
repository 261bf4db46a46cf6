package results

import (
	"slices"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	tapPlan      = lazy.Compile(`^1\.\.(\d+)(?: *#.*)?$`)
	tapPoint     = lazy.Compile(`^( *)(not )?ok (\d+)(?: +(- )?(.*?))??( \{)?$`)
	tapDirective = lazy.Compile(`(?i)(?:^|\s)#\s*(?:(skip|todo)\S*(?:\s.*)?|time=.*)$`)
)

// tap reads the Test Anything Protocol from any runner. Subtests come before their parent's line, or within its braces.
// A parent is only a part of their names.
type tap struct {
	sheet *sheet
	draft
	tapState
}

type tapState struct {
	versioned, planned, bailed, fromNode bool
	plan, points                         int
	// depths are those of the draft's items.
	depths []int
	braces []string
	// comment is the last one at the margin, which tape puts above a test's assertions.
	comment         string
	inYAML          bool
	passed, skipped int
}

func (t *tap) complete() bool {
	return t.bailed || (t.planned && t.points >= t.plan && len(t.braces) == 0)
}

func (t *tap) busy() bool { return (t.versioned || (t.planned && t.points > 0)) && !t.complete() }

func (t *tap) read(l line) bool {
	text, bare := l.text, strings.TrimSpace(l.text)
	begun := t.versioned || t.planned || t.points > 0 || len(t.items) > 0
	switch plan, point := tapPlan.FindStringSubmatch(text), tapPoint.FindStringSubmatch(text); {
	case t.inYAML && (text == "" || text[0] == ' '):
		t.inYAML = bare != "..."
		t.keep(text)
	case strings.HasPrefix(text, "TAP version "):
		t.end()
		t.versioned = true
	case plan != nil:
		if t.planned {
			t.end()
		}
		t.planned, t.plan, t.open = true, number(plan[1]), nil
	case point != nil:
		if t.complete() {
			t.end()
		}
		t.point(len(point[1]), point[2] == "", point[4] != "", point[5], point[6] != "")
	case !begun:
	case bare == "---" && text != bare:
		t.inYAML = true
	case bare == "}" && len(t.braces) > 0:
		t.braces, t.open = t.braces[:len(t.braces)-1], nil
	case strings.HasPrefix(bare, "Bail out!"):
		t.bailed = true
		t.addFault("")
		t.depths = append(t.depths, 0)
		t.keep(bare)
	case strings.HasPrefix(bare, "#") || strings.HasPrefix(text, " "):
		t.fromNode = t.fromNode || strings.HasPrefix(text, "# duration_ms ")
		if comment, ok := strings.CutPrefix(text, "# "); ok {
			t.comment = comment
		}
		if !strings.HasPrefix(bare, "# Subtest") {
			t.keep(text)
		}
	}
	return false
}

func (t *tap) point(depth int, ok, dashed bool, title string, opens bool) {
	outcome := map[bool]Outcome{true: Passed, false: Failed}[ok]
	if m := tapDirective.FindStringSubmatch(title); m != nil {
		title = strings.TrimSuffix(title, m[0])
		if m[1] != "" {
			outcome = Skipped
		}
	}
	title = strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(strings.TrimSpace(title))
	t.inYAML, t.open = false, nil
	if depth == 0 {
		t.points++
	}
	if opens {
		t.braces = append(t.braces, title)
		return
	}
	parent, explained := t.adopt(depth, title)
	if parent && (outcome != Failed || explained) {
		return
	}
	if title == "" && outcome != Failed {
		if outcome == Passed {
			t.passed++
		} else {
			t.skipped++
		}
		return
	}
	titles := append(slices.Clone(t.braces), title)
	test := titled("", t.sheet.script(titles[0]), titles, outcome)
	if t.versioned && !dashed && t.comment != "" {
		test.Name, test.Title = t.comment+" > "+test.Name, t.comment
	}
	t.add(test).fault = outcome == Failed && (parent || title == "" || t.sheet.script(title) != "")
	t.depths = append(t.depths, depth)[:len(t.items)]
}

// adopt puts a title before the names of the subtests above it. It reports whether there are any, and whether one failed.
func (t *tap) adopt(depth int, title string) (parent, failed bool) {
	for i := len(t.items) - 1; i >= 0 && t.depths[i] > depth && len(t.braces) == 0; i-- {
		item := t.items[i]
		item.Name, t.depths[i] = title+" > "+item.Name, depth
		if item.File == "" {
			item.File = t.sheet.script(title)
		}
		parent, failed = true, failed || item.Outcome == Failed
	}
	return parent, failed
}

func (t *tap) end() {
	// A plan alone, or a few lines that begin with "ok", could be anything.
	if t.versioned || t.bailed || (t.planned && t.points > 0) {
		runner, from := "tap", relayed
		if t.fromNode {
			runner, from = "node", printed
		}
		r := t.into(t.sheet.begin(runner, from))
		r.passed, r.skipped, r.stopped = t.passed, t.skipped, t.bailed
		if !t.complete() {
			r.cutShort("")
		}
	}
	t.draft, t.tapState = draft{}, tapState{}
}
