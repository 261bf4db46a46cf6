package proc

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// toolchains finds where package managers keep their downloads, for one command line. Only the person's own variables
// and settings can move a cache: a project's could open any folder.
type toolchains struct {
	env       []string
	line, dir string
}

// cache is the folders that some programs need.
type cache struct {
	programs string
	folders  []string
}

// caches returns the package caches. Those of a program that is installed or named are made if they are missing,
// because it could not make them from inside. Folders of programs (~/go/bin, ~/.cargo/bin) stay closed.
func (t toolchains) caches() (open []string) {
	if t.home() == "" {
		return nil
	}
	links := resolver{}
	for _, cache := range t.table() {
		used := slices.ContainsFunc(strings.Fields(cache.programs), t.uses)
		for _, folder := range cache.folders {
			if !filepath.IsAbs(folder) || within(links.of(folder), links.of(t.home())) {
				continue
			}
			if used {
				_ = os.MkdirAll(folder, 0o755)
			}
			open = append(open, links.of(folder))
		}
	}
	if t.uses("cargo") {
		open = append(open, lockFiles(t.cargoHome(), ".package-cache", ".package-cache-mutate")...)
	}
	if t.uses("uv") || t.uses("uvx") { // uvx locks the folder of installed tools, even to run one from its cache
		tools := cmp.Or(t.get("UV_TOOL_DIR"), filepath.Join(cmp.Or(t.get("XDG_DATA_HOME"), t.home(".local", "share")), "uv", "tools"))
		_ = os.MkdirAll(tools, 0o755)
		open = append(open, lockFiles(tools, ".lock", ".gitignore")...)
	}
	return open
}

func (t toolchains) table() []cache {
	in, get, join := t.home, t.get, filepath.Join
	config := cmp.Or(get("XDG_CONFIG_HOME"), in(".config"))
	data := cmp.Or(get("XDG_DATA_HOME"), in(".local", "share"))
	general := []string{cmp.Or(get("XDG_CACHE_HOME"), in(".cache"))}
	goEnv := cmp.Or(get("GOENV"), join(config, "go", "env"))
	if runtime.GOOS == "darwin" {
		general = append(general, in("Library", "Caches"))
		goEnv = cmp.Or(get("GOENV"), in("Library", "Application Support", "go", "env"))
	}
	goVariable := func(name string) string { return cmp.Or(get(name), t.setting(name, goEnv)) }
	goPath := append(filepath.SplitList(goVariable("GOPATH")), in("go"))[0]
	yarn := cmp.Or(get("YARN_GLOBAL_FOLDER"), t.setting("globalFolder", in(".yarnrc.yml")), in(".yarn", "berry"))
	if get("XDG_DATA_HOME") != "" && yarn == in(".yarn", "berry") {
		yarn = join(data, "yarn", "berry")
	}
	bun := cmp.Or(get("BUN_INSTALL_CACHE_DIR"), join(cmp.Or(get("BUN_INSTALL"), in(".bun")), "install", "cache"))
	account := t.home() // Java takes its home from the account, whatever HOME says
	if person, err := user.Current(); err == nil {
		account = person.HomeDir
	}
	maven := join(account, ".m2", "repository")
	if match := mavenRepository.FindStringSubmatch(get("MAVEN_OPTS") + " " + get("MAVEN_ARGS")); match != nil {
		maven = match[1]
	}
	table := []cache{
		{"sh", append(general, get("COREPACK_HOME"), get("PLAYWRIGHT_BROWSERS_PATH"))},
		{"go", []string{join(goPath, "pkg"), goVariable("GOMODCACHE"), goVariable("GOCACHE"), goVariable("GOTMPDIR")}},
		{"npm npx", []string{cmp.Or(t.npmVariable("npm", "cache"), t.setting("cache", t.npmrc()), in(".npm"))}},
		{"pnpm", []string{
			cmp.Or(t.chosenPnpmStore(), t.usualPnpmStore()), t.npmVariable("pnpm", "cache_dir"),
			join(t.pnpmHome(), ".tools"), join(t.pnpmHome(), "package-manager-store"),
			join(cmp.Or(get("XDG_STATE_HOME"), in(".local", "state")), "pnpm"),
		}},
		{"yarn", []string{yarn, get("YARN_CACHE_FOLDER"), t.setting("cache-?folder", in(".yarnrc"), in(".yarnrc.yml"))}},
		{"bun bunx", []string{bun}},
		{"pip pip3", []string{get("PIP_CACHE_DIR"), t.setting("cache-dir", join(config, "pip", "pip.conf"), in(".pip", "pip.conf"))}},
		{"uv uvx", []string{
			get("UV_CACHE_DIR"), t.setting("cache-dir", join(config, "uv", "uv.toml")),
			cmp.Or(get("UV_PYTHON_INSTALL_DIR"), join(data, "uv", "python")),
		}},
		{"cargo", []string{join(t.cargoHome(), "registry"), join(t.cargoHome(), "git"), get("CARGO_TARGET_DIR")}},
		{"mvn mvnw java", []string{
			maven, t.setting("<localRepository", join(account, ".m2", "settings.xml")),
			join(cmp.Or(get("MAVEN_USER_HOME"), in(".m2")), "wrapper"),
		}},
		{"gradle gradlew java", []string{cmp.Or(get("GRADLE_USER_HOME"), join(account, ".gradle"))}},
	}
	if runtime.GOOS == "darwin" {
		table = append(table, cache{"xcodebuild swift", []string{
			in("Library", "Developer", "Xcode", "DerivedData"), in("Library", "org.swift.swiftpm"),
		}})
	}
	return table
}

