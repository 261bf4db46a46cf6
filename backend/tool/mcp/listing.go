package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

const (
	maxItems       = 10000
	maxPages       = 5000
	maxDescription = 2000
	maxSchema      = 64 << 10
)

// Tool is a server's tool.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"-"`
	Enabled     bool            `json:"enabled"`
	AlwaysAllow bool            `json:"alwaysAllow"`
}

// Prompt is a message that a server can write for the person.
type Prompt struct {
	Server      string     `json:"server"`
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Arguments   []Argument `json:"arguments"`
}

// Argument is a blank in a Prompt.
type Argument struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Required    bool   `json:"required"`
}

// Resource is something that a server can read out.
type Resource struct {
	Server      string `json:"server"`
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// listing is all that a server offers.
type listing struct {
	tools     []Tool
	prompts   []Prompt
	resources []Resource
}

// list asks for tools even if the server did not announce them, since some forget to. Only their failure is the server's.
func (s *server) list(ctx context.Context, conn *connection) (found listing, err error) {
	offers := conn.GetServerCapabilities()
	tools, err := pages(ctx, "tools", conn.ListToolsByPage, func(page protocol.PaginatedRequest) protocol.ListToolsRequest {
		return protocol.ListToolsRequest{PaginatedRequest: page}
	})
	if err != nil && (isTransportError(err) || offers.Tools != nil && !errors.Is(err, protocol.ErrMethodNotFound)) {
		return found, phrase.Errorf("mcp.listingTools", "listing tools: %w", err)
	}
	found.tools = s.readTools(tools)
	if offers.Prompts != nil {
		found.prompts = s.listPrompts(ctx, conn)
	}
	if offers.Resources != nil {
		found.resources = s.listResources(ctx, conn)
	}
	return found, nil
}

func (s *server) readTools(items []gjson.Result) (tools []Tool) {
	seen := map[string]bool{}
	for _, item := range items {
		name, schema := item.Get("name").Str, item.Get("inputSchema")
		if name == "" || seen[name] || len(schema.Raw) > maxSchema {
			s.log.Note("left out the tool %q: its name is missing or repeated, or its schema is over %d KB", name, maxSchema>>10)
			continue
		}
		seen[name] = true
		tools = append(tools, Tool{
			Name: name, Description: llm.Clip(cmp.Or(item.Get("description").Str, item.Get("title").Str), maxDescription),
			Schema: llm.JSON(llm.AdaptSchema(json.RawMessage(schema.Raw), false)),
		})
	}
	// Some servers list in the order of a hash table, which would change the prompt from run to run.
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools
}

func (s *server) listPrompts(ctx context.Context, conn *connection) (prompts []Prompt) {
	items, err := pages(ctx, "prompts", conn.ListPromptsByPage, func(page protocol.PaginatedRequest) protocol.ListPromptsRequest {
		return protocol.ListPromptsRequest{PaginatedRequest: page}
	})
	if err != nil {
		s.log.Note("listing prompts: %v", err)
	}
	for _, item := range items {
		prompt := Prompt{
			Server: s.name(), Name: item.Get("name").Str, Description: item.Get("description").Str,
			Arguments: []Argument{},
		}
		for _, argument := range item.Get("arguments").Array() {
			prompt.Arguments = append(prompt.Arguments, Argument{
				argument.Get("name").Str, argument.Get("description").Str, argument.Get("required").Bool(),
			})
		}
		prompts = append(prompts, prompt)
	}
	return prompts
}

func (s *server) listResources(ctx context.Context, conn *connection) (resources []Resource) {
	items, err := pages(ctx, "resources", conn.ListResourcesByPage, func(page protocol.PaginatedRequest) protocol.ListResourcesRequest {
		return protocol.ListResourcesRequest{PaginatedRequest: page}
	})
	if err != nil {
		s.log.Note("listing resources: %v", err)
	}
	for _, item := range items {
		resources = append(resources, Resource{s.name(), item.Get("uri").Str, item.Get("name").Str, item.Get("description").Str})
	}
	return resources
}

// pages reads every page of a list, and stops at a cursor that comes round again.
func pages[R, T any](ctx context.Context, field string, send func(context.Context, R) (T, error), wrap func(protocol.PaginatedRequest) R) ([]gjson.Result, error) {
	var items []gjson.Result
	var page protocol.PaginatedRequest
	seen, listed := map[string]bool{}, map[string]bool{}
	for asking := ctx; ; {
		result, err := raw(asking, send, wrap(page))
		// An empty cursor is a cursor. Some servers end with one all the same, and then refuse it or start again.
		if err != nil && asking != ctx {
			return items, nil
		} else if err != nil {
			return items, err
		}
		for _, item := range result.Get(field).Array() {
			if !listed[item.Raw] {
				items, listed[item.Raw] = append(items, item), true
			}
		}
		next := result.Get("nextCursor")
		cursor := next.String()
		if next.Type == gjson.Null || seen[cursor] || len(seen) > maxPages || len(items) >= maxItems {
			return items, nil
		}
		seen[cursor], page.Params.Cursor, asking = true, protocol.Cursor(cursor), ctx
		if cursor == "" {
			asking = context.WithValue(ctx, emptyCursorKey{}, true)
		}
	}
}
