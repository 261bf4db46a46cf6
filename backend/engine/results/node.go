package results

import (
	"slices"
	"strings"

	"loopagent/backend/base/lazy"
)

var (
	nodeResult = lazy.Compile(`^( *)([✔✖﹣⚠▶]) (.+?) \(\d+(?:\.\d+)?ms\)( # .*)?$`)
	nodeGroup  = lazy.Compile(`^( *)▶ (.+)$`)
	nodeTotal  = lazy.Compile(`^ℹ (pass|fail|cancelled|skipped|todo|duration_ms) (\d+)`)
)

// node reads the spec reporter of node:test, for where the hook was not loaded. It names tests, and not their files.
type node struct {
	sheet *sheet
	draft
	groups []string
	totals map[string]int
	// unexplained are the failures whose output is still to come, after the totals.
	unexplained []*draftItem
	concluded   bool
}

func (n *node) busy() bool { return false }

func (n *node) read(l line) bool {
	text := l.text
	m := nodeResult.FindStringSubmatch(text)
	if n.concluded && n.explain(text, m) {
		return false
	}
	if m != nil {
		n.result(len(m[1])/2, m[2], m[3], m[4] != "")
	} else if m := nodeGroup.FindStringSubmatch(text); m != nil {
		n.groups = append(n.groups[:min(len(n.groups), len(m[1])/2)], m[2])
	} else if m := nodeTotal.FindStringSubmatch(text); m != nil {
		if n.totals == nil {
			n.totals = map[string]int{}
		}
		n.totals[m[1]], n.concluded, n.open = number(m[2]), m[1] == "duration_ms", nil
	}
	return false
}

func (n *node) result(depth int, mark, title string, skipped bool) {
	closesGroup := depth < len(n.groups)
	n.groups = n.groups[:min(len(n.groups), depth)]
	if closesGroup {
		return
	}
	t := titled("", "", append(slices.Clone(n.groups), title), Passed)
	if skipped || mark == "﹣" {
		t.Outcome = Skipped
	} else if mark == "✖" {
		t.Outcome = Failed
	}
	item := n.add(t)
	if t.Outcome == Failed && len(n.unexplained) < MaxOutputs {
		n.unexplained = append(n.unexplained, item)
		item.File = n.sheet.script(title)
		item.fault = item.File != ""
	}
}

// explain takes a line after the totals, and reports whether it belongs to the list of failures.
func (n *node) explain(text string, result []string) bool {
	switch {
	case result != nil && result[1] == "" && (result[2] == "✖" || result[2] == "⚠"):
		n.open = nil
		if i := slices.IndexFunc(n.unexplained, func(item *draftItem) bool { return item.Title == result[3] }); i >= 0 {
			n.open = n.unexplained[i].output
			n.unexplained = slices.Delete(n.unexplained, i, i+1)
		}
	case text == "✖ failing tests:" || strings.HasPrefix(text, "test at ") || strings.HasPrefix(text, "ℹ "):
	case text == "" || text[0] == ' ':
		n.keep(text)
	default:
		n.end()
		return false
	}
	return true
}

func (n *node) end() {
	if n.concluded {
		t := n.totals
		n.into(n.sheet.begin("node", printed)).tally(t["pass"], t["fail"]+t["cancelled"], t["skipped"]+t["todo"])
	}
	*n = node{sheet: n.sheet}
}
