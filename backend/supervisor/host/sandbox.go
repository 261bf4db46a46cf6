package host

import (
	"loopagent/backend/system/proc"
	"loopagent/backend/tool/mcp"
)

// serverSandbox confines the MCP servers that ask for it, whether or not commands are confined.
type serverSandbox struct {
	home *Home
	// checkout is nil if no workspace is open.
	checkout *Checkout
}

func (h *Home) serverSandbox(c *Checkout) mcp.Sandbox {
	if proc.SandboxName() == "" {
		return nil
	}
	return serverSandbox{h, c}
}

func (s serverSandbox) Offline() bool {
	if s.checkout == nil {
		return !s.home.Config.Get().Security.Network
	}
	return s.checkout.offline()
}

func (s serverSandbox) Confine(spec *proc.Spec) {
	spec.Sandbox = &proc.Sandbox{Offline: s.Offline()}
	if c := s.checkout; c != nil {
		spec.Sandbox.Checkout = c.Files.Root()
		if c.copier != nil {
			c.copier.Confine(spec)
		}
	}
}
