package verifier

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/check"
	"loopagent/backend/engine/results"
	"loopagent/backend/engine/verdict"
)

// findChanges compares the files with the starting code, whoever changed them. It says why, if it cannot see them all.
func (h *hearing) findChanges() (blind phrase.Phrase, err error) {
	state := h.Ledger.Run()
	baseline := state.Baseline
	start := map[string]change.Change{}
	note := func(changes []change.Change) {
		for _, c := range changes {
			if known, ok := start[c.Path]; c.Before.Kind != change.Ignored && (!ok || !known.Before.Saved()) {
				start[c.Path] = c
			}
		}
	}
	note(slices.Concat(baseline.Carried, baseline.Scripts, baseline.Tests))
	if h.tree == "" {
		blind = phrase.New("cause.unbounded", "the folder is too large to save whole")
	} else if scanned, err := h.Ledger.Saved.Diff(baseline.Tree, h.tree); err != nil {
		blind = phrase.Of(err)
	} else {
		note(scanned)
	}
	note(state.SinceBaseline())

	h.sinceStart, h.newlyIgnored = nil, nil
	for _, path := range slices.Sorted(maps.Keys(start)) {
		c := start[path]
		if c.Before.Kind == change.Absent && c.After.Kind == change.Ignored && !h.isOutput(path) && !change.IsCache(path) {
			h.newlyIgnored = append(h.newlyIgnored, path)
		}
		if h.isByProduct(c) || !filepath.IsLocal(path) {
			continue
		}
		if c.After, err = h.Ledger.Saved.Capture(path); err != nil {
			return blind, err
		}
		if c.Before != c.After {
			h.sinceStart = append(h.sinceStart, c)
		}
	}
	return blind, nil
}

// isByProduct reports whether a change is nobody's work: what the checks create, or write also on the starting code,
// or what a command made under the ignore rules and has nothing to do with tests.
func (h *hearing) isByProduct(c change.Change) bool {
	byChecks := h.isOutput(c.Path) && h.Ledger.Conversation().Account.Outputs[c.Path]
	return byChecks || (c.After.Kind == change.Ignored && c.Before.Kind == change.Absent && !(check.Suite{}).MayHold(c.Path))
}

// sortChanges tells the changes to the code under test from those to its tests.
func (h *hearing) sortChanges() error {
	blind, err := h.findChanges()
	if err != nil {
		return err
	}
	found := &verdict.Changes{OnlyAdds: true, Any: !blind.IsZero()}
	if !blind.IsZero() {
		found.Blind = phrase.New("caveat.blind", "Beyond the tests, what commands changed is not known: %s.", blind)
	}
	h.Changes, h.toProof, h.tests = found, nil, nil
	suite := h.suite()
	accepted := h.accepted()
	for _, c := range h.sinceStart {
		if c.OfFolder() {
			continue
		}
		found.Any = true
		if path.Base(c.Path) == ".gitignore" {
			found.Hidden = h.newlyIgnored
		}
		if err := h.sortChange(suite, c, accepted); err != nil {
			return err
		}
	}
	found.Source = len(h.toProof) > 0
	found.Renamed, found.FirstSuite, found.Uncovered = h.renamed(), h.firstSuite(suite), h.uncovered()
	if !h.placesEveryTest() {
		found.Unrun = nil
	}
	found.Dropped = h.dropped()
	found.Inherited, err = h.inherited()
	return err
}

func (h *hearing) suite() check.Suite {
	// Checks that a resume added, and scripts that did not exist at the start, are found by looking again.
	scripts := append(change.Paths(h.Ledger.Run().Baseline.Scripts), check.Scripts(h.Files, h.Settings.Checks)...)
	return check.Suite{Reported: reportedFiles(h.Start, h.Final), Scripts: scripts, Content: h.content}
}

// accepted returns the version of each file that the person accepted last, and notes what they accepted.
func (h *hearing) accepted() map[string]change.Version {
	versions := map[string]change.Version{}
	for _, review := range h.Ledger.Conversation().Account.Accepted {
		for _, c := range review.Changes {
			versions[c.Path] = c.After
		}
		h.Changes.Excused = append(h.Changes.Excused, review.Missing...)
	}
	h.Changes.Accepted = slices.Sorted(maps.Keys(versions))
	return versions
}

func (h *hearing) sortChange(suite check.Suite, c change.Change, accepted map[string]change.Version) (err error) {
	role := suite.RoleOf(c)
	if role == check.Source && suite.Serves(h.Control.Alive, h.Files, c) {
		role = check.Support
	}
	if role == check.Source || role == check.Inline {
		back := change.Change{Path: c.Path, Before: c.After}
		if back.After, err = h.graft(role, c.Path, c.Before, c.After); err != nil {
			return err
		}
		if back.Before != back.After {
			h.toProof = append(h.toProof, back)
		}
	}
	if role == check.Source {
		return nil
	}
	h.tests = append(h.tests, c.Path)
	if version, ok := accepted[c.Path]; ok {
		c.Before = version
	}
	if role == check.Inline && c.After.Kind == change.File {
		if c.Before, err = h.graft(role, c.Path, c.After, c.Before); err != nil {
			return err
		}
	}
	added := c.Before.Kind == change.Absent
	if c.Before == c.After {
		return nil
	}
	if naming := h.checksNaming(c.Path); added && role != check.Harness && len(naming) > 0 {
		h.Changes.NewChecks = append(h.Changes.NewChecks, naming...)
		return nil
	}
	h.Changes.OnlyAdds = h.Changes.OnlyAdds && added && role != check.Harness
	h.Changes.Tests = append(h.Changes.Tests, c)
	if role != check.Harness && c.After.Kind == change.File && losesLine(h.content(c.Before), h.content(c.After)) {
		h.Changes.Rewritten = append(h.Changes.Rewritten, c.Path)
	}
	if role == check.Test && !slices.Contains(suite.Reported, c.Path) {
		h.Changes.Unrun = append(h.Changes.Unrun, c.Path)
	}
	return nil
}

