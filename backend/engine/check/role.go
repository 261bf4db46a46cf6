package check

import (
	"maps"
	"path"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/lazy"
)

// Role is what a file is to the tests.
type Role int

// The roles.
const (
	// Source is what the tests judge, and any file that has no other role.
	Source Role = iota
	// Test is a file from which a runner takes tests.
	Test
	// Support is the data and the helpers of tests.
	Support
	// Harness decides how tests run.
	Harness
	// Inline is source that holds tests, which differ between its versions. See Graft.
	Inline
)

// Suite is what is known of a project's tests. Its paths are relative to the workspace, with slashes.
type Suite struct {
	// Reported are the files in which a runner reported tests, before or after. It is empty for an unknown runner.
	Reported []string
	// Scripts are the files that the checks run.
	Scripts []string
	// Content returns a version's bytes, or nothing.
	Content func(change.Version) []byte
}

// versions is a change with its text.
type versions struct {
	change.Change
	before, after string
}

func (v versions) either(holds func(text string) bool) bool { return holds(v.before) || holds(v.after) }

func (v versions) added() bool { return v.Before.Kind == change.Absent }

// RoleOf returns the role of a changed file. Either version can give it one, so emptying a test does not make it
// source. A folder itself is Source.
func (s Suite) RoleOf(c change.Change) Role {
	if c.OfFolder() || !s.MayHold(c.Path) {
		return Source
	}
	v := versions{c, s.text(c.Before), s.text(c.After)}
	place, reported := s.placeOf(c.Path), slices.Contains(s.Reported, c.Path)
	lang := languageOf(c.Path)
	switch {
	case place == amongData && !reported:
		return Support
	case configures(v):
		return Harness
	case isManifest(c.Path) && place == amongTests:
		return Support
	case isManifest(c.Path):
		return Source
	case holdsOnlyTests(v, lang, place, reported):
		return Test
	case slices.Contains(s.Scripts, c.Path) && !reported && lang.ext != ".rs":
		return Harness
	case place == amongTests && len(s.Reported) == 0:
		return Test
	case place == amongTests || s.supports(v, lang):
		return Support
	case inlineTestsDiffer(v, reported):
		return Inline
	}
	return Source
}

// MayHold reports whether a change to a path could have another role than Source, whatever its content.
func (s Suite) MayHold(rel string) bool {
	name := path.Base(rel)
	return slices.Contains(s.Reported, rel) || slices.Contains(s.Scripts, rel) ||
		slices.ContainsFunc(strings.Split(path.Dir(rel), "/"), func(name string) bool { return anyTestFolder.MatchString(name) }) ||
		mayConfigure(rel) || languageOf(rel).named(name) || path.Ext(name) == ".rs" ||
		supportFile.MatchString(name) || testData.MatchString(rel)
}

func (s Suite) text(version change.Version) string {
	if s.Content == nil || (version.Kind != change.File && version.Kind != change.Link) {
		return ""
	}
	return strings.TrimPrefix(string(s.Content(version)), byteOrderMark)
}

// place is the kind of folder in which a file lies.
type place int

const (
	amongSource place = iota
	amongTests
	amongData
)

const (
	// helperName is a name for the helpers or data of tests, as a folder or as a file.
	helperName = `_*test(s|ing)?[_-]?(util|helper|support|lib|data|fixture|setup)s?`
	// dataFolderName and testFolderName mean tests wherever they stand. A product may have a package with a sharedName.
	dataFolderName = helperName + `|__(\w*snapshots|mocks|fixtures)__|.+\.[jt]sx?-snapshots`
	testFolderName = `tests|__tests?__|(unit|integration|e2e|functional|acceptance)[_-]?tests?|.+\.\w*tests|androidTest`
	sharedName     = `test|testing|specs?|e2e|cypress`
)

var (
	dataFolder    = lazy.Compile(`(?i)^(` + dataFolderName + `)$`)
	testsFolder   = lazy.Compile(`(?i)^(` + testFolderName + `)$`)
	anyTestFolder = lazy.Compile(`(?i)^(` + dataFolderName + `|` + testFolderName + `|` + sharedName + `)$`)
	supportFile   = lazy.Compile(`(?i)^` + helperName + `\.\w+$|.\.(golden|snap|snapshot|ambr|expected|approved)(\.(txt|json|new))?$`)
	// testData matches a file that is no program, and whose own name or whose folder's says that tests compare with it.
	testData = lazy.Compile(`(?i)^(?:(.*?)/)??(?:(?:fixtures|snapshots|goldens?|expected)/.*|` +
		`(?:[^/]*[_.-])?(?:expected|golden|tests?)(?:[_.-][^/]*)?)\.(txt|out|json|jsonl|ya?ml|toml|[ct]sv|xml|bin|png)$`)
)

func (s Suite) placeOf(rel string) place {
	found := amongSource
	names := strings.Split(path.Dir(rel), "/")
	for i, name := range names {
		switch {
		case dataFolder.MatchString(name):
			return amongData
		case testsFolder.MatchString(name), anyTestFolder.MatchString(name) && s.isForTests(path.Join(names[:i]...), name):
			found = amongTests
		}
	}
	return found
}

