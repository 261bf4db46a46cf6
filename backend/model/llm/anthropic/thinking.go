package anthropic

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

const minThinking = 1024

// addThinking asks for the target's effort in the terms of its generation, and reports whether the model will think.
func addThinking(fields llm.Object, target llm.Target, limit int) bool {
	effort, quirks := target.Effort, target.Quirks
	switch {
	case effort == "":
		return false
	case !quirks.AdaptiveThinking:
		if effort == "none" || limit < 2*minThinking {
			return false
		}
		budget := cmp.Or(map[string]int{"minimal": minThinking, "low": 2048, "medium": 8192}[effort], 24576)
		fields["thinking"] = llm.Object{"type": "enabled", "budget_tokens": min(budget, limit*3/4)}
		return true
	case effort == "none" && !quirks.AlwaysThinks:
		fields["thinking"] = llm.Object{"type": "disabled"}
		if quirks.ThinksBetweenTools {
			fields["thinking"] = llm.Object{"type": "between_tools"}
		}
		return false
	case effort == "none" || effort == "minimal":
		effort = "low"
	case quirks.NoTopEffort && (effort == "xhigh" || effort == "max"):
		effort = "high"
	}
	fields["thinking"] = llm.Object{"type": "adaptive", "display": "summarized"}
	fields["output_config"] = llm.Object{"effort": effort}
	return true
}

// sealed is what it takes to send a reply with signed thinking back as it came.
type sealed struct {
	// Past is the checksum of the request that the reply answered. Zero is unknown.
	Past  uint32 `json:"past"`
	Parts []part `json:"parts"`
}

// part is one block of a reply. Text and calls are only pointed at, since the message's own have their keys masked.
type part struct {
	Signed json.RawMessage `json:"signed,omitempty"`
	// Text is a length in bytes.
	Text int  `json:"text,omitempty"`
	Call bool `json:"call,omitempty"`
}

// unseal also reads the stored form that is a bare list of signed blocks.
func unseal(opaque *llm.Opaque) (own sealed) {
	var list []json.RawMessage
	if opaque != nil && json.Unmarshal(opaque.Data, &own) != nil && json.Unmarshal(opaque.Data, &list) == nil {
		for _, signed := range list {
			own.Parts = append(own.Parts, part{Signed: signed})
		}
	}
	return own
}

// ownBlocks gives the blocks of a model's message, in the order that they came if the message still fits it.
func ownBlocks(message llm.Message) (blocks []any) {
	parts, length := unseal(message.Opaque).Parts, 0
	for _, part := range parts {
		length += max(part.Text, 0)
	}
	if length != len(message.Text) {
		parts = slices.DeleteFunc(parts, func(p part) bool { return p.Signed == nil })
		parts = append(parts, part{Text: len(message.Text)})
	}
	text, calls := message.Text, message.Calls
	for _, part := range parts {
		switch {
		case part.Signed != nil:
			blocks = append(blocks, part.Signed)
		case part.Text > 0:
			if piece := text[:part.Text]; strings.TrimSpace(piece) != "" {
				blocks = append(blocks, textBlock(piece))
			}
			text = text[part.Text:]
		case part.Call && len(calls) > 0:
			blocks, calls = append(blocks, callBlock(calls[0])), calls[1:]
		}
	}
	for _, call := range calls {
		blocks = append(blocks, callBlock(call))
	}
	return blocks
}

// dropStale takes the thinking out of each encoded message whose past is no longer the one that it was signed over, and
// returns the checksum of what is left. Past starts as that of the system prompt and the tools. Models that take a budget
// do not bind thinking to its past, and want it back within a turn.
func (w *Wire) dropStale(messages []llm.Message, blocks [][]byte, past uint32) uint32 {
	for i, message := range messages {
		if message.Opaque != nil && w.target.Quirks.AdaptiveThinking {
			if signedOver := pastOf(message.Opaque); signedOver != 0 && signedOver != past {
				message.Opaque = nil
				blocks[i] = encode(message)
			}
		}
		past = crc32.Update(past, crc32.IEEETable, blocks[i])
	}
	return past
}

func pastOf(opaque *llm.Opaque) uint32 { return uint32(gjson.GetBytes(opaque.Data, "past").Uint()) }
