package check

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/base/lazy"
)

// The jobs of a JavaScript or TypeScript project.
const (
	scriptTests = "script tests"
	scriptTypes = "script types"
	scriptLint  = "script lint"
)

func packageScripts(manifest string) map[string]string {
	var parsed struct {
		Scripts map[string]string `json:"scripts"`
	}
	_ = json.Unmarshal([]byte(manifest), &parsed)
	return parsed.Scripts
}

func (p *part) findScripts() {
	if p.has("package.json") && (p.parent == nil || p.hasDependenciesInstalled()) {
		p.findPackageScripts()
	}
	if p.has("deno.json", "deno.jsonc") && (p.parent == nil || p.installed("deno")) {
		p.findDeno()
	}
	if tsc := p.program("node_modules/.bin/tsc"); tsc != "" && p.has("tsconfig.json") {
		if len(p.pick(parseJSON, "references", "tsconfig.json")) > 0 {
			p.advise(scriptTypes, tsc+" -b --noEmit", p.isMember)
		} else {
			p.advise(scriptTypes, tsc+" --noEmit", nothing)
		}
	}
}

// hasDependenciesInstalled keeps a part that the person never set up from failing every run.
func (p *part) hasDependenciesInstalled() bool {
	needs := slices.Concat(p.pick(parseJSON, "dependencies.*", "package.json"),
		p.pick(parseJSON, "devDependencies.*", "package.json"))
	return len(needs) == 0 || p.workspace().has("node_modules", ".pnp.cjs")
}

func (p *part) findPackageScripts() {
	scripts, manager := packageScripts(p.read("package.json")), p.packageManager()
	if p.parent != nil && !p.installed(manager) {
		return
	}
	// A workspace's own script speaks for its members, and any script for a folder that it names.
	reach := func(name string) func(*part) bool {
		return func(inner *part) bool {
			words := strings.FieldsFunc(scripts[name], func(r rune) bool { return strings.ContainsRune(` ="';&()`, r) })
			return p.isMember(inner) || slices.ContainsFunc(words, func(word string) bool { return path.Clean(word) == inner.below(p) })
		}
	}
	switch script := scripts["test"]; {
	case script == "" || strings.Contains(script, "no test specified"):
		if manager == "bun" && p.hasScriptTests() {
			p.test(scriptTests, "bun test", everything)
		}
	case manager == "bun": // `bun test` would pass over the script
		p.test(scriptTests, "bun run test", reach("test"))
	default:
		p.test(scriptTests, manager+" test", reach("test"))
	}
	for _, name := range []string{"typecheck", "type-check", "check-types"} {
		if scripts[name] != "" {
			p.advise(scriptTypes, manager+" run "+name, reach(name))
		}
	}
	if scripts["lint"] != "" && !p.lintRewrites() {
		p.advise(scriptLint, manager+" run lint", reach("lint"))
	}
}

var rewriting = lazy.Compile(`(--|:)(fix|write|apply)\b`)

// lintRewrites reports whether the lint script, or one to which it may hand over, changes the person's files.
func (p *part) lintRewrites() bool {
	return rewriting.MatchString(packageScripts(p.read("package.json"))["lint"]) ||
		slices.ContainsFunc(p.inner, (*part).lintRewrites)
}

func (p *part) findDeno() {
	if len(p.pick(parseJSON, "tasks.test", "deno.json", "deno.jsonc")) > 0 {
		p.test(scriptTests, "deno task test", p.isMember)
	} else if p.hasScriptTests() {
		p.test(scriptTests, "deno test -A", everything)
	}
	if p.installed("deno") {
		p.advise(scriptLint, "deno lint", everything)
	}
}

func (p *part) hasScriptTests() bool {
	return len(p.filesLike("*[._]test.[jt]s", "*[._]test.[jt]sx", "*[._]spec.[jt]s", "*[._]spec.[jt]sx", "test.[jt]s")) > 0
}

// workspace returns the part of which this package is a member, or else the package itself.
func (p *part) workspace() *part {
	for above := p.parent; above != nil; above = above.parent {
		if above.isMember(p) {
			return above
		}
	}
	return p
}

func (p *part) isMember(inner *part) (member bool) {
	for _, pattern := range texts(slices.Concat(
		p.pick(parseJSON, "workspaces", "package.json"), p.pick(parseJSON, "workspaces.packages", "package.json"),
		p.pick(yaml.Unmarshal, "packages", "pnpm-workspace.yaml"), p.pick(parseJSON, "workspace", "deno.json", "deno.jsonc"),
	)) {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matches, _ := doublestar.Match(path.Clean(pattern), inner.below(p)); matches {
			member = !negated
		}
	}
	return member
}

func (p *part) packageManager() string {
	top := p.workspace()
	declared, _, _ := strings.Cut(strings.Join(texts(top.pick(parseJSON, "packageManager", "package.json")), ""), "@")
	switch {
	case slices.Contains(packageManagers, declared):
		return declared
	case top.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case top.has("bun.lock", "bun.lockb", "bunfig.toml") && p.installed("bun"):
		return "bun"
	case top.has("yarn.lock"):
		return "yarn"
	}
	return "npm"
}

var (
	packageManagers = []string{"npm", "pnpm", "yarn", "bun"}
	// takesValue lists the managers' words that are followed by something other than a script.
	takesValue = []string{"--prefix", "-C", "--dir", "--cwd", "--filter", "-F", "--workspace", "workspace", "--loglevel"}
)

// RunsPackageTest reports whether a command runs a package's `test` script, which may watch unless CI is set.
func RunsPackageTest(command string) (runs bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return callsPackageTest(strings.Fields(command))
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			runs = runs || callsPackageTest(words(call.Args...))
		}
		return !runs
	})
	return runs
}

func callsPackageTest(args []string) bool {
	for len(args) > 0 && (launcher.MatchString(args[0]) || args[0] == "corepack") {
		args = args[1:]
	}
	if len(args) == 0 {
		return false
	}
	manager := strings.TrimSuffix(strings.TrimSuffix(path.Base(args[0]), ".cmd"), ".exe")
	if !slices.Contains(packageManagers, manager) {
		return false
	}
	afterRun := false
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(takesValue, arg) || (arg == "-w" && manager == "npm"):
			i++
		case arg == "run" || arg == "run-script":
			afterRun = true
		case strings.HasPrefix(arg, "-") || arg == "workspaces" || arg == "foreach" || arg == "recursive":
		case afterRun || manager == "yarn":
			return arg == "test"
		default: // `bun test` is Bun's own runner
			return manager != "bun" && (arg == "test" || arg == "t" || arg == "tst")
		}
	}
	return false
}
