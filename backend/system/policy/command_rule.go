package policy

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"loopagent/backend/base/phrase"
)

// commandRule is a rule as a shell reads it: the words of each of its commands.
type commandRule [][]string

// foreign finds what other programs' rules and people's lists put round or between commands.
var foreign = regexp.MustCompile("^\\w+\\((.*)\\)$|^[\\^$]\\s*(.*?)\\$?$|^[\"'`/]([\\w-]+ [^/]*)[\"'`/]$|^([^\"']*?), .*$")

// A word processor sets a dash for a flag's hyphens.
var (
	longDash  = regexp.MustCompile(` [–—]([A-Za-z])`)
	shortFlag = regexp.MustCompile(` [–—]([A-Za-z]{1,2})\b`)
)

// parseCommandRule is the one reader of a rule, for judging by it and for refusing it.
func parseCommandRule(text, home string) (commandRule, error) {
	text = strings.TrimSpace(strings.Map(asTyped, text))
	if match := foreign.FindStringSubmatch(text); match != nil && !strings.HasPrefix(text, "$HOME") {
		return nil, respell(text, strings.Join(match[1:], ""))
	}
	if at := strings.IndexFunc(text, unicode.IsControl); at >= 0 {
		return nil, respell(text, text[:at])
	}
	if longDash.MatchString(text) {
		return nil, respell(text, longDash.ReplaceAllString(shortFlag.ReplaceAllString(text, " -$1"), " --$1"))
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) == 0 {
		return nil, respell(text, "")
	}
	config := &expand.Config{Env: expand.ListEnviron("HOME=" + home), NoUnset: true}
	var rule commandRule
	for node := range syntax.Preorder(file) {
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		if _, joins := statement.Cmd.(*syntax.BinaryCmd); joins {
			continue
		}
		call, ok := statement.Cmd.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			return nil, respell(text, "")
		}
		words, err := expand.Fields(config, call.Args...)
		if err != nil || len(words) == 0 || !namesProgram(words[0]) || hasBraces(call) {
			return nil, respell(text, "")
		}
		if len(call.Assigns)+len(statement.Redirs) > 0 || statement.Negated {
			return nil, respell(text, strings.Join(words, " "))
		}
		for len(words) > 1 && oneOf(words[len(words)-1], "* ** … ...") {
			words = words[:len(words)-1]
		}
		rule = append(rule, words)
	}
	return rule, nil
}

// asTyped undoes what a word processor or an input method does to spaces and quotes.
func asTyped(r rune) rune {
	switch {
	case r == '“' || r == '”':
		return '"'
	case r == '‘' || r == '’':
		return '\''
	case r != '\n' && unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Cf, r):
		return -1
	default:
		return r
	}
}

func namesProgram(word string) bool {
	return word != "" && word[0] != '-' && word[0] != '!' && !strings.Contains(strings.TrimRight(filepath.Base(word), "*"), "*")
}

// hasBraces finds `git {push,commit}`, which a shell reads as one command with both words.
func hasBraces(call *syntax.CallExpr) bool {
	return slices.ContainsFunc(call.Args, func(word *syntax.Word) bool {
		return syntax.SplitBraces(&syntax.Word{Parts: word.Parts})
	})
}

func respell(rule, better string) error {
	better = strings.TrimRight(better, ":.* ")
	if better == "" || strings.ContainsAny(better, "()$^`\\") {
		return phrase.Errorf("rules.notCommand",
			"%q would never match; write the first words of one command, such as \"git push\"", rule)
	}
	return phrase.Errorf("rules.respell", "%q would never match; write %q, and one rule for each entry", rule, better)
}

// CheckCommandRule says why a rule that denies or asks could not hold.
func CheckCommandRule(rule string) error {
	_, err := parseCommandRule(rule, "/home")
	return err
}

// CheckAllowRule says why a rule would not let even its own command through.
func CheckAllowRule(text string) error {
	rule, err := parseCommandRule(text, "/home/person")
	if err != nil {
		return err
	}
	if len(rule) > 1 {
		return phrase.Errorf("rules.several", "%q is several commands; allow each by itself, such as %q",
			text, strings.Join(rule[0], " "))
	}
	trial := &Policy{
		Workspace: "/home/person/project", Home: "/home/person", AllowCommands: []string{text},
		Resolve: func(path string) (string, error) { return path, nil }, Getenv: func(string) string { return "" },
	}
	line := ""
	for _, word := range append(rule[0], "more") {
		line += "'" + strings.ReplaceAll(word, "'", `'\''`) + "' "
	}
	if verdict := trial.Decide(ModeEdits, Effects{Command: line}); verdict.Decision != Allow {
		return phrase.Errorf("rules.neverAllows", "%q would allow nothing, because %s", text, verdict.Why)
	}
	return nil
}

