// Package language runs the language servers of one checkout, for the editor and the model alike. What they say
// advises, and never decides a verdict.
package language

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/system/config"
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
		install: "rustup component add rust-analyzer",
	}, {
		name: "c", commands: split("clangd"), extensions: strings.Fields(".c .h .cc .cpp .cxx .hh .hpp"),
		projects: strings.Fields("compile_commands.json compile_flags.txt"), install: "apt install clangd, or brew install llvm",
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
func (k kind) find(root string, lookPath func(string) (string, error)) []string {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{
		filepath.Join(root, "node_modules", ".bin"), filepath.Join(root, ".venv", "bin"), filepath.Join(root, ".venv", "Scripts"), "",
		filepath.Join(home, "go", "bin"), filepath.Join(home, ".cargo", "bin"), filepath.Join(home, ".local", "bin"),
	} {
		for _, argv := range k.commands {
			program, err := lookPath(filepath.Join(dir, argv[0]))
			if err == nil && (argv[0] != "tsc" || servesItself(program)) {
				return append([]string{program}, argv[1:]...)
			}
		}
	}
	return nil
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
