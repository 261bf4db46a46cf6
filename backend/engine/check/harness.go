package check

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"

	"loopagent/backend/base/change"
	"loopagent/backend/base/lazy"
)

var (
	// configuration matches the files that only a test runner, a task runner, a type check or a linter reads.
	configuration = lazy.Compile(`(?i)(^|/)(` +
		`conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|(site|user)customize\.py|\.coveragerc|` +
		`\.?mypy\.ini|pyrightconfig\.json|\.?ruff\.toml|\.flake8|` +
		`(jest|vitest|playwright|cypress|ava|karma|eslint)[.-]([\w-]+\.)?(config|conf|setup|workspace)\.[\w.]+|setuptests\.\w+|` +
		`\.(mocha|c8|nyc|tap|npm|yarn|eslint)rc[\w.]*|\.eslintignore|bunfig\.toml|biome\.jsonc?|tsconfig[\w.-]*\.json|` +
		`go\.work|\.golangci\.\w+|\.cargo/config(\.toml)?|nextest\.toml|` +
		`gradlew(\.bat)?|mvnw(\.cmd)?|maven\.config|junit-platform\.properties|testng\.xml|phpunit\.xml[\w.]*|\.rspec|` +
		`\.?justfile|taskfile\.ya?ml|rakefile)$`)
	// runnerModule matches what Python would import in place of a runner.
	runnerModule = lazy.Compile(`^(.*/)?(_?pytest|unittest|doctest|pluggy)(/__(init|main)__)?\.py$`)
)

func mayConfigure(rel string) bool {
	return configuration.MatchString(rel) || runnerModule.MatchString(rel) || isManifest(rel)
}

// configures reports whether a change alters how tests run.
func configures(v versions) bool {
	if shadow := runnerModule.FindStringSubmatch(v.Path); shadow != nil {
		return shadow[1] == "" || v.added() // deeper down, one that was there is a module of the product
	}
	read := settingsReader(v.Path)
	switch {
	case read == nil:
		return configuration.MatchString(v.Path)
	case !v.Before.Saved() || !v.After.Saved():
		return true
	case strings.HasSuffix(v.Path, "/go.mod") && (v.added() || v.After.Kind == change.Absent):
		return true // `go test ./...` stops at a module's edge
	}
	before, after := read(v.before, v.before), read(v.after, v.before)
	lost := slices.ContainsFunc(before.members, func(member string) bool { return !slices.Contains(after.members, member) })
	return lost || !maps.Equal(before.values, after.values)
}

// settings is the part of a manifest that says how tests run.
type settings struct {
	values map[string]string
	// members are the parts of a workspace. One more hides no test.
	members []string
}

// whole stands for a manifest that cannot be parsed, or of which every word counts.
func whole(text string) settings {
	if text == "" {
		return settings{}
	}
	return settings{values: map[string]string{"": text}}
}

// settingsReader returns nil for a file that is no manifest. A reader is also given the earlier version.
func settingsReader(rel string) func(text, earlier string) settings {
	switch name := path.Base(rel); name {
	case "package.json":
		return packageSettings
	case "deno.json", "deno.jsonc":
		return picking(parseJSON, "workspace", "tasks.test tasks.check tasks.lint test lint exclude compilerOptions")
	case "composer.json":
		return picking(parseJSON, "", "scripts.test")
	case "pnpm-workspace.yaml":
		return picking(yaml.Unmarshal, "packages", "scriptShell nodeOptions")
	case "pyproject.toml":
		return picking(toml.Unmarshal, "tool.uv.workspace.members", "tool.pytest tool.tox tool.coverage tool.mypy tool.pyright "+
			"tool.ruff tool.poe.tasks.test tool.pdm.scripts.test tool.hatch.envs.*.scripts project.entry-points.pytest11")
	case "Cargo.toml":
		return picking(toml.Unmarshal, "workspace.members", "lib.test lib.doctest lib.harness bin.test bin.harness "+
			"test.test test.harness test.path test.required-features package.autotests workspace.exclude workspace.default-members "+
			"profile.test profile.dev.debug-assertions profile.dev.overflow-checks")
	case "setup.cfg":
		return iniSettings
	case "go.mod":
		return moduleSettings
	case "pom.xml":
		return mavenSettings
	case "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts":
		return gradleSettings
	case "CMakeLists.txt", "meson.build":
		return func(text, _ string) settings { return whole(strings.Join(testStatement.FindAllString(text, -1), "\n")) }
	default:
		if strings.HasPrefix(name, "vite.config.") {
			return viteSettings
		}
		return nil
	}
}

func isManifest(rel string) bool { return settingsReader(rel) != nil }

func parseJSON(data []byte, into any) error {
	standard, err := hujson.Standardize(data)
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, into)
}

// picking returns a reader that takes the values at some dotted paths.
func picking(parse func([]byte, any) error, members, paths string) func(text, earlier string) settings {
	return func(text, _ string) settings {
		var document map[string]any
		if parse([]byte(text), &document) != nil {
			return whole(text)
		}
		found := settings{values: map[string]string{}, members: texts(pick(document, members))}
		for dotted := range strings.FieldsSeq(paths) {
			if values := pick(document, dotted); len(values) > 0 {
				found.values[dotted] = fmt.Sprintf("%#v", values) // which sorts a map's keys
			}
		}
		return found
	}
}

