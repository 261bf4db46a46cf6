package runner

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/system/proc"
)

// template is a text with {{name}} in it: one more piece of text than it has names.
type template struct{ texts, names []string }

// readTemplate leaves braces that hold anything but a name, such as Docker's {{.ID}}, as they are.
func readTemplate(text string) template {
	t := template{texts: []string{""}}
	for {
		before, rest, opened := strings.Cut(text, "{{")
		inside, after, closed := strings.Cut(rest, "}}")
		t.texts[len(t.texts)-1] += before
		if !opened {
			return t
		}
		if name := strings.TrimSpace(inside); closed && name != "" && onlyHolds(name, "_-") {
			t.texts, t.names, text = append(t.texts, ""), append(t.names, name), after
		} else {
			t.texts[len(t.texts)-1], text = t.texts[len(t.texts)-1]+"{", "{"+rest
		}
	}
}

// fill never looks inside a value, so one that holds {{name}} stays as it is.
func (t template) fill(values []string) string {
	var out strings.Builder
	for i, value := range values {
		out.WriteString(t.texts[i] + value)
	}
	return out.String() + t.texts[len(values)]
}

func onlyHolds(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// place is the quoting that surrounds a name in a command.
type place int

const (
	// unquotable is a here-document, backquotes and the like, where only a plain word is safe.
	unquotable place = iota
	arithmetic
	bare
	inSingle
	inDouble
)

// quoteAll makes each value one word of data where it stands in the command, whatever quotes the author put around it.
func quoteAll(t template, values []string, shell proc.Shell) ([]string, error) {
	places, err := placesIn(t, shell)
	if err != nil {
		return nil, err
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		word := "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		if !shell.POSIX() {
			word = "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(value) + "'"
		}
		switch place := places[i]; {
		case strings.ContainsRune(value, 0):
			return nil, fmt.Errorf("the input %q holds a NUL character", t.names[i])
		case place == bare:
			quoted[i] = word
		case place == inSingle:
			quoted[i] = "'" + word + "'"
		case place == inDouble:
			quoted[i] = `"` + word + `"`
		case place == arithmetic && strings.Trim(value, "-0123456789") == "", place == unquotable && onlyHolds(value, "_-./:"):
			quoted[i] = value
		default:
			return nil, fmt.Errorf("the input %q stands where it cannot be quoted, so it may only be a plain word or number", t.names[i])
		}
	}
	return quoted, nil
}

func placesIn(t template, shell proc.Shell) ([]place, error) {
	places, marks := make([]place, len(t.names)), make([]string, len(t.names))
	if !shell.POSIX() {
		for i := range places {
			if shell.Name != "cmd" && !strings.ContainsAny(strings.Join(t.texts[:i+1], ""), "\"'`#") {
				places[i] = bare
			}
		}
		return places, nil
	}
	for i := range marks {
		marks[i] = fmt.Sprintf("LOOPAGENT_INPUT_%d_", i)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(t.fill(marks)), "")
	if err != nil {
		return nil, errors.New("the command does not parse, so its inputs cannot be quoted: " + err.Error())
	}
	var stack []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			stack = stack[:len(stack)-1]
			return true
		}
		stack = append(stack, node)
		text := ""
		switch leaf := node.(type) {
		case *syntax.Lit:
			text = leaf.Value
		case *syntax.SglQuoted:
			text = leaf.Value
		}
		for i, mark := range marks {
			if strings.Contains(text, mark) && !strings.HasSuffix(t.texts[i], `\`) {
				places[i] = placeOf(stack)
			}
		}
		return true
	})
	return places, nil
}

// placeOf judges a leaf by the nodes that lead down to it.
func placeOf(stack []syntax.Node) place {
	found, safe := bare, true
	for i, node := range stack {
		switch node := node.(type) {
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			return arithmetic
		case *syntax.BinaryTest:
			if node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr { // [[ a -eq b ]] evaluates its sides
				return arithmetic
			}
		case *syntax.ParamExp, *syntax.ExtGlob:
			safe = false
		case *syntax.Redirect:
			safe = safe && (node.Hdoc == nil || stack[i+1] != node.Hdoc)
		case *syntax.CmdSubst:
			found, safe = bare, safe && !node.Backquotes
		case *syntax.DblQuoted:
			found = inDouble
		case *syntax.SglQuoted:
			found, safe = inSingle, safe && !node.Dollar
		}
	}
	if !safe {
		return unquotable
	}
	return found
}
