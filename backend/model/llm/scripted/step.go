// Package scripted is a model for tests: a server on loopback that plays a script in every wire format that we speak,
// and refuses the malformed transcripts that real services refuse.
package scripted

import (
	"encoding/json"
	"fmt"
)

// Step is one reply of a script. Its JSON form is what the control endpoint takes.
type Step struct {
	Text      string     `json:"text,omitempty"`
	Reasoning string     `json:"reasoning,omitempty"`
	Calls     []ToolCall `json:"calls,omitempty"`
	// Cut ends the reply as the output limit does.
	Cut bool `json:"cut,omitempty"`
	// Frames are sent as they are, in place of all the above.
	Frames []string `json:"frames,omitempty"`
	// DropAfter breaks the connection after this many frames.
	DropAfter int `json:"dropAfter,omitempty"`

	// Status and Body make a plain response in place of a stream.
	Status  int               `json:"status,omitempty"`
	Body    string            `json:"body,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	// Hold keeps the reply back until Release is called with this name. HoldAfter frames are sent first.
	Hold      string `json:"hold,omitempty"`
	HoldAfter int    `json:"holdAfter,omitempty"`

	// Decide, if set, makes the step from the request.
	Decide func(Request) Step `json:"-"`
}

// ToolCall is a call in a reply. Raw, if set, is sent in place of Args and need not be JSON.
type ToolCall struct {
	Name string         `json:"name"`
	Args map[string]any `json:"args,omitempty"`
	Raw  string         `json:"raw,omitempty"`
}

func (c ToolCall) arguments() string {
	switch {
	case c.Raw != "":
		return c.Raw
	case c.Args == nil:
		return "{}"
	}
	return encode(c.Args)
}

// Say answers with text and no call.
func Say(text string) Step { return Step{Text: text} }

// Call answers with one tool call.
func Call(tool string, args map[string]any) Step { return Step{}.And(tool, args) }

// Shell answers with a call of command_execute.
func Shell(command string) Step { return Call("command_execute", map[string]any{"command": command}) }

// And adds a call to the same reply.
func (s Step) And(tool string, args map[string]any) Step {
	s.Calls = append(s.Calls[:len(s.Calls):len(s.Calls)], ToolCall{Name: tool, Args: args})
	return s
}

// Held keeps the reply back until Server.Release is called with name.
func (s Step) Held(name string) Step {
	s.Hold = name
	return s
}

// Refuse answers with an HTTP error in OpenAI's shape.
func Refuse(status int, message string) Step {
	return Step{Status: status, Body: encode(object{"error": object{"message": message}})}
}

// Raw answers with a stream of exactly these frames.
func Raw(frames ...string) Step { return Step{Frames: frames} }

// Func answers with whatever decide makes of the request.
func Func(decide func(Request) Step) Step { return Step{Decide: decide} }

// Done is the last frame of a chat-completions stream.
const Done = "data: [DONE]\n\n"

// Chunk is one chat-completions frame with the given delta, as JSON, and finish reason, which may be empty.
func Chunk(delta, finish string) string {
	choice := object{"index": 0, "delta": json.RawMessage(delta), "finish_reason": nil}
	if finish != "" {
		choice["finish_reason"] = finish
	}
	return data(object{"object": "chat.completion.chunk", "choices": []any{choice}})
}

type object = map[string]any

func data(payload object) string { return "data: " + encode(payload) + "\n\n" }

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("scripted: the script holds a value that is not JSON: %v", err))
	}
	return string(text)
}
