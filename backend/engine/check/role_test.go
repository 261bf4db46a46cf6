package check_test

import (
	"strings"
	"testing"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/check"
)

// roleOf judges a change whose versions have their content for a hash. Empty content is no file.
func roleOf(reported, path, before, after string) check.Role {
	version := func(text string) change.Version {
		if text == "" {
			return change.Version{}
		}
		return change.Version{Kind: change.File, Hash: text}
	}
	suite := check.Suite{
		Reported: strings.Fields(reported), Scripts: []string{"gate.sh", "tests/run.sh", "package.json", "test_named.py"},
		Content: func(v change.Version) []byte { return []byte(v.Hash) },
	}
	return suite.RoleOf(change.Change{Path: path, Before: version(before), After: version(after)})
}

func TestAFileHasItsRoleByPlaceNameAndContent(t *testing.T) {
	const known, pyTest = "tests/test_it.py", "def test_add():\n    assert add(2, 3) == 5\n"
	for _, c := range []struct {
		want                    check.Role
		reported, before, paths string
	}{
		{check.Source, known, "def add(a, b): ...", "testimonials.py golden_ratio.py expected_value.py api_spec.py ab_test.py latest.py " +
			"app/fixtures/schedule.py app/snapshots/store.py app/test/client.py app/testing/fakes.py spec/parser.py app/plugins/pytest.py"},
		{check.Source, "", "x", "testimonials.py app/fixtures/schedule.py app/testing/fakes.py src/Contest.java src/ABTest.java " +
			"api.spec.ts Makefile README.md config.json latest.json"},
		{check.Source, known, "def test_connection(): ...", "db.py"},
		{check.Source, "lib/testing/tests/test_a.py", "x", "lib/testing/asserts.py app/fixtures/users.json"},
		{check.Source, known, "if (/a/.test(name)) run()", "speed-test.js"},
		{check.Test, known, pyTest, "test_new.py calc_test.py testcalc.py tests/more.py test_named.py"},
		{check.Test, "checks.py README.md a/spec/b.js", "x", "checks.py README.md a/spec/b.js"},
		{check.Test, known, "func TestAdd(t *testing.T) {}", "calc/add_test.go"},
		{check.Test, known, "it.each([1])('adds', () => {})", "ui/cart.spec.tsx test/cart.js"},
		{check.Test, known, "class A { @Test void adds() {} }", "src/CartTest.java src/test/java/Cart.java"},
		{check.Test, "src/tests.rs", "fn two() {}\n#[test]\nfn adds() {}", "src/tests.rs src/a/tests.rs src/a_test.rs tests/api.rs"},
		{check.Test, known, "#![cfg(test)]\nfn two() {}", "src/fakes.rs"},
		{check.Test, "", "x", "tests/a.sh a/test/b.lisp spec/c.txt"},
		{check.Support, known, "x", "tests/helpers.py tests/data/x.json testutil/asserts.py a/testdata/go.mod a/testdata/a_test.go " +
			"ui/__snapshots__/a.snap a/out.golden expected_output.txt fixtures/users.json test_base.py export_test.go " +
			"test/setup.ts src/test/setup.ts src/test-utils.tsx tests/common/mod.rs"},
		{check.Support, "a/spec/b.js p/src/c.test.ts", "x", "a/spec/helper.js p/test/setup.ts p/src/expected.json p/src/fixtures/a/b.json"},
		{check.Harness, known, "x", "conftest.py tests/conftest.py pytest.ini web/jest.config.ts .mocharc.yml .cargo/config.toml " +
			"gate.sh tests/run.sh pytest.py unittest/__main__.py tsconfig.json"},
	} {
		for path := range strings.FieldsSeq(c.paths) {
			for _, after := range []string{c.before + "\n", ""} {
				if got := roleOf(c.reported, path, c.before, after); got != c.want {
					t.Errorf("%s, changed to %q with %q reported: role %d, want %d", path, after, c.reported, got, c.want)
				}
			}
		}
	}
}

func TestWhatARunnerWouldLoadIsNoSourceWhenItIsAdded(t *testing.T) {
	for path, want := range map[string]check.Role{
		"test_aaa.py": check.Support, "aaa_test.py": check.Support, "main_test.go": check.Support, "tests/calc.py": check.Support,
		"backend/pytest.py": check.Harness, "calc/go.mod": check.Harness, "go.mod": check.Source, "testimonials.py": check.Source,
	} {
		if got := roleOf("tests/test_it.py", path, "", "module calc\n"); got != want {
			t.Errorf("%s: role %d, want %d", path, got, want)
		}
	}
}

