package markup

import (
	"encoding/json"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
)

const (
	arguments = `{"path":"7","count":2}`
	hermes    = `<tool_call>{"name":"write","arguments":` + arguments + `}</tool_call>`
	object    = `{"name":"write","arguments":` + arguments + `}`
	qwen      = "<function=write>\n<parameter=path>\n7\n</parameter>\n<parameter=count>\n2\n</parameter>\n</function>"
)

func offer() llm.Request {
	return llm.Request{
		Tools:    []llm.ToolSpec{{Name: "write", Schema: json.RawMessage(`{"properties":{"path":{"type":"string"},"count":{"type":"integer"}}}`)}},
		Callable: func(name string) bool { return name == "hidden" },
	}
}

func families() map[string]string {
	return map[string]string{
		"Hermes":              hermes,
		"Hermes, unclosed":    "<tool_call>\n" + object,
		"Hermes, Python":      `<tool_call>{'name': 'write', 'arguments': {'path': '7', 'count': 2}}</tool_call>`,
		"Hermes, fenced":      "<tool_call>\n```json\n" + object + "\n```\n</tool_call>",
		"fence":               "```tool_call\n" + object + "\n```",
		"Qwen":                "<tool_call>\n" + qwen + "\n</tool_call>",
		"Qwen, no opening":    qwen + "\n</tool_call>",
		"Qwen, a tag missing": strings.Replace(qwen, "</parameter>\n", "", 1),
		"Qwen, CRLF":          strings.ReplaceAll(qwen, "\n", "\r\n"),
		"Qwen 2.5 Coder":      "<tools>\n" + object + "\n</tools>",
		"tool_use":            "<tool_use>" + object + "</tool_use>",
		"LM Studio":           "[TOOL_REQUEST]" + object + "[END_TOOL_REQUEST]",
		"GLM":                 "<tool_call>write\n<arg_key>path</arg_key>\n<arg_value>7</arg_value><arg_key>count</arg_key><arg_value>2</arg_value>\n</tool_call>",
		"Llama":               `<|python_tag|>{"name":"write","parameters":` + arguments + `}<|eom_id|>`,
		"Llama, function":     "<function=write>" + arguments + "</function>",
		"Mistral":             "[TOOL_CALLS] [" + object + "]",
		"Mistral, named":      "[TOOL_CALLS]write[ARGS]" + arguments,
		"DeepSeek":            "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>write\n```json\n" + arguments + "\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
		"DeepSeek 3.1":        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>write<｜tool▁sep｜>" + arguments + "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
		"DSML":                `<｜DSML｜function_calls><｜DSML｜invoke name="write"><｜DSML｜parameter name="path" string="true">7</｜DSML｜parameter><｜DSML｜parameter name="count" string="false">2</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>`,
		"Kimi":                "<|tool_calls_section_begin|><|tool_call_begin|>functions.write:0<|tool_call_argument_begin|>" + arguments + "<|tool_call_end|><|tool_calls_section_end|>",
		"gpt-oss":             "<|start|>assistant<|channel|>commentary to=functions.write <|constrain|>json<|message|>" + arguments + "<|call|>",
		"MiniMax":             "<minimax:tool_call>\n<invoke name=\"write\">\n<parameter name=\"path\">7</parameter>\n<parameter name=\"count\">2</parameter>\n</invoke>\n</minimax:tool_call>",
		"Gemma":               `<|tool_call>call:write{path:<|"|>7<|"|>,count:2}<tool_call|>`,
		"LFM":                 `<|tool_call_start|>[write(path="7", count=2)]<|tool_call_end|>`,
		"Phi":                 "functools[" + object + "]",
		"Command":             `<|START_ACTION|>[{"tool_name":"write","parameters":` + arguments + `}]<|END_ACTION|>`,
	}
}

func TestEachFamilysMarkupIsACall(t *testing.T) {
	for family, text := range families() {
		rest, calls := Recover("I'll write `it`.\n"+text+"\n"+text, offer())
		want := llm.Call{Name: "write", Arguments: arguments}
		if rest != "I'll write `it`." || len(calls) != 2 || calls[0] != want || calls[1] != want {
			t.Errorf("%s: got %q and %v", family, rest, calls)
		}
	}
	for _, text := range []string{object, `[write(path='7', count=2)]`, "Sure." + hermes, "Writing: " + hermes, "```go\nx\n```\n" + hermes, `<tool_call>{"name":"hidden"}`} {
		if _, calls := Recover(text, offer()); len(calls) != 1 {
			t.Errorf("%s: got %v", text, calls)
		}
	}
}

