package results

import (
	"cmp"
	"fmt"
	"strings"
)

// leastOutput is the least of a failure's output that is worth showing.
const leastOutput = 600

// Digest tells the model what failed, in about limit bytes. It is empty if nothing did.
// The first failures share the room for their output, and the others are named while room lasts.
func Digest(r Report, limit int) string {
	type failure struct{ heading, output string }
	var failures []failure
	for _, f := range r.Faults {
		failures = append(failures, failure{"ERROR " + cmp.Or(f.Unit, "outside any test"), f.Output})
	}
	for _, t := range r.Tests {
		if t.Outcome == Failed {
			failures = append(failures, failure{"FAILED " + t.Name + place(t), t.Output})
		}
	}
	headings := 0
	for _, f := range failures {
		headings += len(f.heading) + 1
	}
	room := limit - min(headings, limit/3)
	var text strings.Builder
	for i, f := range failures {
		if i > 0 && text.Len()+len(f.heading) > limit {
			fmt.Fprintf(&text, "… and %d more\n", len(failures)-i)
			break
		}
		text.WriteString(f.heading + "\n")
		share := min(room, max(leastOutput, room/(len(failures)-i)))
		if f.output != "" && (i == 0 || share >= min(leastOutput, len(f.output))) {
			output := shorten(f.output, share) + "\n\n"
			text.WriteString(output)
			room -= len(output)
		}
	}
	return strings.TrimRight(text.String(), "\n")
}

func place(t Test) string {
	switch {
	case t.Line > 0:
		return fmt.Sprintf(" (%s:%d)", t.File, t.Line)
	case !strings.Contains(t.Name, t.File):
		return " (" + t.File + ")"
	}
	return ""
}
