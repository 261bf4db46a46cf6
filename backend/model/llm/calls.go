package llm

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// Settle finishes the calls of a reply: each gets an id of its own and a bare name, absent arguments become {}, and cut ones are marked.
func (r *Reply) Settle() {
	seen := map[string]bool{}
	for i := range r.Message.Calls {
		call := &r.Message.Calls[i]
		if call.ID == "" || seen[call.ID] {
			call.ID = "call_" + rand.Text()[:16]
		}
		seen[call.ID] = true
		// gpt-oss and Kimi put a namespace before the name, and some servers leave the next marker behind it.
		call.Name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(call.Name), "functions."), "<|")
		call.Arguments = plainArguments(call.Arguments)
		call.Truncated = call.Truncated || IsCut(call.Arguments)
	}
}

// CutLastCall marks the call that the output limit fell in. It may look whole, because some servers close its JSON themselves.
func (r *Reply) CutLastCall() {
	if calls := r.Message.Calls; r.Truncated && len(calls) > 0 {
		calls[len(calls)-1].Truncated = true
	}
}

// plainArguments undoes the two harmless liberties that servers take: no arguments at all, and JSON encoded twice.
func plainArguments(arguments string) string {
	switch trimmed := strings.TrimSpace(arguments); {
	case trimmed == "" || trimmed == "null" || trimmed == `""`:
		return "{}"
	case trimmed[0] == '"' && gjson.Valid(trimmed) && IsObject(gjson.Parse(trimmed).Str):
		return gjson.Parse(trimmed).Str
	}
	return arguments
}

// IsObject reports whether text is a JSON object.
func IsObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && gjson.Valid(text)
}

// IsCut reports whether text is the start of a JSON value whose end is missing.
func IsCut(text string) bool {
	var value json.RawMessage
	return !gjson.Valid(text) && errors.Is(json.NewDecoder(strings.NewReader(text)).Decode(&value), io.ErrUnexpectedEOF)
}

// ArgumentText returns a call's arguments whether the server sent them as a string, an object or not at all.
func ArgumentText(arguments gjson.Result) string {
	if arguments.Type == gjson.JSON {
		return arguments.Raw
	}
	return arguments.Str
}
