package policy

import (
	"io"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// usesVariable reports whether a word reads a variable that the command line did not set: it may hold a token, or a flag.
func (s *script) usesVariable(word *syntax.Word) bool {
	found := false
	syntax.Walk(word, func(node syntax.Node) bool {
		if param, ok := node.(*syntax.ParamExp); ok {
			plain := param.Param != nil && !param.Excl && param.Index == nil && param.Slice == nil && param.Exp == nil
			found = found || !plain || (s.vars[param.Param.Value] == "" && !oneOf(param.Param.Value, "HOME PWD PATH USER SHELL ?"))
		}
		return !found
	})
	return found
}

// list expands a word that is just "$@" or "${name[@]}". Lists are kept as words between spaces.
func (s *script) list(word *syntax.Word) ([]string, bool) {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil, false
	}
	param, ok := parts[0].(*syntax.ParamExp)
	if !ok || param.Param == nil || (param.Param.Value != "@" && param.Index == nil) || s.vars[param.Param.Value] == "" {
		return nil, false
	}
	return append(strings.Fields(s.variable(param.Param.Value)), unknown), true
}

func (s *script) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		s.walk(word)
		if items, ok := s.list(word); ok {
			fields = append(fields, items...)
			continue
		}
		count := 0
		for field, err := range expand.FieldsSeq(s.config(), word) {
			if count++; err != nil || count > 1000 {
				fields = append(fields, unknown)
				break
			}
			fields = append(fields, field)
		}
	}
	return fields
}

func (s *script) expand(word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	s.walk(word)
	s.opaque = s.opaque || s.usesVariable(word)
	text, err := how(s.config(), word)
	if err != nil {
		return unknown
	}
	return text
}

// output works out what a substitution prints. walk has recorded its statements; reading them again at every depth would be exponential.
func (s *script) output(statements []*syntax.Stmt) string {
	if s.depth >= 3 || *s.spent >= maxStatements/2 {
		return unknown
	}
	scratch := &script{policy: s.policy, dir: s.dir, vars: s.vars, functions: s.functions, depth: s.depth + 1, spent: s.spent}
	return scratch.subshell(statements)
}

func (s *script) config() *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(s.variable),
		CmdSubst: func(out io.Writer, sub *syntax.CmdSubst) error {
			_, err := io.WriteString(out, s.output(sub.Stmts))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/fd/63", nil },
	}
}

func (s *script) variable(name string) string {
	if value, ok := s.vars[name]; ok {
		if len(value) > MaxCommand {
			return unknown
		}
		return value
	}
	switch {
	case name == "HOME":
		return s.policy.Home
	case name == "PWD":
		return s.dir
	case name == "IFS":
		return " \t\n"
	case strings.Trim(name, "0123456789@*#?$!") == "":
		return unknown
	default:
		return s.policy.Getenv(name)
	}
}
