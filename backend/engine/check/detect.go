// Package check finds a project's checks, and knows which files a run must not bend to make them pass.
package check

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"

	"loopagent/backend/base/lazy"
)

// Auto stands for the detected checks in a list of checks.
const Auto = "auto"

// maxDetected bounds the tests that Find returns, and the advisory checks too. The shallowest parts come first.
const maxDetected = 24

// Detected is a check that a project's files suggest. That of a part begins with `cd PART && `.
type Detected struct {
	Command string
	// Advisory marks a type check or linter, which counts only if it passed before.
	Advisory bool
}

// Find returns the checks of the project at root and of its parts, tests first.
// installed reports whether a program is on the PATH.
func Find(root string, installed func(program string) bool) []Detected {
	var tests, advisory []Detected
	for _, p := range survey(root, installed) {
		p.findTaskRunner()
		p.findGo()
		p.findScripts()
		p.findPython()
		p.findCargo()
		p.findJVM()
		for _, found := range p.found {
			if found.Advisory {
				advisory = append(advisory, found)
			} else {
				tests = append(tests, found)
			}
		}
	}
	return slices.Concat(tests[:min(len(tests), maxDetected)], advisory[:min(len(advisory), maxDetected)])
}

var (
	makeTarget = lazy.Compile(`(?m)^(?:[\w.-]+[ \t]+)*(test|tests|check)(?:[ \t]+[\w.-]+)*[ \t]*:(?:[^=]|$)`)
	// justRecipe matches a test recipe that needs no argument.
	justRecipe = lazy.Compile(`(?m)^@?test([ \t]+(\*\$?\w+|\+?\$?\w+=\S+))*[ \t]*:([^=]|$)`)
)

// findTaskRunner finds a test target, which speaks for all that lies in its folder.
func (p *part) findTaskRunner() {
	targets := makeTarget.FindAllStringSubmatch(p.read("GNUmakefile", "makefile", "Makefile"), -1)
	for _, wanted := range []string{"test", "tests", "check"} {
		if slices.ContainsFunc(targets, func(match []string) bool { return match[1] == wanted }) {
			p.test(allTests, "make "+wanted, everything)
		}
	}
	if justRecipe.MatchString(p.read("justfile", "Justfile", ".justfile")) && p.installed("just") {
		p.test(allTests, "just test", everything)
	}
	if len(p.pick(yaml.Unmarshal, "tasks.test", "Taskfile.yml", "Taskfile.yaml")) > 0 && p.installed("task") {
		p.test(allTests, "task test", everything)
	}
}

func (p *part) findGo() {
	if !p.has("go.mod") || (p.parent != nil && (!p.installed("go") || len(p.filesLike("*_test.go")) == 0)) {
		return
	}
	// Go refuses a module that the nearest go.work leaves out.
	if above := p.nearest("go.work"); above != nil {
		work, err := modfile.ParseWork("go.work", []byte(above.read("go.work")), nil)
		listed := func(use *modfile.Use) bool { return path.Join(above.rel, use.Path) == path.Clean(p.rel) }
		if err == nil && !slices.ContainsFunc(work.Use, listed) {
			return
		}
	}
	p.test("go", "go test ./...", nothing)
}

func (p *part) findCargo() {
	if !p.has("Cargo.toml") || (p.parent != nil && !p.installed("cargo")) {
		return
	}
	if len(p.pick(toml.Unmarshal, "workspace", "Cargo.toml")) == 0 {
		p.test("cargo", "cargo test", nothing)
		return
	}
	// A crate beneath a workspace is a member, unless it is excluded or a workspace itself.
	excluded := texts(p.pick(toml.Unmarshal, "workspace.exclude", "Cargo.toml"))
	p.test("cargo", "cargo test --workspace", func(inner *part) bool {
		return len(inner.pick(toml.Unmarshal, "workspace", "Cargo.toml")) == 0 &&
			!slices.ContainsFunc(excluded, func(folder string) bool { return isWithin(inner.below(p), folder) })
	})
}

func (p *part) findJVM() {
	for _, tool := range []struct{ program, wrapper, arguments, manifests string }{
		{"mvn", "mvnw", " -B -q test", "pom.xml"},
		{"gradle", "gradlew", " test", "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"},
	} {
		if !p.has(strings.Fields(tool.manifests)...) || (p.parent != nil && !p.has("src/test", "*/src/test")) {
			continue
		}
		if p.has(tool.wrapper) {
			p.test(tool.program, native("./"+tool.wrapper)+tool.arguments, everything)
		} else if p.parent == nil || p.installed(tool.program) {
			p.test(tool.program, tool.program+tool.arguments, everything)
		}
	}
}
