package mcp

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/net/idna"

	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

const (
	maxFields = 100
	maxForm   = 128 << 10
)

// readForm reads what a server asks.
func readForm(server string, params protocol.ElicitationParams, order *fieldOrder) (form.Form, error) {
	asked := form.Form{Server: server, Message: params.Message}
	schema := gjson.ParseBytes(llm.JSON(params.RequestedSchema))
	properties := schema.Get("properties").Map()
	if len(properties) > maxFields || len(schema.Raw)+len(params.Message)+len(params.URL) > maxForm {
		return asked, phrase.Errorf("mcp.formTooLarge", "a form holds at most %d fields and %d kB", maxFields, maxForm>>10)
	}
	if params.Mode == protocol.ElicitationModeURL {
		address, err := url.Parse(params.URL)
		if err == nil {
			asked.URL = params.URL
			asked.Host, err = idna.ToASCII(strings.ToLower(address.Hostname()))
		}
		if err != nil || !isWebAddress(params.URL) {
			return asked, phrase.Errorf("mcp.badURL", "the URL must start with http:// or https://")
		}
		return asked, nil
	}
	required := texts(schema.Get("required"))
	for _, name := range order.of(slices.Sorted(maps.Keys(properties))) {
		field := readField(name, properties[name])
		field.Required = slices.Contains(required, name)
		if field.Kind != "" {
			asked.Fields = append(asked.Fields, field)
		} else if field.Required {
			return asked, phrase.Errorf("mcp.fieldType", "the field %q has a type that a form cannot hold", name)
		}
	}
	return asked, nil
}

// readField leaves Kind empty for a type that the protocol does not allow.
func readField(name string, schema gjson.Result) form.Field {
	field := form.Field{
		Name: name, Title: cmp.Or(schema.Get("title").Str, name), Description: schema.Get("description").Str,
		Default: texts(schema.Get("default")),
	}
	bounds := func(low, high string) {
		if bound := schema.Get(low); bound.Type == gjson.Number {
			field.Min = &bound.Num
		}
		if bound := schema.Get(high); bound.Type == gjson.Number {
			field.Max = &bound.Num
		}
	}
	switch kind := schema.Get("type").Str; kind {
	case form.Number, form.Integer:
		field.Kind = kind
		bounds("minimum", "maximum")
	case form.Boolean:
		field.Kind = kind
	case "array":
		if field.Options = readOptions(schema.Get("items")); field.Options != nil {
			field.Kind = form.AnyOf
			bounds("minItems", "maxItems")
		}
	case "string", "":
		if field.Options = readOptions(schema); field.Options != nil {
			field.Kind = form.OneOf
		} else if kind != "" {
			field.Kind, field.Format, field.Pattern = form.Text, schema.Get("format").Str, schema.Get("pattern").Str
			bounds("minLength", "maxLength")
		}
	}
	if _, err := field.Read(field.Default); err != nil {
		field.Default = nil
	}
	return field
}

func readOptions(schema gjson.Result) (options []form.Option) {
	add := func(value, title string) {
		if !slices.ContainsFunc(options, func(o form.Option) bool { return o.Value == value }) {
			options = append(options, form.Option{Value: value, Title: cmp.Or(title, value)})
		}
	}
	titles := texts(schema.Get("enumNames"))
	for i, value := range texts(schema.Get("enum")) {
		title := ""
		if i < len(titles) {
			title = titles[i]
		}
		add(value, title)
	}
	for _, option := range slices.Concat(schema.Get("oneOf").Array(), schema.Get("anyOf").Array()) {
		if value := option.Get("const"); value.Exists() {
			add(value.String(), option.Get("title").Str)
		}
	}
	return options
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// fieldOrder remembers the order in which the latest forms list their fields, which the library loses.
type fieldOrder struct {
	mu     sync.Mutex
	latest [][]string
}

// note looks for forms in a message as it came.
func (o *fieldOrder) note(message []byte) {
	for range maxForms {
		var found bool
		if _, message, found = bytes.Cut(message, []byte(`"requestedSchema"`)); !found {
			return
		}
		schema := bytes.TrimLeft(message[:min(len(message), maxForm)], ": \t\r\n")
		names := texts(gjson.GetBytes(schema, "properties.@keys"))
		o.mu.Lock()
		o.latest = append(o.latest[max(len(o.latest)-maxForms, 0):], names)
		o.mu.Unlock()
	}
}

// of puts sorted names in their server's order, if that was seen.
func (o *fieldOrder) of(sorted []string) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, names := range slices.Backward(o.latest) {
		if slices.Equal(slices.Sorted(slices.Values(names)), sorted) {
			return names
		}
	}
	return sorted
}

// orderWatch notes each line of an event stream that is written to it.
type orderWatch struct {
	order *fieldOrder
	line  []byte
}

func (w *orderWatch) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		w.line = append(w.line, part[:min(len(part), maxForm-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			w.order.note(w.line)
			w.line = w.line[:0]
		}
	}
	return len(data), nil
}
