package policy

import (
	"cmp"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/base/phrase"
)

const (
	// MaxCommand bounds a command line, as Linux does for one argument.
	MaxCommand = 128 << 10
	// unknown stands for text that only running the command would tell.
	unknown = "\uFFFC"
	// maxNesting bounds shells inside shells.
	maxNesting = 8
	// maxStatements bounds the work on one command line, which loops and substitutions multiply.
	maxStatements = 20_000
)

func tooComplex() phrase.Phrase {
	return phrase.New("gate.tooComplex", "it is too long or nested too deeply")
}

// invocation is one program with its arguments, expanded as far as that is possible without running anything.
type invocation struct {
	words []string
	dir   string
	// indirect is set if a wrapper, variable or substitution makes it do more than its words show.
	indirect bool
}

// name is the program without its folder or Windows extension.
func (c invocation) name() string {
	name := c.words[0]
	name = strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".com")
}

// script is all that a command line would run and redirect, wherever in it that stands.
type script struct {
	policy        *Policy
	calls         []invocation
	reads, writes []string
	// spoken holds the calls, and also the wrappers that they stand in for.
	spoken []invocation
	// opaque is set by what can change the meaning of other commands: functions, exports, PATH.
	opaque   bool
	forkBomb bool
	// expands is set if the line may hold variables or substitutions, so that its words may shift when it runs.
	expands bool
	fault   phrase.Phrase

	dir  string
	vars map[string]string
	// functions holds the bodies that the line defines, and left the folders that pushd has left.
	functions map[string]*syntax.Stmt
	left      []string
	depth     int
	// spent counts statements, also those of the scripts that work out substitutions.
	spent *int
}

func (p *Policy) read(command, dir string) *script {
	s := &script{policy: p, dir: cmp.Or(dir, p.Workspace), vars: map[string]string{}, functions: map[string]*syntax.Stmt{}, spent: new(int)}
	s.expands = strings.ContainsAny(command, "$`")
	s.parse(command)
	return s
}

// parse goes statement by statement, as a shell does, so that what precedes a syntax error is judged too.
func (s *script) parse(text string) {
	if s.depth++; s.depth > maxNesting || len(text) > MaxCommand {
		s.fault = tooComplex()
	} else {
		for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
			if err != nil {
				s.fault = phrase.Of(err)
				break
			}
			s.statement(statement, "")
		}
	}
	s.depth--
}

// statement records one statement, given what is known of its input, and returns what is known of its output.
func (s *script) statement(statement *syntax.Stmt, input string) string {
	if *s.spent++; *s.spent > maxStatements {
		s.fault = tooComplex()
		return unknown
	}
	for _, redirect := range statement.Redirs {
		input = s.redirect(redirect, input)
	}
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return s.call(command, input)
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			dir := s.dir
			output := s.statement(command.X, input)
			s.dir = dir
			return s.statement(command.Y, output)
		}
		s.walk(command)
	case *syntax.Subshell:
		return s.subshell(command.Stmts)
	case *syntax.FuncDecl:
		first := len(s.calls)
		s.walk(command)
		if command.Name != nil {
			s.functions[command.Name.Value] = command.Body
		}
		recursions := slices.DeleteFunc(slices.Clone(s.calls[first:]), func(c invocation) bool {
			return command.Name == nil || c.words[0] != command.Name.Value
		})
		s.opaque, s.forkBomb = true, s.forkBomb || (len(recursions) > 1 && len(recursions) == len(s.calls)-first)
	case *syntax.DeclClause:
		s.opaque = true
		for _, assign := range command.Args {
			s.assign(assign)
		}
	case *syntax.ForClause:
		s.loop(command)
	default:
		s.walk(command)
	}
	return unknown
}

func (s *script) loop(clause *syntax.ForClause) {
	iter, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		s.walk(clause)
		return
	}
	values := s.fields(iter.Items)
	if len(values) == 0 || len(values) > 32 || *s.spent > maxStatements/10 {
		values = []string{unknown}
	}
	s.opaque = s.opaque || iter.Name.Value != strings.ToLower(iter.Name.Value)
	for _, value := range values {
		s.vars[iter.Name.Value] = value
		for _, statement := range clause.Do {
			s.statement(statement, "")
		}
	}
}

// walk records every statement and substitution under node.
func (s *script) walk(node syntax.Node) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Stmt:
			s.statement(inner, "")
			return false
		case *syntax.CmdSubst:
			s.subshell(inner.Stmts)
			return false
		case *syntax.ArithmCmd, *syntax.ArithmExp, *syntax.LetClause, *syntax.TestClause, *syntax.CStyleLoop:
			s.opaque = true // bash evaluates subscripts in arithmetic, quoted or not
		}
		return true
	})
}

func (s *script) subshell(statements []*syntax.Stmt) string {
	dir, output := s.dir, ""
	for _, statement := range statements {
		output += s.statement(statement, "")
	}
	s.dir = dir
	return output
}

