package folder

import (
	"regexp"
	"strings"
)

// rule is one line of an ignore file. Most lines are a name or *.ext, and need no regular expression.
type rule struct {
	negated  bool
	dirOnly  bool
	anchored bool // judged on the path below the rule's folder, not on the last name

	// Every match starts with head and ends with tail.
	head, tail string
	literal    bool           // head is the whole pattern
	pattern    *regexp.Regexp // nil when head and tail decide alone
}

const wildcards = `*?[]\`

func parseRule(line string) (rule, bool) {
	line = trimUnescapedSpaces(line)
	if line == "" || line[0] == '#' {
		return rule{}, false
	}
	var r rule
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	if rest, ok := strings.CutPrefix(line, "**/"); ok && !strings.Contains(rest, "/") {
		line = rest
	}
	r.anchored = strings.Contains(line, "/")
	if line = strings.TrimPrefix(line, "/"); line == "" {
		return rule{}, false
	}
	first, last := strings.IndexAny(line, wildcards), strings.LastIndexAny(line, wildcards)
	if first < 0 {
		r.head, r.literal = line, true
		return r, true
	}
	// The slash of "**/" may match nothing.
	r.head, r.tail = line[:first], strings.TrimPrefix(line[last+1:], "/")
	if first == last && line[first] == '*' && !r.anchored {
		return r, true
	}
	source, ok := globToRegexp(line)
	if !ok {
		return rule{}, false
	}
	var err error
	r.pattern, err = regexp.Compile(source)
	return r, err == nil
}

func (r *rule) matches(path, name string) bool {
	if r.anchored {
		name = path
	}
	if r.literal {
		return name == r.head
	}
	if len(name) < len(r.head)+len(r.tail) || !strings.HasSuffix(name, r.tail) || !strings.HasPrefix(name, r.head) {
		return false
	}
	return r.pattern == nil || r.pattern.MatchString(name)
}

func trimUnescapedSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(line) {
		return trimmed + " "
	}
	return trimmed
}

// globToRegexp reports false for a pattern that git holds to match nothing: an open bracket or a last backslash.
func globToRegexp(glob string) (string, bool) {
	var out strings.Builder
	out.WriteString(`(?s)^`)
	for i := 0; i < len(glob); i++ {
		switch glob[i] {
		case '*':
			start := i
			for i+1 < len(glob) && glob[i+1] == '*' {
				i++
			}
			deep := i > start && (start == 0 || glob[start-1] == '/')
			switch {
			case deep && i+1 == len(glob):
				out.WriteString(`.+`)
			case deep && glob[i+1] == '/':
				out.WriteString(`(?:.*/)?`)
				i++
			default:
				out.WriteString(`[^/]*`)
			}
		case '?':
			out.WriteString(`[^/]`)
		case '[':
			class, size := bracketToRegexp(glob[i:])
			if size == 0 {
				return "", false
			}
			out.WriteString(class)
			i += size - 1
		case '\\':
			if i++; i == len(glob) {
				return "", false
			}
			fallthrough
		default:
			out.WriteString(regexp.QuoteMeta(glob[i : i+1]))
		}
	}
	return out.String() + "$", true
}

// bracketToRegexp converts the class that starts glob, and returns its length there; zero if it never closes.
func bracketToRegexp(glob string) (string, int) {
	var members strings.Builder
	open, start := "[", 1
	if len(glob) > 1 && (glob[1] == '!' || glob[1] == '^') {
		open, start = "[^/", 2
	}
	for i := start; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == ']' && i > start:
			return open + members.String() + "]", i + 1
		case strings.HasPrefix(glob[i:], "[:") && strings.Contains(glob[i+2:], ":]"):
			end := i + 2 + strings.Index(glob[i+2:], ":]") + 2
			members.WriteString(glob[i:end])
			i = end - 1
		case c == '-' && i > start && i+1 < len(glob) && glob[i+1] != ']':
			members.WriteByte('-')
		default:
			if c == '\\' && i+1 < len(glob) {
				i++
			}
			if strings.IndexByte(`\]-[^`, glob[i]) >= 0 {
				members.WriteByte('\\')
			}
			members.WriteByte(glob[i])
		}
	}
	return "", 0
}
