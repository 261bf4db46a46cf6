package check

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/base/lazy"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

var (
	interpreter = lazy.Compile(`^((ba|z|da)?sh|source|\.|py(thon[\d.]*)?|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|pwsh|powershell|java|bats|awk)$`)
	launcher    = lazy.Compile(`^(env|exec|time|timeout|nice|command|sudo|npx|uv|poetry|pdm|pipenv|run|xvfb-run|cross-env|\d+[smh]?|-.*|\w+=.*)$`)
	testWord    = lazy.Compile(`(?i)test|spec|check|verif|valid|assert|lint|grade|(^|[/_.-])ci([/_.-]|$)`)
	// testName takes whole words only, which spares latest.py and checkout.py.
	testName = lazy.Compile(`(?i)(^|[^a-z])(run|do|py|unit|doc|self|smoke|type)?` +
		`(test[a-z]*|specs?|check(s|er|all)?|verif(y|ier|ication)|validat(e|ion)|assert(s|ions)?|lint(er)?|grader?|ci)([^a-z]|$)`)
	testText = lazy.Compile(`\bassert|\b(unittest|pytest|FAIL(ED)?)\b|\b(go|npm|cargo|make|node) (--)?test\b`)
	// wantedName is how the fixed side of a comparison is usually named.
	wantedName = lazy.Compile(`(?i)(^|[^a-z])(want(ed)?|expect(ed)?|gold(en)?|baseline|ref(erence)?|correct)([^a-z]|$)`)
	// dashCIsNoConfig matches the programs whose -c is followed by the thing under test.
	dashCIsNoConfig = lazy.Compile(`(cc|\+\+|clang|fortran|wc|gzip|zcat|ruby|perl|node|python)[\d.-]*$`)
)

// Scripts returns the files, relative to the workspace, whose exit status decides the checks: those that a check
// runs, and those that they run in turn. A program whose output is examined is the thing under test, and is left out.
// A script need not exist yet.
func Scripts(files *folder.Folder, checks []string) []string {
	finder := &scriptFinder{files: files, found: map[string]bool{}, written: map[string]bool{}, made: map[string]bool{}}
	for _, command := range checks {
		finder.commands(command, command, files.Root(), anyScript)
	}
	return slices.Sorted(maps.Keys(finder.found))
}

// reach says which of the programs that a text runs are part of the check.
type reach int

const (
	// namedLikeTests is for a program whose output is examined, and for a recipe that the check may never reach.
	namedLikeTests reach = iota
	// writtenLikeTests is for a test script, which mostly runs the code under test.
	writtenLikeTests
	// shellScripts is for a recipe in a Makefile.
	shellScripts
	anyScript
)

type scriptFinder struct {
	files *folder.Folder
	found map[string]bool
	// written holds the files that the checks send output to; made, the Makefile goals and package scripts that were read.
	written, made map[string]bool
}

// commands reads shell text. whole is the text around it, where its output may be examined.
func (f *scriptFinder) commands(text, whole, dir string, reach reach) {
	file, err := syntax.NewParser(syntax.RecoverErrors(5)).Parse(strings.NewReader(text), "")
	if err != nil {
		f.call(strings.Fields(text), dir, reach)
		return
	}
	examined := map[syntax.Node]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		var captured []*syntax.Stmt
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			examined[node.X] = node.Op == syntax.Pipe && !relays(node.Y)
		case *syntax.CmdSubst:
			captured = node.Stmts
		case *syntax.ProcSubst:
			captured = node.Stmts
		case *syntax.Stmt:
			call, ok := node.Cmd.(*syntax.CallExpr)
			if !ok {
				break
			}
			if args, compared := f.redirected(words(call.Args...), node.Redirs, whole, dir); compared || examined[node] {
				f.call(args, dir, namedLikeTests)
			} else {
				dir = f.call(args, dir, reach)
			}
		}
		for _, inner := range captured {
			examined[inner] = true
		}
		return true
	})
}

// relays reports whether a statement only passes its input on.
func relays(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slices.Contains([]string{"tee", "tail", "cat"}, call.Args[0].Lit())
}

// redirected adds to args a script that is given as input, and reports whether whole examines the file of the output.
func (f *scriptFinder) redirected(args []string, redirects []*syntax.Redirect, whole, dir string) (_ []string, compared bool) {
	for _, redirect := range redirects {
		switch target := words(redirect.Word)[0]; {
		case redirect.Op == syntax.RdrIn && len(args) == 1 && interpreter.MatchString(path.Base(args[0])):
			args = append(args, target)
		case (redirect.Op == syntax.RdrOut || redirect.Op == syntax.RdrAll) && target != "/dev/null":
			f.written[absolute(dir, target)] = true
			for _, use := range comparison.FindAllString(whole, -1) {
				compared = compared || strings.Contains(use, target)
			}
		}
	}
	return args, compared
}

