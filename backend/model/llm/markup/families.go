package markup

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

// cursor reads calls from the start of rest. The families differ in two things, which it reads apart: the tags around a
// call, and the payload within them.
type cursor struct {
	rest  string
	tools toolbox
}

func (c *cursor) skip()                   { c.rest = strings.TrimLeft(c.rest, spaces) }
func (c *cursor) sees(prefix string) bool { return strings.HasPrefix(c.rest, prefix) }

// take passes white space and the first of the prefixes that comes next, if one does.
func (c *cursor) take(prefixes ...string) bool {
	trimmed := strings.TrimLeft(c.rest, spaces)
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(trimmed, prefix); ok {
			c.rest = rest
			return true
		}
	}
	return false
}

// until returns the text before end and passes end. Without one, it returns all that is left.
func (c *cursor) until(end string) (text string, found bool) {
	text, c.rest, found = strings.Cut(c.rest, end)
	return text, found
}

func (c *cursor) word() string {
	c.skip()
	rest := strings.TrimLeftFunc(c.rest, func(r rune) bool {
		return r == '_' || r == '-' || r == '.' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	})
	word := c.rest[:len(c.rest)-len(rest)]
	c.rest = rest
	return word
}

func (c *cursor) takeOpening() bool {
	return c.take("<tool_call>", "<tool_calls>", "<function_call>", "<function_calls>", "<TOOLCALL>", "[TOOL_CALLS]", "functools",
		"<tool_use>", "<tools>", "[TOOL_REQUEST]",
		"<minimax:tool_call>", "<seed:tool_call>", "<start_function_call>", "<|tool_call>", "<|tool_call|>",
		"<|tool_calls|>", "<|tool_call_start|>",
		"<|python_tag|>", "<|python_start|>", "<|START_ACTION|>", "<|action_start|>", "<|plugin|>",
		"<|tool_calls_section_begin|>", "<|tool_call_begin|>",
		"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>", "<｜DSML｜function_calls>", "<｜DSML｜tool_calls>", "<|start|>assistant",
		"<|channel|>commentary")
}

func (c *cursor) takeClosing() bool {
	return c.take("</tool_call>", "</tool_calls>", "</function_call>", "</function_calls>", "</TOOLCALL>", "[/TOOL_CALLS]",
		"</tool_use>", "</tools>", "[END_TOOL_REQUEST]",
		"</minimax:tool_call>", "</seed:tool_call>", "<end_function_call>", "<tool_call|>", "<|/tool_call|>",
		"<|/tool_calls|>", "<|tool_call_end|>",
		"<|eom_id|>", "<|eot_id|>", "<|python_end|>", "<|END_ACTION|>", "<|action_end|>", "<|tool_calls_section_end|>",
		"<｜tool▁call▁end｜>", "<｜tool▁calls▁end｜>", "</｜DSML｜function_calls>", "</｜DSML｜tool_calls>", "<|call|>")
}

// calls reads one group of calls with its tags. Opened says that the text at least began like one.
func (c *cursor) calls() (calls []llm.Call, opened bool) {
	fence, _ := fenceOf(c.rest[:min(len(c.rest), 20)])
	if fence != "" {
		c.rest = c.rest[len(fence):]
		opened = c.take("tool_calls", "tool_call")
	}
	prose := c.sees("functools") && !c.sees("functools[{")
	for !prose && c.takeOpening() {
		opened = true
	}
	if !opened && !c.sees("<function=") && !c.sees("<invoke ") && !c.sees("<｜DSML｜invoke ") {
		return nil, false
	}
	for more := true; more; {
		next := *c
		next.take(";", ",")
		found := next.payload()
		if len(found) == 0 {
			break
		}
		*c, calls = next, append(calls, found...)
		next.skip()
		more = next.sees("{") || next.sees("<") || next.sees(";")
	}
	for c.takeClosing() {
		continue
	}
	if fence != "" {
		c.take(fence)
	}
	return calls, true
}

// payload reads the calls between a family's tags.
func (c *cursor) payload() []llm.Call {
	c.skip()
	switch {
	case c.take("<function="):
		name, _ := c.until(">")
		return c.tagged(strings.Trim(name, `"' `), "</function>")
	case c.take("<invoke name=", "<｜DSML｜invoke name="):
		name, _ := c.until(">")
		return c.tagged(strings.Trim(name, `"' `), "</invoke>", "</｜DSML｜invoke>")
	case c.take("```json"):
		defer c.take("```")
		return c.jsonCalls()
	case c.sees("{"), c.sees("[") && strings.HasPrefix(strings.TrimLeft(c.rest[1:], spaces), "{"):
		return c.jsonCalls()
	case c.take("["):
		return c.pythonCalls()
	case c.take("call:"):
		return c.gemmaCall()
	}
	return c.named()
}

