package folder

import (
	"path/filepath"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/system/textfile"
)

// IgnoreFile is the name of a folder's ignore rules.
const IgnoreFile = ".gitignore"

// Ignore holds the ignore rules in force in one folder. It is immutable, so walkers may share it.
type Ignore struct {
	parent *Ignore
	prefix string // the folder of the rules with a trailing slash; empty for the root
	rules  []rule
}

// RootIgnore returns the rules that hold before any .gitignore is read: those of .git/info/exclude.
func RootIgnore(root string) *Ignore {
	return &Ignore{rules: readRules(filepath.Join(root, ".git", "info", "exclude"))}
}

// Enter returns the rules with those of absDir's .gitignore added. relDir is slash-separated, and empty for the root.
func (ig *Ignore) Enter(absDir, relDir string) *Ignore {
	rules := readRules(filepath.Join(absDir, IgnoreFile))
	if len(rules) == 0 {
		return ig
	}
	prefix := ""
	if relDir != "" && relDir != "." {
		prefix = relDir + "/"
	}
	return &Ignore{parent: ig, prefix: prefix, rules: rules}
}

// Ignored judges the slash-separated path rel, an entry of the folder last entered. It does not judge its parents.
func (ig *Ignore) Ignored(rel string, isDir bool) bool {
	name := rel[strings.LastIndexByte(rel, '/')+1:]
	if name == ".git" || name == "node_modules" || strings.HasPrefix(name, atomicfile.TempPrefix) {
		return true
	}
	for level := ig; level != nil; level = level.parent {
		below, ok := strings.CutPrefix(rel, level.prefix)
		if !ok {
			continue
		}
		for i := len(level.rules) - 1; i >= 0; i-- {
			if r := &level.rules[i]; (isDir || !r.dirOnly) && r.matches(below, name) {
				return !r.negated
			}
		}
	}
	return false
}

// Ignored reports whether abs or a folder above it is ignored. Nothing outside the workspace is.
func (w *Folder) Ignored(abs string, isDir bool) bool {
	if !w.Contains(abs) || w.Rel(abs) == "." {
		return false
	}
	rules, parentIgnored := w.rulesAbove(abs)
	return parentIgnored || rules.Ignored(w.Rel(abs), isDir)
}

// rulesAbove returns the rules in force in the folder that holds abs, and whether a folder on the way is ignored.
func (w *Folder) rulesAbove(abs string) (rules *Ignore, ignored bool) {
	rules = RootIgnore(w.root)
	rel := w.Rel(abs)
	if rel == "." {
		return rules, false
	}
	rules = rules.Enter(w.root, "")
	for i := range len(rel) {
		if rel[i] == '/' {
			ignored = ignored || rules.Ignored(rel[:i], true)
			rules = rules.Enter(filepath.Join(w.root, rel[:i]), rel[:i])
		}
	}
	return rules, ignored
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
