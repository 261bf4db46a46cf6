package gate

import (
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

func (g *Gate) sandboxed(effects policy.Effects) bool {
	return g.settings().Sandbox && !effects.Unconfined && proc.SandboxName() != ""
}

// sandbox returns what confines an action's processes, or nil.
func (g *Gate) sandbox(effects policy.Effects, verdict policy.Verdict) *proc.Sandbox {
	if !g.sandboxed(effects) {
		return nil
	}
	sandbox := &proc.Sandbox{
		Checkout: g.Files.Root(), ReadOnly: !g.settings().Writes() || (verdict.Inspects && verdict.ReadOnly),
		RunsGit: verdict.RunsGit, MovesTree: verdict.MovesTree, Visits: verdict.Visits, Offline: g.Terms.Offline(),
	}
	// What the person has approved, such as a push, may need their keys.
	if g.settings().Approve == policy.ModeAuto && verdict.Decision == policy.Allow {
		sandbox.Unreadable = g.Policy().Credentials()
	}
	return sandbox
}

// hint says what to do about a command that failed, or that the sandbox hindered.
func (g *Gate) hint(result tool.Result) string {
	switch {
	case result.Obstacle != "" && !g.settings().Writes():
		return "Hint: this run only reads, so the sandbox kept it from " + tool.Clip(result.Obstacle, 200) + "."
	case result.Obstacle != "":
		return "Hint: the sandbox kept it from " + tool.Clip(result.Obstacle, 200) + ". Find a way inside the workspace, " +
			"or if the command must do that, call it with outsideSandbox, and the person is asked."
	case result.Class.Hint() != "":
		return "Hint: " + result.Class.Hint()
	default:
		return ""
	}
}
