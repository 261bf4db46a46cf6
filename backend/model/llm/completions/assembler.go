package completions

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

const noIndex = -1

// assembler joins tool-call deltas into calls. It trusts neither index nor id: servers omit, repeat and change both.
type assembler struct {
	offered []llm.ToolSpec
	calls   []*partial
}

type partial struct {
	index     int64
	id, name  string
	arguments strings.Builder
	extra     json.RawMessage
}

type fragment struct {
	index               int64
	id, name, arguments string
}

func (a *assembler) add(delta gjson.Result) {
	function := delta.Get("function")
	if !function.IsObject() {
		function = delta
	}
	piece := fragment{noIndex, delta.Get("id").String(), function.Get("name").Str, llm.ArgumentText(function.Get("arguments"))}
	if index := delta.Get("index"); index.Type == gjson.Number {
		piece.index = index.Int()
	}
	call := a.nearest(piece)
	switch {
	case call != nil && a.extendsName(call, piece):
		call.name += piece.name
	case call == nil || opensCall(call, piece):
		call = &partial{index: piece.index}
		a.calls = append(a.calls, call)
	}
	call.id, call.name = cmp.Or(call.id, piece.id), cmp.Or(call.name, piece.name)
	if extra := delta.Get("extra_content"); extra.IsObject() {
		call.extra = json.RawMessage(extra.Raw)
	}
	// A server may send {} first and the real arguments later, or repeat all that it has sent so far.
	if sofar := call.arguments.String(); sofar == "{}" && strings.TrimSpace(piece.arguments) != "" || restates(sofar, piece.arguments) {
		call.arguments.Reset()
	}
	if piece.arguments != "{}" || !call.complete() {
		call.arguments.WriteString(piece.arguments)
	}
}

// restates reports whether next begins with all of sofar. A bare `{"key":` may really be followed by a nested copy of itself.
func restates(sofar, next string) bool {
	return len(sofar) > 2 && strings.HasPrefix(next, sofar) && !strings.HasSuffix(strings.TrimSpace(sofar), ":")
}

// nearest returns the call that piece would continue: by id and index, by id, by index, else the latest.
func (a *assembler) nearest(piece fragment) *partial {
	for _, matches := range []func(*partial) bool{
		func(c *partial) bool { return c.id == piece.id && c.index == piece.index && piece.id != "" },
		func(c *partial) bool { return c.id == piece.id && piece.id != "" },
		func(c *partial) bool { return c.index == piece.index && piece.index != noIndex },
		func(*partial) bool { return true },
	} {
		for _, call := range slices.Backward(a.calls) {
			if matches(call) {
				return call
			}
		}
	}
	return nil
}

func opensCall(call *partial, piece fragment) bool {
	otherIndex := piece.index != call.index && piece.index != noIndex && call.index != noIndex
	otherID := piece.id != "" && piece.id != call.id
	switch {
	case piece.name == "":
		return otherIndex && (otherID && piece.arguments == "" || call.complete() && strings.HasPrefix(piece.arguments, "{"))
	case call.name == "":
		return otherIndex
	case piece.name != call.name, otherIndex && (piece.id == "" || otherID || call.complete()):
		return true
	case call.complete():
		sameID := piece.id != "" && !otherID
		restated := piece.arguments == "" || piece.arguments == call.arguments.String() || call.arguments.String() == "{}"
		return !sameID || !restated
	}
	// The name came again while the arguments are unfinished. Only a new id after no arguments at all is a second call.
	return otherID && call.arguments.Len() == 0 && (piece.arguments == "" || llm.IsObject(piece.arguments))
}

func (c *partial) complete() bool {
	text := strings.TrimSpace(c.arguments.String())
	return strings.HasSuffix(text, "}") && gjson.Valid(text)
}

// extendsName reports whether piece carries the rest of a name that was itself streamed in parts.
func (a *assembler) extendsName(call *partial, piece fragment) bool {
	return piece.name != "" && call.name != "" && call.arguments.Len() == 0 && piece.index == call.index &&
		slices.ContainsFunc(a.offered, func(tool llm.ToolSpec) bool { return strings.HasPrefix(tool.Name, call.name+piece.name) })
}

func (a *assembler) finish() (calls []llm.Call, extras map[int]json.RawMessage) {
	extras = map[int]json.RawMessage{}
	for _, call := range a.calls {
		if call.name == "" && call.arguments.Len() == 0 {
			continue
		}
		if call.extra != nil {
			extras[len(calls)] = call.extra
		}
		calls = append(calls, llm.Call{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
	}
	return calls, extras
}
