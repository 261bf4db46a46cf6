// Package completions speaks OpenAI's chat completions, as DeepSeek and most other servers do.
package completions

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"loopagent/backend/model/llm"
)

// unsigned is the signature that Gemini takes for a call that it did not make itself.
const unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// Wire asks one model.
type Wire struct {
	target llm.Target
	memo   llm.Memo
}

// New returns a wire to target.
func New(target llm.Target) *Wire { return &Wire{target: target} }

// Stream makes one attempt.
func (w *Wire) Stream(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	header := http.Header{"Accept": {"text/event-stream, application/json"}}
	answer, err := w.target.Post(ctx, "chat/completions", header, w.body(request))
	if err != nil {
		return llm.Reply{}, err
	}
	reader := replyReader{emit: emit, reading: request.Reading, calls: assembler{offered: request.Tools}}
	return reader.finish(llm.ReadFrames(answer, reader.frame), w.target)
}

func (w *Wire) body(request llm.Request) []byte {
	target := w.target
	fields := llm.Object{"model": target.Model, "stream": true}
	if !target.Quirks.NoStreamOptions {
		fields["stream_options"] = llm.Object{"include_usage": true}
	}
	if request.Reading != nil {
		fields["return_progress"] = true
	}
	if request.MaxOutput > 0 && target.Quirks.MaxCompletionTokens {
		fields["max_completion_tokens"] = request.MaxOutput
	} else if request.MaxOutput > 0 {
		fields["max_tokens"] = request.MaxOutput
	}
	if target.Temperature != nil {
		fields["temperature"] = *target.Temperature
	}
	if target.Effort != "" {
		fields["reasoning_effort"] = target.Effort
	}
	if len(request.Tools) > 0 {
		fields["tools"] = llm.FunctionTools(request.Tools)
		if target.CachesIfAsked && !target.Quirks.NoCacheHints {
			fields["cache_control"] = llm.Object{"type": "ephemeral"}
		}
		if target.StreamsCallsIfAsked && !target.Quirks.NoStreamedCalls {
			fields["tool_stream"] = true
		}
		if target.Quirks.ToolsForbidEffort {
			fields["reasoning_effort"] = "none"
		}
	}
	var system []byte
	if request.System != "" {
		system = llm.JSON(llm.Object{"role": "system", "content": request.System})
	}
	return llm.WithList(fields, "messages", append([][]byte{system}, w.memo.Encode(llm.LiftImages(request.Messages), w.encode)...))
}

// sealed is what a model wants back beside its message.
type sealed struct {
	// Field is the name under which the reasoning came.
	Field string `json:"field,omitempty"`
	// Details are OpenRouter's reasoning_details.
	Details []json.RawMessage `json:"details,omitempty"`
	// Extras hold each call's extra_content, by position.
	Extras map[int]json.RawMessage `json:"extras,omitempty"`
}

func (w *Wire) encode(message llm.Message) []byte {
	item := llm.Object{"role": message.Role, "content": message.Text}
	switch message.Role {
	case llm.Tool:
		item["tool_call_id"] = message.CallID
	case llm.Assistant:
		w.addOwn(item, message)
	case llm.User:
		if len(message.Images) > 0 {
			item["content"] = parts(message)
		}
	}
	return llm.JSON(item)
}

func parts(message llm.Message) (list []llm.Object) {
	if message.Text != "" {
		list = append(list, llm.Object{"type": "text", "text": message.Text})
	}
	for _, image := range message.Images {
		list = append(list, llm.Object{"type": "image_url", "image_url": llm.Object{"url": image.URL()}})
	}
	return list
}

// addOwn adds what only the model's own messages have: calls and reasoning.
func (w *Wire) addOwn(item llm.Object, message llm.Message) {
	var own sealed
	if message.Opaque != nil {
		_ = json.Unmarshal(message.Opaque.Data, &own)
	}
	quirks := w.target.Quirks
	switch {
	case quirks.RefusesReasoning:
	case quirks.DemandsReasoning:
		item["reasoning_content"] = cmp.Or(message.Reasoning, " ") // some take an empty one for a missing one
	case len(own.Details) > 0:
		item["reasoning_details"] = own.Details
	case own.Field != "":
		item[own.Field] = message.Reasoning
	}
	calls := make([]llm.Object, len(message.Calls))
	for i, call := range message.Calls {
		calls[i] = llm.Object{
			"id": call.ID, "type": "function",
			"function": llm.Object{"name": call.Name, "arguments": call.Arguments},
		}
		if extra := own.Extras[i]; extra != nil {
			calls[i]["extra_content"] = extra
		} else if quirks.DemandsSignature && i == 0 {
			calls[i]["extra_content"] = json.RawMessage(unsigned)
		}
	}
	if len(calls) > 0 {
		item["tool_calls"] = calls
	}
}
