// Package check finds a project's checks, and knows which files a run must not bend to make them pass.
package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"loopagent/backend/system/textfile"
)

// Auto stands for the detected checks in a list of checks.
const Auto = "auto"

var makeTarget = regexp.MustCompile(`(?m)^(?:[\w.-]+[ \t]+)*(test|tests|check)(?:[ \t]+[\w.-]+)*[ \t]*:(?:[^=]|$)`)

// project looks at the top of a workspace.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		matches, _ := filepath.Glob(filepath.Join(escapeGlob(string(p)), name))
		return len(matches) > 0
	})
}

func escapeGlob(path string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path)
}

func (p project) read(names ...string) string {
	for _, name := range names {
		if doc, err := textfile.Read(filepath.Join(string(p), name)); err == nil {
			return doc.Text
		}
	}
	return ""
}

// Detect returns the commands that test the project at root. A Makefile's test target speaks for the whole project.
// installed reports whether a program is on the PATH.
func Detect(root string, installed func(program string) bool) []string {
	p := project(root)
	targets := makeTarget.FindAllStringSubmatch(p.read("GNUmakefile", "makefile", "Makefile"), -1)
	for _, wanted := range []string{"test", "tests", "check"} {
		if slices.ContainsFunc(targets, func(match []string) bool { return match[1] == wanted }) {
			return []string{"make " + wanted}
		}
	}
	checks := []string{}
	add := func(found bool, command string) {
		if found {
			checks = append(checks, command)
		}
	}
	add(p.has("go.mod"), "go test ./...")
	add(p.hasTestScript(), p.nodeRunner()+" test")
	add(p.hasPythonTests(), p.pythonRunner(installed))
	add(p.has("Cargo.toml"), "cargo test")
	add(p.has("pom.xml"), p.wrapper("mvnw", "mvn")+" -B -q test")
	add(p.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"), p.wrapper("gradlew", "gradle")+" test")
	return checks
}

func packageScripts(manifest string) map[string]string {
	var parsed struct {
		Scripts map[string]string `json:"scripts"`
	}
	_ = json.Unmarshal([]byte(manifest), &parsed)
	return parsed.Scripts
}

func (p project) hasTestScript() bool {
	script := packageScripts(p.read("package.json"))["test"]
	return script != "" && !strings.Contains(script, "no test specified")
}

func (p project) nodeRunner() string {
	manifest := p.read("package.json")
	for _, runner := range []struct{ name, lock string }{{"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}} {
		if p.has(runner.lock) || strings.Contains(manifest, `"`+runner.name+"@") {
			return runner.name
		}
	}
	return "npm"
}

func (p project) hasPythonTests() bool {
	return p.has("pytest.ini", "conftest.py", "test_*.py", "*_test.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py") ||
		strings.Contains(p.read("pyproject.toml"), "[tool.pytest") || strings.Contains(p.read("setup.cfg"), "[tool:pytest]")
}

// pythonRunner runs pytest as a module, which puts the project on the import path.
func (p project) pythonRunner(installed func(string) bool) string {
	for _, python := range []string{".venv/bin/python", "venv/bin/python", `.venv\Scripts\python.exe`, `venv\Scripts\python.exe`} {
		if _, err := os.Stat(filepath.Join(string(p), python)); err == nil {
			return python + " -m pytest -q"
		}
	}
	switch {
	case p.has("uv.lock") && installed("uv"):
		return "uv run pytest -q"
	case p.has("poetry.lock") && installed("poetry"):
		return "poetry run pytest -q"
	case installed("python3") && runtime.GOOS != "windows":
		return "python3 -m pytest -q"
	default:
		return "python -m pytest -q"
	}
}

func (p project) wrapper(script, program string) string {
	if !p.has(script) {
		return program
	}
	return "." + string(filepath.Separator) + script
}
