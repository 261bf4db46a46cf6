package gate

import (
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

func (g *Gate) sandboxed(effects policy.Effects) bool {
	return g.settings().Sandbox && !effects.Unconfined && proc.SandboxName() != ""
}

// sandbox returns what confines an action's processes, or nil.
func (g *Gate) sandbox(effects policy.Effects, verdict policy.Verdict) *proc.Sandbox {
	if !g.sandboxed(effects) {
		return nil
	}
	return &proc.Sandbox{Checkout: g.Files.Root(), RunsGit: verdict.RunsGit, Visits: verdict.Visits, Offline: g.Terms.Offline()}
}