// pick returns the values at a dotted path. It looks into each element of a list, and "*" is any key.
func pick(value any, dotted string) (found []any) {
	key, rest, _ := strings.Cut(dotted, ".")
	switch value := value.(type) {
	case nil:
	case []any:
		for _, element := range value {
			found = append(found, pick(element, dotted)...)
		}
	case map[string]any:
		if dotted == "" {
			return []any{value}
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if key == name || key == "*" {
				found = append(found, pick(value[name], rest)...)
			}
		}
	default:
		if dotted == "" {
			return []any{value}
		}
	}
	return found
}

func texts(values []any) (found []string) {
	for _, value := range values {
		found = append(found, fmt.Sprint(value))
	}
	return found
}

var scriptWord = lazy.Compile(`[\w:.*-]+`)

// packageSettings takes the runners' keys, the scripts that were named like checks, and those that these run.
func packageSettings(text, earlier string) settings {
	found := picking(parseJSON, "workspaces", "jest mocha ava vitest tap jasmine c8 nyc eslintConfig eslintIgnore config wireit")(text, "")
	if found.values == nil || found.values[""] != "" {
		return found
	}
	scripts, queue := packageScripts(text), []string{"test"}
	for name := range packageScripts(earlier) {
		if testName.MatchString(name) {
			queue = append(queue, name)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for name, script := range scripts {
			matches, _ := path.Match(queue[0], name)
			if _, seen := found.values["scripts."+name]; seen || !matches || strings.Trim(queue[0], "*") == "" {
				continue
			}
			found.values["scripts."+name] = script
			queue = append(queue, "pre"+name, "post"+name)
			for _, word := range scriptWord.FindAllString(script, -1) {
				queue = append(queue, strings.TrimPrefix(word, "npm:"))
			}
		}
	}
	return found
}

var (
	checkSection  = lazy.Compile(`^\[(tool:pytest|pytest|tox:|testenv|coverage:|mypy|flake8)`)
	testStatement = lazy.Compile(`(?i)\w*test\w*\s*\([^)]*\)|add_subdirectory\([^)]*test[^)]*\)|subdir\([^)]*test[^)]*\)`)
	viteTestKey   = lazy.Compile(`\btest["']?\s*:|vitest`)
)

func iniSettings(text, _ string) settings {
	var kept []string
	inside := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "[") {
			inside = checkSection.MatchString(line)
		}
		if line = strings.TrimSpace(line); inside && line != "" {
			kept = append(kept, line)
		}
	}
	return whole(strings.Join(kept, "\n"))
}

func moduleSettings(text, _ string) settings {
	module, err := modfile.ParseLax("go.mod", []byte(text), nil)
	if err != nil {
		return whole(text)
	}
	var ignored []string
	for _, ignore := range module.Ignore {
		ignored = append(ignored, ignore.Path)
	}
	return whole(strings.Join(ignored, "\n"))
}

// viteSettings takes all of a configuration that Vitest reads, since it is a program.
func viteSettings(text, _ string) settings {
	if !viteTestKey.MatchString(text) {
		return settings{}
	}
	return whole(spelled(tokenize(text, curly)))
}

// gradleSettings takes all of a build script but its dependencies and its version, since it is a program.
func gradleSettings(text, _ string) settings {
	var kept []token
	tokens := withoutComments(tokenize(text, curly))
	for i := 0; i < len(tokens); i++ {
		switch next := spelled(tokens[i:min(i+2, len(tokens))]); next {
		case "dependencies {":
			i = closing(tokens, i+1)
		case "version =":
			i += 2
		default:
			kept = append(kept, tokens[i])
		}
	}
	return whole(spelled(kept))
}

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) String() string {
	return fmt.Sprint(e.XMLName.Local, "=", strings.TrimSpace(e.Text), e.Children)
}

var (
	mavenSetting = lazy.Compile(`(?i)^(skip|test[A-Z]|maven\.test|surefire|failsafe|argLine$|test$|groups$|excludedGroups$)`)
	mavenRunner  = lazy.Compile(`artifactId=maven-(surefire|failsafe)-plugin`)
)

func mavenSettings(text, _ string) settings {
	var project element
	if xml.Unmarshal([]byte(text), &project) != nil {
		return whole(text)
	}
	var kept, modules []string
	var visit func(element)
	visit = func(e element) {
		switch name := e.XMLName.Local; {
		case name == "dependencies":
		case name == "module":
			modules = append(modules, e.String())
		case mavenSetting.MatchString(name), name == "plugin" && mavenRunner.MatchString(e.String()):
			kept = append(kept, e.String())
		default:
			for _, child := range e.Children {
				visit(child)
			}
		}
	}
	visit(project)
	found := whole(strings.Join(kept, "\n"))
	found.members = modules
	return found
}
