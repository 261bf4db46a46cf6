package check

import (
	"maps"
	"path"
	"strings"

	"loopagent/backend/base/lazy"
)

// mixed is one way of keeping tests in the file of their code.
type mixed struct {
	// tests returns a source's tests by owner, in a form that a change to the code around them leaves alone.
	tests func(source string) map[string]string
	graft func(code, tests string) string
}

func mixedIn(rel string) (mixed, bool) {
	switch ext := path.Ext(rel); {
	case ext == ".rs":
		return mixed{rustTestsOf, graftRust}, true
	case ext == ".py":
		return mixed{doctestsOf, graftDoctests}, true
	case scriptExtension.MatchString(ext):
		return mixed{vitestBlocksOf, graftVitest}, true
	}
	return mixed{}, false
}

// Graft returns the code of one version of a file with the inline tests of another. A test of an item that the code
// lacks is dropped. No code gives no file, and a kind of file that holds no inline tests is returned as it is.
func Graft(path string, code, tests []byte) []byte {
	kind, ok := mixedIn(path)
	if !ok || len(code) == 0 || maps.Equal(kind.tests(string(code)), kind.tests(string(tests))) {
		return code
	}
	return []byte(kind.graft(string(code), string(tests)))
}

var (
	scriptExtension = lazy.Compile(`^\.[cm]?[jt]sx?$`)
	// vitestBlock goes by the margin, since only a full parser can tell JavaScript's strings from its patterns.
	vitestBlock = lazy.Compile(`(?m)^if \(import\.meta\.vitest\) \{(?:.*\}\r?$|(?s:.*?)^\})`)
)

func vitestBlocksOf(source string) map[string]string {
	blocks := vitestBlock.FindAllString(source, -1)
	if len(blocks) == 0 {
		return nil
	}
	return map[string]string{"": strings.Join(blocks, "\n")}
}

func graftVitest(code, tests string) string {
	return strings.TrimRight(vitestBlock.ReplaceAllString(code, ""), "\n") + "\n\n" + vitestBlocksOf(tests)[""] + "\n"
}
