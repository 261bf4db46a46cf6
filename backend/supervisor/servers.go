package supervisor

import (
	"context"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool"
	"loopagent/backend/tool/mcp"
)

// In this file and in skills.go the workspace is nil if none is open.

func onServer(verb, name string) deed { return deed{Servers, event.KindMCP, verb, name} }

func toolName(server, name string) string { return "mcp__" + server + "__" + name }

// SaveServer adds a server, or replaces the one named replaces.
func (s *Supervisor) SaveServer(w *host.Workspace, definition mcp.Definition, replaces string) error {
	return s.did(s.Home.Servers(w).Save(definition, replaces), onServer("save", definition.Server.Name))
}

// ImportServers saves the servers in JSON from a README or another program, and says what was wrong with the others.
func (s *Supervisor) ImportServers(w *host.Workspace, text []byte) (added []string, faults []phrase.Phrase, err error) {
	added, faults, err = s.Home.Servers(w).Import(text)
	for _, name := range added {
		_ = s.did(nil, onServer("save", name))
	}
	return added, faults, err
}

// RemoveServer deletes a saved server, with its secrets.
func (s *Supervisor) RemoveServer(w *host.Workspace, name string) error {
	return s.did(s.Home.Servers(w).Remove(name), onServer("remove", name))
}

// ApproveServer lets a workspace's own server start, as it was shown with this digest.
func (s *Supervisor) ApproveServer(w *host.Workspace, name, digest string, sandbox bool) error {
	return s.did(s.Home.Servers(w).Approve(name, digest, sandbox), onServer("approve", name))
}

// SwitchServer switches a server on, which also restarts it, or off.
func (s *Supervisor) SwitchServer(w *host.Workspace, name string, on bool) error {
	verb := "disconnect"
	if on {
		verb = "connect"
	}
	return s.did(s.Home.Servers(w).SetOn(name, on), onServer(verb, name))
}

// SandboxServer puts a stdio server in the sandbox, or takes it out.
func (s *Supervisor) SandboxServer(w *host.Workspace, name string, on bool) error {
	verb := "take out of the sandbox"
	if on {
		verb = "put in the sandbox"
	}
	return s.did(s.Home.Servers(w).SetSandbox(name, on), onServer(verb, name))
}

// SetServerTool sets whether a tool is offered, and whether it is called without asking.
func (s *Supervisor) SetServerTool(w *host.Workspace, server, name string, enabled, alwaysAllow bool) error {
	verb := "ask before tool"
	if !enabled {
		verb = "disable tool"
	} else if alwaysAllow {
		verb = "always allow tool"
	}
	return s.did(s.Home.Servers(w).SetTool(server, name, enabled, alwaysAllow), onServer(verb, toolName(server, name)))
}

// SignIn has browse open a server's sign-in page, and returns when that is done.
func (s *Supervisor) SignIn(ctx context.Context, w *host.Workspace, name string, browse func(address string) error) error {
	return s.did(s.Home.Servers(w).SignIn(ctx, name, browse), onServer("sign in", name))
}

// CallServer calls a tool for the person. If browse is not nil, it signs in when the server asks for that.
func (s *Supervisor) CallServer(
	ctx context.Context, w *host.Workspace, server, name string, inputs map[string]any, browse func(string) error,
	ask mcp.Asker,
) (tool.Result, error) {
	// A server may want one sign-in to connect, and another for the wider scope of this tool.
	const signIns = 2
	hub := s.Home.Servers(w)
	for tries := 0; ; tries++ {
		var result tool.Result
		_, arguments, err := hub.Resolve(ctx, server, name, inputs)
		if s.did(err, deed{kind: event.KindMCP, verb: "call", target: toolName(server, name)}) == nil {
			result, err = hub.Call(ctx, server, name, arguments, ask)
		}
		if browse == nil || tries == signIns || !mcp.IsSignInError(err) {
			return result, err
		}
		if err := s.SignIn(ctx, w, server, browse); err != nil {
			return result, err
		}
	}
}
