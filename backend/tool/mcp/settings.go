package mcp

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// Kept stands for a saved secret value in a definition that is being edited.
const Kept = "••••••••"

func position(saved []config.MCPServer, name string) int {
	return slices.IndexFunc(saved, func(s config.MCPServer) bool { return s.Name == name })
}

// Editable returns a saved server with Kept in place of each secret value.
func (h *Hub) Editable(name string) (Definition, error) {
	saved := h.Config.Get().MCP.Servers
	at := position(saved, name)
	if at < 0 {
		return Definition{}, phrase.Errorf("mcp.notSaved", "no saved MCP server is named %q", name)
	}
	kept := func(names []string) map[string]string {
		values := map[string]string{}
		for _, name := range names {
			values[name] = Kept
		}
		return values
	}
	d := Definition{Server: saved[at], Env: kept(saved[at].EnvNames), Headers: kept(saved[at].HeaderNames)}
	values, _ := h.withSecrets(d.Server) // what cannot be read must be typed again
	if values.ClientSecret != "" {
		d.ClientSecret = Kept
	}
	if values.PrivateKey != "" {
		d.PrivateKey = Kept
	}
	return d, nil
}

// Save adds a server to the settings, or replaces the one named replaces. Its variables and headers go to the secret store.
func (h *Hub) Save(d Definition, replaces string) error {
	d.Server.Name = strings.TrimSpace(d.Server.Name)
	if err := d.check(); err != nil {
		return ofServer(d.Server.Name, err)
	}
	name := d.Server.Name
	err := h.Config.Update(func(c *config.Config) error {
		at := position(c.MCP.Servers, replaces)
		if other := position(c.MCP.Servers, name); other >= 0 && other != at {
			return phrase.Errorf("mcp.nameTaken",
				"an MCP server named %q is saved already; choose another name, or remove that one first", name)
		}
		var old config.MCPServer
		if at >= 0 {
			old = c.MCP.Servers[at]
			d.Server.Choices = old.Choices
			if (Definition{Server: old}).Target() != d.Target() {
				d.Server.Choices.AllowedTools = nil // they were allowed of another program
			}
		}
		if err := h.saveSecrets(&d, old); err != nil {
			return err
		}
		if at < 0 {
			c.MCP.Servers = append(c.MCP.Servers, d.Server)
		} else {
			c.MCP.Servers[at] = d.Server
		}
		return nil
	})
	if err == nil && replaces != "" && replaces != name {
		err = h.Secrets.Delete(secretName(replaces))
	}
	if err == nil {
		h.forget(name)
	}
	return err
}

func (h *Hub) saveSecrets(d *Definition, old config.MCPServer) error {
	values := Definition{Env: maps.Clone(d.Env), Headers: maps.Clone(d.Headers), ClientSecret: d.ClientSecret, PrivateKey: d.PrivateKey}
	if strings.Contains(string(llm.JSON(values)), Kept) {
		saved, err := h.withSecrets(old)
		if err != nil {
			return err
		}
		if err := errors.Join(restore(values.Env, saved.Env), restore(values.Headers, saved.Headers)); err != nil {
			return err
		}
		if values.ClientSecret == Kept {
			values.ClientSecret = saved.ClientSecret
		}
		if values.PrivateKey == Kept {
			values.PrivateKey = saved.PrivateKey
		}
	}
	d.Server.EnvNames, d.Server.HeaderNames = slices.Sorted(maps.Keys(d.Env)), slices.Sorted(maps.Keys(d.Headers))
	if len(d.Env)+len(d.Headers) == 0 && d.Server.ClientID == "" {
		return h.Secrets.Delete(secretName(d.Server.Name))
	}
	return h.Secrets.Set(secretName(d.Server.Name), string(llm.JSON(values)))
}

func restore(values, saved map[string]string) error {
	for name, value := range values {
		if old, ok := saved[name]; ok && value == Kept {
			values[name] = old
		} else if strings.Contains(value, "•") {
			return phrase.Errorf("mcp.dots", "the dots after %s only stand for its saved value; type the whole value", name)
		}
	}
	return nil
}

