// Package ollama speaks Ollama's own API, the only one of its two that lets a client set the context size.
package ollama

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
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
	body, err := w.target.Send(ctx, http.MethodPost, w.target.BaseURL+"/api/chat", w.body(request))
	if err != nil {
		return llm.Reply{}, err
	}
	reply := llm.Reply{Message: llm.Message{Role: llm.Assistant}}
	var text, reasoning strings.Builder
	finished := false
	err = llm.ReadFrames(body, func(frame gjson.Result) error {
		piece := llm.Delta{Text: frame.Get("message.content").Str, Reasoning: frame.Get("message.thinking").Str}
		text.WriteString(piece.Text)
		reasoning.WriteString(piece.Reasoning)
		emit(piece)
		for _, call := range frame.Get("message.tool_calls").Array() {
			reply.Message.Calls = append(reply.Message.Calls, llm.Call{
				ID: call.Get("id").Str, Name: call.Get("function.name").Str,
				Arguments: llm.ArgumentText(call.Get("function.arguments")),
			})
		}
		if finished = frame.Get("done").Bool(); !finished {
			return nil
		}
		reply.Usage = llm.Usage{Input: int(frame.Get("prompt_eval_count").Int()), Output: int(frame.Get("eval_count").Int())}
		reply.Truncated = frame.Get("done_reason").Str == "length"
		return llm.ErrEnd
	})
	if err := llm.Ended(err, finished); err != nil {
		return llm.Reply{}, err
	}
	if reply.Usage.Input >= w.target.Window { // an older Ollama ignores "truncate"
		said := phrase.New("llm.promptCut", "the prompt filled the whole context, so Ollama cut it")
		return llm.Reply{}, llm.NewError(llm.TooLong, said)
	}
	reply.Message.Text, reply.Message.Reasoning = text.String(), reasoning.String()
	if reasoning.Len() > 0 {
		reply.Message.Opaque = w.target.Seal(llm.Object{}) // marks the reasoning as this model's own
	}
	reply.CutLastCall()
	return reply, nil
}

func (w *Wire) body(request llm.Request) []byte {
	options := llm.Object{"num_ctx": w.target.Window}
	if request.MaxOutput > 0 {
		options["num_predict"] = request.MaxOutput
	}
	if w.target.Temperature != nil {
		options["temperature"] = *w.target.Temperature
	}
	// Left to itself, Ollama drops the oldest messages of a long prompt and answers as if nothing had happened.
	fields := llm.Object{"model": w.target.Model, "stream": true, "options": options, "truncate": false, "shift": false}
	switch effort := w.target.Effort; effort {
	case "":
	case "low", "medium", "high":
		fields["think"] = effort
	default:
		fields["think"] = effort != "none"
	}
	if len(request.Tools) > 0 {
		fields["tools"] = llm.FunctionTools(request.Tools)
	}
	var system []byte
	if request.System != "" {
		system = llm.JSON(llm.Object{"role": "system", "content": request.System})
	}
	return llm.WithList(fields, "messages", append([][]byte{system}, w.memo.Encode(llm.LiftImages(request.Messages), encode)...))
}

func encode(message llm.Message) []byte {
	item := llm.Object{"role": message.Role, "content": message.Text}
	if message.Reasoning != "" {
		item["thinking"] = message.Reasoning
	}
	if message.Role == llm.Tool {
		item["tool_name"], item["tool_call_id"] = message.ToolName, message.CallID
	}
	var images []string
	for _, image := range message.Images {
		images = append(images, image.Data)
		item["images"] = images
	}
	var calls []llm.Object
	for _, call := range message.Calls {
		calls = append(calls, llm.Object{
			"id": call.ID, "function": llm.Object{"name": call.Name, "arguments": json.RawMessage(call.Arguments)},
		})
		item["tool_calls"] = calls
	}
	return llm.JSON(item)
}
