package run

import (
	"fmt"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/plan"
)

// Report writes a run's evidence as Markdown. All text from people, files and models stands in code fences.
func (r *Run) Report(summary Summary) string {
	var text strings.Builder
	section := func(title, body string) {
		if body = strings.TrimSpace(body); body != "" {
			fmt.Fprintf(&text, "\n## %s\n\n%s\n", title, fenced(body))
		}
	}
	fmt.Fprintf(&text, "# Run %s: %s\n", r.ID, summary.Caption())
	section("Goal", r.Goal)
	section("Outcome", summary.Reason)
	section("Plan", plan.Format(r.Plan))
	for i, check := range r.Checks {
		verdict := "failed"
		if check.OK {
			verdict = "passed"
		}
		if check.Exit != nil {
			verdict += fmt.Sprintf(", exit status %d", *check.Exit)
		}
		if check.Originals {
			verdict += ", with the tests as they were at the start"
		}
		section(fmt.Sprintf("Check %d: %s", i+1, verdict), "$ "+check.Command+"\n"+check.Output)
	}
	var files []string
	for _, c := range change.Net(r.ChangesFrom(0)) {
		files = append(files, fmt.Sprintf("%-8s %s", c.Verb(), c.Path))
	}
	section("Changed files", strings.Join(files, "\n"))
	section("The model's last words", r.Answer)
	return text.String()
}

func fenced(body string) string {
	fence := "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + "text\n" + body + "\n" + fence
}
