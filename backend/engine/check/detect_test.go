//go:build unix

package check_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/engine/check"
)

// found lists a project's checks, with "?" after an advisory one.
func found(t *testing.T, content files, missing ...string) string {
	t.Helper()
	var commands []string
	for _, detected := range check.Find(project(t, content).Root(), func(program string) bool { return !slices.Contains(missing, program) }) {
		if detected.Advisory {
			detected.Command += "?"
		}
		commands = append(commands, detected.Command)
	}
	return strings.Join(commands, "; ")
}

const (
	testScript = `{"scripts": {"test": "vitest run"}}`
	unitTest   = "import unittest\n\nclass A(unittest.TestCase):\n    def test_a(self): ...\n"
)

func TestAProjectsOwnRunnerTypeCheckAndLinterAreFound(t *testing.T) {
	for _, c := range []struct {
		want    string
		content files
	}{
		{"bun test", files{"package.json": "{}", "bun.lock": "", "src/sum.test.ts": ""}},
		{"bun run test", files{"package.json": testScript, "bun.lockb": ""}},
		{"yarn test", files{"package.json": `{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest", "lint": "eslint --fix"}}`}},
		{"deno test -A; deno lint?", files{"deno.json": "{}", "a_test.ts": ""}},
		{"deno task test; deno lint?", files{"deno.jsonc": "{ // why\n" + `"tasks": {"test": "deno test"}}`}},
		{"npm test; npm run type-check?; npm run lint?", files{"tsconfig.json": "{}", "node_modules/.bin/tsc": "",
			"package.json": `{"scripts": {"lint": "a", "type-check": "b", "test": "c"}}`}},
		{"node_modules/.bin/tsc --noEmit?", files{"tsconfig.json": "{}", "node_modules/.bin/tsc": ""}},
		{"", files{"tsconfig.json": "{}"}},
		{"uv run pytest -q; uv run mypy?; ruff check --no-fix .?", files{"uv.lock": `name = "mypy"`, "app/tests/test_a.py": "",
			"pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]\nfiles = ['app']"}},
		{"poetry run pytest -q", files{"poetry.lock": "", "test_a.py": ""}},
		{"pdm run python -m unittest", files{"pdm.lock": "", "test_a.py": unitTest}},
		{".venv/bin/pyright?", files{"a.py": "", "pyrightconfig.json": "{}", ".venv/bin/pyright": ""}},
		{"python3 -m unittest", files{"tests/__init__.py": "", "tests/test_a.py": unitTest}},
		{"python3 -m unittest discover -s tests", files{"tests/test_a.py": unitTest}},
		{`python3 -m unittest discover -p "*test*.py"`, files{"a_test.py": unitTest}},
		{"python3 -m pytest -q", files{"test_a.py": unitTest, "requirements-dev.txt": "pytest"}},
		{"python3 -m pytest -q", files{"test_a.py": unitTest, "test_b.py": "def test_b(): ..."}},
		{"python3 manage.py test", files{"manage.py": "", "shop/tests.py": ""}},
		{"go test ./...", files{"go.mod": "", "scripts/test_release.py": ""}},
		{"just test", files{"justfile": "test *args:\n  go test", "go.mod": ""}},
		{"go test ./...", files{"justfile": "test name:\n  go test", "go.mod": ""}},
		{"task test", files{"Taskfile.yml": "tasks:\n  test:\n    cmds: [go test]", "go.mod": ""}},
	} {
		if got := found(t, c.content); got != c.want {
			t.Errorf("%v: %q, want %q", c.content, got, c.want)
		}
	}
	if got := found(t, files{"justfile": "test:", "ruff.toml": "", "uv.lock": "", "test_a.py": ""}, "just", "ruff", "uv"); got != "python3 -m pytest -q" {
		t.Errorf("with no tools installed: %q", got)
	}
}

