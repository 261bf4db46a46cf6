package folder

import (
	"path/filepath"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/change"
	"loopagent/backend/system/textfile"
)

// IgnoreFile is the name of a folder's ignore rules.
const IgnoreFile = ".gitignore"

// Ignore holds the ignore rules in force in one folder. It is immutable, so walkers may share it.
type Ignore struct {
	parent *Ignore
	prefix string // the folder of the rules with a trailing slash; empty for the root
	lead   string // for rules from above the root, the way down to it with a trailing slash
	rules  []rule

	tracked *tracked
	// all is set inside an ignored folder, which is entered only for the files that git tracks there.
	all bool
}

// Enter returns the rules with those of absDir's .gitignore added. relDir is slash-separated, and empty for the root.
func (ig *Ignore) Enter(absDir, relDir string) *Ignore {
	if ig.all {
		return ig
	}
	rules := readRules(filepath.Join(absDir, IgnoreFile))
	if len(rules) == 0 {
		return ig
	}
	prefix := ""
	if relDir != "" && relDir != "." {
		prefix = relDir + "/"
	}
	return &Ignore{parent: ig, prefix: prefix, rules: rules, tracked: ig.tracked}
}

// Into returns the rules that a subfolder inherits: if they cover the folder, they cover all that is in it.
func (ig *Ignore) Into(relDir string) *Ignore {
	if ig.Covers(relDir, true) {
		return ig.coveringAll()
	}
	return ig
}

func (ig *Ignore) coveringAll() *Ignore {
	if ig.tracked == nil {
		return &Ignore{all: true}
	}
	return ig.tracked.only
}

// Ignored judges the slash-separated path rel, an entry of the folder last entered. It does not judge its parents.
// A file that git tracks is never ignored, and neither is a folder that holds one.
func (ig *Ignore) Ignored(rel string, isDir bool) bool {
	return ig.Covers(rel, isDir) && !ig.tracked.holds(rel, isDir)
}

// Covers is Ignored by the rules alone, whatever git tracks.
func (ig *Ignore) Covers(rel string, isDir bool) bool {
	name := rel[strings.LastIndexByte(rel, '/')+1:]
	if ig.all || name == ".git" || name == "node_modules" || strings.HasPrefix(name, atomicfile.TempPrefix) {
		return true
	}
	for level := ig; level != nil; level = level.parent {
		below, ok := strings.CutPrefix(rel, level.prefix)
		if !ok {
			continue
		}
		if covered, decided := level.judge(level.lead+below, name, isDir); decided {
			return covered
		}
	}
	return change.IsCache(name) // tools leave these behind unasked, also where no rule has been written for them
}

// judge applies the rules of one file, of which the last that matches decides.
func (ig *Ignore) judge(path, name string, isDir bool) (covered, decided bool) {
	for i := len(ig.rules) - 1; i >= 0; i-- {
		if r := &ig.rules[i]; (isDir || !r.dirOnly) && r.matches(path, name) {
			return !r.negated, true
		}
	}
	return false, false
}

// Ignored reports whether abs or a folder above it is ignored. Nothing outside the workspace is.
func (w *Folder) Ignored(abs string, isDir bool) bool {
	if !w.Contains(abs) || w.Rel(abs) == "." {
		return false
	}
	return w.rulesAbove(abs).Ignored(w.Rel(abs), isDir)
}

// rulesAbove returns the rules in force in the folder that holds abs.
func (w *Folder) rulesAbove(abs string) *Ignore {
	rules, rel := w.Rules().Enter(w.root, ""), w.Rel(abs)
	for i := range len(rel) {
		if rel[i] == '/' {
			rules = rules.Into(rel[:i]).Enter(filepath.Join(w.root, rel[:i]), rel[:i])
		}
	}
	return rules
}

func readRules(path string) []rule {
	doc, err := textfile.Read(path)
	if err != nil {
		return nil // git, too, passes over rules that it cannot read
	}
	var rules []rule
	for line := range strings.SplitSeq(doc.Text, "\n") {
		if r, ok := parseRule(line); ok {
			rules = append(rules, r)
		}
	}
	return rules
}
