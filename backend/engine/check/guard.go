package check

import (
	"bytes"
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"loopagent/backend/base/change"
)

var (
	testFolder = regexp.MustCompile(`(?i)(^|/)(tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|fixtures|snapshots|e2e|cypress)/`)
	testFile   = regexp.MustCompile(`^(?i:tests?([_.-].*)?|test.*\.py|.*[_.-](tests?|spec|unittest)\.[\w.]+|(expected|golden).*|.*\.(snap|golden|expected|bats|feature))$` +
		`|^(Test[A-Z]\w*|\w+(Tests?|IT|Spec))\.(java|kt|cs|scala|groovy|php|swift|cpp)$`)
	runnerFile = regexp.MustCompile(`(?i)^((gnu)?makefile|.*\.mk|justfile|taskfile\.ya?ml|rakefile|cmakelists\.txt|meson\.build|` +
		`conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(site|user)customize\.py|(pytest|unittest)\.py|\.coveragerc|` +
		`(jest|vitest|vite|playwright|cypress|ava|karma)\.(config|conf|setup|workspace)\..*|setuptests\..*|\.mocharc.*|\.npmrc|\.yarnrc.*|tsconfig.*\.json|` +
		`pom\.xml|(build|settings)\.gradle(\.kts)?|gradlew(\.bat)?|mvnw(\.cmd)?|maven\.config|phpunit\.xml.*|\.rspec|nextest\.toml|\.golangci\..*|eslint\.config\..*|\.eslintrc.*)$`)
	// takesOver matches what makes a new file more than a test: it decides whether the others run, or what they call.
	takesOver = regexp.MustCompile(`func TestMain\(|os\.Exit\(0\)|os\._exit\(|def load_tests\(|sys\.modules\[|process\.exit\(0\)|` +
		`(?m)^(func init\(|setattr\(|[\w.]*TestCase\.\w+ *=|\w+(\.\w+)+ *= *(lambda\b|[\w.]*Mock\(|[a-z_]\w*$)|[\w.]*patch[.(].*\.start\(\))`)
	iniSection = regexp.MustCompile(`(?m)^\[.*$`)
)

// IsTest reports whether a path, relative to the workspace, is a test or a test's data.
func IsTest(rel string) bool {
	return testFolder.MatchString(rel) || testFile.MatchString(path.Base(rel))
}

// Guard tells which of a run's changes could bend the checks.
type Guard struct {
	// Scripts are the files that the checks run.
	Scripts []string
	// Content returns a version's bytes, or nothing. Keep saves new ones.
	Content func(change.Version) []byte
	Keep    func(data []byte, mode uint32) (change.Version, error)
	// Exists reports whether the workspace has a path.
	Exists func(rel string) bool
}

// Covers reports whether a path is a test, a test runner's configuration, or a script of the checks.
func (g Guard) Covers(rel string) bool {
	return IsTest(rel) || isRunnerFile(rel) || slices.Contains(g.Scripts, rel)
}

// Watches reports whether a change to a path is worth a closer look.
func (g Guard) Watches(rel string) bool {
	return g.Covers(rel) || isOldManifest(rel) || strings.HasSuffix(rel, ".rs")
}

func isRunnerFile(rel string) bool {
	return runnerFile.MatchString(path.Base(rel)) || strings.Contains("/"+rel, "/.cargo/config")
}

func isOldManifest(rel string) bool {
	return slices.Contains([]string{"package.json", "pyproject.toml", "setup.cfg", "Cargo.toml"}, path.Base(rel))
}

// Original returns the version with which the checks must pass too, if the change is to a guarded file. That is the
// file as it was; for a Rust file, today's code with the tests that it had. Adding a test is no such change.
func (g Guard) Original(c change.Change) (original change.Version, guarded bool, err error) {
	switch {
	case c.Before == c.After || c.OfFolder() || !g.Watches(c.Path):
		return original, false, nil
	case isOldManifest(c.Path):
		return c.Before, !reflect.DeepEqual(testSettings(c.Path, g.Content(c.Before)), testSettings(c.Path, g.Content(c.After))), nil
	case isRunnerFile(c.Path):
		return c.Before, true, nil
	case IsTest(c.Path):
		return c.Before, c.Before.Kind != change.Absent || g.bends(c), nil
	case slices.Contains(g.Scripts, c.Path):
		return c.Before, true, nil
	}
	_, oldTests := splitRustTests(g.Content(c.Before))
	code, newTests := splitRustTests(g.Content(c.After))
	if len(oldTests) == 0 || bytes.Equal(oldTests, newTests) {
		return original, false, nil
	}
	if c.After.Kind != change.File {
		return c.Before, true, nil
	}
	original, err = g.Keep(slices.Concat(code, []byte("\n"), oldTests), c.After.Mode)
	return original, true, err
}

// bends reports whether a new file among the tests changes what the others do. One that a check runs by name is the test itself.
func (g Guard) bends(c change.Change) bool {
	name := path.Base(c.Path)
	// Python finds a module beside the tests before the project's own.
	shadows := path.Ext(name) == ".py" && !testFile.MatchString(name) && name[0] != '_' && (g.Exists(name) || g.Exists("src/"+name))
	return shadows || (!slices.Contains(g.Scripts, c.Path) && takesOver.Match(g.Content(c.After)))
}

// Added reports whether a change adds a test that the checks can do without.
func (g Guard) Added(c change.Change) bool {
	return c.Before.Kind == change.Absent && c.After.Kind == change.File && IsTest(c.Path) && !slices.Contains(g.Scripts, c.Path)
}

var rustTests = regexp.MustCompile(`(?m)^#\[(cfg\(test\)|test)\]`)

func splitRustTests(source []byte) (code, tests []byte) {
	if at := rustTests.FindIndex(source); at != nil {
		return source[:at[0]], source[at[0]:]
	}
	return source, nil
}

// testSettings returns the parts of a manifest that say how tests run. A new dependency is not among them.
func testSettings(rel string, manifest []byte) map[string]any {
	settings := map[string]any{}
	if path.Base(rel) == "package.json" {
		var all map[string]any
		_ = json.Unmarshal(bytes.TrimPrefix(manifest, []byte("\uFEFF")), &all)
		for _, key := range []string{"scripts", "jest", "mocha", "ava", "vitest", "nyc", "c8", "workspaces"} {
			settings[key] = all[key]
		}
		return settings
	}
	text := string(manifest)
	headers := iniSection.FindAllStringIndex(text, -1)
	for i, header := range headers {
		end := len(text)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		name, body := strings.TrimSpace(text[header[0]:header[1]]), strings.TrimSpace(text[header[1]:end])
		decides := testWord.MatchString(name) || strings.Contains(body, "autotests") ||
			slices.ContainsFunc([]string{"tox", "coverage", "mypy", "ruff", "[lib]", "[bin]", "[workspace]"}, func(word string) bool { return strings.Contains(name, word) })
		if decides && !strings.Contains(name, "dependencies") {
			earlier, _ := settings[name].(string)
			settings[name] = earlier + body
		}
	}
	return settings
}
