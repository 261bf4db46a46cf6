package run

import (
	"fmt"
	"strings"

	"loopagent/backend/base/finding"
	"loopagent/backend/base/phrase"
	"loopagent/backend/base/plan"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

// maxReported keeps a report inside what a pull request's text can hold.
const maxReported = 4000

// maxBrief bounds a list of tests in a verdict.
const maxBrief = 8

// markdown collects a report. All text from people, files and models stands in code fences.
type markdown struct {
	strings.Builder
	// brief makes headings small and lists short, as suits a chat.
	brief bool
}

func (m *markdown) heading(title string) {
	if m.brief {
		m.printf("\n%s:\n\n", title)
	} else {
		m.printf("\n## %s\n\n", title)
	}
}

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(&m.Builder, format, args...) }

func (m *markdown) section(title, body string) {
	if body = strings.TrimSpace(body); body != "" {
		m.heading(title)
		m.printf("%s\n", fenced(body))
	}
}

func (m *markdown) folded(title, body string) {
	m.printf("\n<details><summary>%s</summary>\n\n%s\n\n</details>\n", title, fenced(tool.Clip(body, maxReported)))
}

// Report writes a run's evidence as Markdown, fit for a pull request.
func (r *Run) Report(summary Summary) string {
	var m markdown
	m.printf("# Run %s: %s\n", r.ID, summary.Caption())
	m.section("Goal", r.Goal)
	r.outcome(&m, summary)
	m.section("Plan", plan.Format(r.Plan))
	for i, check := range r.Checks {
		m.printf("\n## Check %d: %s\n\n%s\n", i+1, describe(check), fenced("$ "+check.Command))
		m.folded("Output", check.Output)
	}
	if len(r.tally.commands) > 0 {
		m.folded("Commands that the model ran", strings.Join(r.tally.commands, "\n"))
	}
	m.section("The model's last words", r.Answer)
	return m.String()
}

// Verdict writes the outcome with its evidence as Markdown, for one who has followed the run.
func (r *Run) Verdict(summary Summary) string {
	m := markdown{brief: true}
	m.printf("**%s**\n", summary.Label.Text)
	r.outcome(&m, summary)
	var checks []string
	for _, check := range r.Checks {
		checks = append(checks, "$ "+check.Command+"\n"+describe(check))
	}
	m.section("Checks", strings.Join(checks, "\n"))
	return m.String()
}

func (r *Run) outcome(m *markdown, summary Summary) {
	m.section("Outcome", outcomeOf(summary))
	m.section("The reviewer's findings", finding.Format(r.Ending.Objections))
	if tests := r.Ending.Tests; tests != nil {
		m.tests(*tests)
	}
	var files []string
	for _, file := range r.Folded() {
		files = append(files, fmt.Sprintf("%-8s %s", file.Verb, file.Name()))
	}
	m.section("Changed files", tool.Clip(strings.Join(files, "\n"), maxReported))
}

// outcomeOf gives each sentence of a reason a line, since a fence does not wrap.
func outcomeOf(summary Summary) string {
	if summary.Why.Code != phrase.Joined {
		return summary.Reason
	}
	return strings.Join(sentences(summary.Why), "\n")
}

func sentences(p phrase.Phrase) (lines []string) {
	if p.Code != phrase.Joined {
		return strings.FieldsFunc(strings.TrimSpace(p.Text), func(r rune) bool { return r == '\n' })
	}
	for _, part := range p.Args {
		lines = append(lines, sentences(part)...)
	}
	return lines
}

func (m *markdown) tests(tests event.Tests) {
	m.heading("Tests")
	m.WriteString("| passed | fixed | broken | missing | failing already |\n| --- | --- | --- | --- | --- |\n")
	m.printf("| %d | %d | %d | %d | %d |\n",
		tests.Passed, len(tests.Fixed), len(tests.Broken), len(tests.Missing), len(tests.OldFailures))
	list := func(title string, names []string) {
		if m.brief && len(names) > maxBrief {
			names = append(names[:maxBrief:maxBrief], fmt.Sprintf("and %d more", len(names)-maxBrief))
		}
		if len(names) > 0 {
			m.printf("\n%s:\n\n%s\n", title, fenced(tool.Clip(strings.Join(names, "\n"), maxReported)))
		}
	}
	list("Fixed", tests.Fixed)
	list("Broken", tests.Broken)
	list("Missing", tests.Missing)
	list("Passing only as changed", tests.Bent)
	list("Failing already", tests.OldFailures)
}

func describe(check event.CheckFinished) string {
	words := "failed"
	if check.OK {
		words = "passed"
	}
	if check.Exit != nil {
		words += fmt.Sprintf(", exit status %d", *check.Exit)
	}
	switch check.Pass {
	case event.PassOriginals:
		return words + ", with the tests as they were at the start"
	case event.PassProof:
		return words + ", with the run's tests on the starting code"
	default:
		return words
	}
}

func fenced(body string) string { return Fenced("text", body) }

// Fenced puts text in a code fence that nothing in it can close.
func Fenced(language, body string) string {
	fence := "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + language + "\n" + body + "\n" + fence
}