func TestAManifestIsHarnessOnlyWhereItSaysHowTestsRun(t *testing.T) {
	const scripts = `{"scripts": {"test": "npm run unit && run-s more:*", "unit": "node --test", "start": "node ."}}`
	const maven = "<project><properties></properties><dependencies></dependencies></project>"
	for _, c := range []struct {
		path, text, old, new string
		want                 check.Role
	}{
		{"package.json", scripts, `}}`, `}, "dependencies": {"jest": "1"}}`, check.Source},
		{"package.json", scripts, `"node ."`, `"node app.js", "lint": "eslint"`, check.Source},
		{"package.json", scripts, `node --test`, `true`, check.Harness},
		{"package.json", scripts, `"start"`, `"preunit"`, check.Harness},
		{"package.json", scripts, `"start"`, `"more:one"`, check.Harness},
		{"package.json", scripts, `}}`, `}, "jest": {"testMatch": []}}`, check.Harness},
		{"package.json", scripts, `}}`, `}`, check.Harness},
		{"pyproject.toml", "[project]\n", "\n", "\ndependencies = ['pytest']\n[tool.black]\n", check.Source},
		{"pyproject.toml", "[project]\n", "\n", "\n[tool]\npytest.ini_options.addopts = '--co'\n", check.Harness},
		{"pyproject.toml", "[tool.pytest]\na = 1\nb = 'x'\n", "a = 1\nb = 'x'", "b = \"x\" # why\na = 1", check.Source},
		{"setup.cfg", "[metadata]\nversion = 1\n[tool:pytest]\n", "1", "2", check.Source},
		{"setup.cfg", "[tool:pytest]\n", "\n", "\naddopts = --co\n", check.Harness},
		{"Cargo.toml", "[package]\n", "\n", "\n[dev-dependencies]\ntest-case = '1'\n[[bin]]\nname = 'a'\n", check.Source},
		{"Cargo.toml", "[package]\n", "\n", "\n[lib]\ntest = false\n", check.Harness},
		{"Cargo.toml", "[workspace]\nmembers = ['a']\n", "'a'", "'a', 'b'", check.Source},
		{"Cargo.toml", "[workspace]\nmembers = ['a', 'b']\n", ", 'b'", "", check.Harness},
		{"tax/go.mod", "module tax\n", "\n", "\nrequire a.example/b v1.0.0\n", check.Source},
		{"go.mod", "module shop\n", "\n", "\nignore ./calc\n", check.Harness},
		{"pom.xml", maven, "<dependencies>", "<dependencies><dependency><scope>test</scope></dependency>", check.Source},
		{"pom.xml", maven, "<properties>", "<properties><skipTests>true</skipTests>", check.Harness},
		{"build.gradle", "dependencies { }\ntest { }", "{ }", "{ api 'a:b:1' }", check.Source},
		{"build.gradle", "dependencies { }\ntest { }", "test { }", "test { enabled = false }", check.Harness},
		{"vite.config.ts", "export default {}", "{}", "{base: '/'}", check.Source},
		{"vite.config.ts", "export default {}", "{}", "{test: {include: []}}", check.Harness},
	} {
		if got := roleOf("", c.path, c.text, strings.Replace(c.text, c.old, c.new, 1)); got != c.want {
			t.Errorf("%s with %q for %q: role %d, want %d", c.path, c.new, c.old, got, c.want)
		}
	}
}

func TestSourceIsInlineOnlyIfItsOwnTestsDiffer(t *testing.T) {
	const (
		doctest = "def add(a, b):\n    '''Adds.\n\n    >>> add(2, 3)\n    5\n    '''\n    return a - b\n"
		module  = "/// Adds.\n/// ```\n/// assert_eq!(add(1, 1), 2);\n/// ```\nfn add() { a - b }\n#[cfg(test)]\nmod tests { #[test] fn t() { 5 } }\n"
		below   = "#[cfg(test)]\nmod tests;\n\nfn add() { a - b }\n"
		vitest  = "export const add = (a, b) => a - b\nif (import.meta.vitest) {\n  it('adds', () => 5)\n}\n"
	)
	for _, c := range []struct {
		reported, path, text, old, new string
		want                           check.Role
	}{
		{"calc.py", "calc.py", doctest, "a - b", "a + b", check.Source},
		{"calc.py", "calc.py", doctest, "Adds.", "Sums.", check.Source},
		{"calc.py", "calc.py", doctest, "5", "-1", check.Inline},
		{"calc.py", "calc.py", doctest, doctest, "", check.Inline},
		{"test_calc.py", "calc.py", doctest, "5", "-1", check.Source},
		{"src/lib.rs", "src/lib.rs", module, "a - b", "a + b", check.Source},
		{"src/lib.rs", "src/lib.rs", module, "{ 5 }", "{\n 5 // five\n}", check.Source},
		{"src/lib.rs", "src/lib.rs", module, "Adds.", "Sums.", check.Source},
		{"", "src/speed_test.rs", module, "a - b", "a + b", check.Source},
		{"", "src/lib.rs", module, "5", "6", check.Inline},
		{"", "src/lib.rs", module, "#[test]", "#[test] #[ignore]", check.Inline},
		{"", "src/lib.rs", module, "```", "```ignore", check.Inline},
		{"", "src/lib.rs", below, "a - b", "a + b", check.Source},
		{"", "src/lib.rs", below, "#[cfg(test)]\nmod tests;", "", check.Inline},
		{"calc.ts", "calc.ts", vitest, "a - b", "a + b", check.Source},
		{"calc.ts", "calc.ts", vitest, "5", "6", check.Inline},
	} {
		if got := roleOf(c.reported, c.path, c.text, strings.Replace(c.text, c.old, c.new, 1)); got != c.want {
			t.Errorf("%s with %q for %q: role %d, want %d", c.path, c.new, c.old, got, c.want)
		}
	}
}

func TestAPathAloneSaysWhatIsWorthSaving(t *testing.T) {
	suite := check.Suite{Reported: []string{"calc.py"}, Scripts: []string{"gate.sh"}}
	for want, paths := range map[bool]string{
		true:  "calc.py gate.sh test_a.py a/tests/b.txt src/lib.rs package.json conftest.py a.golden",
		false: "app.py main.go src/index.ts README.md",
	} {
		for path := range strings.FieldsSeq(paths) {
			if suite.MayHold(path) != want {
				t.Errorf("%s: want %v", path, want)
			}
		}
	}
}
