package check

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"loopagent/backend/base/lazy"
)

// maxSampled bounds the test files that are read to tell which runner they are written for.
const maxSampled = 20

var (
	// shallowPythonTests are enough to tell a Python project that has no manifest from a stray script.
	shallowPythonTests = []string{"test_*.py", "*_test.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py"}
	pythonManifests    = []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", "manage.py",
		"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "requirements/dev.txt", "requirements/test.txt"}
	writtenForPytest   = lazy.Compile(`(?m)^((import|from) pytest\b|(async )?def test|class Test\w*(\(\))?:)`)
	writtenForUnittest = lazy.Compile(`\bunittest\b|TestCase\b`)
	testPaths          = lazy.Compile(`(?m)^testpaths\s*=(.*(?:\n[ \t]+.*)*)`)
	mypyTargets        = lazy.Compile(`(?m)^(files|packages|modules)\s*=`)
)

func (p *part) findPython() {
	if !p.has(pythonManifests...) && !p.has(shallowPythonTests...) && !p.has("pytest.ini", "conftest.py", "*.py") {
		return
	}
	p.findPythonTests()
	hasTable := func(tool string) bool { return len(p.pick(toml.Unmarshal, "tool."+tool, "pyproject.toml")) > 0 }
	if hasTable("mypy") || p.has("mypy.ini", ".mypy.ini") || strings.Contains(p.read("setup.cfg"), "[mypy]") {
		arguments := " ."
		if hasTable("mypy.files") || hasTable("mypy.packages") || mypyTargets.MatchString(p.read("mypy.ini", ".mypy.ini")) {
			arguments = ""
		}
		p.advisePython("mypy", arguments, nothing)
	}
	if hasTable("pyright") || p.has("pyrightconfig.json") {
		p.advisePython("pyright", "", nothing)
	}
	if hasTable("ruff") || p.has("ruff.toml", ".ruff.toml") {
		p.advisePython("ruff", " check --no-fix .", everything)
	}
}

func (p *part) findPythonTests() {
	var files []string
	if p.has(pythonManifests...) || p.has(shallowPythonTests...) {
		files = p.filesLike("test_*.py", "*_test.py")
	}
	var sample string
	for _, file := range files[:min(len(files), maxSampled)] {
		sample += p.read(file) + "\n"
	}
	configured := p.has("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py") ||
		len(p.pick(toml.Unmarshal, "tool.pytest", "pyproject.toml")) > 0 || strings.Contains(p.read("setup.cfg"), "[tool:pytest]")
	usesPytest := configured || len(p.filesLike("conftest.py")) > 0 || writtenForPytest.MatchString(sample) ||
		slices.ContainsFunc(pythonManifests, func(name string) bool { return strings.Contains(p.read(name), "pytest") })
	discover, discoverable := p.unittestArguments(files)
	switch {
	case !usesPytest && p.has("manage.py") && len(files)+len(p.filesLike("tests.py")) > 0:
		p.test("python", p.python()+" manage.py test", nothing)
	case !usesPytest && discoverable && writtenForUnittest.MatchString(sample):
		p.test("python", p.python()+" -m unittest"+discover, nothing)
	case configured || len(files) > 0:
		// As a module, pytest has the project on its import path. A manager has installed the project.
		command := p.python() + " -m pytest -q"
		if manager := p.pythonManager(); p.virtualPython() == "" && manager != "" {
			command = manager + " run pytest -q"
		}
		p.test("python", command, p.pytestCollects)
	}
}

// pytestCollects reports whether pytest, started in this part, goes into another.
func (p *part) pytestCollects(inner *part) bool {
	paths := texts(slices.Concat(p.pick(toml.Unmarshal, "tool.pytest.ini_options.testpaths", "pyproject.toml"),
		p.pick(toml.Unmarshal, "tool.pytest.testpaths", "pyproject.toml")))
	if match := testPaths.FindStringSubmatch(p.read("pytest.ini", "tox.ini", "setup.cfg")); match != nil {
		paths = strings.Fields(match[1])
	}
	return len(paths) == 0 || slices.ContainsFunc(paths, func(dir string) bool {
		fixed, _, _ := strings.Cut(dir, "*")
		return isWithin(inner.below(p), fixed) || isWithin(dir, inner.below(p))
	})
}

// unittestArguments returns those with which unittest finds all the files. It enters only packages.
func (p *part) unittestArguments(files []string) (arguments string, ok bool) {
	starts := map[string]bool{}
	start, prefixed := ".", 0
	for _, file := range files {
		for start = path.Dir(file); start != "." && slices.Contains(p.files, start+"/__init__.py"); {
			start = path.Dir(start)
		}
		if starts[start] = true; strings.HasPrefix(path.Base(file), "test") {
			prefixed++
		}
	}
	word, ok := quoted(start)
	if start != "." {
		arguments = " -s " + word
	}
	if prefixed < len(files) {
		arguments += ` -p "*test*.py"`
	}
	if arguments != "" {
		arguments = " discover" + arguments
	}
	return arguments, ok && len(starts) == 1
}

func (p *part) virtualProgram(name string) string {
	return p.program(".venv/bin/"+name, "venv/bin/"+name, ".venv/Scripts/"+name+".exe", "venv/Scripts/"+name+".exe")
}

func (p *part) virtualPython() string { return p.virtualProgram("python") }

var pythonLocks = []struct{ manager, lock string }{
	{"uv", "uv.lock"}, {"poetry", "poetry.lock"}, {"pdm", "pdm.lock"}, {"pipenv", "Pipfile.lock"},
}

// pythonManager returns the installed program whose lock file the part has. A uv workspace has one for all.
func (p *part) pythonManager() string {
	for _, known := range pythonLocks {
		if (p.has(known.lock) || (known.manager == "uv" && p.nearest(known.lock) != nil)) && p.installed(known.manager) {
			return known.manager
		}
	}
	return ""
}

func (p *part) python() string {
	switch virtual, manager := p.virtualPython(), p.pythonManager(); {
	case virtual != "":
		return virtual
	case manager != "":
		return manager + " run python"
	case p.installed("python3") && runtime.GOOS != "windows":
		return "python3"
	}
	return "python"
}

// advisePython adds a tool that the project's environment has, or else the PATH.
func (p *part) advisePython(tool, arguments string, reach func(*part) bool) {
	switch virtual, manager := p.virtualProgram(tool), p.pythonManager(); {
	case virtual != "":
		p.advise(tool, virtual+arguments, reach)
	case manager != "" && p.virtualPython() == "" && p.locks(tool):
		p.advise(tool, manager+" run "+tool+arguments, reach)
	case p.installed(tool):
		p.advise(tool, tool+arguments, reach)
	}
}

func (p *part) locks(tool string) bool {
	for _, known := range pythonLocks {
		if above := p.nearest(known.lock); above != nil && strings.Contains(above.read(known.lock), `"`+tool+`"`) {
			return true
		}
	}
	return false
}
