package anthropic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

type replyReader struct {
	emit   func(llm.Delta)
	blocks []*block
	// fresh is the input that the cache had no part in; this format counts it apart.
	fresh  int
	usage  llm.Usage
	reason string
	// details say why a reply was refused.
	details gjson.Result
	// past is the checksum of the request.
	past uint32
}

type block struct {
	index     int64
	start     gjson.Result
	content   strings.Builder
	signature string
}

func (r *replyReader) frame(frame gjson.Result) error {
	switch frame.Get("type").Str {
	case "message_start":
		r.count(frame.Get("message.usage"))
	case "content_block_start":
		r.open(frame.Get("index").Int(), frame.Get("content_block"))
	case "content_block_delta":
		r.extend(frame.Get("index").Int(), frame.Get("delta"))
	case "message_delta":
		r.count(frame.Get("usage"))
		r.reason = cmp.Or(frame.Get("delta.stop_reason").Str, r.reason)
		if details := frame.Get("delta.stop_details"); details.IsObject() {
			r.details = details
		}
	case "message_stop":
		return llm.ErrEnd
	case "message":
		for i, whole := range frame.Get("content").Array() {
			r.open(int64(i), whole)
		}
		r.count(frame.Get("usage"))
		r.reason = cmp.Or(frame.Get("stop_reason").Str, "end_turn")
		r.details = frame.Get("stop_details")
	}
	return nil
}

func (r *replyReader) count(usage gjson.Result) {
	r.fresh = cmp.Or(int(usage.Get("input_tokens").Int()), r.fresh)
	r.usage.Output = cmp.Or(int(usage.Get("output_tokens").Int()), r.usage.Output)
	r.usage.Cached = cmp.Or(int(usage.Get("cache_read_input_tokens").Int()), r.usage.Cached)
	r.usage.CacheWritten = cmp.Or(int(usage.Get("cache_creation_input_tokens").Int()), r.usage.CacheWritten)
	r.usage.Input = r.fresh + r.usage.Cached + r.usage.CacheWritten
}

func (r *replyReader) open(index int64, start gjson.Result) {
	r.blocks = append(r.blocks, &block{index: index, start: start})
	r.extend(index, start)
}

func (r *replyReader) extend(index int64, delta gjson.Result) {
	for _, block := range slices.Backward(r.blocks) {
		if block.index == index {
			piece := llm.Delta{Text: delta.Get("text").Str, Reasoning: delta.Get("thinking").Str}
			block.content.WriteString(piece.Text + piece.Reasoning + delta.Get("partial_json").Str)
			block.signature += delta.Get("signature").Str
			r.emit(piece)
			return
		}
	}
	if delta.Get("text").Exists() {
		r.open(index, gjson.Parse(`{"type":"text"}`))
		r.extend(index, delta)
	}
}

func (r *replyReader) refusal() *llm.Error {
	said := phrase.New("llm.refused", "the provider's safety filter stopped the reply")
	for _, field := range []string{"category", "explanation"} {
		if detail := r.details.Get(field).Str; detail != "" {
			said = phrase.Join(": ", said, phrase.Plain(llm.Clip(detail, 500)))
		}
	}
	failure := llm.NewError(llm.Fatal, said)
	failure.Declined = true
	return failure
}

func (r *replyReader) finish(err error, target llm.Target) (llm.Reply, error) {
	if err := llm.Ended(err, r.reason != ""); err != nil {
		return llm.Reply{}, err
	}
	if r.reason == "refusal" {
		return llm.Reply{}, r.refusal()
	}
	message := llm.Message{Role: llm.Assistant}
	var parts []part
	for _, block := range r.blocks {
		switch content := block.content.String(); block.start.Get("type").Str {
		case "text":
			message.Text += content
			parts = append(parts, part{Text: len(content)})
		case "thinking":
			message.Reasoning += content
			if block.signature != "" {
				signed := llm.Object{"type": "thinking", "thinking": content, "signature": block.signature}
				parts = append(parts, part{Signed: llm.JSON(signed)})
			}
		case "redacted_thinking":
			parts = append(parts, part{Signed: llm.JSON(block.start.Value())})
		case "tool_use":
			parts = append(parts, part{Call: true})
			message.Calls = append(message.Calls, llm.Call{
				ID: block.start.Get("id").Str, Name: block.start.Get("name").Str,
				Arguments: cmp.Or(content, llm.ArgumentText(block.start.Get("input"))),
			})
		}
	}
	if slices.ContainsFunc(parts, func(p part) bool { return p.Signed != nil }) {
		message.Opaque = target.Seal(sealed{Past: r.past, Parts: parts})
	}
	reply := llm.Reply{
		Message: message, Usage: r.usage,
		Truncated: r.reason == "max_tokens" || r.reason == "model_context_window_exceeded",
	}
	reply.CutLastCall()
	return reply, nil
}
