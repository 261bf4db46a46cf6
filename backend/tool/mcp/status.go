package mcp

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/proc"
)

// State is how a server stands.
type State string

// The states.
const (
	Connected    State = "connected"
	Connecting   State = "connecting"
	Disconnected State = "disconnected"
	Failed       State = "error"
	NeedsSignIn  State = "needs_sign_in"
	// Unapproved is a workspace's own server, until the person approves what it runs.
	Unapproved State = "unapproved"
)

// Status describes a server. It holds no secret value.
type Status struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	// Target is the command or the URL.
	Target    string      `json:"target"`
	Transport string      `json:"transport,omitempty"`
	State     State       `json:"state"`
	Sandbox   Confinement `json:"sandbox,omitempty"`
	// Error is the text of Why.
	Error string        `json:"error,omitempty"`
	Why   phrase.Phrase `json:"why,omitzero"`
	// Definition and Digest are what a person reads, and then approves, of a workspace's server.
	Definition string `json:"definition,omitempty"`
	Digest     string `json:"digest,omitempty"`

	ServerName      string   `json:"serverName,omitempty"`
	ServerVersion   string   `json:"serverVersion,omitempty"`
	ProtocolVersion string   `json:"protocolVersion,omitempty"`
	Capabilities    []string `json:"capabilities"`
	Tools           []Tool   `json:"tools"`
	Prompts         int      `json:"prompts"`
	Resources       int      `json:"resources"`
}

// Statuses describes every server as it stands now.
func (h *Hub) Statuses() []Status {
	all := []Status{}
	for _, s := range h.load() {
		all = append(all, s.status())
	}
	return all
}

// Faults says what is wrong in the files that define servers.
func (h *Hub) Faults() []phrase.Phrase {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]phrase.Phrase{}, h.faults...)
}

// Settle starts the servers, and waits until each has connected or failed, or ctx ends.
func (h *Hub) Settle(ctx context.Context) {
	var attempts []<-chan struct{}
	for _, s := range h.load() {
		attempts = append(attempts, s.start())
	}
	for _, attempt := range attempts {
		select {
		case <-attempt:
		case <-ctx.Done():
		}
	}
}

// Log returns the end of a server's log.
func (h *Hub) Log(name string) (string, error) {
	s, err := h.find(name)
	if err != nil {
		return "", err
	}
	return h.Secrets.Mask(s.log.Tail(proc.MaxLog)), nil
}

func (s *server) status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{
		Name: s.name(), Origin: s.origin, Target: s.hub.Secrets.Mask(s.definition.Target()), State: Disconnected,
		Capabilities: []string{}, Tools: s.tools(), Prompts: len(s.listing.prompts), Resources: len(s.listing.resources),
		Sandbox: s.hub.confinement(s.definition),
	}
	switch {
	case !s.approved:
		status.State, status.Digest = Unapproved, s.definition.digest()
		status.Definition = gjson.GetBytes(llm.JSON(s.definition), "@pretty").Raw
	case s.conn != nil:
		hello := s.conn.hello
		status.State, status.Transport, status.ProtocolVersion = Connected, s.conn.transport, hello.ProtocolVersion
		status.ServerName, status.ServerVersion = hello.ServerInfo.Name, hello.ServerInfo.Version
		status.Capabilities = append(status.Capabilities,
			slices.Sorted(maps.Keys(gjson.ParseBytes(llm.JSON(hello.Capabilities)).Map()))...)
	case s.attempt != nil:
		status.State = Connecting
	case errors.Is(s.failure, errSignIn):
		status.State, status.Why = NeedsSignIn, phrase.Of(s.failure)
	case s.failure != nil:
		status.State, status.Why = Failed, s.hub.masked(s.failure)
	}
	status.Error = status.Why.Text
	return status
}

// masked words an error that may quote a secret.
func (h *Hub) masked(err error) phrase.Phrase { return phrase.Of(err).Masked(h.Secrets.Mask) }

// tools returns the tools last listed, with the person's switches. The lock must be held.
func (s *server) tools() []Tool {
	tools := make([]Tool, len(s.listing.tools))
	for i, t := range s.listing.tools {
		t.Enabled, t.AlwaysAllow = !slices.Contains(s.choices.DisabledTools, t.Name),
			slices.Contains(s.choices.AllowedTools, t.Name)
		tools[i] = t
	}
	return tools
}

// Tools connects to a server and returns its tools.
func (h *Hub) Tools(ctx context.Context, name string) ([]Tool, error) {
	s, err := h.find(name)
	if err == nil {
		_, err = s.connected(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.status().Tools, nil
}

// AwaitsTrust reports whether the workspace names servers that are not offered because the folder is not trusted.
func (h *Hub) AwaitsTrust() bool {
	_, err := os.Stat(filepath.Join(h.Root, WorkspaceFile))
	return h.Root != "" && err == nil && !h.Config.Get().Workspaces[h.Workspace].Trusted
}