var mavenRepository = regexp.MustCompile(`-Dmaven\.repo\.local=(\S+)`)

func (t toolchains) get(name string) string { return lookup(t.env, name) }

func (t toolchains) home(parts ...string) string {
	return filepath.Join(append([]string{t.get("HOME")}, parts...)...)
}

func (t toolchains) cargoHome() string { return cmp.Or(t.get("CARGO_HOME"), t.home(".cargo")) }

func (t toolchains) npmrc() string {
	return cmp.Or(t.npmVariable("npm", "userconfig"), t.home(".npmrc"))
}

func (t toolchains) npmVariable(program, key string) string {
	name := program + "_config_" + key
	return cmp.Or(t.get(name), t.get(strings.ToUpper(name)))
}

func (t toolchains) names(program string) bool {
	return slices.Contains(strings.FieldsFunc(t.line, func(r rune) bool { return r < 'a' || r > 'z' }), program)
}

func (t toolchains) uses(program string) bool {
	_, err := lookPath(program, "", t.env)
	return err == nil || t.names(program)
}

// setting reads a path from the first file that gives one, be it INI, TOML, YAML or XML. key is a regular expression.
func (t toolchains) setting(key string, files ...string) string {
	for _, file := range files {
		text := smallFile(file)
		if text == "" {
			continue
		}
		if match := regexp.MustCompile(`(?im)^\s*` + key + `[ \t=:>]+["']?([^"'<\r\n]+)`).FindStringSubmatch(text); match != nil {
			path := strings.TrimSpace(strings.ReplaceAll(match[1], "${user.home}", "~"))
			if rest, ok := strings.CutPrefix(path, "~"); ok {
				return t.home(rest)
			}
			return os.Expand(path, t.get)
		}
	}
	return ""
}

// lockFiles makes and returns the files that a program locks in a folder that stays closed.
func lockFiles(home string, names ...string) []string {
	var locks []string
	for _, name := range names {
		path := filepath.Join(home, name)
		if file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o644); err == nil {
			_ = file.Close()
			locks = append(locks, resolved(path))
		}
	}
	return locks
}
