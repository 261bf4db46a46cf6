package event

import (
	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
)

// Origin says why a run was started, where that is more than a person's goal.
type Origin struct {
	// Parent is the run that this one serves, in its Role.
	Parent string `json:"parent,omitempty"`
	Role   string `json:"role,omitempty"`
	// Loop is the ID of the saved loop that fired it.
	Loop string `json:"loop,omitempty"`
	// Contest is shared by the attempts at one goal.
	Contest string `json:"contest,omitempty"`
}

// RoleLanding is the role of a run that merges its parent's work into the workspace, and checks the result.
const RoleLanding = "landing"

// Errand is something that the engine does for a run before it asks a model: a command, or else a merge.
type Errand struct {
	Command string `json:"command,omitempty"`
	// Dir is the folder in which it runs, if that is not the top.
	Dir string `json:"dir,omitempty"`
	// Changes were made in another checkout, and are to be merged with the files here.
	Changes []change.Change `json:"changes,omitempty"`
	// Base is the tree with which that checkout began.
	Base string `json:"base,omitempty"`
}

// IsMerge reports whether the errand is no command.
func (e Errand) IsMerge() bool { return e.Command == "" }

// ErrandCall is the parent of the call by which an errand's command runs.
const ErrandCall = "errand"

// Merge is the kind of FilesRestored that does an errand. Its changes are the run's own.
const Merge = "merge"

// RunQueued says that the run waits until fewer are at work.
type RunQueued struct{}

// RunAdmitted ends that wait.
type RunAdmitted struct{}

// Fate is what has become of the work in a worktree.
type Fate string

// The fates. While it is Apart or LandingRefused, the worktree is there.
const (
	Apart Fate = "apart"
	// LandingRefused: the last landing met a conflict or a failing check.
	LandingRefused Fate = "refused"
	Landed         Fate = "landed"
	// Unlanded: the landing was undone.
	Unlanded  Fate = "unlanded"
	Discarded Fate = "discarded"
	// Cleared: a loop's run left no work, so its worktree was removed.
	Cleared Fate = "cleared"
	// Moved: a later run took the work to a new worktree.
	Moved Fate = "moved"
)

// InWorktree reports whether the worktree is still there.
func (f Fate) InWorktree() bool { return f == Apart || f == LandingRefused }

// FateChanged is added to the last run of a worktree, after its end.
type FateChanged struct {
	Fate Fate `json:"fate"`
	// By is the run that landed or took the work, or tried to.
	By        string        `json:"by,omitempty"`
	Why       phrase.Phrase `json:"why,omitzero"`
	Conflicts []string      `json:"conflicts,omitempty"`
}

// Picked makes a run the choice among the attempts of its contest, in place of any other.
type Picked struct {
	By string `json:"by"`
}

// Who picks an attempt.
const (
	ByEngine = "engine"
	ByPerson = "person"
)

// Lines counts what a run added to text files, and removed.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}
