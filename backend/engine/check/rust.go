package check

import (
	"slices"
	"strings"

	"loopagent/backend/base/lazy"
)

// rustItem is a file, or an item in a file, module, impl or trait.
type rustItem struct {
	kind, name string
	// key names the item within its file, and is the same in every version.
	key        string
	start, end int
	// tokens follow the docs and attributes.
	tokens []token
	docs   rustDocs
	// isTest is set for a test function; forTests also for whatever else is compiled only for tests;
	// notForTests for what is left out of them.
	isTest, forTests, notForTests bool

	// items, and the offset where they end, are those of a container.
	items    []*rustItem
	itemsEnd int
}

// innerDocs is the kind of the item that stands for a container's own docs and attributes, and comes first in it.
const innerDocs = "!"

var (
	rustTestAttribute = lazy.Compile(`^(\w+ : : )*(\w*test|test_case|quickcheck|bench)( \(|$)`)
	rustTestCondition = lazy.Compile(`^cfg \( (all \( ([^()]* , |.* \) , )?)?(doc)?test [,)]`)
	rustKinds         = []string{"fn", "mod", "impl", "trait", "struct", "enum", "union", "type", "use", "macro_rules", "crate"}
)

func parseRust(source string) *rustItem {
	file := &rustItem{end: len(source), itemsEnd: len(source)}
	file.parseItems(tokenize(source, rust), len(source)-len(strings.TrimPrefix(source, byteOrderMark)), map[string]bool{})
	return file
}

func (c *rustItem) parseItems(tokens []token, start int, taken map[string]bool) {
	inner := &rustItem{kind: innerDocs, start: start, end: start, docs: rustDocs{at: start, marker: "//!"}}
	tokens = inner.parsePreamble(tokens, true)
	c.forTests, inner.forTests = c.forTests || inner.forTests, false
	for item := inner; ; {
		for item.key = c.key + "/" + item.kind + " " + item.name; taken[item.key] && item.kind != "impl"; {
			item.key += "+"
		}
		taken[item.key] = true
		c.items = append(c.items, item)
		item.parseBody(taken)

		item = &rustItem{start: -1, docs: rustDocs{marker: "///"}}
		if tokens = item.parsePreamble(tokens, false); len(tokens) == 0 {
			return
		}
		if item.start < 0 {
			item.start = tokens[0].start
		}
		item.docs.at = item.start
		tokens = item.parseTokens(tokens)
	}
}

// parsePreamble takes docs and attributes, either a container's own or those of the item that follows.
func (it *rustItem) parsePreamble(tokens []token, inner bool) []token {
	opener := []string{"#", "["}
	if inner {
		opener = []string{"#", "!", "["}
	}
	for len(tokens) > 0 {
		first, size := tokens[0], 1
		switch marker := docMarker(first); {
		case marker == it.docs.marker:
			it.docs.comments = append(it.docs.comments, first)
		case marker != "" && inner:
			return tokens
		case first.kind == commentToken:
			tokens = tokens[1:]
			continue
		case len(tokens) > len(opener) && spelled(tokens[:len(opener)]) == strings.Join(opener, " "):
			size = max(closing(tokens, len(opener)-1), len(opener)) + 1
			attribute := spelled(tokens[len(opener) : size-1])
			it.isTest = it.isTest || rustTestAttribute.MatchString(attribute)
			it.forTests = it.forTests || it.isTest || rustTestCondition.MatchString(attribute)
			it.notForTests = it.notForTests || attribute == "cfg ( not ( test ) )"
		default:
			return tokens
		}
		if it.start < 0 {
			it.start = first.start
		}
		tokens = tokens[size:]
	}
	return nil
}

// parseTokens takes one item, which ends at a semicolon or with its block, and returns the rest.
func (it *rustItem) parseTokens(tokens []token) []token {
	last, valued := 0, false
	for ; last < len(tokens)-1 && tokens[last].text != ";"; last++ {
		t := tokens[last]
		valued = valued || (it.kind == "" && (t.text == "const" || t.text == "static"))
		if it.kind == "" && valued && t.text == ":" {
			it.kind, it.name = "value", tokens[last-1].text
		} else if it.kind == "" && slices.Contains(rustKinds, t.text) {
			it.kind, it.name = t.text, rustName(t.text, tokens[last+1:])
		}
		if t.nesting() > 0 {
			last = closing(tokens, last)
			if last == len(tokens)-1 || (t.text == "{" && it.kind != "value" && it.kind != "use" && it.kind != "type") {
				break
			}
		}
	}
	it.tokens, it.end = tokens[:last+1], tokens[last].end()
	if it.kind == "" {
		it.name = it.tokens[0].text // a macro's call
	}
	return tokens[last+1:]
}

func rustName(kind string, rest []token) string {
	if kind == "impl" || kind == "use" {
		end := slices.IndexFunc(rest, func(t token) bool {
			return t.text == ";" || (kind == "impl" && (t.text == "{" || t.text == "where"))
		})
		return spelled(rest[:max(end, 0)])
	}
	if at := slices.IndexFunc(rest, func(t token) bool { return t.kind == wordToken }); at >= 0 {
		return rest[at].text
	}
	return ""
}

