package gate

import (
	"context"

	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Worktree is a checkout that is copied while the model thinks. An error of its own says how the run ends.
type Worktree interface {
	// Begin starts to copy, unless the files are there. end abandons a copy that is not whole by then.
	Begin() (end func())
	// AwaitSources returns once the files can be read, and Await once the packages are there too.
	AwaitSources(context.Context) error
	Await(context.Context) error
	// Original returns the workspace's own folder for as long as the copy is not whole.
	Original() (Source, bool)
	// Confine gives a process the copy's environment, and closes the workspace to its sandbox.
	Confine(*proc.Spec)
}

// Source is the files that a prompt is made from, with the rules that hold for them.
type Source struct {
	Files  *folder.Folder
	Policy func() *policy.Policy
	// Repoint gives a text the checkout's own paths.
	Repoint func(string) string
}

// Source is the checkout itself, unless that is still being copied.
func (g *Gate) Source() Source {
	if tree := g.Terms.Worktree; tree != nil {
		if original, copying := tree.Original(); copying {
			return original
		}
	}
	return Source{Files: g.Files, Policy: g.Terms.Policy, Repoint: func(text string) string { return text }}
}

// AwaitCheckout returns once all of the checkout's files are there.
func (g *Gate) AwaitCheckout() error {
	if g.Terms.Worktree == nil {
		return nil
	}
	return g.Terms.Worktree.Await(g.Control.Idle)
}
