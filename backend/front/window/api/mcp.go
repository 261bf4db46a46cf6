package api

import (
	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/mcp"
)

// MCP serves the MCP page, and the chat's resources. It emits "mcp:changed".
type MCP struct {
	session *Session
	signIn  cancellable
}

// NewMCP returns the bound struct. The servers of each workspace connect in the background as it opens.
func NewMCP(s *Session) *MCP {
	m := &MCP{session: s}
	s.OnWorkspace(func(w *host.Workspace) {
		if w == nil {
			return
		}
		w.Main.MCP.OnChange(m.changed)
		go func() {
			if home, err := s.Home(); err == nil { // servers need the login shell's PATH
				home.CloseSpareServers()
				w.Main.MCP.Sync()
			}
		}()
	})
	return m
}

func (m *MCP) changed() { m.session.Emit("mcp:changed", nil) }

func withHub[T any](m *MCP, work func(*mcp.Hub) (T, error)) (T, error) {
	return withAny(m.session, func(s *supervisor.Supervisor, w *host.Workspace) (T, error) {
		hub := s.Home.Servers(w)
		hub.OnChange(m.changed)
		return work(hub)
	})
}

// change does something to a server, and has the running servers follow.
func (m *MCP) change(change func(*supervisor.Supervisor, *host.Workspace) error) error {
	err := m.session.doAny(change)
	_, _ = m.List()
	return err
}

// ServerList is the servers as they stand.
type ServerList struct {
	Servers []mcp.Status    `json:"servers"`
	Faults  []phrase.Phrase `json:"faults"`
	// Untrusted is set if the folder names servers of its own, which are not read until it is trusted.
	Untrusted bool `json:"untrusted"`
}

// List returns the servers, and starts any that was added from elsewhere.
func (m *MCP) List() (ServerList, error) {
	return withHub(m, func(hub *mcp.Hub) (ServerList, error) {
		hub.Sync()
		return ServerList{Servers: hub.Statuses(), Faults: hub.Faults(), Untrusted: hub.AwaitsTrust()}, nil
	})
}

// Form returns a saved server for editing, with dots in place of its secret values.
func (m *MCP) Form(name string) (mcp.Form, error) {
	return withHub(m, func(hub *mcp.Hub) (mcp.Form, error) {
		definition, err := hub.Editable(name)
		return definition.Form(), err
	})
}

// Save adds a server, or replaces the one named replaces. It returns the tools that are no longer always allowed.
func (m *MCP) Save(typed mcp.Form, replaces string) (askAgain []string, err error) {
	definition, err := typed.Definition()
	if err != nil {
		return nil, err
	}
	askAgain = []string{}
	err = m.change(func(s *supervisor.Supervisor, w *host.Workspace) error {
		before, _ := s.Home.Servers(w).Editable(replaces) // a new server had no switches
		if before.Target() != definition.Target() {
			askAgain = append(askAgain, before.Server.Choices.AllowedTools...)
		}
		return s.SaveServer(w, definition, replaces)
	})
	return askAgain, err
}

// Pasted names the servers that a paste added, and says what was wrong with the others.
type Pasted struct {
	Added  []string        `json:"added"`
	Faults []phrase.Phrase `json:"faults"`
}

// Paste saves the servers in JSON from a README or another program.
func (m *MCP) Paste(text string) (pasted Pasted, err error) {
	err = m.change(func(s *supervisor.Supervisor, w *host.Workspace) (err error) {
		pasted.Added, pasted.Faults, err = s.ImportServers(w, []byte(text))
		return err
	})
	return pasted, err
}

// Remove deletes a saved server.
func (m *MCP) Remove(name string) error {
	return m.change(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.RemoveServer(w, name) })
}

// Approve lets a workspace's own server start, as it was shown with this digest.
func (m *MCP) Approve(name, digest string, sandbox bool) error {
	return m.change(func(s *supervisor.Supervisor, w *host.Workspace) error {
		return s.ApproveServer(w, name, digest, sandbox)
	})
}

// SetSandbox puts a stdio server in the sandbox, or takes it out.
func (m *MCP) SetSandbox(name string, on bool) error {
	return m.change(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.SandboxServer(w, name, on) })
}

// HasSandbox reports whether this system can confine a server.
func (m *MCP) HasSandbox() (bool, error) {
	return withHub(m, func(hub *mcp.Hub) (bool, error) { return hub.Sandbox != nil, nil })
}

// FormFaults says, by field, what is wrong with the values for a server's form.
func (m *MCP) FormFaults(asked form.Form, values map[string][]string) map[string]phrase.Phrase {
	_, faults := asked.Read(values)
	return faults
}

// Connect switches a server on, or restarts it.
func (m *MCP) Connect(name string) error {
	return m.change(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.SwitchServer(w, name, true) })
}

// Disconnect switches a server off.
func (m *MCP) Disconnect(name string) error {
	return m.change(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.SwitchServer(w, name, false) })
}

// SetTool sets whether a tool is offered, and whether it is called without asking.
func (m *MCP) SetTool(server, tool string, enabled, alwaysAllow bool) error {
	return m.change(func(s *supervisor.Supervisor, w *host.Workspace) error {
		return s.SetServerTool(w, server, tool, enabled, alwaysAllow)
	})
}

// SignIn opens the server's sign-in page in the browser, and returns when that is done. A second call ends the first.
func (m *MCP) SignIn(name string) error {
	ctx, cancel := m.signIn.begin(m.session.Context())
	defer cancel()
	err := m.change(func(s *supervisor.Supervisor, w *host.Workspace) error {
		return s.SignIn(ctx, w, name, func(address string) error {
			m.session.OpenURL(address)
			return nil
		})
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// Log returns the end of a server's log.
func (m *MCP) Log(name string) (string, error) {
	return withHub(m, func(hub *mcp.Hub) (string, error) { return hub.Log(name) })
}

// Resources lists the resources of the connected servers.
func (m *MCP) Resources() ([]mcp.Resource, error) {
	return withHub(m, func(hub *mcp.Hub) ([]mcp.Resource, error) { return hub.Resources(), nil })
}

// ResourceText reads a resource.
func (m *MCP) ResourceText(server, uri string) (string, error) {
	return withHub(m, func(hub *mcp.Hub) (string, error) { return hub.ResourceText(m.session.Context(), server, uri) })
}
