// Package language runs the language servers of one checkout, for the editor and the model alike. What they say
// advises, and never decides a verdict.
package language

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
)

// kind is a language, with the ways to start a server for it.
type kind struct {
	name string
	// commands are tried in order.
	commands   [][]string
	extensions []string
	// projects names the files that describe a project, which the server must hear of too.
	projects []string
	install  string
	options  map[string]any
	// checksOnSave is set if what the server sends unasked comes from a compiler that reads the disk after a save.
	checksOnSave bool
	// rereadsOnSave is set if a change reaches the diagnostics of other files only with a save.
	rereadsOnSave bool
}

func builtIn() []kind {
	split := func(commands ...string) (argvs [][]string) {
		for _, command := range commands {
			argvs = append(argvs, strings.Fields(command))
		}
		return argvs
	}
	return []kind{{
		name: "go", commands: split("gopls"), extensions: []string{".go"}, projects: strings.Fields("go.mod go.sum go.work"),
		install: "go install golang.org/x/tools/gopls@latest", options: map[string]any{"pullDiagnostics": true},
	}, {
		name: "python", commands: split("basedpyright-langserver --stdio", "pyright-langserver --stdio", "ty server", "pylsp"),
		extensions: []string{".py", ".pyi"}, projects: strings.Fields("pyproject.toml setup.py pyrightconfig.json ty.toml"),
		install: "pip install ty",
	}, {
		name: "typescript", commands: split("tsc --lsp --stdio", "tsgo --lsp --stdio", "typescript-language-server --stdio"),
		extensions: strings.Fields(".ts .tsx .mts .cts .js .jsx .mjs .cjs"), projects: strings.Fields("package.json tsconfig.json jsconfig.json"),
		install: "npm install -g typescript",
	}, {
		name: "rust", commands: split("rust-analyzer"), extensions: []string{".rs"}, projects: strings.Fields("Cargo.toml Cargo.lock"),
		install: "rustup component add rust-analyzer", checksOnSave: true,
		// In a folder of its own, its builds never make a check wait for Cargo's lock.
		options: map[string]any{"cargo": map[string]any{"targetDir": true}},
	}, {
		name: "c", commands: split("clangd --use-dirty-headers"), extensions: strings.Fields(".c .h .cc .cpp .cxx .hh .hpp"),
		projects: strings.Fields("compile_commands.json compile_flags.txt"), install: "apt install clangd, or brew install llvm",
		rereadsOnSave: true,
	}}
}

// kindsOf puts the person's servers before the built-in ones. One with a built-in name changes that.
func kindsOf(saved []config.LanguageServer) (kinds []kind) {
	rest := builtIn()
	for _, own := range saved {
		k := kind{name: own.Name}
		if at := slices.IndexFunc(rest, func(k kind) bool { return k.name == own.Name }); at >= 0 {
			k = rest[at]
			rest = slices.Delete(rest, at, at+1)
		}
		if len(own.Command) > 0 {
			k.commands, k.install = [][]string{own.Command}, ""
		}
		if len(own.Extensions) > 0 {
			k.extensions = nil
		}
		for _, extension := range own.Extensions {
			k.extensions = append(k.extensions, "."+strings.ToLower(strings.TrimLeft(extension, "*.")))
		}
		if own.Options != nil {
			k.options = own.Options
		}
		if !own.Off {
			kinds = append(kinds, k)
		}
	}
	return append(kinds, rest...)
}

func (k kind) serves(path string) bool {
	return slices.Contains(k.extensions, strings.ToLower(filepath.Ext(path)))
}

func (k kind) concerns(path string) bool {
	return k.serves(path) || slices.Contains(k.projects, filepath.Base(path))
}

// idOf is the protocol's name for a file's language.
func (k kind) idOf(path string) string {
	return cmp.Or(map[string]string{
		".tsx": "typescriptreact", ".jsx": "javascriptreact", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript",
		".cc": "cpp", ".cpp": "cpp", ".cxx": "cpp", ".hh": "cpp", ".hpp": "cpp",
	}[strings.ToLower(filepath.Ext(path))], k.name)
}

// find returns the first command that is installed: with the project, on the PATH, or where installers put programs.
func (k kind) find(root string, procs *proc.Registry) []string {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{
		filepath.Join(root, "node_modules", ".bin"), filepath.Join(root, ".venv", "bin"), filepath.Join(root, ".venv", "Scripts"), "",
		filepath.Join(home, "go", "bin"), filepath.Join(home, ".cargo", "bin"), filepath.Join(home, ".local", "bin"),
	} {
		for _, argv := range k.commands {
			program, err := procs.LookPath(filepath.Join(dir, argv[0]))
			if err == nil && (argv[0] != "tsc" || servesItself(program)) && !isEmptyProxy(program, procs.Environ()) {
				return append([]string{program}, argv[1:]...)
			}
		}
	}
	return nil
}

// isEmptyProxy reports whether a program is only rustup's stand-in, which is there before its component is installed.
func isEmptyProxy(program string, environ []string) bool {
	own, _ := os.Stat(program)
	rustup, _ := os.Stat(filepath.Join(filepath.Dir(program), "rustup"+filepath.Ext(program)))
	if !os.SameFile(own, rustup) {
		return false
	}
	home, _ := os.UserHomeDir()
	toolchains := os.DirFS(cmp.Or(proc.Lookup(environ, "RUSTUP_HOME"), filepath.Join(home, ".rustup")))
	installed, _ := fs.Glob(toolchains, "toolchains/*/bin/"+filepath.Base(program))
	return len(installed) == 0
}

// settings answers a server that asks for a section of them. Pyright finds a project's packages only if it is told
// which Python has them.
func (k kind) settings(root, section string) map[string]any {
	if k.name != "python" || section != "python" {
		return k.options
	}
	settings := object{}
	for _, python := range strings.Fields("venv/bin/python venv/Scripts/python.exe .venv/bin/python .venv/Scripts/python.exe") {
		if _, err := os.Stat(filepath.Join(root, python)); err == nil {
			settings["pythonPath"] = filepath.Join(root, python)
		}
	}
	maps.Copy(settings, k.options)
	return settings
}

// servesItself reports whether a TypeScript compiler is a language server too, as it is from version 7 on.
func servesItself(tsc string) bool {
	linked, _ := filepath.EvalSymlinks(tsc)
	for _, dir := range []string{"../..", "../../typescript", "../node_modules/typescript"} { // from a link, or from a launcher
		if manifest, err := os.ReadFile(filepath.Join(linked, dir, "package.json")); err == nil &&
			gjson.GetBytes(manifest, "name").Str == "typescript" {
			major, _, _ := strings.Cut(gjson.GetBytes(manifest, "version").Str, ".")
			return gjson.Parse(major).Int() >= 7
		}
	}
	return false
}
