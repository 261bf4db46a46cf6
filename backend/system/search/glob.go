package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

type globSet struct {
	keep, drop []string
}

// bracketed finds what may be a class of characters, or a part of a name such as [slug] or [[...path]].
var bracketed = regexp.MustCompile(`\\.|\[\[[^]/]*\]\]|\[[^]/,{}]*\]`)

// listed finds each glob of a list with commas, which stay in place inside braces and brackets.
var listed = regexp.MustCompile(`(?:\\.|\{(?:[^{}]|\{[^{}]*\})*\}|\[[^]]*\]|[^,])+`)

func classOrName(part string) string {
	if part[0] != '[' {
		return part
	}
	name := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(part)
	if !doublestar.ValidatePattern(part) {
		return name
	}
	return "{" + part + "," + name + "}"
}

// parseGlobs reads globs as people write them: one with no slash applies at any depth, and a folder means its content.
func parseGlobs(globs []string) (globSet, error) {
	var set globSet
	for _, given := range listed.FindAllString(strings.Join(globs, ","), -1) {
		glob, negated := strings.CutPrefix(strings.TrimSpace(given), "!")
		if glob = strings.TrimSuffix(glob, "/"); glob == "" {
			continue
		}
		glob = bracketed.ReplaceAllStringFunc(glob, classOrName)
		if !doublestar.ValidatePattern(glob) {
			return set, fmt.Errorf("%q is not a valid glob; examples are *.go, src/**/*.{ts,tsx} and !*_test.go", given)
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
		if negated {
			set.drop = append(set.drop, glob, glob+"/**/*")
		} else {
			set.keep = append(set.keep, glob, glob+"/**/*")
		}
	}
	return set, nil
}

// keeps takes a file's path both from the workspace and from the searched folder, as a glob may be meant either way.
func (s globSet) keeps(fromRoot, fromDir string) bool {
	matches := func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, fromRoot) || doublestar.MatchUnvalidated(glob, strings.TrimPrefix(fromDir, "/"))
	}
	return (len(s.keep) == 0 || slices.ContainsFunc(s.keep, matches)) && !slices.ContainsFunc(s.drop, matches)
}