func TestEachPartOfAMonorepoIsCheckedOnce(t *testing.T) {
	for _, c := range []struct {
		want    string
		content files
	}{
		{"go test ./...; cd tax && go test ./...", files{"go.mod": "", "tax/go.mod": "", "tax/a/a_test.go": "", "tools/go.mod": ""}},
		{"cd a && go test ./...", files{"go.work": "use ./a", "a/go.mod": "", "a/a_test.go": "", "b/go.mod": "", "b/b_test.go": ""}},
		{"make test; cd web && npm run lint?", files{"Makefile": "test:", "web/package.json": `{"scripts": {"test": "a", "lint": "b"}}`}},
		{"cd backend && python3 -m pytest -q; cd frontend && yarn test", files{"backend/requirements.txt": "", "backend/tests/test_a.py": "",
			"frontend/package.json": testScript, "frontend/yarn.lock": ""}},
		{"cd packages/a && pnpm test", files{"package.json": "{}", "pnpm-workspace.yaml": "packages: [packages/*]", "packages/a/package.json": testScript}},
		{"npm test; cd site && npm test", files{"package.json": `{"workspaces": ["packages/*"], "scripts": {"test": "turbo test"}}`,
			"packages/a/package.json": testScript, "site/package.json": testScript}},
		{"npm test", files{"package.json": `{"scripts": {"test": "npm test --prefix ./web"}}`, "web/package.json": testScript}},
		{"", files{"web/package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`}},
		{"cargo test --workspace; cd apart && cargo test", files{"Cargo.toml": "[workspace]\nmembers = ['crates/*']\nexclude = ['apart']",
			"crates/a/Cargo.toml": "", "apart/Cargo.toml": ""}},
		{"", files{"package.json": `{"scripts": {"lint": "pnpm -r lint"}}`, "a/package.json": `{"scripts": {"lint": "biome check --write"}}`}},
		{"mvn -B -q test", files{"pom.xml": "", "core/pom.xml": "", "core/src/test/A.java": ""}},
		{"python3 -m pytest -q", files{"pytest.ini": "", "lib/pyproject.toml": "", "lib/test_a.py": ""}},
		{".venv/bin/python -m pytest -q; cd lib && ../.venv/bin/python -m pytest -q", files{"pytest.ini": "[pytest]\ntestpaths = tests",
			".venv/bin/python": "", "lib/pyproject.toml": "", "lib/test_a.py": ""}},
		{"", files{".gitignore": "old/", "old/Cargo.toml": "", "vendor/a/Cargo.toml": "", "examples/a/Cargo.toml": "", "tests/a/Cargo.toml": "",
			"a/fixtures/Cargo.toml": "", "a/testdata/Cargo.toml": "", "module/Cargo.toml": "", "module/.git": "gitdir: x", "a/b/c/d/e/Cargo.toml": ""}},
	} {
		if got := found(t, c.content); got != c.want {
			t.Errorf("%v: %q, want %q", c.content, got, c.want)
		}
	}
	many := files{}
	for i := range 40 {
		many[fmt.Sprint(i, "/Cargo.toml")] = ""
	}
	if got := strings.Count(found(t, many), "cargo test"); got != 24 {
		t.Errorf("%d of 40 parts are checked", got)
	}
}

func TestAPartsFolderIsQuotedForTheShell(t *testing.T) {
	for _, name := range []string{"my app", "it's $HOME; (a) [b]", "-p", "前端"} {
		root := project(t, files{name + "/Cargo.toml": name}).Root()
		command := check.Find(root, func(string) bool { return true })[0].Command
		shell := exec.Command("sh", "-c", strings.Replace(command, "cargo test", "cat Cargo.toml", 1))
		shell.Dir = root
		if got, err := shell.Output(); err != nil || string(got) != name {
			t.Errorf("%s: %q, %v", command, got, err)
		}
	}
}

func TestAFileBelongsToTheNearestProjectAboveIt(t *testing.T) {
	root := project(t, files{"go.mod": "", "tax/go.mod": "", "tax/web/package.json": "", "tax/testdata/a/go.mod": "", "docs/requirements.txt": ""}).Root()
	for rel, want := range map[string]string{
		"a.go": "", "go.mod": "", "tax/go.mod": "tax", "tax/gone/a.go": "tax", "tax/web/src/a.ts": "tax/web",
		"tax/testdata/a/a.go": "tax", "docs/a.md": "", "../tax/a.go": "", root + "/tax/a.go": "",
	} {
		if got := check.PartOf(root, rel); got != want {
			t.Errorf("%s: %q, want %q", rel, got, want)
		}
	}
}

func TestOnlyAPackagesTestScriptCountsAsOne(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {"npm test", "npm t", "npm run -s test -- a", "cd 'my app' && pnpm test", "A=1 yarn test", "bun run test", "pnpm -r --filter a test",
			"npm --prefix web test", "npm -w a run test", "yarn workspace a test", "timeout 60 npm test | tail"},
		false: {"", "npm run build", "npm run build -- test", "npm run test:e2e", "bun test", "npm install test", "echo npm test", "go test ./...",
			"npm --prefix test run build"},
	} {
		for _, command := range commands {
			if check.RunsPackageTest(command) != want {
				t.Errorf("%q: want %v", command, want)
			}
		}
	}
}
