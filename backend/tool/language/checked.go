package language

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// check is what a compiler has found in a file on disk, with that file's text.
type check struct {
	diagnostics []Diagnostic
	text        string
}

func (s *server) noteCheck(n *session, path string, diagnostics []Diagnostic) {
	if !s.pool.Files.Contains(path) {
		return
	}
	text, _ := onDisk(path)
	s.mu.Lock()
	if n.checked[path] = (check{diagnostics, text}); len(diagnostics) == 0 {
		delete(n.checked, path)
	}
	s.mu.Unlock()
	s.pool.changed()
}

// within moves the diagnostics to where their lines are in an edited text. Those whose lines have changed are left out.
func (c check) within(text string) (kept []Diagnostic) {
	if len(c.diagnostics) == 0 || text == c.text {
		return c.diagnostics
	}
	edits := lcs.DiffLines(strings.Split(c.text, "\n"), strings.Split(text, "\n"))
	for _, found := range c.diagnostics {
		shift, touched := 0, false
		for _, edit := range edits {
			if edit.End <= found.Range.Start.Line {
				shift = edit.ReplEnd - edit.End
			} else if edit.Start <= found.Range.End.Line {
				touched = true
			}
		}
		if !touched {
			found.Range.Start.Line += shift
			found.Range.End.Line += shift
			kept = append(kept, found)
		}
	}
	return kept
}

// joined adds a compiler's diagnostics to the server's own. The two word the same fault differently.
func joined(own, checked []Diagnostic) []Diagnostic {
	all := slices.Clone(own)
	for _, found := range checked {
		same := func(d Diagnostic) bool {
			return d.Severity == found.Severity && d.Range.Start.Line == found.Range.Start.Line
		}
		if !slices.ContainsFunc(own, same) {
			all = append(all, found)
		}
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int { return a.Severity - b.Severity })
	return all
}