// isForTests tells a folder of tests from a package of the product that has the same name.
func (s Suite) isForTests(parent, name string) bool {
	if len(s.Reported) == 0 {
		return name != "testing" || parent == ""
	}
	reportedIn := func(folder string, directly bool) bool {
		return slices.ContainsFunc(s.Reported, func(file string) bool {
			below, ok := strings.CutPrefix(file, folder+"/")
			return ok && (!directly || !slices.ContainsFunc(strings.Split(path.Dir(below), "/"), testsFolder.MatchString))
		})
	}
	atTopOfProject := parent == "" || path.Base(parent) == "src" || reportedIn(path.Join(parent, "src"), false)
	return reportedIn(path.Join(parent, name), true) || (name == "test" && atTopOfProject)
}

func holdsOnlyTests(v versions, lang language, place place, reported bool) bool {
	named := lang.named(path.Base(v.Path))
	switch {
	case !v.Before.Saved() || !v.After.Saved():
		return reported || named
	case lang.ext == ".rs" && place == amongSource:
		return v.either(func(text string) bool { return isRustTestFile(text, named) })
	case reported && place == amongSource && !named:
		kind, mixes := mixedIn(v.Path)
		inline := mixes && v.either(func(text string) bool { return len(kind.tests(text)) > 0 })
		return !inline || (lang.ext == ".py" && v.either(lang.declares))
	}
	return reported || ((named || place == amongTests) && v.either(lang.declares))
}

// supports reports whether a file outside the test folders, with no tests of its own, serves tests.
func (s Suite) supports(v versions, lang language) bool {
	name := path.Base(v.Path)
	if data := testData.FindStringSubmatch(v.Path); data != nil {
		beside := func(file string) bool { return path.Dir(file) == path.Clean(data[1]) }
		if len(s.Reported) == 0 || data[1] == "" || slices.ContainsFunc(s.Reported, beside) {
			return true
		}
	}
	// pytest imports a file of this name, tests or none. One that was there before may well be the product's.
	collected := v.added() && strings.HasSuffix(name, "_test.py")
	return collected || supportFile.MatchString(name) || lang.reserves(name)
}

func inlineTestsDiffer(v versions, reported bool) bool {
	kind, mixes := mixedIn(v.Path)
	return mixes && (reported || path.Ext(v.Path) == ".rs") && !maps.Equal(kind.tests(v.before), kind.tests(v.after))
}

// language is how one language's runners find tests.
type language struct {
	ext string
	// name is what they demand of a file, and declaration what a test looks like in it.
	// A reserved name is given to nothing but test code.
	name, reserved, declaration lazy.Regexp
}

func (l language) named(name string) bool { return l.name != nil && l.name.MatchString(name) }
func (l language) reserves(name string) bool {
	return l.reserved != nil && l.reserved.MatchString(name)
}
func (l language) declares(text string) bool {
	return l.declaration != nil && l.declaration.MatchString(text)
}

func newLanguage(extensions, name, reserved, declaration string) language {
	l := language{ext: extensions, name: lazy.Compile(name), declaration: lazy.Compile("(?m)" + declaration)}
	if reserved != "" {
		l.reserved = lazy.Compile(reserved)
	}
	return l
}

var languages = []language{
	newLanguage(".py", `^test|_tests?\.py$`, `^test_|^tests\.py$`,
		`^\s*(async )?def test(_\w*|[A-Z\d]\w*)?\(|^\s*class \w+\(.*TestCase\b|^def load_tests\(`),
	newLanguage(".go", `_test\.go$`, `_test\.go$`, `^func ((Test|Fuzz)\w*\(\w+ \*\w+\.[TF]\)|Example\w*\(\))`),
	newLanguage(".rs", `(^|_)tests?[_.]`, `^tests\.rs$`, `#\[(\w+::)*\w*test(_case)?\b`),
	newLanguage(".js .jsx .mjs .cjs .ts .tsx .mts .cts", `(^|[._-])(tests?|spec|cy)\.\w+$|^test-`, `\.test\.\w+$|^test\.[cm]?js$`,
		`(^|[^.\w]|Deno\.|\bt\.)(test|it|describe|suite)(\.\w+)*\s*[(\x60]|["'](node:test|node:assert|assert)(/strict)?["']`),
	newLanguage(".java .kt .scala .groovy .cs .fs .swift .php", `^Test|(Tests?|TestCase|IT|Spec|Suite)\.\w+$`, "",
		`@\w*Test\b|\[<?(Fact|Theory|Test\w*)\b|\b(func|function|void) test|\b(extends|:) \w*(Spec|Specification|Suite|TestCase)\b`),
	newLanguage(".rb .exs .lua .dart", `^test_|_(test|spec)\.\w+$`, `_test\.(exs|dart)$`,
		`^\s*((RSpec\.)?describe|it|test|testWidgets)[ (]|^\s*def test_`),
	newLanguage(".c .cc .cpp .cxx", `(?i)^tests?[_.-]|[_-](unit)?tests?\.\w+$`, "", `\b(TEST\w*|\w+_TEST\w*|SCENARIO|assert)\(`),
	newLanguage(".sh .bash .bats", `^tests?[_.-]|[_.-]tests?\.\w+$|\.bats$`, `^tests?[_.-]|[_.]test\.`, `^@test |^test\w*\(\)`),
	newLanguage(".feature", `.`, "", `^\s*Scenario`),
}

func languageOf(rel string) language {
	for _, l := range languages {
		if ext := path.Ext(rel); slices.Contains(strings.Fields(l.ext), ext) {
			l.ext = ext
			return l
		}
	}
	return language{}
}
