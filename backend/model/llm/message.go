// Package llm holds the provider-neutral conversation, and what every wire format shares: errors, streams and schemas.
package llm

import "encoding/json"

// Role says who wrote a message.
type Role string

// The roles of a conversation. The system prompt is not a message: see Request.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one turn of a conversation. CallID, ToolName and IsError belong to a tool's result.
type Message struct {
	Role      Role    `json:"role"`
	Text      string  `json:"text,omitempty"`
	Reasoning string  `json:"reasoning,omitempty"`
	Images    []Image `json:"images,omitempty"`
	Calls     []Call  `json:"calls,omitempty"`
	CallID    string  `json:"callId,omitempty"`
	ToolName  string  `json:"toolName,omitempty"`
	IsError   bool    `json:"isError,omitempty"`
	Opaque    *Opaque `json:"opaque,omitempty"`
}

// Image is a picture, with its Data in base64.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      string `json:"data"`
}

// URL returns the picture as a data URL.
func (i Image) URL() string { return "data:" + i.MediaType + ";base64," + i.Data }

// Call is a model's request to use a tool. Arguments are as the model sent them, which may not be valid JSON.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// Truncated marks arguments that the output limit cut off. Such a call must never run.
	Truncated bool `json:"truncated,omitempty"`
}

// Opaque is data that only the model that made it understands, such as signed reasoning. It goes back to that model alone.
type Opaque struct {
	Model string          `json:"model"`
	Data  json.RawMessage `json:"data"`
}

// ToolSpec offers a tool to the model. Schema is the JSON Schema of its arguments.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Request asks for the next reply. One without Tools asks for a summary.
type Request struct {
	System   string     `json:"system"`
	Messages []Message  `json:"messages"`
	Tools    []ToolSpec `json:"tools,omitempty"`
	// MaxOutput limits the reply, in tokens. Zero takes the model's setting.
	MaxOutput int `json:"maxOutput,omitempty"`
	// Callable, if set, names tools that may be called though they are not offered.
	Callable func(name string) bool `json:"-"`
	// Reading, if set, asks the server to tell how many of the request's tokens it has read, as llama-server can.
	Reading func(read, total int) `json:"-"`
}

// Usage counts tokens. Input includes Cached and CacheWritten.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	Cached int `json:"cached"`
	// CacheWritten is input that the provider stored for later, which some charge extra for.
	CacheWritten int `json:"cacheWritten,omitempty"`
}

// Reply is a model's whole answer. Truncated says that it met the output limit.
type Reply struct {
	Message   Message `json:"message"`
	Usage     Usage   `json:"usage"`
	Truncated bool    `json:"truncated,omitempty"`
	// Billed is the cost that the server named, in its own unit.
	Billed *float64 `json:"-"`
}

// Delta is a piece of a reply on its way. An empty one only says that the model is at work on a call.
type Delta struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
}
