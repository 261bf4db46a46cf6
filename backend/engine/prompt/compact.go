package prompt

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"loopagent/backend/model/llm"
	"loopagent/backend/record/run"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
)

//go:embed summary.md
var summarySystem string

// CutForSize makes a context fit in room bytes. It returns how many messages to replace, and the bound on each
// that stays, if one is needed. It cuts between steps, so no call loses its result. A cut of 0 means that nothing would help.
func CutForSize(context *run.Context, room int) (cut, clip int) {
	size, kept := 0, 0
	for i, message := range slices.Backward(context.Messages) {
		if size += run.Size(message); size > room/2 && cut > 0 {
			break
		}
		if i > 0 && (message.Role == llm.Assistant || context.Owners[i] != context.Owners[i-1]) {
			cut, kept = i, size
		}
	}
	if kept <= room {
		if cut == 1 && context.Owners[0] == "" {
			return 0, 0 // only the last summary would go
		}
		return cut, 0
	}
	// The last step alone is too much.
	step := context.Messages[cut:]
	if step[0].Role != llm.Assistant {
		return cut, 0 // it is the person's own message
	}
	for i, message := range step {
		if i == 0 || context.Holds(cut+i) { // those are never clipped
			room -= run.Size(message)
		}
	}
	if clip = room / len(step); clip < 200 {
		return len(context.Messages), 0
	}
	return cut, clip
}

// CutForRounds returns how many messages to replace once maxRounds runs precede the current one: those of the oldest few.
func CutForRounds(context *run.Context, current string, maxRounds, compress int) int {
	var starts []int
	for i, owner := range context.Owners {
		if owner != "" && (i == 0 || owner != context.Owners[i-1]) {
			starts = append(starts, i)
		}
	}
	if len(starts) <= maxRounds || context.Owners[starts[len(starts)-1]] != current {
		return 0
	}
	return starts[compress]
}

// Pages writes the first cut messages for the summary's writer, in pages that are each well inside the window.
// A message with the person's words or with instructions is whole, however many pages that takes.
func Pages(context *run.Context, cut, window int) (pages []string) {
	size := min(window*run.BytesPerToken/2, 150_000) * 2 / 3 // the rest is for the notes so far
	room := size
	for i, message := range context.Messages[:cut] {
		if context.Holds(i) {
			room -= len(message.Text)
		}
	}
	text := transcript(context, cut, max(room, size/2), context.Holds)
	for len(text) > size {
		end := len(textfile.WholeLines([]byte(text[:size])))
		for end > 1 && !utf8.RuneStart(text[end]) {
			end--
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}

// SummaryRequest asks for notes on a page, which take the place of those so far.
func SummaryRequest(notes, page string, window int) llm.Request {
	if notes != "" {
		notes = "[your notes on all before, to carry over] " + notes
	}
	text := "<transcript>\n" + Join(notes, page) + "\n</transcript>\n\nWrite the notes."
	return llm.Request{
		System:    strings.TrimSpace(summarySystem),
		Messages:  []llm.Message{{Role: llm.User, Text: text}},
		MaxOutput: min(window/8, 4000),
	}
}

// Transcript writes the first cut messages in about limit bytes. It is the summary of last resort, needing no model.
func Transcript(context *run.Context, cut, limit int) string {
	earlier := tool.Clip(context.Summary, limit/3)
	limit -= len(earlier)
	return Join(earlier, tool.Clip(transcript(context, cut, limit, func(int) bool { return false }), limit))
}

// transcript shares about limit bytes among the messages that are not to be whole.
func transcript(context *run.Context, cut, limit int, whole func(message int) bool) string {
	const label = len("[assistant] \n")
	each := max(limit/max(cut, 1)-label, 120)
	var lines []string
	for i, message := range context.Messages[:cut] {
		if context.Owners[i] == "" {
			continue
		}
		text := message.Text
		for _, call := range message.Calls {
			text += fmt.Sprintf("\n%s %s", call.Name, call.Arguments)
		}
		if !whole(i) {
			text = tool.Clip(strings.TrimSpace(text), each)
		}
		lines = append(lines, fmt.Sprintf("[%s] %s", message.Role, text))
	}
	return strings.Join(lines, "\n")
}
