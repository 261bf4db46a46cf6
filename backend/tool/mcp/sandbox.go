package mcp

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
)

// Confinement says whether a stdio server is in the sandbox.
type Confinement string

// The confinements. A server at a URL has none.
const (
	Confined   Confinement = "on"
	Unconfined Confinement = "off"
	// NoSandbox is a server that should be in the sandbox, on a system that has none. It runs all the same.
	NoSandbox Confinement = "unavailable"
)

// Sandbox is the checkout's sandbox, as servers get it.
type Sandbox interface {
	Confine(*proc.Spec)
	// Offline reports whether Confine would now cut off the network.
	Offline() bool
}

func (h *Hub) confinement(d Definition) Confinement {
	switch {
	case d.Server.Command == "":
		return ""
	case !d.Server.Sandbox:
		return Unconfined
	case h.Sandbox == nil:
		return NoSandbox
	}
	return Confined
}

// SetSandbox puts a server in the sandbox, or takes it out. One that is running starts again.
func (h *Hub) SetSandbox(name string, on bool) error {
	s, err := h.find(name)
	if err != nil {
		return err
	}
	if s.definition.Server.Command == "" {
		return ofServer(name, errRemoteSandbox)
	}
	err = h.Config.Update(func(c *config.Config) error {
		approval, approved := c.MCP.Approved[h.Workspace][name]
		switch at := position(c.MCP.Servers, name); {
		case s.origin == FromSettings && at >= 0:
			c.MCP.Servers[at].Sandbox = on
		case s.origin == FromWorkspace && approved && s.approved:
			approval.Sandbox = on
			c.MCP.Approved[h.Workspace][name] = approval
		default:
			return noSettings(name)
		}
		return nil
	})
	if now, _ := h.find(name); err == nil && !on && now != nil && now.definition.Server.Sandbox {
		return phrase.Errorf("mcp.sandboxAsked", "%s asks for the sandbox for %q; change it there", WorkspaceFile, name)
	}
	return err
}

var errRemoteSandbox = phrase.Errorf("mcp.remoteSandbox", "only a server with a command can be put in the sandbox")