func TestABareCallThatOpensAnAnswerIsACall(t *testing.T) {
	for _, call := range []string{object, `{'name': 'write', 'arguments': {'path': '7', 'count': 2}}`} {
		rest, calls := Recover("\n"+call+"\n\nThat should do it.", offer())
		if rest != "That should do it." || len(calls) != 1 || calls[0].Arguments != arguments {
			t.Errorf("%s: got %q and %v", call, rest, calls)
		}
	}
}

func TestAQuotedCallIsAnExample(t *testing.T) {
	examples := []string{
		"Write `" + hermes + "` to call.", "Like this:\n> " + hermes, "Like this:\n\n    " + hermes + "\n\nSee?", `It printed: "` + hermes + `"`,
		"Models send " + hermes + " in such cases.", "```json\n" + object + "\n```", "A call is " + object, "1. ```xml\n   " + hermes + "\n   ```",
		"```markdown\n```tool_call\n" + object + "\n```\n" + hermes + "\n```", "Like so: ```xml\n" + hermes + "\n```", "```\n" + hermes,
		`<tool_call>{"name":"unknown","arguments":{}}</tool_call>`, "Use the <tool_call> tag, or <function=write> as Qwen does.",
		`{"name":"write","description":"Writes.","parameters":{}}`, object + " is how a call looks.",
	}
	for _, text := range families() {
		examples = append(examples, "Like this:\n````text\n"+text+"\n````", "~~~\n"+text+"\n~~~")
	}
	for _, text := range examples {
		if rest, calls := Recover(text, offer()); rest != text || calls != nil {
			t.Errorf("%s: got %v", text, calls)
		}
	}
}

func TestACutCallNeverLooksWhole(t *testing.T) {
	for family, text := range families() {
		for end := range strings.LastIndex(text, "2") + 1 {
			_, calls := Recover(text[:end], offer())
			if len(calls) > 0 && !calls[0].Truncated && llm.IsObject(calls[0].Arguments) {
				t.Errorf("%s: %q gave %v", family, text[:end], calls)
			}
		}
	}
}

func TestMarkupInsideAnArgumentIsPartOfIt(t *testing.T) {
	const value = "  a </parameter> b\n```\n</tool_call> </think> }"
	for _, text := range []string{
		"<function=write>\n<parameter=path>\n" + value + "\n</parameter>\n</function>",
		`<tool_call>{"name":"write","arguments":{"path":"` + value + `"}}</tool_call>`,
	} {
		var got struct{ Path string }
		_, answer := SplitReasoning(text)
		_, calls := Recover(answer, offer())
		if len(calls) != 1 || json.Unmarshal([]byte(calls[0].Arguments), &got) != nil || got.Path != value {
			t.Errorf("%s: got %v", text, calls)
		}
	}
}

func TestReasoningIsPartedFromTheAnswer(t *testing.T) {
	for text, want := range map[string]string{
		"\n<think>a</think>\n\nb": "a|b", "a\n</think>\nb": "a|b", "<think>cut short": "cut short|", "[THINK]a[/THINK]b": "a|b",
		"Strip `</think>` first.": "|Strip `</think>` first.", "It has <think>a</think> tags.": "|It has <think>a</think> tags.",
	} {
		if reasoning, answer := SplitReasoning(text); reasoning+"|"+answer != want {
			t.Errorf("%q: got %q, %q", text, reasoning, answer)
		}
	}
}

func FuzzStreamingShowsTheAnswerAndRecoveryLosesNoProse(f *testing.F) {
	for _, text := range families() {
		f.Add("<think>a</think>b "+text, 3)
	}
	f.Fuzz(func(t *testing.T, text string, cut int) {
		reasoning, answer := SplitReasoning(text)
		rest, calls := Recover(answer, offer())
		if calls == nil && rest != answer {
			t.Fatalf("%q became %q", answer, rest)
		}
		var shown string
		filter := NewFilter(func(delta llm.Delta) { shown += delta.Text })
		cut = min(max(cut, 0), len(text))
		filter.Write(llm.Delta{Text: text[:cut]})
		filter.Write(llm.Delta{Text: text[cut:]})
		filter.Close(rest)
		if reasoning == "" && answer == text && calls == nil && shown != strings.TrimLeft(text, spaces) {
			t.Fatalf("%q was shown as %q", text, shown)
		}
	})
}

func TestACallAmidProseIsNoticedUnlessItIsQuoted(t *testing.T) {
	python := `{'name': 'write', 'arguments': {'path': '7'}}`
	for text, want := range map[string]bool{
		python + " Now it is written.":            true,
		"I will write it.\n" + python + "\nDone.": true,
		"First:\n[\n  " + object + "\n]":          true,
		"Like so:\n```json\n" + object + "\n```":  false,
		"Like so:\n\n    " + object:               false,
		"> " + python:                             false,
		"A call is " + object:                     false,
		`{"name": "app", "version": "1"}`:         false,
	} {
		if HasStrayCall(text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}