// named reads the forms that start with the tool's bare name: DeepSeek, Kimi, Mistral, GLM and gpt-oss.
func (c *cursor) named() []llm.Call {
	c.take("function<｜tool▁sep｜>", "to=")
	name := c.word()
	if name == "" {
		return nil
	}
	if c.take(":", "[CALL_ID]") {
		c.word()
	}
	for c.take("<｜tool▁sep｜>", "<|tool_call_argument_begin|>", "[ARGS]", "<|channel|>commentary", "<|constrain|>", "json", "<|message|>") {
		continue
	}
	if c.take("```json") {
		defer c.take("```")
	}
	switch c.skip(); {
	case c.sees("{"):
		arguments, cut := c.jsonValue()
		return []llm.Call{{Name: name, Arguments: arguments, Truncated: cut}}
	case c.sees("("):
		return c.pythonCall(name)
	case c.sees("<arg_key>"), c.sees("</tool_call>"):
		return c.tagged(name, "</tool_call>")
	}
	return nil
}

// tagged reads parameters that each stand in tags of their own, up to one of the call's ends.
func (c *cursor) tagged(name string, ends ...string) []llm.Call {
	if c.skip(); c.sees("{") {
		arguments, cut := c.jsonValue()
		c.take(ends...)
		return []llm.Call{{Name: name, Arguments: arguments, Truncated: cut}}
	}
	var fields []string
	for {
		key, value, ok := c.parameter(name)
		if !ok {
			break
		}
		fields = append(fields, string(llm.JSON(key))+":"+c.tools.typed(name, key, value))
	}
	arguments := "{" + strings.Join(fields, ",")
	if c.take(ends...) || c.take("</tool_call>") {
		return []llm.Call{{Name: name, Arguments: arguments + "}"}}
	}
	if c.skip(); c.rest != "" && !c.sees("<") {
		return nil
	}
	c.rest = ""
	return []llm.Call{{Name: name, Arguments: arguments, Truncated: true}}
}

func (c *cursor) parameter(tool string) (key, value string, ok bool) {
	switch {
	case c.take("<arg_key>"):
		key, _ = c.until("</arg_key>")
		c.take("<arg_value>")
		value, ok = c.value("</arg_value>")
	case c.take("<parameter="):
		key, _ = c.until(">")
		if value, ok = c.unclosedValue(tool, key); !ok {
			value, ok = c.value("</parameter>")
		}
		// This form puts the value on lines of its own.
		newline := "\n"
		if strings.HasPrefix(value, "\r\n") {
			newline = "\r\n"
		}
		value = strings.TrimSuffix(strings.TrimPrefix(value, newline), newline)
	case c.take("<parameter name=", "<｜DSML｜parameter name="):
		key, _ = c.until(">")
		key, _, _ = strings.Cut(key, " ")
		value, ok = c.value("</parameter>", "</｜DSML｜parameter>")
	}
	return strings.Trim(key, `"' `), value, ok
}

// unclosedValue reads a one-line value whose closing tag the model forgot, if another of the tool's parameters follows.
func (c *cursor) unclosedValue(tool, key string) (string, bool) {
	line, rest, _ := strings.Cut(strings.TrimPrefix(c.rest, "\n"), "\n")
	next, opens := strings.CutPrefix(rest, "<parameter=")
	next, _, _ = strings.Cut(next, ">")
	if !opens || next == key || strings.Contains(line, "</parameter>") ||
		!gjson.GetBytes(c.tools.schema(tool), "properties."+gjson.Escape(next)).Exists() {
		return "", false
	}
	c.rest = rest
	return line, true
}

// value reads up to the closing tag that more markup follows. Any other is part of the value, as in a file about markup.
func (c *cursor) value(closings ...string) (string, bool) {
	for at := 0; ; at++ {
		n := strings.Index(c.rest[at:], "</")
		if n < 0 {
			c.rest = ""
			return "", false
		}
		at += n
		after := cursor{rest: c.rest[at:]}
		if !after.take(closings...) {
			continue
		}
		next := after
		if next.skip(); next.rest == "" || next.take("<parameter", "<arg_key>", "<｜DSML｜", "</function>", "</invoke>", "</｜DSML｜", "</tool_call>") {
			value := c.rest[:at]
			c.rest = after.rest
			return value, true
		}
	}
}

// jsonCalls reads {"name", "arguments"}, or a list of them. One that is broken is still a call, so that the model hears of it.
func (c *cursor) jsonCalls() (calls []llm.Call) {
	c.skip()
	literal := *c
	text, cut := c.jsonValue()
	if !gjson.Valid(text) {
		if converted, ok := literal.literal(0); ok && !cut {
			*c, text = literal, converted
		} else if name := gjson.Get(strings.TrimLeft(text, "["+spaces), "name").Str; name != "" {
			return []llm.Call{{Name: name, Arguments: text, Truncated: cut}}
		} else {
			return nil
		}
	}
	for _, call := range gjson.Parse(text).Array() {
		if nested := call.Get("function"); nested.IsObject() {
			call = nested
		}
		var arguments gjson.Result
		for _, field := range []string{"input", "args", "parameters", "arguments"} {
			if found := call.Get(field); found.Exists() {
				arguments = found
			}
		}
		name := cmp.Or(call.Get("name").Str, call.Get("tool_name").Str, call.Get("tool").Str)
		if name != "" && !call.Get("description").Exists() { // with a description, it is a tool's definition
			calls = append(calls, llm.Call{Name: name, Arguments: cmp.Or(llm.ArgumentText(arguments), "{}")})
		}
	}
	return calls
}
