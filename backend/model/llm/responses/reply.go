package responses

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

// textGap parts the texts of one reply.
const textGap = "\n\n"

type replyReader struct {
	emit func(llm.Delta)
	// The deltas are kept for servers that never send the finished items.
	text, reasoning strings.Builder
	items           map[int64]*item
	reply           llm.Reply
	finished        bool
}

type item struct {
	gjson.Result
	arguments strings.Builder
}

func (r *replyReader) item(index int64) *item {
	if r.items == nil {
		r.items = map[int64]*item{}
	}
	if r.items[index] == nil {
		r.items[index] = &item{}
	}
	return r.items[index]
}

func (r *replyReader) frame(frame gjson.Result) error {
	delta := frame.Get("delta").Str
	switch frame.Get("type").Str {
	case "response.output_text.delta", "response.refusal.delta":
		r.text.WriteString(delta)
		r.emit(llm.Delta{Text: delta})
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.think(delta)
	case "response.reasoning_summary_part.added":
		if r.reasoning.Len() > 0 {
			r.think("\n\n")
		}
	case "response.function_call_arguments.delta":
		r.item(frame.Get("output_index").Int()).arguments.WriteString(delta)
		r.emit(llm.Delta{})
	case "response.output_item.added", "response.output_item.done":
		opened := r.item(frame.Get("output_index").Int())
		if !opened.Exists() && frame.Get("item.type").Str == "message" && frame.Get("item.content.#").Int() == 0 &&
			r.text.Len() > 0 {
			r.text.WriteString(textGap)
			r.emit(llm.Delta{Text: textGap})
		}
		opened.Result = frame.Get("item")
	case "response.completed", "response.incomplete", "response.done":
		return r.end(frame.Get("response"))
	case "response.failed":
		return llm.Classify(http.StatusOK, nil,
			[]byte(cmp.Or(frame.Get("response.error").Raw, `"the provider failed to finish the reply"`)))
	case "":
		if frame.Get("output").IsArray() {
			return r.end(frame)
		}
	}
	return nil
}

func (r *replyReader) think(text string) {
	r.reasoning.WriteString(text)
	r.emit(llm.Delta{Reasoning: text})
}

func (r *replyReader) end(response gjson.Result) error {
	if response.Get("incomplete_details.reason").Str == "content_filter" {
		return llm.Filtered()
	}
	if output := response.Get("output").Array(); len(output) >= len(r.items) {
		for i, whole := range output {
			r.item(int64(i)).Result = whole
		}
	}
	usage := response.Get("usage")
	r.reply.Usage = llm.Usage{
		Input: int(usage.Get("input_tokens").Int()), Output: int(usage.Get("output_tokens").Int()),
		Cached:       int(usage.Get("input_tokens_details.cached_tokens").Int()),
		CacheWritten: int(usage.Get("input_tokens_details.cache_write_tokens").Int()),
	}
	r.reply.Truncated = response.Get("status").Str == "incomplete" || response.Get("incomplete_details").IsObject()
	r.finished = true
	return llm.ErrEnd
}

func (r *replyReader) finish(target llm.Target) llm.Reply {
	message := llm.Message{Role: llm.Assistant}
	var texts, thoughts []string
	var sealed []llm.Object
	var phase string
	var phases []llm.Object
	for _, index := range slices.Sorted(maps.Keys(r.items)) {
		switch item := r.items[index]; item.Get("type").Str {
		case "message":
			var parts []string
			for _, part := range item.Get("content").Array() {
				parts = append(parts, part.Get("text").Str+part.Get("refusal").Str)
			}
			text := strings.Join(parts, textGap)
			if text != "" || len(texts) == 0 {
				phase = item.Get("phase").Str
			}
			if text != "" {
				texts, phases = append(texts, text), append(phases, llm.Object{"phase": phase, "length": len(text)})
			}
		case "function_call":
			message.Calls = append(message.Calls, llm.Call{
				ID: item.Get("call_id").Str, Name: item.Get("name").Str, Truncated: item.Get("status").Str == "incomplete",
				Arguments: cmp.Or(llm.ArgumentText(item.Get("arguments")), item.arguments.String()),
			})
		case "reasoning":
			summary := []any{}
			for _, part := range item.Get("summary").Array() {
				thoughts, summary = append(thoughts, part.Get("text").Str), append(summary, part.Value())
			}
			// Without its content a reasoning item is a reference to storage, and nothing was stored.
			if content := item.Get("encrypted_content").Str; content != "" {
				sealed = append(sealed, llm.Object{"type": "reasoning", "summary": summary, "encrypted_content": content})
			}
		}
	}
	message.Text = cmp.Or(strings.Join(texts, textGap), r.text.String())
	message.Reasoning = cmp.Or(r.reasoning.String(), strings.Join(thoughts, "\n\n"))
	if len(sealed) > 0 || phase != "" || len(phases) > 1 {
		message.Opaque = target.Seal(llm.Object{"reasoning": sealed, "phase": phase, "phases": phases})
	}
	r.reply.Message = message
	r.reply.CutLastCall()
	return r.reply
}
