package markup

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

const (
	spaces = " \t\r\n"
	// maxFalseStarts bounds the work on text that opens call after call and finishes none.
	maxFalseStarts = 100
)

// Recover takes the calls that a model wrote as text out of its answer. Only calls to the request's tools count, and none
// that is quoted: in a code fence or span, a block quote, an indented block, quotation marks or the middle of a sentence.
func Recover(text string, request llm.Request) (rest string, calls []llm.Call) {
	s := scanner{text: text, tools: toolbox{request}}
	if after, opening := s.openingCalls(); opening != nil {
		return after, opening
	}
	s.scan()
	if len(s.calls) == 0 {
		return text, nil
	}
	return strings.TrimSpace(s.kept.String() + text[s.copied:]), s.calls
}

// strayCall is the start of a call in bare JSON or Python.
var strayCall = regexp.MustCompile(`^[ \t]*(?:\[\s*)?\{\s*["']name["']\s*:\s*["'][\w.-]+["']\s*,\s*["']arguments["']\s*:`)

// HasStrayCall reports whether an unquoted line of an answer starts like a call. Amid prose that may be an example, so
// it cannot be run; but the model may well believe that it was.
func HasStrayCall(text string) bool {
	s := scanner{text: text}
	for at := 0; at < len(text); {
		if next := s.block(at); next > at {
			at = next
			continue
		}
		const longestStart = 300
		if strayCall.MatchString(text[at:min(at+longestStart, len(text))]) {
			return true
		}
		at = s.lineEnd(at)
	}
	return false
}

type scanner struct {
	text  string
	tools toolbox
	calls []llm.Call
	// kept is the prose of text[:copied].
	kept        strings.Builder
	copied      int
	falseStarts int
}

// openingCalls reads an answer that starts with calls on lines of their own, in bare JSON or Python, as small models write them.
func (s *scanner) openingCalls() (after string, calls []llm.Call) {
	text := strings.TrimSpace(s.text)
	c := cursor{rest: text, tools: s.tools}
	if !c.sees("{") && !c.sees("[") {
		return "", nil
	}
	calls = c.payload()
	c.skip()
	read := text[:len(text)-len(c.rest)]
	endsLine := c.rest == "" || strings.Contains(read[len(strings.TrimRight(read, spaces)):], "\n")
	if !endsLine || slices.ContainsFunc(calls, func(call llm.Call) bool { return !llm.IsObject(call.Arguments) }) {
		return "", nil
	}
	return c.rest, s.tools.accept(calls)
}

func (s *scanner) scan() {
	for at := 0; at < len(s.text) && s.falseStarts < maxFalseStarts; {
		if at == 0 || s.text[at-1] == '\n' {
			if next := s.block(at); next > at {
				at = next
				continue
			}
		}
		switch s.text[at] {
		case '`':
			at = s.span(at)
		case '<', '[', 'f':
			at = s.call(at)
		default:
			at++
		}
	}
}

