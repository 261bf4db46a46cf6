package api

import (
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/mcp"
)

// MCP serves the MCP page, and the chat's prompts and resources. It emits "mcp:changed".
type MCP struct {
	session *Session
	signIn  cancellable

	mu sync.Mutex
	// spare holds the saved servers while no folder is open.
	spare *mcp.Hub
}

// NewMCP returns the bound struct. The servers of each workspace connect in the background as it opens.
func NewMCP(s *Session) *MCP {
	m := &MCP{session: s}
	s.OnWorkspace(func(w *host.Workspace) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.spare != nil {
			go m.spare.Close()
			m.spare = nil
		}
		if w != nil {
			w.MCP.OnChange(m.changed)
			go func() {
				if _, err := s.Home(); err == nil { // servers need the login shell's PATH
					w.MCP.Sync()
				}
			}()
		}
	})
	return m
}

func (m *MCP) changed() { m.session.Emit("mcp:changed", nil) }

func withHub[T any](m *MCP, work func(*mcp.Hub) (T, error)) (T, error) {
	return withHome(m.session, func(home *host.Home) (T, error) {
		if w, err := m.session.workspaceNow(); err == nil {
			return work(w.MCP)
		}
		m.mu.Lock()
		if m.spare == nil {
			m.spare = home.NewMCP("")
			m.spare.OnChange(m.changed)
		}
		spare := m.spare
		m.mu.Unlock()
		return work(spare)
	})
}

// change does something to a server, records it, and has the running servers follow.
func (m *MCP) change(target, verb string, change func(*mcp.Hub) error) error {
	_, err := withHub(m, func(hub *mcp.Hub) (bool, error) {
		defer m.changed()
		defer hub.Sync()
		return false, change(hub)
	})
	if home, homeErr := m.session.homeNow(); err == nil && homeErr == nil {
		home.RecordUserAction("mcp", target, verb)
	}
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

// Save adds a server, or replaces the one named replaces.
func (m *MCP) Save(form mcp.Form, replaces string) error {
	definition, err := form.Definition()
	if err != nil {
		return err
	}
	return m.change(form.Name, "save", func(hub *mcp.Hub) error { return hub.Save(definition, replaces) })
}

// Pasted names the servers that a paste added, and says what was wrong with the others.
type Pasted struct {
	Added  []string        `json:"added"`
	Faults []phrase.Phrase `json:"faults"`
}

// Paste saves the servers in JSON from a README or another program.
func (m *MCP) Paste(text string) (pasted Pasted, err error) {
	err = m.change("pasted configuration", "save", func(hub *mcp.Hub) (err error) {
		pasted.Added, pasted.Faults, err = hub.Import([]byte(text))
		return err
	})
	return pasted, err
}

// Remove deletes a saved server.
func (m *MCP) Remove(name string) error {
	return m.change(name, "remove", func(hub *mcp.Hub) error { return hub.Remove(name) })
}

// Approve lets a workspace's own server start, as it was shown with this digest.
func (m *MCP) Approve(name, digest string) error {
	return m.change(name, "approve", func(hub *mcp.Hub) error { return hub.Approve(name, digest) })
}

// Connect switches a server on, or restarts it.
func (m *MCP) Connect(name string) error {
	return m.change(name, "connect", func(hub *mcp.Hub) error { return hub.SetOn(name, true) })
}

// Disconnect switches a server off.
func (m *MCP) Disconnect(name string) error {
	return m.change(name, "disconnect", func(hub *mcp.Hub) error { return hub.SetOn(name, false) })
}

// SetTool sets whether a tool is offered, and whether it is called without asking.
func (m *MCP) SetTool(server, tool string, enabled, alwaysAllow bool) error {
	verb := "ask before tool"
	if !enabled {
		verb = "disable tool"
	} else if alwaysAllow {
		verb = "always allow tool"
	}
	return m.change("mcp__"+server+"__"+tool, verb, func(hub *mcp.Hub) error { return hub.SetTool(server, tool, enabled, alwaysAllow) })
}

// SignIn opens the server's sign-in page in the browser, and returns when that is done. A second call ends the first.
func (m *MCP) SignIn(name string) error {
	ctx, cancel := m.signIn.begin(m.session.Context())
	defer cancel()
	err := m.change(name, "sign in", func(hub *mcp.Hub) error {
		return hub.SignIn(ctx, name, func(address string) error {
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

// Prompts lists the prompts of the connected servers.
func (m *MCP) Prompts() ([]mcp.Prompt, error) {
	return withHub(m, func(hub *mcp.Hub) ([]mcp.Prompt, error) { return hub.Prompts(), nil })
}

// PromptText has a server fill in a prompt.
func (m *MCP) PromptText(server, name string, arguments map[string]string) (string, error) {
	return withHub(m, func(hub *mcp.Hub) (string, error) {
		return hub.PromptText(m.session.Context(), server, name, arguments)
	})
}

// Resources lists the resources of the connected servers.
func (m *MCP) Resources() ([]mcp.Resource, error) {
	return withHub(m, func(hub *mcp.Hub) ([]mcp.Resource, error) { return hub.Resources(), nil })
}

// ResourceText reads a resource.
func (m *MCP) ResourceText(server, uri string) (string, error) {
	return withHub(m, func(hub *mcp.Hub) (string, error) { return hub.ResourceText(m.session.Context(), server, uri) })
}
