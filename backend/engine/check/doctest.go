package check

import (
	"slices"
	"strings"
)

// docPlace is where a module, class or function has its docstring, or would have it.
type docPlace struct {
	start, end int
	// separator goes between a new docstring and the first statement.
	separator string
}

// docPlaces returns the places in Python source by dotted name. A name that is defined again gains a "+".
func docPlaces(source string) map[string]docPlace {
	type scope struct {
		name   string
		indent int
	}
	lines := logicalLines(source)
	if len(lines) == 0 {
		return nil
	}
	places := map[string]docPlace{"": placeBefore(source, lines[0])}
	scopes := []scope{{indent: -1}}
	for i, line := range lines {
		indent, _ := margin(source, line[0].start)
		scopes = slices.DeleteFunc(scopes, func(s scope) bool { return s.indent >= len(indent) })
		if line[0].text == "async" {
			line = line[1:]
		}
		if len(line) < 3 || (line[0].text != "def" && line[0].text != "class") {
			continue
		}
		name := scopes[len(scopes)-1].name + "." + line[1].text
		for places[name] != (docPlace{}) {
			name += "+"
		}
		scopes = append(scopes, scope{name, len(indent)})
		if body := afterColon(line); len(body) > 0 {
			places[name] = placeBefore(source, body)
		} else if i+1 < len(lines) {
			places[name] = placeBefore(source, lines[i+1])
		}
	}
	return places
}

func logicalLines(source string) (lines [][]token) {
	depth, previous := 0, token{}
	for _, t := range withoutComments(tokenize(source, python)) {
		broken := strings.Contains(source[previous.end():t.start], "\n")
		if len(lines) == 0 || (broken && depth <= 0 && previous.text != `\`) {
			lines, depth = append(lines, nil), 0
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], t)
		depth, previous = depth+t.nesting(), t
	}
	return lines
}

func afterColon(header []token) []token {
	for i := 0; i < len(header); i++ {
		if header[i].nesting() > 0 {
			i = closing(header, i)
		} else if header[i].text == ":" {
			return header[i+1:]
		}
	}
	return nil
}

func placeBefore(source string, statement []token) docPlace {
	first := statement[0]
	if first.kind == stringToken && (len(statement) == 1 || statement[1].text == ";") {
		return docPlace{start: first.start, end: first.end()}
	}
	if indent, blank := margin(source, first.start); blank {
		return docPlace{start: first.start, end: first.start, separator: "\n" + indent}
	}
	return docPlace{start: first.start, end: first.start, separator: "; "}
}

// examples returns a docstring's doctests without its prose, quotes and indentation.
func (p docPlace) examples(source string) string {
	text := strings.TrimLeft(source[p.start:p.end], "rRuU")
	if len(text) < 6 {
		return ""
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, strings.Repeat(text[:1], 3)), strings.Repeat(text[:1], 3))
	var examples strings.Builder
	inside, indent := false, ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if before, _, prompt := strings.Cut(line, ">>>"); prompt && strings.Trim(before, " \t\"'") == "" {
			inside, indent = true, before
		}
		if inside = inside && strings.TrimSpace(line) != ""; inside {
			examples.WriteString(strings.TrimPrefix(line, indent) + "\n")
		}
	}
	return examples.String()
}

func doctestsOf(source string) map[string]string {
	tests := map[string]string{}
	for name, place := range docPlaces(source) {
		if examples := place.examples(source); examples != "" {
			tests[name] = examples
		}
	}
	return tests
}

func graftDoctests(code, tests string) string {
	var edits []edit
	donors := docPlaces(tests)
	for name, place := range docPlaces(code) {
		donor := donors[name]
		switch wanted := donor.examples(tests); wanted {
		case place.examples(code):
		case "": // the text stays, since a program may print it
			edits = append(edits, edit{place.start, place.end, strings.ReplaceAll(code[place.start:place.end], ">>>", "-->")})
		default:
			edits = append(edits, edit{place.start, place.end, tests[donor.start:donor.end] + place.separator})
		}
	}
	return edited(code, edits)
}
