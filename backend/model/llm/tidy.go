package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxCallID   = 40
	maxToolName = 64
	shortCallID = 9

	noResult    = "The call has no result: it was interrupted."
	noOutput    = "(no output)"
	imageNote   = "[An image was left out: this model cannot see it.]"
	carryOnNote = "Go on."
)

// Tidy rebuilds a neutral history as the target will take it, and leaves the original alone. Afterwards nothing is empty,
// every call has a legal name, an id of its own, an object for arguments and its result right behind it, and what only
// another model understands is gone. A history that extends another is tidied into one that does too.
func Tidy(messages []Message, target Target) []Message {
	t := tidier{target: target, out: make([]Message, 0, len(messages)+1), ids: make(map[string]bool, len(messages)/2)}
	answered := make([]bool, len(messages))
	for i, message := range messages {
		switch {
		case answered[i]:
		case message.Role == Assistant:
			t.assistant(message, messages[i+1:], answered[i+1:])
		case message.Role == Tool:
			t.user(Message{Text: "Result of " + message.ToolName + ":\n" + message.Text, Images: message.Images})
		default:
			t.user(message)
		}
	}
	if t.lastRole() == Assistant || len(t.out) == 0 {
		t.user(Message{Text: carryOnNote}) // a last assistant turn would be taken as the start of the reply
	}
	return t.out
}

type tidier struct {
	target Target
	out    []Message
	ids    map[string]bool
}

func (t *tidier) lastRole() Role {
	if len(t.out) == 0 {
		return ""
	}
	return t.out[len(t.out)-1].Role
}

func (t *tidier) user(message Message) {
	message = t.visible(Message{Role: User, Text: message.Text, Images: message.Images})
	if isBlank(message.Text) && len(message.Images) == 0 {
		return
	}
	if t.target.Quirks.Alternate && t.lastRole() != Assistant && len(t.out) > 0 {
		last := &t.out[len(t.out)-1]
		last.Text, last.Images = last.Text+"\n\n"+message.Text, slices.Concat(last.Images, message.Images)
		return
	}
	t.out = append(t.out, message)
}

func (t *tidier) assistant(message Message, later []Message, answered []bool) {
	if isBlank(message.Text) {
		message.Text = ""
		if len(message.Calls) == 0 {
			return
		}
	}
	if message.Opaque == nil || message.Opaque.Model != t.target.Identity || !gjson.ValidBytes(message.Opaque.Data) {
		message.Opaque, message.Reasoning = nil, ""
	}
	if t.lastRole() == Assistant || len(t.out) == 0 {
		t.user(Message{Text: carryOnNote})
	}
	original := message.Calls
	message.Images, message.Calls = nil, make([]Call, len(original))
	t.out = append(t.out, message)
	for i, call := range original {
		sent := Call{ID: t.callID(call.ID), Name: legalName(call.Name), Arguments: call.Arguments}
		if !IsObject(sent.Arguments) {
			sent.Arguments = "{}"
		}
		message.Calls[i] = sent
		result := t.visible(takeResult(call.ID, later, answered))
		if isBlank(result.Text) {
			result.Text = noOutput
		}
		t.out = append(t.out, Message{
			Role: Tool, CallID: sent.ID, ToolName: sent.Name, Text: result.Text, Images: result.Images,
			IsError: result.IsError,
		})
	}
}

// takeResult finds the result of a call among the messages before the model's next turn.
func takeResult(id string, later []Message, answered []bool) Message {
	for i := 0; i < len(later) && later[i].Role != Assistant; i++ {
		if later[i].Role == Tool && later[i].CallID == id && !answered[i] {
			answered[i] = true
			return later[i]
		}
	}
	return Message{Text: noResult, IsError: true}
}

// visible puts a note in place of each image that the target cannot take.
func (t *tidier) visible(message Message) Message {
	images := message.Images
	message.Images = nil
	for _, image := range images {
		if t.target.Quirks.NoImages || image.Data == "" ||
			!slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.MediaType) {
			message.Text = strings.TrimLeft(message.Text+"\n"+imageNote, "\n")
		} else {
			message.Images = append(message.Images, image)
		}
	}
	return message
}

// callID keeps an id that every server takes, and derives one from any other, the same one each time.
func (t *tidier) callID(id string) string {
	short := t.target.Quirks.ShortIDs
	legal := id != "" && len(id) <= maxCallID && !strings.ContainsFunc(id, isIllegal)
	if short {
		legal = legal && len(id) == shortCallID && !strings.ContainsAny(id, "_-")
	}
	if !legal || t.ids[id] {
		sum := sha256.Sum256([]byte(id + "/" + strconv.Itoa(len(t.ids))))
		id = "call_" + hex.EncodeToString(sum[:8])
		if short {
			id = id[len(id)-shortCallID:]
		}
	}
	t.ids[id] = true
	return id
}

func legalName(name string) string {
	if name == "" {
		return "unnamed"
	}
	name = strings.Map(func(r rune) rune {
		if isIllegal(r) {
			return '_'
		}
		return r
	}, name)
	return name[:min(len(name), maxToolName)]
}

func isIllegal(r rune) bool {
	return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// LiftImages moves the images of tool results into a user message after those results, for formats whose results are text only.
func LiftImages(messages []Message) []Message {
	if !slices.ContainsFunc(messages, func(m Message) bool { return m.Role == Tool && len(m.Images) > 0 }) {
		return messages
	}
	var out []Message
	var lifted []Image
	for i, message := range messages {
		if message.Role == Tool {
			lifted, message.Images = append(lifted, message.Images...), nil
		}
		out = append(out, message)
		if len(lifted) > 0 && (i+1 == len(messages) || messages[i+1].Role != Tool) {
			out, lifted = append(out, Message{Role: User, Text: "The images from those results:", Images: lifted}), nil
		}
	}
	return out
}
