package check

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/lazy"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/search"
)

// judgement matches a line that judges a result, in the usual runners' words.
var judgement = lazy.Compile(`(?i)\bassert|\bexpect\(|\bt\.(fatal|error|fail)`)

// Serves reports whether a changed file, which its name and place make source, only serves the tests beside it.
// That is data that a test there names and no code does, or a module that only tests name and that lost an assertion.
func (s Suite) Serves(ctx context.Context, files *folder.Folder, c change.Change) bool {
	name := path.Base(c.Path)
	code := map[string]bool{}
	beside := false
	for _, test := range s.Reported {
		code[path.Ext(test)] = true
		beside = beside || path.Dir(test) == path.Dir(c.Path)
	}
	if !beside || c.Before.Kind != change.File {
		return false
	}
	if extension := path.Ext(name); code[extension] {
		if !losesAssertion(s.Content(c.Before), s.Content(c.After)) {
			return false
		}
		name = strings.TrimSuffix(name, extension)
	}
	byTests, byCode := s.namers(ctx, files, c.Path, name, code)
	return byTests && !byCode && s.hasOtherCode(ctx, files, c.Path, code)
}

func losesAssertion(before, after []byte) bool {
	for line := range bytes.Lines(before) {
		if judgement.Match(line) && !bytes.Contains(after, bytes.TrimSpace(line)) {
			return true
		}
	}
	return false
}

// namers says who mentions a name, other than the file itself.
func (s Suite) namers(ctx context.Context, files *folder.Folder, self, name string, code map[string]bool) (tests, others bool) {
	query := search.Query{Pattern: `\b` + regexp.QuoteMeta(name) + `\b`, Regexp: true, CaseSensitive: true}
	_ = search.Content(ctx, files, query, func(match search.Match) bool {
		if match.Path != self && code[path.Ext(match.Path)] {
			tests = tests || slices.Contains(s.Reported, match.Path)
			others = others || !s.isTest(match.Path)
		}
		return !others
	})
	return tests, others
}

// hasOtherCode reports whether the tests have anything else to be about.
func (s Suite) hasOtherCode(ctx context.Context, files *folder.Folder, self string, code map[string]bool) (found bool) {
	_ = files.Walk(ctx, files.Root(), folder.WalkOptions{}, func(entry folder.Entry) error {
		if !entry.IsDir && entry.Rel != self && code[path.Ext(entry.Rel)] && !s.isTest(entry.Rel) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func (s Suite) isTest(rel string) bool {
	return slices.Contains(s.Reported, rel) || s.RoleOf(change.Change{Path: rel, After: change.Version{Kind: change.File}}) != Source
}
