package prompt

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/plan"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/run"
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
	if clip = (room - run.Size(step[0])) / len(step); clip < 200 {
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

// SummaryRequest asks for a summary of the first cut messages, in a request that is well inside the window.
func SummaryRequest(context *run.Context, cut, window int) llm.Request {
	text := Transcript(context, cut, min(window*run.BytesPerToken/2, 150_000))
	return llm.Request{
		System:    strings.TrimSpace(summarySystem),
		Messages:  []llm.Message{{Role: llm.User, Text: "<transcript>\n" + text + "\n</transcript>\n\nWrite the notes."}},
		MaxOutput: min(window/8, 4000),
	}
}

// Transcript writes the first cut messages in about limit bytes. It is also the summary of last resort, needing no model.
func Transcript(context *run.Context, cut, limit int) string {
	earlier := tool.Clip(context.Summary, limit/3)
	each := max((limit-len(earlier))/max(cut, 1), 120)
	var lines []string
	for i, message := range context.Messages[:cut] {
		if context.Owners[i] == "" {
			continue
		}
		text := message.Text
		for _, call := range message.Calls {
			text += fmt.Sprintf("\n%s %s", call.Name, call.Arguments)
		}
		lines = append(lines, fmt.Sprintf("[%s] %s", message.Role, tool.Clip(strings.TrimSpace(text), each)))
	}
	return Join(earlier, tool.Clip(strings.Join(lines, "\n"), limit-len(earlier)))
}

// Recap stands in for the first cut messages. If any of the current run's are among them, its goal, checks, plan
// and skills follow the summary word for word, from state.
func Recap(context *run.Context, cut int, summary string, r *run.Run) string {
	parts := []string{"Earlier messages were replaced by this summary:\n" + summary}
	if first := slices.Index(context.Owners, r.ID); first >= cut && (context.Owners[0] != "" || r.Steps == 0) {
		return Join(parts...)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Pins)) {
		parts = append(parts, fmt.Sprintf("Instructions in force (%s):\n%s", name, r.Pins[name]))
	}
	parts = append(parts, "The person's goal:\n"+r.Goal)
	if len(r.Steering) > 0 {
		parts = append(parts, "The person added:\n"+strings.Join(r.Steering, "\n"))
	}
	if len(r.Plan) > 0 {
		parts = append(parts, "The plan:\n"+plan.Format(r.Plan))
	}
	if changed := change.Net(r.ChangesFrom(0)); len(changed) > 0 {
		parts = append(parts, "Files changed so far: "+change.Names(change.Paths(changed)))
	}
	return Join(append(parts, terms(r.Settings))...)
}
