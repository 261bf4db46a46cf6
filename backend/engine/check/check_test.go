//go:build unix

package check_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/engine/check"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

type files = map[string]string

func project(t *testing.T, content files) *folder.Folder {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my [project]")
	for name, text := range content {
		if err := textfile.Write(filepath.Join(root, name), []byte(text), ""); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.MkdirAll(root, 0o755)
	w, err := folder.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestEachKindOfProjectHasItsCheckDetected(t *testing.T) {
	const manifest = "\uFEFF" + `{"scripts": {"test": "vitest run"}}`
	for want, content := range map[string]files{
		"":                              {"Makefile": "test := x\nbuild:\n", "package.json": `{"scripts": {"test": "echo \"Error: no test specified\""}}`},
		"make test":                     {"Makefile": "check:\r\nlint test: build\r\n", "go.mod": ""},
		"go test ./...; npm test":       {"go.mod": "", "package.json": manifest},
		"pnpm test":                     {"package.json": manifest, "pnpm-lock.yaml": ""},
		"yarn test":                     {"package.json": manifest, "yarn.lock": ""},
		"python3 -m pytest -q":          {"tests/test_a.py": ""},
		".venv/bin/python -m pytest -q": {"pyproject.toml": "[tool.pytest.ini_options]", ".venv/bin/python": ""},
		"cargo test":                    {"Cargo.toml": ""},
		"mvn -B -q test":                {"pom.xml": ""},
		"./gradlew test":                {"build.gradle.kts": "", "gradlew": ""},
	} {
		var commands []string
		for _, found := range check.Find(project(t, content).Root(), func(string) bool { return true }) {
			commands = append(commands, found.Command)
		}
		if got := strings.Join(commands, "; "); got != want {
			t.Errorf("%v: %q, want %q", content, got, want)
		}
	}
}

func TestScriptsAreWhatAChecksVerdictRestsOn(t *testing.T) {
	w := project(t, files{
		"Makefile":     "include rules.mk\ntest:\n\t@./gate.sh\n\tpython app.py\n",
		"rules.mk":     "",
		"gate.sh":      ". \"$(dirname \"$0\")/asserts.sh\"\nsh greet.sh\n",
		"package.json": `{"scripts": {"start": "node server.js", "test": "CI=1 node harness.js"}}`,
		"app.py":       "", "greet.sh": "", "sub/my script.py": "", "out.txt": "",
		"deep/Makefile": "RUN := ./go.sh\nall: one\none: ; $(RUN)\n\tpython suite.py\nserve:\n\t./serve.sh\n",
		"deep/go.sh":    "sh inner.sh\n", "deep/inner.sh": "pytest\n", "deep/suite.py": "assert 1\n", "deep/serve.sh": "assert\n",
		"checkout.c": "",
	})
	for command, want := range map[string]string{
		"make test":                               "Makefile asserts.sh gate.sh rules.mk",
		"npm test":                                "harness.js package.json",
		"cd sub && python3 -u 'my script.py'":     "sub/my script.py",
		`env A=1 bash -c "python ` + "app.py\"":   "app.py",
		"python app.py | grep 5; grep x out.txt":  "",
		"make -C deep -j 2":                       "deep/Makefile deep/go.sh deep/inner.sh deep/suite.py",
		"python -W error app.py -m x":             "app.py",
		"bash -eo pipefail greet.sh | tee log":    "greet.sh",
		"bash -ec 'python < app.py'":              "app.py",
		"bash -n greet.sh; cc -c checkout.c":      "",
		"python app.py | diff -u - out.txt":       "out.txt",
		"sh greet.sh > got && cmp got out.txt":    "out.txt",
		"diff out.txt app.py":                     "",
		"sh later.sh":                             "later.sh",
		"python -m tox":                           "tox.py tox/__init__.py tox/__main__.py",
		"python '" + w.Root() + "/app.py' && ./a": "app.py",
	} {
		if got := strings.Join(check.Scripts(w, []string{command}), " "); got != want {
			t.Errorf("%s: %q, want %q", command, got, want)
		}
	}
}
