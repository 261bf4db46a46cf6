package event

import (
	"encoding/json"
	"reflect"
	"strings"
)

// exposure is how masking treats a field. The field's name in JSON says which, and any other text is masked.
type exposure int

const (
	text exposure = iota
	// name identifies something: a path, a hash, a call, a kind. Masked, it would identify nothing.
	name
	// order is text that the engine acts on. It is masked wherever it is shown, stored in the clear, or sent.
	order
)

func exposureOf(field reflect.StructField) exposure {
	tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	switch tag {
	case "path", "files", "kept", "seen", "changes", "writes", "scripts", "tree", "carried", "strays", "savedTests",
		"results", "checkout", "worktree", "conflicts", "outputs", "by", "role", "loop", "contest", "images", "run", "conversation",
		"removed", "altered", "id", "parent", "tool", "name", "kind", "code", "awaits", "budget", "errorClass", "status", "cause":
		return name
	case "call":
		if field.Type.Kind() == reflect.String {
			return name
		}
	case "arguments", "checks", "advisory", "command", "baseUrl", "model", "opaque":
		return order
	}
	return text
}

// Masked returns a body as it may be shown and stored, and as the engine keeps it, with its orders whole.
// It also reports whether those two differ.
func Masked(body Body, mask func(string) string) (shown, kept Body, differ bool) {
	value, _ := masker{mask: mask, upTo: text}.walk(reflect.ValueOf(body))
	hidden, differ := masker{mask: mask, upTo: order}.walk(value)
	return hidden.Interface(), value.Interface(), differ
}

// Hidden returns any value that is made of events' parts as it may be shown.
func Hidden[T any](value T, mask func(string) string) T {
	masked, _ := masker{mask: mask, upTo: order}.walk(reflect.ValueOf(value))
	result, _ := reflect.TypeAssert[T](masked)
	return result
}

type masker struct {
	mask func(string) string
	upTo exposure
}

// walk returns a masked copy of v, or v itself if there is nothing to mask.
func (m masker) walk(v reflect.Value) (result reflect.Value, changed bool) {
	switch v.Type() {
	case reflect.TypeFor[string]():
		masked := m.mask(v.String())
		return reflect.ValueOf(masked), masked != v.String()
	case reflect.TypeFor[json.RawMessage]():
		return m.raw(v)
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return v, false
		}
		inner, changed := m.walk(v.Elem())
		return copyOf(inner).Addr(), changed
	case reflect.Slice:
		return m.items(v)
	case reflect.Struct:
		return m.fields(v)
	default:
		return v, false
	}
}

func (m masker) raw(v reflect.Value) (reflect.Value, bool) {
	masked := json.RawMessage(m.mask(string(v.Bytes())))
	if string(masked) == string(v.Bytes()) {
		return v, false
	}
	if !json.Valid(masked) {
		masked = json.RawMessage("null")
	}
	return reflect.ValueOf(masked), true
}

func (m masker) items(v reflect.Value) (result reflect.Value, changed bool) {
	result = v
	for i := range v.Len() {
		item, differs := m.walk(v.Index(i))
		if !differs {
			continue
		}
		if !changed {
			result = reflect.AppendSlice(reflect.Zero(v.Type()), v)
		}
		result.Index(i).Set(item)
		changed = true
	}
	return result, changed
}

func (m masker) fields(v reflect.Value) (result reflect.Value, changed bool) {
	result = v
	for i := range v.NumField() {
		value := v.Field(i)
		if value.CanInt() || value.IsZero() { // most fields, and far cheaper to tell than their names
			continue
		}
		field := v.Type().Field(i)
		exposure := exposureOf(field)
		if !field.IsExported() || exposure == name || exposure > m.upTo || namesFile(v, field) {
			continue
		}
		masked, differs := m.walk(value)
		if !differs {
			continue
		}
		if !changed {
			result = copyOf(v)
		}
		result.FieldByIndex(field.Index).Set(masked)
		changed = true
	}
	return result, changed
}

// namesFile reports whether a field is an action's target, and that is a path.
func namesFile(v reflect.Value, field reflect.StructField) bool {
	return v.Type() == reflect.TypeFor[Action]() && field.Name == "Target" && v.FieldByName("Kind").String() == KindFile
}

func copyOf(v reflect.Value) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	return fresh
}
