// Package prompt words everything that the engine says to a model.
package prompt

import (
	_ "embed"
	"fmt"
	"runtime"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/plan"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

//go:embed system.md
var system string

// System builds the system prompt. It holds no clock and no path, so that the provider's cache serves every run and
// every worktree. extras come from the sources of tools.
func System(role, shell string, extras []string, rules []event.Rule) string {
	parts := []string{strings.TrimSpace(systemOf(role)), fmt.Sprintf("System: %s. Shell: %s.", runtime.GOOS, shell)}
	parts = append(parts, extras...)
	for _, rule := range rules {
		parts = append(parts, rule.Worded())
	}
	return strings.Join(parts, "\n\n")
}

// Opening is what follows the goal in a run's first message.
func Opening(settings event.Settings, restored []string, projectMap string) string {
	parts := []string{terms(settings), Restored(restored)}
	if projectMap != "" {
		parts = append(parts, "Files in the workspace:\n"+projectMap)
	}
	return Join(parts...)
}

func terms(settings event.Settings) string {
	if settings.ReadOnly {
		return "This is a question: you can only read. Look at what you need, then answer it."
	}
	var parts []string
	if len(settings.Checks) > 0 {
		parts = append(parts, "When you finish, the engine runs these checks, and each must exit 0. You may run them too, exactly as written:\n$ "+
			strings.Join(settings.Checks, "\n$ "))
	}
	if settings.Plan {
		parts = append(parts, "Plan mode: you can only read. Explore, set out the tasks with plan_update, then reply with a short "+
			"explanation. The person approves the plan before anything changes.")
	}
	return Join(parts...)
}

// Restored tells the model which files the person took back.
func Restored(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return "The person undid or redid changes to these files, so read them again before you rely on them: " + change.Names(paths)
}

// Join puts a blank line between the parts that are not empty.
func Join(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// Note words a nudge from run.Next.
func Note(kind string, r *run.Run) string {
	switch kind {
	case event.NoteCircling:
		return "You are going in circles: the same calls keep giving the same results. If the goal is met, say so and finish. " +
			"If not, try something different, or call give_up."
	case event.NoteStrayCall:
		return "Your reply has a call written amid its text, and it did not run. To run it, make it a tool call, with nothing " +
			"else in the reply. If it was only an example, give your answer again."
	case event.NoteNoReport:
		return "Only review_report counts. Call it now with your findings, or with an empty list if the work is sound."
	case event.NotePlanHalted:
		return Halted(r.Blocker)
	default:
		return "Your reply was empty or cut off. Go on with a tool call, or say briefly what you did. Write a long file in parts."
	}
}

// Halted explains why a plan does not go on.
func Halted(task string) string {
	return fmt.Sprintf("The plan is halted because the task %q failed. Replan with plan_update (add a task, or set that one running again), or call give_up.", task)
}

// PlanApproved lets the model start on the plan as the person left it.
func PlanApproved(tasks []plan.Task) string {
	return Join("The person approved the plan, and plan mode is over. Carry it out now, keeping it current with plan_update.", plan.Format(tasks))
}
