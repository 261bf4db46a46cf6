package prompt

import (
	_ "embed"
	"fmt"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/finding"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/tool"
)

var (
	//go:embed delegate.md
	delegate string
	//go:embed reviewer.md
	reviewer string
)

func systemOf(role string) string {
	switch role {
	case event.RoleDelegate:
		return delegate
	case event.RoleReviewer:
		return reviewer
	default:
		return system
	}
}

// ReviewGoal is what the person said in a run, after the last of what they said earlier in its conversation.
func ReviewGoal(held []run.Held, id string) string {
	const mostEarlier = 8000
	var earlier, own []string
	for _, one := range held {
		if words := one.PersonsWords(); words != "" && one.Run == id {
			own = append(own, words)
		} else if words != "" {
			earlier = append(earlier, words)
		}
	}
	goal := "The person's goal, and what they added while the work went on:\n\n" + Join(own...)
	if len(earlier) == 0 {
		return goal
	}
	return Join("Earlier in the conversation, the person said:", tool.Clip(Join(earlier...), mostEarlier), goal)
}

// ReviewEvidence is what a reviewer gets beside the goal.
func ReviewEvidence(diff string, checks []event.CheckFinished, tests *event.Tests) string {
	const longest = 6000
	var parts []string
	for _, check := range checks {
		if check.Pass == event.PassFinal {
			outcome := map[bool]string{true: "passed", false: "failed"}[check.OK]
			parts = append(parts, fmt.Sprintf("$ %s (%s)\n%s", check.Command, outcome, tool.Clip(check.Output, longest/len(checks))))
		}
	}
	if len(parts) == 0 {
		parts = []string{"No check ran."}
	}
	if tests != nil && len(tests.Fixed) > 0 {
		parts = append(parts, "These tests failed before the change, and pass now: "+change.Names(tests.Fixed))
	}
	if strings.TrimSpace(diff) == "" {
		diff = "No file changed."
	}
	return Join("The checks:", Join(parts...), "The diff:", diff)
}

// Findings sends the author back.
func Findings(findings []finding.Finding, byPerson bool) string {
	opening := "Not done: a reviewer read your change, and found this:"
	if byPerson {
		opening = "The person read the reviewer's findings, and wants them mended:"
	}
	return Join(opening, finding.Format(findings),
		"Mend what is right, then finish. If a finding is wrong, leave the code, say why and finish: the person will decide.")
}
