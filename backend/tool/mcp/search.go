package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/base/keyword"
	"loopagent/backend/model/llm"
	"loopagent/backend/tool"
)

const (
	searchName    = "mcp_search"
	callName      = "mcp_call"
	searchResults = 8
	namesShown    = 12
)

func search(query string, tools []*remoteTool, most int) (found []*remoteTool) {
	for _, match := range keyword.Rank(query, tools, func(t *remoteTool) []keyword.Field {
		return []keyword.Field{{Text: t.Name, Weight: 3}, {Text: t.server, Weight: 1}, {Text: t.Description, Weight: 1}}
	}) {
		found = append(found, match.Item)
	}
	return found[:min(len(found), most)]
}

// unlisted tells the model which servers it can search, with a taste of each.
func unlisted(tools []*remoteTool) string {
	var servers []string
	names := map[string][]string{}
	for _, t := range tools {
		if !slices.Contains(servers, t.server) {
			servers = append(servers, t.server)
		}
		names[t.server] = append(names[t.server], t.Name)
	}
	text := "\n\nNot every MCP tool is listed. Find others with " + searchName + "."
	for _, server := range servers {
		all := names[server]
		text += fmt.Sprintf("\n- %s has %d, such as %s", server, len(all),
			llm.Clip(strings.Join(all[:min(len(all), namesShown)], ", "), 400))
	}
	return text
}

// searchTool finds tools that are not listed.
type searchTool struct{ hub *Hub }

func (searchTool) Spec() llm.ToolSpec {
	return llm.ToolSpec{
		Name: searchName, Description: "Find MCP tools by keywords. Gives their names and schemas, for " + callName + ".",
		Schema: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}`),
	}
}

func (s searchTool) Prepare(_ context.Context, _ tool.Env, raw json.RawMessage) (*tool.Action, error) {
	var args struct {
		Query string `json:"query"`
	}
	if err := tool.Decode(raw, &args, "query"); err != nil {
		return nil, err
	}
	return &tool.Action{Target: args.Query, Run: func(context.Context, tool.Gate) (tool.Result, error) {
		var lines []string
		for _, t := range search(args.Query, s.hub.tools(), searchResults) {
			lines = append(lines, fmt.Sprintf("%s: %s\n%s", t.name, t.Description, t.Schema))
		}
		if lines == nil {
			return tool.Result{Text: "No tool matches. Try other words, or a server's name."}, nil
		}
		return tool.Result{Text: strings.Join(lines, "\n\n")}, nil
	}}, nil
}

// callTool calls a tool that is not listed, for providers that let a model name only those that are.
type callTool struct{ hub *Hub }

func (callTool) Spec() llm.ToolSpec {
	return llm.ToolSpec{
		Name: callName, Description: "Call an MCP tool that " + searchName + " found.",
		Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object"}},"required":["name"]}`),
	}
}

func (c callTool) Prepare(ctx context.Context, env tool.Env, raw json.RawMessage) (*tool.Action, error) {
	var args struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if err := tool.Decode(raw, &args, "name"); err != nil {
		return nil, err
	}
	found := c.hub.named(args.Name)
	if found == nil {
		return nil, fmt.Errorf("no MCP tool is named %q; find one with %s", args.Name, searchName)
	}
	return found.Prepare(ctx, env, args.Arguments)
}