func (s *scanner) lineEnd(at int) int {
	if n := strings.IndexByte(s.text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(s.text)
}

// block passes over the quoted block that starts with the line at at, if there is one, and returns where to go on.
func (s *scanner) block(at int) int {
	end := s.lineEnd(at)
	line := s.text[at:end]
	content := strings.TrimLeft(line, " \t")
	if strings.HasPrefix(content, ">") {
		return end
	}
	if fence, info := fenceOf(strings.TrimLeft(content, "-*+.) 0123456789")); fence != "" {
		start := at + strings.Index(line, fence)
		if isCallFence(info) {
			if next := s.call(start); next > start+1 {
				return next
			}
		}
		return s.fenceEnd(end, fence)
	}
	if isIndented(line) && s.afterProse(at) {
		for end < len(s.text) && (isIndented(s.text[end:]) || strings.TrimSpace(s.text[end:s.lineEnd(end)]) == "") {
			end = s.lineEnd(end)
		}
		return end
	}
	return at
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
}

// afterProse reports whether prose and then a blank line come before at, which is what makes an indented block code.
func (s *scanner) afterProse(at int) bool {
	before := s.text[min(s.copied, at):at]
	prose := strings.TrimRight(before, spaces)
	return prose != "" && strings.Count(before[len(prose):], "\n") > 1
}

func fenceOf(line string) (fence, info string) {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") && !isCallFence(info) {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

func isCallFence(info string) bool { return strings.HasPrefix(strings.TrimSpace(info), "tool_call") }

// fenceEnd finds the end of a fence. Models nest fences of one length, so one with a language opens another level.
func (s *scanner) fenceEnd(at int, opening string) int {
	for depth := 1; at < len(s.text) && depth > 0; at = s.lineEnd(at) {
		line := strings.TrimSpace(s.text[at:s.lineEnd(at)])
		switch fence, info := fenceOf(line); {
		case !strings.HasPrefix(fence, opening):
		case info == "":
			depth--
		default:
			depth++
		}
	}
	return at
}

// span passes over inline code. A backtick with no partner in its paragraph is only a backtick.
func (s *scanner) span(at int) int {
	after := strings.TrimLeft(s.text[at:], "`")
	start := len(s.text) - len(after)
	ticks := s.text[at:start]
	if len(ticks) >= 3 && isCallFence(after) {
		return max(s.call(at), start)
	}
	if len(ticks) < 3 {
		after, _, _ = strings.Cut(after, "\n\n")
		if line, _, _ := strings.Cut(after, "\n"); !strings.Contains(line, ticks) && !strings.HasPrefix(line, "<") {
			return start
		}
	}
	if n := strings.Index(after, ticks); n >= 0 {
		return start + n + len(ticks)
	}
	if len(ticks) >= 3 && strings.HasPrefix(strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz"), "\n") {
		return len(s.text) // a fence that opens in mid-line and never closes
	}
	return start
}

// call reads the calls that start at at, if any do, and returns where to go on.
func (s *scanner) call(at int) int {
	c := cursor{rest: s.text[at:], tools: s.tools}
	found, opened := c.calls()
	if len(found) == 0 {
		if opened {
			s.falseStarts++
		}
		return at + 1
	}
	end := len(s.text) - len(c.rest)
	if found = s.tools.accept(found); found != nil && !s.quoted(at, end) {
		s.kept.WriteString(s.text[s.copied:at])
		s.calls, s.copied = append(s.calls, found...), end
	}
	return end
}

func (s *scanner) quoted(start, end int) bool {
	before := s.text[s.copied:start]
	before = strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	after := strings.TrimSpace(s.text[end:s.lineEnd(end)])
	if before == "" {
		return false
	}
	for _, mark := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"「", "」"}, {"<code>", "</code>"}, {"<pre>", "</pre>"}} {
		if strings.HasSuffix(before, mark[0]) && strings.HasPrefix(after, mark[1]) {
			return true
		}
	}
	endsSentence := slices.ContainsFunc([]string{".", "!", "。", "！"}, func(stop string) bool { return strings.HasSuffix(before, stop) })
	return !endsSentence && after != "" && after[0] != '<' && after[0] != '['
}

// toolbox knows the tools that a request allows.
type toolbox struct{ request llm.Request }

// accept returns the calls to tools that exist.
func (t toolbox) accept(calls []llm.Call) (accepted []llm.Call) {
	for _, call := range calls {
		call.Name = strings.TrimPrefix(call.Name, "functions.")
		if t.schema(call.Name) != nil || t.request.Callable != nil && t.request.Callable(call.Name) {
			accepted = append(accepted, call)
		}
	}
	return accepted
}

func (t toolbox) schema(name string) []byte {
	for _, tool := range t.request.Tools {
		if tool.Name == name {
			return append([]byte{}, tool.Schema...)
		}
	}
	return nil
}

// typed turns a parameter that markup gives as bare text into JSON, of the type that the tool's schema names.
func (t toolbox) typed(tool, parameter, text string) string {
	property := gjson.GetBytes(t.schema(tool), "properties."+gjson.Escape(parameter))
	kinds := property.Get("type").Raw + property.Get("anyOf.#.type").Raw
	value := strings.TrimSpace(text)
	if lower := strings.ToLower(value); lower == "true" || lower == "false" {
		value = lower
	}
	if strings.Contains(kinds, "string") || !gjson.Valid(value) {
		return string(llm.JSON(text))
	}
	return value
}
