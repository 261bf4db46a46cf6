package llm

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
)

// Object is a JSON object under construction. Its keys are written in sorted order, so equal objects give equal bytes.
type Object = map[string]any

// JSON encodes a value that is known to be encodable, leaving <, > and & as they are.
func JSON(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return json.RawMessage("null")
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// WithList encodes fields, which must not be empty, with one more: the list of the items, already encoded. Empty items are left out.
func WithList(fields Object, name string, items [][]byte) []byte {
	head := JSON(fields)
	size := len(head) + len(name) + 8
	for _, item := range items {
		size += len(item) + 1
	}
	body := append(make([]byte, 0, size), head[:len(head)-1]...)
	body = append(body, `,"`+name+`":[`...)
	start := len(body)
	for _, item := range items {
		if len(item) > 0 && len(body) > start {
			body = append(body, ',')
		}
		body = append(body, item...)
	}
	return append(body, "]}"...)
}

// Memo keeps the encoding of a conversation's messages. A request mostly repeats the one before, so a step encodes only what is new.
type Memo struct {
	mu       sync.Mutex
	messages []Message
	encoded  [][]byte
}

// Encode returns encode(message) for each message. Encode must be the same pure function at every call.
func (m *Memo) Encode(messages []Message, encode func(Message) []byte) [][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	kept := 0
	for kept < min(len(messages), len(m.messages)) && sameMessage(messages[kept], m.messages[kept]) {
		kept++
	}
	m.messages, m.encoded = append(m.messages[:kept], messages[kept:]...), m.encoded[:kept]
	for _, message := range messages[kept:] {
		m.encoded = append(m.encoded, encode(message))
	}
	return slices.Clone(m.encoded)
}

func sameMessage(a, b Message) bool {
	return a.Role == b.Role && a.Text == b.Text && a.Reasoning == b.Reasoning && a.CallID == b.CallID && a.ToolName == b.ToolName &&
		a.IsError == b.IsError && slices.Equal(a.Calls, b.Calls) && slices.Equal(a.Images, b.Images) &&
		(a.Opaque == nil) == (b.Opaque == nil) && (a.Opaque == nil || bytes.Equal(a.Opaque.Data, b.Opaque.Data))
}
