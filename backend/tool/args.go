package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Decode reads a call's arguments into the struct at into, as leniently as Fit does, and demands the required ones.
func Decode(raw json.RawMessage, into any, required ...string) error {
	_, err := decode(raw, into, required)
	return err
}

// DecodeAll is Decode, and refuses an argument, at any depth, that the struct has no field for: the call would do
// something else than was meant.
func DecodeAll(raw json.RawMessage, into any, required ...string) error {
	unknown, err := decode(raw, into, required)
	return cmp.Or(err, unknown)
}

func decode(raw json.RawMessage, into any, required []string) (unknown, err error) {
	f := fitter{root: gjson.Parse(schemaOf(reflect.TypeOf(into).Elem()))}
	fitted, err := f.arguments(raw)
	if err != nil {
		return nil, err
	}
	for _, name := range required {
		if !gjson.GetBytes(fitted, name).Exists() {
			given, _ := Object(raw)
			return nil, Errorf(TypeError, "the argument %q is missing. This tool needs: %s. You sent: %s", name,
				strings.Join(required, ", "), strings.Join(slices.Sorted(maps.Keys(given)), ", "))
		}
	}
	if f.misfit != nil {
		return nil, f.misfit
	}
	if err := json.Unmarshal(fitted, into); err != nil {
		return nil, Errorf(TypeError, "the arguments do not fit the tool's schema: %w", err)
	}
	return f.unknown, nil
}

// schemaOf describes a Go type as a closed JSON schema.
func schemaOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[json.RawMessage]():
		return "{}"
	case kind == reflect.Pointer:
		return schemaOf(t.Elem())
	case kind == reflect.Slice:
		return `{"type":"array","items":` + schemaOf(t.Elem()) + "}"
	case kind == reflect.Struct:
		var properties []string
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			properties = append(properties, quote(name)+":"+schemaOf(field.Type))
		}
		return `{"type":"object","additionalProperties":false,"properties":{` + strings.Join(properties, ",") + "}}"
	default:
		name, known := map[reflect.Kind]string{
			reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer",
			reflect.Float64: "number", reflect.Map: "object",
		}[kind]
		if !known {
			return "{}"
		}
		return `{"type":"` + name + `"}`
	}
}

// Object reads arguments as a JSON object, also one that is sent as a string. Nothing at all is an empty one.
func Object(raw json.RawMessage) (map[string]json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if len(bytes.TrimSpace(raw)) == 0 {
		return fields, nil
	}
	err := json.Unmarshal(raw, &fields)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, Errorf(SyntaxError, `the arguments are not valid JSON (%v), so nothing was run. `+
			`Inside a string, write a quote as \" and a line break as \n`, syntax)
	}
	if err != nil && json.Unmarshal([]byte(gjson.ParseBytes(raw).Str), &fields) != nil {
		return nil, Errorf(TypeError, "the arguments must be a JSON object")
	}
	return fields, nil
}