// Import saves every server in pasted configuration. It returns their names, and what is wrong with the rest.
func (h *Hub) Import(text []byte) (added []string, faults []phrase.Phrase, err error) {
	parsed, err := Parse(text)
	if err != nil {
		return nil, nil, phrase.Errorf("mcp.badConfig", "the configuration cannot be read: %w", err)
	}
	faults = append([]phrase.Phrase{}, parsed.Faults...)
	for _, d := range parsed.Servers {
		if h.isSaved(d) {
			added = append(added, d.Server.Name)
		} else if err := h.Save(d, ""); err != nil {
			faults = append(faults, phrase.Of(err))
		} else {
			added = append(added, d.Server.Name)
		}
	}
	if added == nil {
		none := phrase.New("mcp.noneAdded", "no server was added")
		return nil, nil, phrase.Join("; ", none, phrase.Join("; ", faults...)).Err()
	}
	return added, faults, nil
}

// isSaved reports whether saving d would change nothing, as when a paste is tried again.
func (h *Hub) isSaved(d Definition) bool {
	servers := h.Config.Get().MCP.Servers
	at := position(servers, d.Server.Name)
	if at < 0 {
		return false
	}
	saved, err := h.withSecrets(servers[at])
	return err == nil && saved.Target() == d.Target() && saved.Server.Dir == d.Server.Dir &&
		saved.Server.Sandbox == d.Server.Sandbox && saved.Server.Grant == d.Server.Grant &&
		maps.Equal(saved.Env, d.Env) && maps.Equal(saved.Headers, d.Headers)
}

// Remove deletes a saved server, with its secrets and its sign-in.
func (h *Hub) Remove(name string) error {
	err := h.Config.Update(func(c *config.Config) error {
		at := position(c.MCP.Servers, name)
		if at < 0 {
			return phrase.Errorf("mcp.notSaved", "no saved MCP server is named %q", name)
		}
		c.MCP.Servers = slices.Delete(c.MCP.Servers, at, at+1)
		return nil
	})
	if err != nil {
		return err
	}
	h.forget(name)
	return errors.Join(h.Secrets.Delete(secretName(name)), h.Secrets.Delete(signInName(name)))
}

// Approve lets a workspace's own server start, for as long as its definition keeps the digest that the person saw.
func (h *Hub) Approve(name, digest string, sandbox bool) error {
	s, err := h.find(name)
	if err != nil {
		return err
	}
	if s.origin != FromWorkspace || s.definition.digest() != digest {
		return phrase.Errorf("mcp.definitionChanged", "%s changed since it was shown; read it again", WorkspaceFile)
	}
	return h.Config.Update(func(c *config.Config) error {
		if c.MCP.Approved == nil {
			c.MCP.Approved = map[string]map[string]config.MCPApproval{}
		}
		if c.MCP.Approved[h.Workspace] == nil {
			c.MCP.Approved[h.Workspace] = map[string]config.MCPApproval{}
		}
		c.MCP.Approved[h.Workspace][name] = config.MCPApproval{Digest: digest, Sandbox: sandbox && s.definition.Server.Command != ""}
		return nil
	})
}

// SetOn connects or disconnects a server, now and from now on. Switching on one that is on restarts it.
func (h *Hub) SetOn(name string, on bool) error {
	err := h.choose(name, func(choices *config.MCPChoices) { choices.Off = !on })
	if err == nil {
		h.forget(name)
	}
	return err
}

// SetTool sets whether a tool is offered, and whether it is called without asking.
func (h *Hub) SetTool(name, tool string, enabled, alwaysAllow bool) error {
	set := func(list []string, member bool) []string {
		list = slices.DeleteFunc(list, func(other string) bool { return other == tool })
		if member {
			return append(list, tool)
		}
		return list
	}
	return h.choose(name, func(choices *config.MCPChoices) {
		choices.DisabledTools, choices.AllowedTools = set(choices.DisabledTools, !enabled), set(choices.AllowedTools, alwaysAllow)
	})
}

func (h *Hub) choose(name string, change func(*config.MCPChoices)) error {
	s, err := h.find(name)
	if err != nil {
		return err
	}
	return h.Config.Update(func(c *config.Config) error {
		approval, approved := c.MCP.Approved[h.Workspace][name]
		switch at := position(c.MCP.Servers, name); {
		case s.origin == FromSettings && at >= 0:
			change(&c.MCP.Servers[at].Choices)
		case s.origin == FromWorkspace && approved:
			change(&approval.Choices)
			c.MCP.Approved[h.Workspace][name] = approval
		default:
			return noSettings(name)
		}
		return nil
	})
}

func noSettings(name string) error {
	return phrase.Errorf("mcp.noSettings", "the MCP server %q is neither saved nor approved, so it has no settings", name)
}
