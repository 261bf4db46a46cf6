package scripted

import (
	"encoding/json"
	"fmt"
)

// Every reply counts this many output tokens, and a quarter of the request's bytes as input.
const outputTokens = 20

// Signature is what seals scripted reasoning on the wires that seal it.
const Signature = "c2NyaXB0ZWQ="

// frames words the step in the request's wire format. Turn makes its call ids unique.
func (s Step) frames(r Request, turn int) []string {
	if s.Frames != nil {
		return s.Frames
	}
	id := func(i int) string { return fmt.Sprintf("call_%d_%d", turn, i) }
	input := len(r.Body) / 4
	switch r.Wire {
	case Responses:
		return s.responsesFrames(id, input)
	case Messages:
		return s.messagesFrames(id, input)
	case Ollama:
		return s.ollamaFrames(input)
	}
	return s.completionsFrames(id, input)
}

// pieces cuts text in two, as a stream does.
func pieces(text string) []string {
	runes := []rune(text)
	if len(runes) < 2 {
		return []string{text}[:len(runes)]
	}
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (s Step) finish(plain, called, cut string) string {
	switch {
	case s.Cut:
		return cut
	case len(s.Calls) > 0:
		return called
	}
	return plain
}

func (s Step) completionsFrames(id func(int) string, input int) []string {
	var frames []string
	add := func(delta object) { frames = append(frames, Chunk(encode(delta), "")) }
	for _, piece := range pieces(s.Reasoning) {
		add(object{"reasoning_content": piece})
	}
	for _, piece := range pieces(s.Text) {
		add(object{"content": piece})
	}
	for i, call := range s.Calls {
		add(object{"tool_calls": []object{{"index": i, "id": id(i), "type": "function", "function": object{"name": call.Name}}}})
		for _, piece := range pieces(call.arguments()) {
			add(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	usage := data(object{"choices": []any{}, "usage": object{"prompt_tokens": input, "completion_tokens": outputTokens}})
	return append(frames, Chunk("{}", s.finish("stop", "tool_calls", "length")), usage, Done)
}

// events collects frames that name their type twice, as both OpenAI's Responses and Anthropic do.
type events []string

func (e *events) add(kind string, payload object) {
	payload["type"] = kind
	*e = append(*e, "event: "+kind+"\n"+data(payload))
}

func (s Step) responsesFrames(id func(int) string, input int) []string {
	var stream events
	output := []object{}
	item := func(deltaKind, text string, whole object) {
		for _, piece := range pieces(text) {
			stream.add("response."+deltaKind+".delta", object{"output_index": len(output), "delta": piece})
		}
		stream.add("response.output_item.done", object{"output_index": len(output), "item": whole})
		output = append(output, whole)
	}
	if s.Reasoning != "" {
		summary := []object{{"type": "summary_text", "text": s.Reasoning}}
		item("reasoning_summary_text", s.Reasoning, object{
			"type": "reasoning", "id": "rs_" + id(0), "summary": summary, "encrypted_content": Signature,
		})
	}
	if s.Text != "" {
		item("output_text", s.Text, object{
			"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": s.Text}},
		})
	}
	for i, call := range s.Calls {
		item("function_call_arguments", call.arguments(), object{
			"type": "function_call", "call_id": id(i), "name": call.Name, "arguments": call.arguments(),
		})
	}
	status := s.finish("completed", "completed", "incomplete")
	response := object{"status": status, "output": output, "usage": object{"input_tokens": input, "output_tokens": outputTokens}}
	if s.Cut {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	stream.add("response."+status, object{"response": response})
	return stream
}

func (s Step) messagesFrames(id func(int) string, input int) []string {
	var stream events
	stream.add("message_start", object{"message": object{"usage": object{"input_tokens": input}}})
	index := 0
	block := func(start object, deltaKind, field, text string) {
		stream.add("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range pieces(text) {
			stream.add("content_block_delta", object{"index": index, "delta": object{"type": deltaKind, field: piece}})
		}
		if field == "thinking" {
			stream.add("content_block_delta", object{
				"index": index, "delta": object{"type": "signature_delta", "signature": Signature},
			})
		}
		stream.add("content_block_stop", object{"index": index})
		index++
	}
	if s.Reasoning != "" {
		block(object{"type": "thinking"}, "thinking_delta", "thinking", s.Reasoning)
	}
	if s.Text != "" {
		block(object{"type": "text"}, "text_delta", "text", s.Text)
	}
	for i, call := range s.Calls {
		block(object{"type": "tool_use", "id": id(i), "name": call.Name, "input": object{}}, "input_json_delta",
			"partial_json", call.arguments())
	}
	stream.add("message_delta", object{
		"delta": object{"stop_reason": s.finish("end_turn", "tool_use", "max_tokens")},
		"usage": object{"output_tokens": outputTokens},
	})
	stream.add("message_stop", object{})
	return stream
}

func (s Step) ollamaFrames(input int) []string {
	var lines []string
	add := func(message object) { lines = append(lines, encode(object{"message": message, "done": false})+"\n") }
	for _, piece := range pieces(s.Reasoning) {
		add(object{"thinking": piece})
	}
	for _, piece := range pieces(s.Text) {
		add(object{"content": piece})
	}
	for _, call := range s.Calls {
		add(object{"tool_calls": []object{{"function": object{"name": call.Name, "arguments": json.RawMessage(call.arguments())}}}})
	}
	last := object{
		"done": true, "done_reason": s.finish("stop", "stop", "length"), "prompt_eval_count": input,
		"eval_count": outputTokens,
	}
	return append(lines, encode(last)+"\n")
}
