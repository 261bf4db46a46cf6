package prompt

import (
	"fmt"

	"loopagent/backend/base/change"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/tool"
)

// Worktree tells the model that it works in a copy.
const Worktree = "You work in a private copy of the project, where git is on no branch. " +
	"The original is closed to you, and so are its branches, tags and stash: never use git stash. " +
	"The person merges your changes into it later, so leave them uncommitted unless asked. Other runs may work beside " +
	"you: a server should add $LOOPAGENT_WORKTREE to its usual port."

// Afresh tells the model that the conversation has left its worktree.
func Afresh(landed bool) string {
	if landed {
		return "Your earlier changes were merged into the project, and that copy of it is gone. Read files again before you rely on them."
	}
	return "The copy of the project that you worked in is gone, and these files do not hold your earlier changes unless " +
		"you are told so. Read files again before you rely on them."
}

// ErrandFailed tells the model of a command that was to prepare its checkout.
func ErrandFailed(command, output string) string {
	const longest = 2000
	return fmt.Sprintf("This command was to set the project up, and failed:\n$ %s\n%s", command, tool.Clip(output, longest))
}

// Merged tells the model that its work now lies on the workspace's present files.
func Merged(conflicts []string) string {
	text := "This is a fresh copy of the workspace as it is now, with your earlier changes merged in."
	if len(conflicts) == 0 {
		return text
	}
	return fmt.Sprintf("%s These conflict: %s. Both sides stand between <<<<<<< and >>>>>>> marks, or else yours is in a "+
		"file that ends in %s. Join them so that both intentions hold, and leave no mark and no such file.",
		text, change.Names(conflicts), checkpoint.BesideSuffix)
}
