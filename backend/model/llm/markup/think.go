// Package markup reads what local models write into their text: reasoning between tags, and tool calls in the markup of
// their family. It also holds the text protocol for models that have no function calling.
package markup

import (
	"strings"

	"loopagent/backend/model/llm"
)

func thinkTags() [][2]string {
	return [][2]string{
		{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"}, {"<seed:think>", "</seed:think>"},
		{"[THINK]", "[/THINK]"}, {"◁think▷", "◁/think▷"}, {"<|channel>thought", "<channel|>"},
		{"<|channel|>analysis<|message|>", "<|end|>"},
	}
}

// SplitReasoning parts the reasoning at the start of text from the answer. A tag further on is part of the answer,
// except a closing one with no opening, as when the chat template wrote the opening itself.
func SplitReasoning(text string) (reasoning, answer string) {
	trimmed := strings.TrimLeft(text, spaces)
	for _, tag := range thinkTags() {
		if rest, opened := strings.CutPrefix(trimmed, tag[0]); opened {
			reasoning, answer, _ = strings.Cut(rest, tag[1])
			return strings.TrimSpace(reasoning), strings.TrimLeft(answer, spaces)
		}
	}
	before, after, closed := strings.Cut(text, "</think>")
	quoted := strings.Count(before, "`")%2 == 1 || strings.HasSuffix(before, `"`)
	// After a space and before more of the sentence, the tag is being talked about.
	mentioned := strings.HasSuffix(before, " ") && after != "" && strings.ContainsRune(" ,.", rune(after[0]))
	if closed && !quoted && !mentioned && !strings.Contains(before, "<think>") && !insideCall(before) {
		return strings.TrimSpace(before), strings.TrimLeft(after, spaces)
	}
	return "", text
}

// insideCall reports whether text ends within a call, where a tag is only part of an argument.
func insideCall(text string) bool {
	return strings.Count(text, "<tool_call>") > strings.Count(text, "</tool_call>") ||
		strings.Count(text, "<function=") > strings.Count(text, "</function>")
}

// Filter passes a reply on as it streams, with tagged reasoning as reasoning, and holds back what may be a call.
type Filter struct {
	emit func(llm.Delta)
	// pending is text that cannot be judged until more arrives.
	pending  string
	closing  string
	answered bool
	held     bool
	shown    strings.Builder
}

// NewFilter returns a filter in front of emit.
func NewFilter(emit func(llm.Delta)) *Filter { return &Filter{emit: emit} }

// Write takes the next piece of the reply.
func (f *Filter) Write(delta llm.Delta) {
	out := llm.Delta{Reasoning: delta.Reasoning}
	if !f.held {
		f.pending += delta.Text
		out.Reasoning += f.takeReasoning()
		out.Text = f.takeAnswer()
		f.shown.WriteString(out.Text)
	}
	f.emit(out)
}

// Close passes on what was held back and turned out to be part of answer.
func (f *Filter) Close(answer string) {
	if rest, ok := strings.CutPrefix(strings.TrimLeft(answer, spaces), f.shown.String()); ok && rest != "" {
		f.emit(llm.Delta{Text: rest})
	}
}

func (f *Filter) takeReasoning() (reasoning string) {
	if f.answered {
		return ""
	}
	if f.closing == "" {
		f.pending = strings.TrimLeft(f.pending, spaces)
		f.answered = true
		for _, tag := range thinkTags() {
			if rest, opened := strings.CutPrefix(f.pending, tag[0]); opened {
				f.pending, f.closing, f.answered = rest, tag[1], false
				break
			}
			f.answered = f.answered && !strings.HasPrefix(tag[0], f.pending)
		}
		if f.closing == "" {
			return ""
		}
	}
	if before, after, closed := strings.Cut(f.pending, f.closing); closed {
		f.pending, f.closing = after, ""
		return before + f.takeReasoning()
	}
	safe := len(f.pending) - unfinished(f.pending, f.closing)
	reasoning, f.pending = f.pending[:safe], f.pending[safe:]
	return reasoning
}

func (f *Filter) takeAnswer() (text string) {
	if !f.answered {
		return ""
	}
	safe := len(f.pending)
	for _, start := range []string{
		"<tool_call", "<tool_use>", "<tools>", "[TOOL_REQUEST]", "<function", "<invoke", "<minimax:", "<seed:", "<TOOLCALL",
		"<start_function_call", "<|", "<｜", "[TOOL_CALLS]", "```tool_call", "</think>",
	} {
		if at := strings.Index(f.pending, start); at >= 0 {
			safe, f.held = min(safe, at), true
		}
		safe = min(safe, len(f.pending)-unfinished(f.pending, start))
	}
	text, f.pending = f.pending[:safe], f.pending[safe:]
	return text
}

// unfinished returns how many bytes at the end of text may be the start of tag.
func unfinished(text, tag string) int {
	for n := min(len(text), len(tag)-1); n > 0; n-- {
		if strings.HasSuffix(text, tag[:n]) {
			return n
		}
	}
	return 0
}
