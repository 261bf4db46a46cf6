package mcp

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
	"loopagent/backend/tool"
)

const (
	maxImage  = 3500 << 10
	maxImages = 8
	// maxQuoted bounds a prompt or a resource that is put into the chat.
	maxQuoted = 200_000
)

// Call calls a tool by its own name, with no gate. If ask is nil, the server's forms are declined.
func (h *Hub) Call(ctx context.Context, server, name string, arguments json.RawMessage, ask Asker) (tool.Result, error) {
	s, err := h.find(server)
	if err != nil {
		return tool.Result{}, err
	}
	var request protocol.CallToolRequest
	request.Params.Name, request.Params.Arguments = name, arguments
	answer, err := s.request(ctx, ask, func(ctx context.Context, conn *connection) (gjson.Result, error) {
		request.Params.Meta = &protocol.Meta{ProgressToken: pendingIn(ctx).token}
		return raw(ctx, conn.CallTool, request)
	})
	if err != nil {
		return tool.Result{}, err
	}
	var result tool.Result
	var parts []string
	for _, part := range answer.Get("content").Array() {
		if image, ok := readImage(part); ok && len(result.Images) < maxImages {
			result.Images, parts = append(result.Images, image), append(parts, "[an image]")
		} else {
			parts = append(parts, partText(part))
		}
	}
	result.Text = strings.Join(parts, "\n")
	if structured := answer.Get("structuredContent"); structured.Type != gjson.Null && !repeats(result.Text, structured) {
		result.Text = strings.TrimSpace(result.Text + "\n" + structured.Get("@ugly").Raw)
	}
	result.Text = h.Secrets.Mask(cmp.Or(result.Text, "(no output)"))
	if answer.Get("isError").Bool() {
		result.Class = tool.Classify(1, result.Text)
	}
	return result, nil
}

// repeats reports whether text already says all that a structured result does, as it should for older clients.
func repeats(text string, structured gjson.Result) bool {
	if fields := structured.Map(); len(fields) == 1 && text != "" {
		for _, only := range fields {
			if only.String() == text {
				return true
			}
		}
	}
	return gjson.Valid(text) && string(llm.JSON(gjson.Parse(text).Value())) == string(llm.JSON(structured.Value()))
}

// readImage goes by the bytes, since a model server refuses an image whose declared type is wrong.
func readImage(part gjson.Result) (llm.Image, bool) {
	data, err := base64.StdEncoding.DecodeString(cmp.Or(part.Get("data").Str, part.Get("resource.blob").Str))
	kind := http.DetectContentType(data)
	if err != nil || len(data) > maxImage || !llm.ContainsAny(kind, "image/png", "image/jpeg", "image/gif", "image/webp") {
		return llm.Image{}, false
	}
	return llm.Image{MediaType: kind, Data: base64.StdEncoding.EncodeToString(data)}, true
}

func partText(part gjson.Result) string {
	if embedded := part.Get("resource"); embedded.IsObject() {
		return "[" + embedded.Get("uri").Str + "]\n" + partText(embedded)
	}
	switch {
	case part.Type == gjson.String:
		return part.Str
	case part.Get("text").Exists():
		return part.Get("text").String()
	case part.Get("data").Exists(), part.Get("blob").Exists():
		size := len(part.Get("data").Str+part.Get("blob").Str) * 3 / 4
		return fmt.Sprintf("[%d bytes of %s, which cannot be shown]", size, cmp.Or(part.Get("mimeType").Str, "binary data"))
	}
	return part.Raw
}

// Prompts lists the prompts of the connected servers.
func (h *Hub) Prompts() []Prompt {
	return gather(h, func(found listing) []Prompt { return found.prompts })
}

// Resources lists the resources of the connected servers.
func (h *Hub) Resources() []Resource {
	return gather(h, func(found listing) []Resource { return found.resources })
}

func gather[T any](h *Hub, pick func(listing) []T) []T {
	all := []T{}
	for _, s := range h.load() {
		s.mu.Lock()
		if s.conn != nil {
			all = append(all, pick(s.listing)...)
		}
		s.mu.Unlock()
	}
	return all
}

// PromptText has a server fill in one of its prompts.
func (h *Hub) PromptText(ctx context.Context, server, name string, arguments map[string]string) (string, error) {
	var request protocol.GetPromptRequest
	request.Params.Name, request.Params.Arguments = name, arguments
	return h.quote(ctx, server, "messages.#.content", func(ctx context.Context, conn *connection) (gjson.Result, error) {
		return raw(ctx, conn.GetPrompt, request)
	})
}

// ResourceText reads a resource.
func (h *Hub) ResourceText(ctx context.Context, server, uri string) (string, error) {
	var request protocol.ReadResourceRequest
	request.Params.URI = uri
	return h.quote(ctx, server, "contents", func(ctx context.Context, conn *connection) (gjson.Result, error) {
		return raw(ctx, conn.ReadResource, request)
	})
}

func (h *Hub) quote(ctx context.Context, server, path string, send sender) (string, error) {
	s, err := h.find(server)
	if err != nil {
		return "", err
	}
	answer, err := s.request(ctx, nil, send)
	var parts []string
	for _, part := range answer.Get(path).Array() {
		parts = append(parts, partText(part))
	}
	return tool.Clip(h.Secrets.Mask(strings.Join(parts, "\n\n")), maxQuoted), err
}
