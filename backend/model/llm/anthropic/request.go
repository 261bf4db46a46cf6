// Package anthropic speaks Anthropic's Messages API, with prompt caching and signed thinking.
package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"loopagent/backend/model/llm"
)

const (
	// DefaultOutput is the output limit of a model that we know nothing about. This format demands one.
	DefaultOutput = 16384
	// Version is the revision of the API in which to ask a server about its models, and the last that takes a temperature.
	Version = "2023-06-01"
	// messagesVersion is the revision in which to ask a model for a reply.
	messagesVersion = "2026-10-21"

	cacheMark = `,"cache_control":{"type":"ephemeral"}}`
)

// Wire asks one model.
type Wire struct {
	target llm.Target
	memo   llm.Memo
}

// New returns a wire to target.
func New(target llm.Target) *Wire { return &Wire{target: target} }

// Stream makes one attempt.
func (w *Wire) Stream(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	target, fields := w.target, w.fields(request)
	header := http.Header{"Accept": {"application/json"}, "Anthropic-Version": {messagesVersion}}
	if fields["temperature"] != nil {
		header.Set("Anthropic-Version", Version)
		if target.Key != "" {
			header.Set("X-Api-Key", target.Key)
			target.Key = ""
		}
	}
	blocks := w.memo.Encode(request.Messages, encode)
	past := w.dropStale(request.Messages, blocks, crc32.ChecksumIEEE(llm.JSON([]any{request.System, fields["tools"]})))
	body := llm.WithList(fields, "messages", turns(request.Messages, blocks, w.caches(request)))
	answer, err := target.Post(ctx, "v1/messages", header, body)
	if err != nil {
		return llm.Reply{}, err
	}
	reader := replyReader{emit: emit, past: past}
	return reader.finish(llm.ReadFrames(answer, reader.frame), w.target)
}

// caches leaves a summary out: it is asked for once, so it is not worth the price of a cache write.
func (w *Wire) caches(request llm.Request) bool {
	return !w.target.Quirks.NoCacheHints && len(request.Tools) > 0
}

// fields gives all of a request but its messages.
func (w *Wire) fields(request llm.Request) llm.Object {
	limit := cmp.Or(request.MaxOutput, DefaultOutput)
	fields := llm.Object{"model": w.target.Model, "stream": true, "max_tokens": limit}
	if strings.TrimSpace(request.System) != "" {
		system := llm.JSON(textBlock(request.System))
		if w.caches(request) {
			system = marked(system)
		}
		fields["system"] = []json.RawMessage{system}
	}
	tools := make([]llm.Object, len(request.Tools))
	for i, tool := range request.Tools {
		tools[i] = llm.Object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Schema}
		if !w.target.Quirks.NoStreamedCalls {
			tools[i]["eager_input_streaming"] = true // else the server is silent while a long file is written
		}
	}
	if len(tools) > 0 {
		fields["tools"] = tools
	}
	if thinks := addThinking(fields, w.target, limit); !thinks && w.target.Temperature != nil {
		fields["temperature"] = min(*w.target.Temperature, 1)
	}
	return fields
}

// turns groups the blocks of neighbouring messages into turns that alternate. The last two user turns are marked for the
// cache: the newest writes it, and the one before is where the previous request wrote.
func turns(messages []llm.Message, blocks [][]byte, cache bool) [][]byte {
	var all [][]byte
	for end := len(messages); end > 0; {
		own := messages[end-1].Role == llm.Assistant
		start := end - 1
		for start > 0 && (messages[start-1].Role == llm.Assistant) == own {
			start--
		}
		head := `{"role":"user","content":[`
		if own {
			head = `{"role":"assistant","content":[`
		} else if cache && len(all) < 3 {
			blocks[end-1] = marked(blocks[end-1])
		}
		all = append(all, slices.Concat([]byte(head), bytes.Join(blocks[start:end], []byte(",")), []byte("]}")))
		end = start
	}
	slices.Reverse(all)
	return all
}

// marked returns a copy of encoded blocks whose last one ends a cached prefix.
func marked(blocks []byte) []byte { return slices.Concat(blocks[:len(blocks)-1], []byte(cacheMark)) }

// encode gives the blocks of one message, joined by commas.
func encode(message llm.Message) []byte {
	var blocks []any
	if message.Role == llm.Assistant {
		blocks = ownBlocks(message)
	} else if strings.TrimSpace(message.Text) != "" {
		blocks = append(blocks, textBlock(message.Text))
	}
	for _, image := range message.Images {
		image = fitted(image)
		blocks = append(blocks, llm.Object{
			"type":   "image",
			"source": llm.Object{"type": "base64", "media_type": image.MediaType, "data": image.Data},
		})
	}
	if message.Role == llm.Tool {
		return llm.JSON(llm.Object{
			"type": "tool_result", "tool_use_id": message.CallID, "content": blocks, "is_error": message.IsError,
		})
	}
	list := llm.JSON(blocks)
	return list[1 : len(list)-1]
}

func callBlock(call llm.Call) llm.Object {
	return llm.Object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": json.RawMessage(call.Arguments)}
}

func textBlock(text string) llm.Object { return llm.Object{"type": "text", "text": text} }
