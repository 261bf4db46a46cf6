package markup

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

const maxNesting = 64

// jsonValue reads an object or a list by its brackets. Line ends inside strings are escaped, since small models forget to.
// Cut says that the text ended first; it is never closed for the model.
func (c *cursor) jsonValue() (text string, cut bool) {
	var out strings.Builder
	depth, inString, escaped := 0, false, false
	for i := range len(c.rest) {
		b := c.rest[i]
		switch {
		case escaped:
			escaped = false
		case inString && b < ' ':
			fmt.Fprintf(&out, `\u%04x`, b)
			continue
		case b == '"':
			inString = !inString
		case inString:
			escaped = b == '\\'
		case b == '<' || b == '`': // the markup closes, though the JSON has not
			c.rest = c.rest[i:]
			return out.String(), false
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		}
		out.WriteByte(b)
		if depth == 0 {
			c.rest = c.rest[i+1:]
			return out.String(), false
		}
	}
	c.rest = ""
	return out.String(), true
}

// pythonCalls reads the rest of [name(key=value), …].
func (c *cursor) pythonCalls() (calls []llm.Call) {
	for !c.take("]") {
		call := c.pythonCall(c.word())
		if call == nil {
			return nil
		}
		calls = append(calls, call...)
		c.take(",")
	}
	return calls
}

func (c *cursor) pythonCall(name string) []llm.Call {
	if name == "" || !c.take("(") {
		return nil
	}
	return c.literalCall(name, "=", ")")
}

// gemmaCall reads the rest of call:name{key:value,…}.
func (c *cursor) gemmaCall() []llm.Call {
	name := c.word()
	if !c.take("{") {
		return nil
	}
	return c.literalCall(name, ":", "}")
}

func (c *cursor) literalCall(name, separator, end string) []llm.Call {
	arguments, ok := c.fields(separator, end, 0)
	switch {
	case ok:
		return []llm.Call{{Name: name, Arguments: arguments}}
	case c.rest == "":
		return []llm.Call{{Name: name, Arguments: "{", Truncated: true}}
	}
	return nil
}

// literal reads a value as Python or Gemma writes it, and returns it as JSON.
func (c *cursor) literal(depth int) (string, bool) {
	if depth > maxNesting {
		return "", false
	}
	if c.take("{") {
		return c.fields(":", "}", depth+1)
	}
	if c.take("[") {
		var items []string
		for !c.take("]") {
			item, ok := c.literal(depth + 1)
			if !ok {
				return "", false
			}
			items = append(items, item)
			c.take(",")
		}
		return "[" + strings.Join(items, ",") + "]", true
	}
	if text, quoted, ok := c.quotedText(); quoted {
		return string(llm.JSON(text)), ok
	}
	word := strings.Replace(strings.ToLower(c.word()), "none", "null", 1)
	return word, gjson.Valid(word)
}

func (c *cursor) fields(separator, end string, depth int) (string, bool) {
	var fields []string
	for !c.take(end) {
		key, quoted, _ := c.quotedText()
		if !quoted {
			key = c.word()
		}
		if !c.take(separator) {
			return "", false
		}
		value, ok := c.literal(depth)
		if !ok {
			return "", false
		}
		fields = append(fields, string(llm.JSON(key))+":"+value)
		c.take(",")
	}
	return "{" + strings.Join(fields, ",") + "}", true
}

func (c *cursor) quotedText() (text string, quoted, closed bool) {
	for _, mark := range []string{`<|"|>`, "<escape>"} {
		if c.take(mark) {
			text, closed = c.until(mark)
			return text, true, closed
		}
	}
	for _, mark := range []string{`"""`, "'''", `"`, "'"} {
		if c.take(mark) {
			text, closed = c.unescape(mark)
			return text, true, closed
		}
	}
	return "", false, false
}

func (c *cursor) unescape(mark string) (string, bool) {
	var out strings.Builder
	for c.rest != "" && !c.sees(mark) {
		if c.sees(`\'`) || c.sees(`\"`) {
			c.rest = c.rest[1:]
		} else if c.sees(`\`) {
			if r, _, rest, err := strconv.UnquoteChar(c.rest, 0); err == nil {
				out.WriteRune(r)
				c.rest = rest
				continue
			}
		}
		out.WriteByte(c.rest[0])
		c.rest = c.rest[1:]
	}
	return out.String(), c.take(mark)
}
