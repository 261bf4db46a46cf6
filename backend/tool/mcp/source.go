package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/policy"
	"loopagent/backend/tool"
)

const (
	// startWait is how long after a server's start a run still waits for it.
	startWait = 20 * time.Second
	// offerBytes and offerCount bound the tools listed in every request. The rest are found by search.
	offerBytes      = 20_000
	offerCount      = 60
	offerMatches    = 8
	maxInstructions = 1500
)

// Open implements tool.Source.
func (h *Hub) Open(ctx context.Context, goal string) tool.Offer {
	servers := h.load()
	offer := tool.Offer{Warnings: h.Faults()}
	warn := func(warning phrase.Phrase) { offer.Warnings = append(offer.Warnings, warning) }
	attempts := make([]<-chan struct{}, len(servers))
	for i, s := range servers {
		attempts[i] = s.start()
	}
	late := false
	for i, s := range servers {
		s.await(ctx, attempts[i])
		switch status := s.status(); status.State {
		case Connecting:
			late = true
			warn(phrase.New("mcp.stillStarting",
				"MCP server %q is still starting, so the run goes on without it", s.name()))
		case Failed, NeedsSignIn:
			warn(phrase.New("mcp.notConnected", "MCP server %q is not connected: %s", s.name(), status.Why))
		case Unapproved:
			warn(phrase.New("mcp.notStarted",
				"MCP server %q from %s was not started; approve it in Settings", s.name(), WorkspaceFile))
		case Connected:
			offer.Prompt += s.instructions()
			if status.Sandbox == NoSandbox {
				warn(phrase.New("mcp.noSandbox", "MCP server %q runs with all your rights, since this system has no sandbox", s.name()))
			}
		case Disconnected:
		}
	}
	if len(servers) == 0 {
		return offer
	}
	all := h.tools()
	listed, rest := choose(all, goal)
	for _, t := range listed {
		offer.Tools = append(offer.Tools, t)
	}
	if len(rest) > 0 || late {
		offer.Tools = append(offer.Tools, searchTool{h}, callTool{h})
		offer.Prompt += unlisted(rest)
	}
	offer.Prompt = strings.TrimSpace(offer.Prompt)
	offer.Lookup = func(name string) tool.Tool {
		if found := h.named(name); found != nil {
			return found
		}
		return nil
	}
	return offer
}

func (s *server) await(ctx context.Context, attempt <-chan struct{}) {
	s.mu.Lock()
	deadline := s.began.Add(startWait)
	s.mu.Unlock()
	select {
	case <-attempt:
	case <-ctx.Done():
	case <-time.After(time.Until(deadline)):
	}
}

func (s *server) instructions() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil || strings.TrimSpace(s.conn.hello.Instructions) == "" {
		return ""
	}
	return fmt.Sprintf("\n\nThe MCP server %q says of its tools:\n%s", s.name(),
		llm.Clip(s.conn.hello.Instructions, maxInstructions))
}

// tools returns the tools that are switched on, under their legal names.
func (h *Hub) tools() []*remoteTool {
	var all []*remoteTool
	for _, s := range h.load() {
		s.mu.Lock()
		for _, t := range s.tools() {
			all = append(all, &remoteTool{Tool: t, hub: h, server: s.name()})
		}
		s.mu.Unlock()
	}
	assignNames(all) // before any is left out, so that a switch renames no other tool
	return slices.DeleteFunc(all, func(t *remoteTool) bool { return !t.Enabled })
}

func (h *Hub) named(name string) *remoteTool {
	all := h.tools()
	for _, nameOf := range []func(*remoteTool) string{func(t *remoteTool) string { return t.name }, (*remoteTool).fullName} {
		if at := slices.IndexFunc(all, func(t *remoteTool) bool { return nameOf(t) == name }); at >= 0 {
			return all[at]
		}
	}
	return nil
}

// choose lists whole servers while they fit, the smallest first, and then the tools nearest to the goal.
func choose(all []*remoteTool, goal string) (listed, rest []*remoteTool) {
	sizes, counts := map[string]int{}, map[string]int{}
	for _, t := range all {
		sizes[t.server] += t.size()
		counts[t.server]++
	}
	room, places, whole := offerBytes, offerCount, map[string]bool{}
	for _, server := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[a]-sizes[b], cmp.Compare(a, b)) }) {
		if sizes[server] <= room && counts[server] <= places {
			room, places, whole[server] = room-sizes[server], places-counts[server], true
		}
	}
	for _, t := range all {
		if whole[t.server] {
			listed = append(listed, t)
		} else {
			rest = append(rest, t)
		}
	}
	for _, t := range search(goal, rest, offerMatches) {
		if t.size() <= room {
			room, listed = room-t.size(), append(listed, t)
		}
	}
	return listed, rest
}

// Resolve returns the name under which a server's tool is called, and the inputs fitted to its schema.
func (h *Hub) Resolve(ctx context.Context, server, name string, inputs map[string]any) (string, json.RawMessage, error) {
	s, err := h.find(server)
	if err == nil {
		_, err = s.connected(ctx)
	}
	if err != nil {
		return "", nil, err
	}
	var names []string
	for _, t := range h.tools() {
		if t.server == server && t.Name == name {
			arguments, err := tool.Fit(t.Schema, llm.JSON(inputs))
			return t.name, arguments, err
		} else if t.server == server {
			names = append(names, t.Name)
		}
	}
	return "", nil, phrase.Errorf("mcp.unknownTool",
		"the MCP server %q has no tool %q that is switched on; it has: %s",
		server, name, llm.Clip(strings.Join(names, ", "), 500))
}

// remoteTool is a server's tool as a run sees it.
type remoteTool struct {
	Tool
	hub          *Hub
	server, name string
}

func (t *remoteTool) size() int { return len(t.name) + len(t.Description) + len(t.Schema) }

// Spec implements tool.Tool.
func (t *remoteTool) Spec() llm.ToolSpec {
	description := t.Description
	if t.name != t.fullName() {
		description = strings.TrimSpace(description + " (" + t.server + ": " + t.Name + ")")
	}
	return llm.ToolSpec{Name: t.name, Description: description, Schema: t.Schema}
}

// Prepare implements tool.Tool. It reads the person's switches afresh, since they may change during a run.
func (t *remoteTool) Prepare(_ context.Context, _ tool.Env, args json.RawMessage) (*tool.Action, error) {
	arguments, err := tool.Fit(t.Schema, args)
	if err != nil {
		return nil, err
	}
	all := t.hub.tools()
	at := slices.IndexFunc(all, func(now *remoteTool) bool { return now.server == t.server && now.Name == t.Name })
	if at < 0 {
		return nil, fmt.Errorf("%s is no longer available", t.name)
	}
	return &tool.Action{
		Effects: policy.Effects{Server: t.server, Tool: t.Name, Granted: all[at].AlwaysAllow},
		Target:  t.fullName(), Details: strings.TrimSpace(gjson.GetBytes(arguments, "@pretty").Raw),
		Run: func(ctx context.Context, gate tool.Gate) (tool.Result, error) {
			return t.hub.Call(ctx, t.server, t.Name, arguments, gate.Fill)
		},
	}, nil
}
