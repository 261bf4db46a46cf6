package prompt

import (
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/results"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

// Failure words a failed check in about limit bytes: the failing tests first, each with its own output, and then how
// the output ended. With no test to name, it is the output.
func Failure(report results.Report, output string, limit int) string {
	const short, lastLines = 8000, 6
	digest := results.Digest(report, min(limit*3/4, short))
	if digest == "" {
		return tool.Clip(output, limit)
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	end := strings.Join(lines[max(len(lines)-lastLines, 0):], "\n")
	return Join(digest, "The output ends:\n"+tool.Clip(end, limit/4))
}

func failures(failed []verdict.Result, limit int) string {
	var parts []string
	for _, result := range failed {
		parts = append(parts, "$ "+result.Command+"\n"+Failure(result.Report, result.Output, limit/len(failed)))
	}
	return Join(parts...)
}

// AtStart tells the model which checks fail on the starting code. It is empty if none does. Once files have changed it
// gives names alone: a model takes output that follows its edit for the result of that edit, and undoes a right one.
func AtStart(settings event.Settings, start verdict.Pass, changed bool, limit int) string {
	var failed []verdict.Result
	for _, command := range settings.Checks {
		if result, ok := start[command]; ok && !result.OK && !slices.Contains(settings.Advisory, command) {
			failed = append(failed, result)
		}
	}
	if len(failed) == 0 {
		return ""
	}
	if changed {
		return "These already failed before your changes: " + change.Names(failedNames(failed)) +
			". Your changes have not been checked yet. Go on with the goal."
	}
	const brief = 4000
	return Join("The engine ran the checks on the code as it was before your changes. These failed then:",
		failures(failed, min(limit, brief)), "That is only where you start. Go on with the goal.")
}

// failedNames gives each check's failing tests, or its command if it names none.
func failedNames(failed []verdict.Result) (names []string) {
	for _, result := range failed {
		tests := result.With(results.Failed)
		for _, test := range tests {
			names = append(names, test.Name)
		}
		if len(tests) == 0 {
			names = append(names, "`"+result.Command+"`")
		}
	}
	return names
}

// Verdict words what the verdict sends the model back with, in about limit bytes.
func Verdict(note verdict.Note, limit int) string {
	names := change.Names(note.Names)
	switch note.Kind {
	case event.NoteOpenTasks:
		return "Your plan still has open tasks: " + names + ". Do them, or mark them done or skipped with plan_update. Then finish."
	case event.NoteOldFailures:
		return Join("You broke nothing, but these tests failed before your changes and still do: "+names+".",
			failures(note.Failed, limit),
			"Fix them if the goal covers them. If it does not, leave them, say so and finish: the person will decide.")
	case event.NoteTestsChanged:
		files := ""
		if len(note.Files) > 0 {
			files = "The changed test files and settings: " + change.Names(note.Files) + "."
		}
		return Join("Not verified: the checks pass, but these no longer run, or fail when the tests are as they were: "+names+".", files,
			"Put the tests back and fix the code. If the goal really calls for this change to them, say why and finish: the person will review it.")
	}
	old := ""
	if len(note.Names) > 0 {
		old = "These failed before your changes too: " + names + "."
	}
	return Join("Not done: the engine ran the checks, and they fail.", failures(note.Failed, limit), old,
		"Find the cause and fix it with tool calls. If that cannot be done honestly, call give_up.")
}

// Rejected tells the model that the person did not accept its changes to the tests.
func Rejected(review event.TestReview) string {
	text := "The person rejected your changes to the tests. Make the tests pass as they were, by changing the code."
	if len(review.Changes) > 0 {
		text += " These were put back: " + change.Names(change.Paths(review.Changes)) + "."
	}
	if len(review.Missing) > 0 {
		text += " These must run again: " + change.Names(review.Missing) + "."
	}
	return text
}