// allows reports whether a remembered prefix or an allow rule starts the invocation.
func (p *Policy) allows(c invocation) bool {
	starts := func(words []string, same func(string, string) bool) bool {
		return len(words) > 0 && len(c.words) >= len(words) && slices.EqualFunc(words, c.words[:len(words)], same)
	}
	for _, prefix := range p.Approved {
		if !strings.HasPrefix(prefix, hostMark) && starts(strings.Fields(prefix), func(a, b string) bool { return a == b }) {
			return true
		}
	}
	return slices.ContainsFunc(p.AllowCommands, func(text string) bool {
		rule, _ := parseCommandRule(text, p.Home)
		return len(rule) == 1 && starts(rule[0], fits)
	})
}

// restriction returns the first rule whose commands all stand in the script, in order.
func (s *script) restriction(rules []string) string {
	if len(rules) == 0 {
		return ""
	}
	var spoken []invocation
	for _, c := range s.spoken {
		spoken = append(spoken, aliases(c)...)
	}
	for _, text := range rules {
		rule, err := parseCommandRule(text, s.policy.Home)
		several := len(rule) > 1
		for _, c := range spoken {
			if len(rule) > 0 && several && isShell(rule[0][0]) && isShell(c.name()) {
				rule[0][0] = c.name() // what is piped into one shell runs as well in another
			}
			if len(rule) > 0 && s.covers(rule[0], c) {
				rule = rule[1:]
			}
		}
		if err == nil && len(rule) == 0 {
			return text
		}
	}
	return ""
}

// covers reads a rule that restricts widely: the program may have any folder, its flags any order and spelling, and
// other arguments may stand between the rule's words.
func (s *script) covers(rule []string, c invocation) bool {
	program := invocation{words: rule}
	versioned := oneOf(c.family(), "python pip") && program.family() == c.family()
	if (!fits(program.name(), c.name()) && !versioned) || otherGitCommand(rule, c) {
		return false
	}
	wantedFlags, wanted := flagsAndValues(rule[1:])
	wanted = slices.DeleteFunc(wanted, func(word string) bool { return word == "*" })
	flags, operands := flagsAndValues(c.words[1:])
	for _, word := range operands {
		if len(wanted) == 0 {
			break
		}
		if fits(strings.ToLower(wanted[0]), strings.ToLower(word)) || join(s.policy.Workspace, wanted[0]) == join(c.dir, word) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0 && !slices.ContainsFunc(wantedFlags, func(flag string) bool { return !carries(flags, flag) })
}

// flagsAndValues is split, with the value of --name=value as an operand, as it is in --name value.
func flagsAndValues(args []string) (flags, operands []string) {
	var words []string
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(name, "-") {
			words = append(words, name, value)
		} else {
			words = append(words, arg)
		}
	}
	return split(words)
}

// carries reports whether flags hold a rule's flag: as written, bundled in any order, or by its usual other name.
func carries(flags []string, wanted string) bool {
	const longestBundle = 4
	usual := map[string]string{
		"recursive": "rR", "force": "f", "delete": "d", "all": "a", "global": "g", "yes": "y", "message": "m",
	}
	if slices.ContainsFunc(flags, func(flag string) bool { return fits(wanted, flag) }) {
		return true
	}
	wanted = strings.TrimRight(wanted, ":*")
	if name, long := strings.CutPrefix(wanted, "--"); long {
		return hasFlag(flags, usual[name], name)
	}
	for _, letter := range wanted[1:] {
		letters, names := string(letter), ""
		for name, short := range usual {
			if strings.ContainsRune(short, letter) {
				letters, names = short, name
			}
		}
		if !hasFlag(flags, letters, names) {
			return false
		}
	}
	return len(wanted)-1 <= longestBundle
}

// fits matches a word to a rule's word, in which * stands for any text. A closing :* or .* may also stand for nothing.
func fits(pattern, word string) bool {
	if pattern == word || pattern == word+":*" || pattern == word+".*" {
		return true
	}
	first, rest, wild := strings.Cut(pattern, "*")
	word, starts := strings.CutPrefix(word, first)
	if !wild || !starts {
		return false
	}
	parts := strings.Split(rest, "*")
	for _, part := range parts[:len(parts)-1] {
		var found bool
		if _, word, found = strings.Cut(word, part); !found {
			return false
		}
	}
	return strings.HasSuffix(word, parts[len(parts)-1])
}