func (s *script) redirect(redirect *syntax.Redirect, input string) string {
	if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
		return s.expand(redirect.Hdoc, expand.Document)
	}
	target := s.expand(redirect.Word, expand.Literal)
	switch {
	case redirect.Op == syntax.WordHdoc:
		return target
	case redirect.Op == syntax.RdrIn && !strings.HasPrefix(target, "/dev/tcp/") && !strings.HasPrefix(target, "/dev/udp/"):
		s.reads = append(s.reads, join(s.dir, target))
		return unknown
	case (redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut) && strings.Trim(target, "0123456789-") == "":
	case !oneOf(target, "/dev/null /dev/stdout /dev/stderr"):
		s.writes = append(s.writes, join(s.dir, target))
	}
	return input
}

func (s *script) assign(assign *syntax.Assign) {
	if assign.Array != nil || assign.Index != nil {
		s.opaque = true
		s.walk(assign)
	}
	value := s.expand(assign.Value, expand.Literal)
	if assign.Name != nil && !assign.Naked {
		s.vars[assign.Name.Value] = value
	}
	if assign.Array != nil && assign.Name != nil {
		var items []string
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				item, _ := expand.Literal(s.config(), element.Value)
				items = append(items, item)
			}
		}
		s.vars[assign.Name.Value] = strings.Join(items, " ")
	}
}

func (s *script) call(call *syntax.CallExpr, input string) string {
	c := invocation{words: s.fields(call.Args), dir: s.dir}
	for _, assign := range call.Assigns {
		s.assign(assign)
		c.indirect = c.indirect || assign.Name == nil || !harmlessVariable(assign.Name.Value)
	}
	c.indirect = c.indirect || slices.ContainsFunc(call.Args, s.usesVariable)
	if len(call.Args) == 2 && len(c.words) == 2 { // bash <(…) reads its script from there
		if sub, ok := call.Args[1].Parts[0].(*syntax.ProcSubst); ok {
			input = s.output(sub.Stmts)
		}
	}
	if len(c.words) == 0 {
		s.opaque = s.opaque || c.indirect
		return ""
	}
	return s.run(c, input)
}

func harmlessVariable(name string) bool {
	return strings.HasPrefix(name, "LC_") || oneOf(name, "LANG TZ NO_COLOR CI")
}

// run records an invocation and whatever it starts in turn, and returns what is known of its output.
func (s *script) run(c invocation, input string) string {
	if strings.ContainsAny(c.words[0], "*?") && strings.Contains(c.words[0], "/") {
		matches := glob(join(c.dir, c.words[0]))
		for _, program := range matches[:min(len(matches), 16)] {
			meant := invocation{words: append([]string{program}, c.words[1:]...), dir: c.dir, indirect: true}
			s.calls, s.spoken = append(s.calls, meant), append(s.spoken, meant)
		}
	}
	s.spoken = append(s.spoken, c)
	if s.unwrap(c, input) {
		return unknown
	}
	s.calls = append(s.calls, c)
	s.callFunction(c)
	_, operands := split(c.words[1:])
	switch c.name() {
	case "cd", "pushd", "popd":
		s.changeFolder(c.name(), append(operands, s.policy.Home)[0])
	case "ls":
		if len(operands) == 0 || s.policy.isVital(c.dir, operands[0]) {
			return "*\n" + unknown
		}
	case "dirname":
		if len(operands) == 1 && filepath.IsAbs(operands[0]) && !strings.Contains(operands[0], unknown) {
			return filepath.Dir(filepath.Clean(operands[0]))
		}
	case "read":
		for _, name := range operands {
			s.vars[name] = unknown
		}
	case "echo":
		return strings.Join(slices.DeleteFunc(slices.Clone(c.words[1:]), func(word string) bool { return oneOf(word, "-n -e -ne") }), " ") + "\n"
	case "printf":
		if len(c.words) > 1 {
			text, _, _ := expand.Format(nil, c.words[1], c.words[2:])
			return text
		}
	case "pwd":
		return s.dir
	case "which", "realpath":
		return strings.Join(operands, "\n")
	case "mktemp":
		return "/tmp/" + unknown
	case "cat", "tee":
		return input
	case "base64":
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(input))
		return string(decoded) + "\n" + unknown
	case "find":
		return strings.Join(append(findTargets(c.words[1:]), unknown), "\n")
	}
	return unknown
}

func (s *script) changeFolder(how, to string) {
	switch last := len(s.left) - 1; {
	case how == "pushd":
		s.left = append(s.left, s.dir)
	case how == "popd" && last < 0:
		return
	case how == "popd":
		to, s.left = s.left[last], s.left[:last]
	case to == "-":
		to = s.vars["OLDPWD"]
	}
	s.vars["OLDPWD"], s.dir = s.dir, join(s.dir, to)
}

// callFunction reads the body of a function that the line has defined once more, now that its arguments are known.
func (s *script) callFunction(c invocation) {
	body := s.functions[c.words[0]]
	if body == nil || len(c.words) == 1 {
		return
	}
	delete(s.functions, c.words[0]) // it may call itself
	for i, value := range c.words[1:] {
		s.vars[strconv.Itoa(i+1)] = value
	}
	s.vars["@"] = strings.Join(c.words[1:], " ")
	s.statement(body, "")
	s.functions[c.words[0]] = body
}