func losesLine(before, after []byte) bool {
	stays := map[string]bool{"": true}
	for line := range strings.Lines(string(after)) {
		stays[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(string(before)) {
		if !stays[strings.TrimSpace(line)] {
			return true
		}
	}
	return false
}

// placesEveryTest reports whether the checks gave the file of each test that they ran.
func (h *hearing) placesEveryTest() bool {
	for command, result := range h.Final {
		unknown := len(result.Runners) == 0 && !slices.Contains(h.Settings.Advisory, command)
		if unknown || result.Stopped || result.Unnamed.Passed > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(allTests(h.Final), func(test results.Test) bool { return test.File == "" })
}

// graft returns one version's code with the inline tests of another.
func (h *hearing) graft(role check.Role, path string, code, tests change.Version) (change.Version, error) {
	if role != check.Inline || code.Kind != change.File {
		return code, nil
	}
	return h.Ledger.Saved.Keep(check.Graft(path, h.content(code), h.content(tests)), code.Mode)
}

// checksNaming returns the checks that run a file by name, and so could not run without it.
func (h *hearing) checksNaming(path string) []string {
	return slices.DeleteFunc(slices.Clone(h.Settings.Checks), func(command string) bool { return !strings.Contains(command, path) })
}

// firstSuite reports whether the run wrote the project's first tests, so that there are no old ones to try.
func (h *hearing) firstSuite(suite check.Suite) bool {
	if h.Start == nil || len(allTests(h.Start)) > 0 || len(allTests(h.Final)) == 0 {
		return false
	}
	added := map[string]bool{}
	for _, c := range h.sinceStart {
		added[c.Path] = c.Before.Kind == change.Absent
	}
	for _, c := range h.Changes.Tests { // a package's first test script replaces the one that npm made
		if !added[c.Path] && path.Base(c.Path) != "package.json" {
			return false
		}
	}
	for _, name := range h.findTests(h.Control.Alive) {
		version, _ := h.Ledger.Saved.Capture(name)
		if !added[name] && suite.RoleOf(change.Change{Path: name, After: version}) == check.Test {
			return false
		}
	}
	return true
}

// uncovered names the parts of a monorepo that changed, and in which no check ran a test. An unknown runner may have.
func (h *hearing) uncovered() (parts []string) {
	covered := map[string]bool{"": true}
	for command, result := range h.Final {
		if len(result.Runners) == 0 && !slices.Contains(h.Settings.Advisory, command) {
			return nil
		}
	}
	for _, file := range reportedFiles(h.Final) {
		covered[check.PartOf(h.Files.Root(), file)] = true
	}
	for _, c := range h.toProof {
		if part := check.PartOf(h.Files.Root(), c.Path); !covered[part] {
			covered[part] = true
			parts = append(parts, part)
		}
	}
	return parts
}

// renamed pairs each test that is gone with one that is new: of the same title, or else with much the same body.
func (h *hearing) renamed() map[string]bool {
	before, now := allTests(h.Start), allTests(h.Final)
	if h.Start == nil {
		before = allTests(h.Originals)
	}
	gone, fresh := only(before, now), only(now, before)
	renamed := map[string]bool{}
	pair := func(same func(old, new results.Test) bool) {
		for _, old := range gone {
			if renamed[old.Name] {
				continue
			}
			if at := slices.IndexFunc(fresh, func(test results.Test) bool { return same(old, test) }); at >= 0 {
				renamed[old.Name] = true
				fresh = slices.Delete(fresh, at, at+1)
			}
		}
	}
	pair(func(old, new results.Test) bool { return old.Title == new.Title && h.changedFile(old) })
	pair(func(old, new results.Test) bool { // a case whose name is made afresh in each pass, from a clock or by chance
		return old.Title == new.Title && old.File == new.File && old.Outcome == results.Passed && new.Outcome == results.Passed
	})
	const mostCompared = 10_000
	if (len(gone)-len(renamed))*len(fresh) <= mostCompared {
		pair(func(old, new results.Test) bool {
			return check.Renamed(h.declared(old, func(c change.Change) change.Version { return c.Before }),
				h.declared(new, func(c change.Change) change.Version { return c.After }))
		})
	}
	return renamed
}

// changedFile reports whether a test's file changed, or is not known. In any other, a test cannot have been moved.
func (h *hearing) changedFile(test results.Test) bool {
	return test.File == "" || len(h.Changes.Tests)+len(h.Changes.Accepted) > 0
}

func (h *hearing) declared(test results.Test, side func(change.Change) change.Version) check.Declared {
	declared := check.Declared{Title: test.Title, Line: test.Line}
	if at := slices.IndexFunc(h.sinceStart, func(c change.Change) bool { return c.Path == test.File }); at >= 0 {
		declared.Source = h.content(side(h.sinceStart[at]))
	}
	return declared
}

// only returns the tests that ran in one list, and whose names the other lacks.
func only(tests, others []results.Test) []results.Test {
	named := map[string]bool{}
	for _, test := range others {
		named[test.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(tests), func(test results.Test) bool {
		return named[test.Name] || test.Outcome == results.Skipped
	})
}
