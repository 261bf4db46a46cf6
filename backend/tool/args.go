package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Decode reads a call's arguments into the struct at into, and demands the required ones.
// It forgives what small models do: a number, boolean or list sent as a string, 1.0 for 1, and snake_case names.
func Decode(raw json.RawMessage, into any, required ...string) error {
	given, err := Object(raw)
	if err != nil {
		return err
	}
	fields := make(map[string]json.RawMessage, len(given))
	for name, value := range given {
		if string(value) != "null" {
			fields[loose(name)] = value
		}
	}
	for _, name := range required {
		if _, ok := fields[loose(name)]; !ok {
			return Errorf(TypeError, "the argument %q is missing. This tool needs: %s. You sent: %s", name,
				strings.Join(required, ", "), strings.Join(slices.Sorted(maps.Keys(given)), ", "))
		}
	}
	for field, target := range reflect.ValueOf(into).Elem().Fields() {
		name := field.Tag.Get("json")
		if value, ok := fields[loose(name)]; ok && !decodeValue(value, target.Addr().Interface()) {
			return Errorf(TypeError, "the argument %q must be %s", name, kindWords(field.Type.Kind()))
		}
	}
	return nil
}

// DecodeAll is Decode, and refuses an argument that the struct has no field for: the call would do something else
// than was meant.
func DecodeAll(raw json.RawMessage, into any, required ...string) error {
	if err := Decode(raw, into, required...); err != nil {
		return err
	}
	var known []string
	for field := range reflect.TypeOf(into).Elem().Fields() {
		known = append(known, field.Tag.Get("json"))
	}
	given, _ := Object(raw)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isKnown := slices.ContainsFunc(known, func(field string) bool { return loose(field) == loose(name) })
		if !isKnown && string(given[name]) != "null" {
			return Errorf(TypeError, "this tool has no argument %q, so nothing was run. It takes: %s", name,
				strings.Join(known, ", "))
		}
	}
	return nil
}

// Object reads arguments as a JSON object. Nothing at all is an empty one.
func Object(raw json.RawMessage) (map[string]json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if len(bytes.TrimSpace(raw)) == 0 || decodeValue(raw, &fields) {
		return fields, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, &fields)); ok {
		return nil, Errorf(SyntaxError, "the arguments are not valid JSON (%v), so nothing was run", syntax)
	}
	return nil, Errorf(TypeError, "the arguments must be a JSON object")
}

func decodeValue(value json.RawMessage, into any) bool {
	if json.Unmarshal(value, into) == nil {
		return true
	}
	if whole, ok := bytes.CutSuffix(value, []byte(".0")); ok {
		return json.Unmarshal(whole, into) == nil
	}
	var quoted string
	if json.Unmarshal(value, &quoted) != nil {
		return false
	}
	if _, ok := into.(*bool); ok {
		quoted = strings.ToLower(quoted)
	}
	return json.Unmarshal([]byte(quoted), into) == nil
}

func loose(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func kindWords(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list, with items as the tool's schema gives them"
	default:
		return fmt.Sprintf("an object (%s)", kind)
	}
}