func (it *rustItem) parseBody(taken map[string]bool) {
	open := slices.IndexFunc(it.tokens, func(t token) bool { return t.text == "{" })
	if last := len(it.tokens) - 1; open >= 0 && open < last && (it.kind == "mod" || it.kind == "impl" || it.kind == "trait") {
		it.itemsEnd = it.tokens[last].start
		it.parseItems(it.tokens[open+1:last], it.tokens[open].end(), taken)
		it.forTests = it.forTests || (it.name == "tests" && slices.ContainsFunc(it.items, (*rustItem).runs))
	}
}

func (it *rustItem) runs() bool { return it.isTest }

// walk visits the items in a container, and those in them unless they are for tests.
func (c *rustItem) walk(visit func(*rustItem)) {
	for _, item := range c.items {
		if visit(item); !item.forTests {
			item.walk(visit)
		}
	}
}

// isRustTestFile reports whether a file is a module of tests, as against code with its tests below.
func isRustTestFile(source string, namedLikeTests bool) bool {
	file := parseRust(source)
	isCode := func(it *rustItem) bool { return !it.forTests && it.kind != "use" && it.kind != innerDocs }
	onlyTests := !slices.ContainsFunc(file.items, isCode) &&
		slices.ContainsFunc(file.items, func(it *rustItem) bool { return it.forTests })
	return file.forTests || (namedLikeTests && (onlyTests || slices.ContainsFunc(file.items, (*rustItem).runs)))
}

func rustTestsOf(source string) map[string]string {
	tests := map[string]string{}
	parseRust(source).walk(func(item *rustItem) {
		if item.forTests {
			tests[item.key] += spelled(tokenize(source[item.start:item.end], rust))
		} else if _, examples := item.docs.split(); examples != "" {
			tests[item.key] += examples
		}
	})
	return tests
}

// rustDocs are the doc comments of one item. New ones would go at an offset, and begin with the marker.
type rustDocs struct {
	comments []token
	at       int
	marker   string
}

func docMarker(t token) string {
	switch {
	case t.kind != commentToken || len(t.text) < 3 || strings.HasPrefix(t.text, "////") || strings.HasPrefix(t.text, "/***"):
		return ""
	case t.text[2] == '!':
		return "//!"
	case t.text[2] == t.text[1] && t.text != "/**/":
		return "///"
	}
	return ""
}

func (d rustDocs) lines() (lines []string) {
	for _, comment := range d.comments {
		if comment.text[1] == '/' {
			lines = append(lines, comment.text[3:])
			continue
		}
		for line := range strings.SplitSeq(strings.TrimSuffix(comment.text[3:], "*/"), "\n") {
			if rest, starred := strings.CutPrefix(strings.TrimLeft(line, " \t"), "*"); starred {
				line = rest
			}
			lines = append(lines, strings.TrimSuffix(line, "\r"))
		}
	}
	return lines
}

var (
	codeFence = lazy.Compile("^\\s*(```+|~~~+)\\s*([^`]*)$")
	// rustFence matches the labels under which rustdoc takes a block for a test.
	rustFence = lazy.Compile(`^($|rust|ignore|should_panic|no_run|compile_fail|edition|test_harness|standalone_crate)`)
)

// split parts the docs into their tests, fenced or indented, and the rest.
func (d rustDocs) split() (prose []string, examples string) {
	fence, isExample, afterBlank := "", false, true
	for _, line := range d.lines() {
		match, text := codeFence.FindStringSubmatch(line), strings.TrimSpace(line)
		switch {
		case fence == "" && match != nil:
			fence, isExample = match[1], rustFence.MatchString(match[2])
		case fence == "":
			isExample = (afterBlank || isExample) && text != "" && strings.HasPrefix(line, "     ")
		case match != nil && strings.HasPrefix(match[1], fence):
			fence = ""
		}
		afterBlank = text == ""
		if isExample {
			examples += text + "\n"
		} else {
			prose = append(prose, line)
		}
	}
	return prose, examples
}

// rewritten returns the edits that give the docs these lines.
func (d rustDocs) rewritten(lines []string) []edit {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(d.marker + line + "\n")
	}
	edits := []edit{{d.at, d.at, text.String()}}
	for _, comment := range d.comments {
		edits = append(edits, edit{comment.start, comment.end(), ""})
	}
	return edits
}

// rustImport is one name that a use item brings in.
type rustImport struct{ name, path string }

func (it *rustItem) imports() []rustImport {
	if it.kind != "use" {
		return nil
	}
	var imports []rustImport
	var outer [][]string
	var words []string
	ended := false // the words are only the prefix of a group
	for _, word := range append(strings.Fields(it.name), ",") {
		switch word {
		case "{":
			outer, ended = append(outer, slices.Clone(words)), true
		case ",", "}":
			if n := len(words); !ended && n > 0 {
				if words[n-1] == "self" && n > 3 {
					words = words[:n-3]
				}
				path := strings.ReplaceAll(strings.Join(words, " "), " : : ", "::")
				imports = append(imports, rustImport{words[len(words)-1], strings.ReplaceAll(path, ": : ", "::")})
			}
			if word == "}" && len(outer) > 0 {
				outer = outer[:len(outer)-1]
			}
			words, ended = nil, true
			if len(outer) > 0 {
				words = slices.Clone(outer[len(outer)-1])
			}
		default:
			words, ended = append(words, word), false
		}
	}
	return imports
}
