// Package responses speaks OpenAI's Responses API, storing nothing at the provider.
package responses

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

// Wire asks one model.
type Wire struct {
	target  llm.Target
	service responses.ResponseService
	memo    llm.Memo
}

// New returns a wire to target. It is built on the bare service, which reads nothing from the environment.
func New(target llm.Target) *Wire {
	options := []option.RequestOption{
		option.WithBaseURL(target.BaseURL), option.WithHTTPClient(target.Client), option.WithMaxRetries(0),
		option.WithAPIKey(target.Key),
	}
	for name, value := range target.Headers {
		options = append(options, option.WithHeader(name, value))
	}
	return &Wire{target: target, service: responses.NewResponseService(options...)}
}

// Stream makes one attempt.
func (w *Wire) Stream(ctx context.Context, request llm.Request, emit func(llm.Delta)) (llm.Reply, error) {
	var response *http.Response
	_, err := w.service.New(ctx, responses.ResponseNewParams{}, option.WithHeader("Accept", "text/event-stream, application/json"),
		option.WithRequestBody("application/json", w.body(request)), option.WithResponseBodyInto(&response))
	if err := llm.Accepted(response, err); err != nil {
		return llm.Reply{}, err
	}
	reader := replyReader{emit: emit}
	err = llm.ReadFrames(response.Body, reader.frame)
	if err := llm.Ended(err, reader.finished); err != nil {
		return llm.Reply{}, err
	}
	return reader.finish(w.target), nil
}

func (w *Wire) body(request llm.Request) []byte {
	target := w.target
	fields := llm.Object{"model": target.Model, "stream": true, "store": false}
	if request.System != "" {
		fields["instructions"] = request.System
	}
	if !target.Quirks.NoCacheHints {
		// Requests that share this key are routed to the same cache.
		sum := sha256.Sum256([]byte(request.System))
		fields["prompt_cache_key"] = hex.EncodeToString(sum[:12])
	}
	if !target.Quirks.NoSealedReasoning {
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	reasoning := llm.Object{}
	if target.Effort != "" {
		reasoning["effort"] = target.Effort
	}
	if !target.Quirks.NoReasoningSummary {
		reasoning["summary"] = "auto"
	}
	if len(reasoning) > 0 {
		fields["reasoning"] = reasoning
	}
	if request.MaxOutput > 0 {
		fields["max_output_tokens"] = request.MaxOutput
	}
	if target.Temperature != nil {
		fields["temperature"] = *target.Temperature
	}
	tools := make([]llm.Object, len(request.Tools))
	for i, tool := range request.Tools {
		tools[i] = llm.Object{
			"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.Schema,
			"strict": false,
		}
	}
	if len(tools) > 0 {
		fields["tools"] = tools
	}
	return llm.WithList(fields, "input", w.memo.Encode(llm.LiftImages(request.Messages), encode))
}

// encode gives the items of one message, joined by commas.
func encode(message llm.Message) []byte {
	switch message.Role {
	case llm.Tool:
		return llm.JSON(llm.Object{"type": "function_call_output", "call_id": message.CallID, "output": message.Text})
	case llm.Assistant:
		return bytes.Join(ownItems(message), []byte(","))
	default:
		var parts []llm.Object
		if message.Text != "" {
			parts = append(parts, llm.Object{"type": "input_text", "text": message.Text})
		}
		for _, image := range message.Images {
			parts = append(parts, llm.Object{"type": "input_image", "image_url": image.URL(), "detail": "auto"})
		}
		return llm.JSON(llm.Object{"role": llm.User, "content": parts})
	}
}

// ownTexts parts a reply's text into the messages that it came in, each with its phase. A text that no longer fits their
// lengths, as when a key in it was masked, is one message.
func ownTexts(text string, own gjson.Result) (items [][]byte) {
	add := func(text, phase string) {
		said := llm.Object{"role": llm.Assistant, "content": text}
		if phase != "" {
			said["phase"] = phase
		}
		items = append(items, llm.JSON(said))
	}
	phases := own.Get("phases").Array()
	for i := 0; i < len(phases)-1; i++ {
		length := int(phases[i].Get("length").Int())
		if length <= 0 || length >= len(text) || !strings.HasPrefix(text[length:], textGap) {
			break
		}
		add(text[:length], phases[i].Get("phase").Str)
		text = text[length+len(textGap):]
	}
	if text != "" {
		add(text, own.Get("phase").Str)
	}
	return items
}

func ownItems(message llm.Message) (items [][]byte) {
	var own gjson.Result
	if message.Opaque != nil {
		own = gjson.ParseBytes(message.Opaque.Data)
	}
	for _, item := range own.Get("reasoning").Array() {
		items = append(items, []byte(item.Raw))
	}
	items = append(items, ownTexts(message.Text, own)...)
	for _, call := range message.Calls {
		items = append(items, llm.JSON(llm.Object{
			"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments,
		}))
	}
	return items
}
