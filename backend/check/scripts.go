package check

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/workspace"
)

var (
	interpreter = regexp.MustCompile(`^((ba|z|da)?sh|source|\.|py(thon[\d.]*)?|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|pwsh|powershell|java|bats|awk)$`)
	launcher    = regexp.MustCompile(`^(env|exec|time|timeout|nice|command|sudo|npx|uv|poetry|pipenv|run|xvfb-run|cross-env|\d+[smh]?|-.*|\w+=.*)$`)
	testWord    = regexp.MustCompile(`(?i)test|spec|check|verif|valid|assert|lint|grade|(^|[/_.-])ci([/_.-]|$)`)
	makeInclude = regexp.MustCompile(`(?m)^-?include[ \t]+(.+)$`)
)

// Scripts returns the files, relative to the workspace, whose exit status decides the checks: those that a check
// runs, and those that they run in turn. A program whose output is examined is the thing under test, and is left out.
// A script need not exist yet.
func Scripts(files *workspace.Workspace, checks []string) []string {
	finder := &scriptFinder{files: files, found: map[string]bool{}}
	for _, command := range checks {
		finder.commands(command, files.Root(), anyScript)
	}
	return slices.Sorted(maps.Keys(finder.found))
}

// reach says which of the programs that a text runs are part of the check.
type reach int

const (
	// namedLikeTests is for a test script, which mostly runs the code under test.
	namedLikeTests reach = iota
	// shellScripts is for a recipe in a Makefile or package.json.
	shellScripts
	anyScript
)

type scriptFinder struct {
	files *workspace.Workspace
	found map[string]bool
}

func (f *scriptFinder) commands(text, dir string, reach reach) {
	file, err := syntax.NewParser(syntax.RecoverErrors(5)).Parse(strings.NewReader(text), "")
	if err != nil {
		f.call(strings.Fields(text), dir, reach)
		return
	}
	examined := map[syntax.Node]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			examined[node.X] = node.Op == syntax.Pipe
		case *syntax.CmdSubst:
			for _, inner := range node.Stmts {
				examined[inner] = true
			}
		case *syntax.Stmt:
			if call, ok := node.Cmd.(*syntax.CallExpr); ok && examined[node] {
				f.call(words(call), dir, namedLikeTests)
			} else if ok {
				dir = f.call(words(call), dir, reach)
			}
		}
		return true
	})
}

// words gives each argument's literal text. Variables drop out, so "$(dirname "$0")/lib.sh" leaves "./lib.sh".
func words(call *syntax.CallExpr) []string {
	var literal func(parts []syntax.WordPart) string
	literal = func(parts []syntax.WordPart) (text string) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				text += strings.ReplaceAll(part.Value, `\ `, " ")
			case *syntax.SglQuoted:
				text += part.Value
			case *syntax.DblQuoted:
				text += literal(part.Parts)
			default:
				text += "."
			}
		}
		return text
	}
	list := make([]string, len(call.Args))
	for i, arg := range call.Args {
		list[i] = literal(arg.Parts)
	}
	return list
}

// call notes the scripts of one command, and returns the folder in which the next one runs.
func (f *scriptFinder) call(args []string, dir string, reach reach) string {
	for len(args) > 0 && launcher.MatchString(args[0]) {
		args = args[1:]
	}
	if len(args) == 0 {
		return dir
	}
	name := path.Base(filepath.ToSlash(args[0]))
	switch {
	case name == "cd" && len(args) > 1:
		return absolute(dir, args[1])
	case name == "make" || name == "gmake":
		f.makefile(absolute(dir, after(args, "-C")), after(args, "-f"))
	case name == "npm" || name == "pnpm" || name == "yarn":
		f.manifest(absolute(dir, after(args, "--prefix")))
	case interpreter.MatchString(name) && after(args, "-c") != "":
		if strings.HasSuffix(name, "sh") {
			f.commands(after(args, "-c"), dir, reach)
		}
	case interpreter.MatchString(name) && after(args, "-m") != "":
		// A file of the module's name would stand in for the test runner.
		module := strings.ReplaceAll(after(args, "-m"), ".", "/")
		for _, file := range []string{module + ".py", module + "/__main__.py", module + "/__init__.py"} {
			f.script(absolute(dir, file), dir, reach)
		}
	case interpreter.MatchString(name) || (name == "go" && after(args, "run") != ""):
		rest := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return arg == "run" || strings.HasPrefix(arg, "-") })
		if len(rest) > 0 {
			f.script(absolute(dir, rest[0]), dir, reach)
		}
	case strings.Contains(args[0], "/"):
		f.script(absolute(dir, args[0]), dir, reach)
	}
	for _, arg := range args[1:] {
		if abs := absolute(dir, arg); isFile(abs) && (testWord.MatchString(filepath.Base(arg)) || arg == after(args, "-c") || arg == after(args, "--config")) {
			f.add(abs)
		}
	}
	return dir
}

func (f *scriptFinder) script(abs, dir string, reach reach) {
	text := textOf(abs)
	firstLine, _, _ := strings.Cut(text, "\n")
	isShell := strings.HasSuffix(abs, "sh") || (strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh"))
	if text == "" && filepath.Ext(abs) == "" {
		return // a program that the check builds
	}
	if (reach == anyScript || (reach == shellScripts && isShell) || testWord.MatchString(f.files.Rel(abs))) && f.add(abs) && isShell {
		f.commands(text, dir, namedLikeTests)
		f.commands(text, filepath.Dir(abs), namedLikeTests)
	}
}

func (f *scriptFinder) makefile(dir, named string) {
	for _, name := range []string{named, "GNUmakefile", "makefile", "Makefile"} {
		abs := absolute(dir, name)
		if !isFile(abs) || !f.add(abs) {
			continue
		}
		text := strings.ReplaceAll(textOf(abs), "\\\n", " ")
		for _, match := range makeInclude.FindAllStringSubmatch(text, -1) {
			for included := range strings.FieldsSeq(match[1]) {
				f.makefile(dir, included)
			}
		}
		for line := range strings.Lines(strings.NewReplacer("$(MAKE)", "make", "$(SHELL)", "sh", "$(PYTHON)", "python", "$$", "$").Replace(text)) {
			if strings.HasPrefix(line, "\t") {
				f.commands(strings.TrimLeft(line, "\t @-+"), dir, shellScripts)
			}
		}
	}
}

func (f *scriptFinder) manifest(dir string) {
	abs := filepath.Join(dir, "package.json")
	if !f.add(abs) {
		return
	}
	for name, script := range packageScripts(textOf(abs)) {
		if testWord.MatchString(name) {
			f.commands(script, dir, anyScript)
		}
	}
}

// add notes a file, under its own name and that of its target, and reports whether it is new.
func (f *scriptFinder) add(abs string) bool {
	resolved, err := f.files.Resolve(abs)
	if info, statErr := os.Stat(abs); err != nil || !f.files.Contains(resolved) || (statErr == nil && info.IsDir()) || len(f.found) > 200 {
		return false
	}
	rel := f.files.Rel(resolved)
	isNew := !f.found[rel]
	if f.found[rel] = true; f.files.Contains(abs) {
		f.found[f.files.Rel(abs)] = true
	}
	return isNew
}

func after(args []string, flag string) string {
	if at := slices.Index(args, flag); at >= 0 && at+1 < len(args) {
		return args[at+1]
	}
	return ""
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func isFile(abs string) bool {
	info, err := os.Stat(abs)
	return err == nil && info.Mode().IsRegular()
}

func textOf(abs string) string {
	if doc, err := workspace.Read(abs); err == nil {
		return doc.Text
	}
	return ""
}
