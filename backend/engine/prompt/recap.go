package prompt

import (
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/plan"
	"loopagent/backend/record/run"
)

// Carry sorts what is held in the first cut messages, and in those replaced before, into what a recap repeats and the rest.
// The current run's words and skills are always repeated. Then room bytes go to instructions, and to the latest words.
func Carry(context *run.Context, cut int, current string, room int) (repeated, rest []run.Held) {
	all := slices.DeleteFunc(slices.Clone(context.Held), func(held run.Held) bool { return held.At >= cut })
	fits := make([]bool, len(all))
	for _, instructions := range []bool{true, false} {
		for i, held := range slices.Backward(all) {
			switch {
			case held.Run == current && held.Rule == nil:
				fits[i] = true
			case (held.Name != "") == instructions && len(held.Text) <= room:
				fits[i], room = true, room-len(held.Text)
			}
		}
	}
	for i, held := range all {
		if fits[i] {
			repeated = append(repeated, held)
		} else {
			rest = append(rest, held)
		}
	}
	return repeated, rest
}

// Quote gives instructions and the person's words as they were, and tells the current run's from earlier ones.
func Quote(all []run.Held, current string) string {
	var instructions, earlier, now []string
	for _, held := range all {
		switch {
		case held.Name != "":
			instructions = append(instructions, held.Text)
		case held.Run != current:
			earlier = append(earlier, "<said>\n"+held.Text+"\n</said>")
		case now == nil:
			now = append(now, "The person's goal:\n"+held.Text)
		default:
			now = append(now, "The person added:\n"+held.Text)
		}
	}
	if earlier != nil {
		instructions = append(instructions, "What the person said in earlier runs, oldest first:\n"+strings.Join(earlier, "\n"))
	}
	return Join(append(instructions, now...)...)
}

// Saved points to the file that holds what a recap has no room to quote.
func Saved(path string) string {
	return "More of what the person said earlier, or of the instructions in force, is word for word in " + path +
		" (read it before you rely on the summary for those)."
}

// Recap stands in for the first cut messages. If the current run's first is among them, its situation, plan and checks
// follow, from state.
func Recap(context *run.Context, cut int, summary, quoted, situation string, r *run.Run) string {
	parts := []string{"Earlier messages were replaced by this summary:\n" + summary, quoted}
	if first := slices.Index(context.Owners, r.ID); first >= cut && (context.Owners[0] != "" || r.Steps == 0) {
		return Join(parts...)
	}
	if len(r.Plan) > 0 {
		parts = append(parts, "The plan:\n"+plan.Format(r.Plan))
	}
	if changed := change.Net(r.ChangesFrom(0)); len(changed) > 0 {
		parts = append(parts, "Files changed so far: "+change.Names(change.Paths(changed)))
	}
	return Join(append(parts, situation, terms(r.Settings))...)
}
