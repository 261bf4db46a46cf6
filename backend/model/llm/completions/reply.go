package completions

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

// Unlabelled is the message of a stream that ended in good order, but never said why.
const Unlabelled = "the reply ended without a finish reason"

type replyReader struct {
	emit            func(llm.Delta)
	reading         func(read, total int)
	text, reasoning strings.Builder
	calls           assembler
	own             sealed
	usage           llm.Usage
	billed          *float64
	reason          string
}

func (r *replyReader) frame(frame gjson.Result) error {
	if usage := frame.Get("usage"); usage.IsObject() {
		r.count(usage)
	}
	if progress := frame.Get("prompt_progress"); progress.IsObject() && r.reading != nil {
		// What the cache held takes no time, so it counts on neither side.
		cached := progress.Get("cache").Int()
		r.reading(int(progress.Get("processed").Int()-cached), int(progress.Get("total").Int()-cached))
	}
	choice := frame.Get("choices.0")
	if err := llm.InStream(choice); err != nil {
		return err
	}
	r.reason = cmp.Or(strings.ToLower(choice.Get("finish_reason").Str), r.reason)
	if delta := choice.Get("delta"); delta.IsObject() {
		r.delta(delta)
	} else if whole := choice.Get("message"); whole.IsObject() {
		if r.text.Len() == 0 && len(r.calls.calls) == 0 {
			r.delta(whole)
		}
		r.reason = cmp.Or(r.reason, "stop")
	}
	return nil
}

func (r *replyReader) count(usage gjson.Result) {
	tokens := func(path string) int { return int(usage.Get(path).Int()) }
	r.usage = llm.Usage{
		Input: tokens("prompt_tokens"), Output: tokens("completion_tokens"),
		Cached:       max(tokens("prompt_tokens_details.cached_tokens"), tokens("prompt_cache_hit_tokens"), tokens("cached_tokens")),
		CacheWritten: tokens("prompt_tokens_details.cache_write_tokens"),
	}
	if r.usage.Input > 0 { // Gemini counts its thinking in the total alone
		r.usage.Output = max(r.usage.Output, tokens("total_tokens")-r.usage.Input)
	}
	if cost := usage.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 {
		r.billed = &cost.Num
		if usage.Get("is_byok").Bool() { // the model's own provider bills the person too
			*r.billed += usage.Get("cost_details.upstream_inference_cost").Num
		}
	}
}

func (r *replyReader) delta(delta gjson.Result) {
	var piece llm.Delta
	for _, field := range []string{"reasoning_content", "reasoning"} {
		if piece.Reasoning = delta.Get(field).Str; piece.Reasoning != "" {
			r.own.Field = field
			break
		}
	}
	content := delta.Get("content")
	piece.Text = content.Str + delta.Get("refusal").Str
	if content.IsArray() {
		for _, part := range content.Array() {
			piece.Text += part.Get("text").Str
			piece.Reasoning += part.Get("thinking.0.text").Str + part.Get("thinking").Str
		}
	}
	for _, detail := range delta.Get("reasoning_details").Array() {
		r.addDetail(detail)
	}
	calls := delta.Get("tool_calls").Array()
	if legacy := delta.Get("function_call"); legacy.IsObject() && len(calls) == 0 {
		calls = append(calls, legacy)
	}
	for _, call := range calls {
		r.calls.add(call)
	}
	r.text.WriteString(piece.Text)
	r.reasoning.WriteString(piece.Reasoning)
	if piece != (llm.Delta{}) || len(calls) > 0 {
		r.emit(piece)
	}
}

// addDetail joins the streamed pieces of one reasoning block, since its signature covers the whole.
func (r *replyReader) addDetail(detail gjson.Result) {
	details := r.own.Details
	if len(details) > 0 && !detail.Get("data").Exists() {
		last := &details[len(details)-1]
		if gjson.GetBytes(*last, "type").Str == detail.Get("type").Str &&
			gjson.GetBytes(*last, "index").Int() == detail.Get("index").Int() {
			for _, field := range []string{"text", "summary", "signature"} {
				if more := detail.Get(field).Str; more != "" {
					*last, _ = sjson.SetBytes(*last, field, gjson.GetBytes(*last, field).Str+more)
				}
			}
			return
		}
	}
	r.own.Details = append(details, json.RawMessage(detail.Raw))
}

func (r *replyReader) finish(err error, target llm.Target) (llm.Reply, error) {
	if r.reason == "" && errors.Is(err, llm.ErrEnd) {
		if !target.Quirks.NoFinishReason {
			said := phrase.New("llm.unlabelled", "the reply ended without a finish reason")
			return llm.Reply{}, llm.NewError(llm.Retryable, said)
		}
		r.reason = "stop"
	}
	if err := llm.Ended(err, r.reason != ""); err != nil {
		return llm.Reply{}, err
	}
	switch {
	case llm.ContainsAny(r.reason, "error", "abort", "insufficient_system_resource", "malformed"):
		said := phrase.New("llm.gaveUp", "the server gave up on the reply: %s", r.reason)
		return llm.Reply{}, llm.NewError(llm.Retryable, said)
	case strings.HasPrefix(r.reason, "content_filter") || r.reason == "sensitive":
		return llm.Reply{}, llm.Filtered()
	}
	reply := llm.Reply{
		Message: llm.Message{Role: llm.Assistant, Text: r.text.String(), Reasoning: r.reasoning.String()},
		Usage:   r.usage, Billed: r.billed,
		Truncated: llm.ContainsAny(r.reason, "length", "max_tokens", "context_window"),
	}
	reply.Message.Calls, r.own.Extras = r.calls.finish()
	if r.own.Field != "" || len(r.own.Details) > 0 || len(r.own.Extras) > 0 {
		reply.Message.Opaque = target.Seal(r.own)
	}
	reply.CutLastCall()
	return reply, nil
}
