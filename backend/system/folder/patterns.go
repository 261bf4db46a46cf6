package folder

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"loopagent/backend/system/textfile"
)

// Patterns name paths in the syntax of .gitignore.
type Patterns struct{ rules []rule }

// ReadPatterns returns those of a file, or nil if there is no such file.
func ReadPatterns(file string) (*Patterns, error) {
	doc, err := textfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	patterns := &Patterns{}
	for line := range strings.SplitSeq(doc.Text, "\n") {
		if r, ok := parseRule(line); ok {
			patterns.rules = append(patterns.rules, r)
		}
	}
	return patterns, nil
}

// Names reports whether the patterns name a slash-separated path, or a folder above it.
func (p *Patterns) Names(rel string, isDir bool) bool {
	for _, r := range slices.Backward(p.rules) {
		if (isDir || !r.dirOnly) && r.matches(rel, path.Base(rel)) {
			return !r.negated
		}
	}
	return strings.Contains(rel, "/") && p.Names(path.Dir(rel), true)
}