var comparison = lazy.Compile(`\b(diff|cmp|grep) [^\n;&|>]*`)

// words gives each argument's literal text. Variables drop out, so "$(dirname "$0")/lib.sh" leaves "./lib.sh".
func words(args ...*syntax.Word) []string {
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
	list := make([]string, len(args))
	for i, arg := range args {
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
		f.makefile(absolute(dir, after(args, "-C")), after(args, "-f"), makeGoals(args[1:]))
	case name == "npm" || name == "pnpm" || name == "yarn" ||
		(name == "bun" && after(args, "run") != "" && path.Ext(after(args, "run")) == ""):
		f.manifest(absolute(dir, after(args, "--prefix")), args[1:])
	case name == "diff" || name == "cmp":
		f.compared(args[1:], dir)
	case interpreter.MatchString(name) || (name == "go" && after(args, "run") != ""):
		f.interpreted(name, args[1:], dir, reach)
	case strings.Contains(args[0], "/"):
		f.script(absolute(dir, args[0]), dir, reach)
	}
	for _, arg := range args[1:] {
		configures := arg == after(args, "--config") ||
			(arg == after(args, "-c") && (slices.Contains(args, "-m") || !dashCIsNoConfig.MatchString(name)))
		if abs := absolute(dir, arg); isFile(abs) && (configures || testName.MatchString(filepath.Base(arg))) {
			f.add(abs)
		}
	}
	return dir
}

// interpreted notes what an interpreter runs. Its own flags end at the script, whose flags mean nothing here.
func (f *scriptFinder) interpreted(name string, args []string, dir string, reach reach) {
	shell, python := strings.HasSuffix(name, "sh"), strings.HasPrefix(name, "py")
	for i := 0; i < len(args); i++ {
		arg, next := args[i], ""
		if i+1 < len(args) {
			next = args[i+1]
		}
		switch {
		case shell && shellCommand.MatchString(arg):
			f.commands(next, next, dir, reach)
			return
		case python && arg == "-m":
			// A file of the module's name would stand in for the test runner.
			module := strings.ReplaceAll(next, ".", "/")
			for _, file := range []string{module + ".py", module + "/__main__.py", module + "/__init__.py"} {
				f.script(absolute(dir, file), dir, reach)
			}
			return
		case arg == "-c" || arg == "--check" || (arg == "-e" && !shell) || (arg == "-n" && shell) || (arg == "-l" && name == "php"):
			return // the program is on the line, or the file is only parsed
		case valuedFlag.MatchString(arg) && (shell || !strings.HasSuffix(arg, "o")):
			if i++; isFile(absolute(dir, next)) {
				f.script(absolute(dir, next), dir, reach)
			}
		case arg != "run" && !strings.HasPrefix(arg, "-"):
			f.script(absolute(dir, arg), dir, reach)
			return
		}
	}
}

var (
	shellCommand = lazy.Compile(`^-[a-z]*c[a-z]*$`)
	valuedFlag   = lazy.Compile(`^(-[a-z]*o|-[WXr]|--(require|import|loader)|-cp)$`)
)

// compared notes the file with which a check compares what it has just produced.
func (f *scriptFinder) compared(args []string, dir string) {
	sides := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
	produced := func(side string) bool { return side == "-" || side == "." || f.written[absolute(dir, side)] }
	for _, side := range sides {
		if !produced(side) && isFile(absolute(dir, side)) &&
			(len(sides) == 1 || slices.ContainsFunc(sides, produced) || wantedName.MatchString(side)) {
			f.add(absolute(dir, side))
		}
	}
}

func (f *scriptFinder) script(abs, dir string, reach reach) {
	text := textOf(abs)
	firstLine, _, _ := strings.Cut(text, "\n")
	isShell := strings.HasSuffix(abs, "sh") || (strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh"))
	if text == "" && filepath.Ext(abs) == "" {
		return // a program that the check builds
	}
	decides := reach == anyScript || (reach == shellScripts && isShell) || testName.MatchString(f.files.Rel(abs)) ||
		(reach >= writtenLikeTests && testText.MatchString(text))
	if decides && f.add(abs) && isShell {
		f.commands(text, text, dir, writtenLikeTests)
		f.commands(text, text, filepath.Dir(abs), writtenLikeTests)
	}
}

// manifest reads the scripts that are named like tests, and those that the command line or they name.
func (f *scriptFinder) manifest(dir string, args []string) {
	abs := filepath.Join(dir, "package.json")
	f.add(abs)
	for name, script := range packageScripts(textOf(abs)) {
		if key := abs + " " + name; !f.made[key] && (testWord.MatchString(name) || slices.Contains(args, name)) {
			f.made[key] = true
			if testWord.MatchString(name) {
				f.commands(script, script, dir, anyScript)
			} else {
				f.commands(script, script, dir, writtenLikeTests)
			}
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
	if doc, err := textfile.Read(abs); err == nil {
		return doc.Text
	}
	return ""
}
