package llm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// maxInlined bounds how many references one schema may expand, since they can be circular.
const maxInlined = 200

// AdaptSchema returns a tool's schema as model servers take it: an object with properties, no choice at its root, and
// items on every array. Plain also inlines references and drops the keywords that the strictest servers refuse.
// A schema that needs no change keeps its bytes, and so the order of its properties.
func AdaptSchema(schema json.RawMessage, plain bool) json.RawMessage {
	var root Object
	if json.Unmarshal(schema, &root) != nil || root == nil {
		root = Object{}
	}
	before := JSON(root)
	a := schemaAdapter{plain: plain}
	_ = json.Unmarshal(before, &a.document)
	a.flattenRoot(root)
	a.adapt(root, 0)
	if after := JSON(root); string(after) != string(before) {
		return after
	}
	return schema
}

type schemaAdapter struct {
	document Object
	plain    bool
	inlined  int
}

// flattenRoot merges the branches of a root anyOf, oneOf or allOf. The tool still checks its own arguments.
func (a *schemaAdapter) flattenRoot(root Object) {
	a.inline(root)
	properties, ok := root["properties"].(Object)
	if !ok {
		properties = Object{}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		branches, _ := root[keyword].([]any)
		for _, branch := range branches {
			object, ok := branch.(Object)
			if !ok {
				continue
			}
			a.flattenRoot(object)
			more, _ := object["properties"].(Object)
			for name, property := range more {
				if known, ok := properties[name]; ok && string(JSON(known)) != string(JSON(property)) {
					property = Object{"anyOf": []any{known, property}}
				}
				properties[name] = property
			}
			if required, ok := object["required"].([]any); ok && keyword == "allOf" {
				already, _ := root["required"].([]any)
				root["required"] = append(already, required...)
			}
		}
		delete(root, keyword)
	}
	for _, keyword := range []string{"enum", "not", "const", "if", "then", "else"} {
		delete(root, keyword)
	}
	root["type"], root["properties"] = "object", properties
}

// inline replaces a local reference with a copy of what it names. One that leads nowhere becomes "any value".
func (a *schemaAdapter) inline(node Object) {
	reference, ok := node["$ref"].(string)
	if !ok {
		return
	}
	delete(node, "$ref")
	if a.inlined++; a.inlined > maxInlined {
		return
	}
	var copied Object
	if json.Unmarshal(JSON(a.resolve(reference)), &copied) != nil {
		return
	}
	for key, value := range copied {
		if _, set := node[key]; !set {
			node[key] = value
		}
	}
	a.inline(node)
}

func (a *schemaAdapter) resolve(reference string) Object {
	path, local := strings.CutPrefix(reference, "#")
	if !local {
		return nil
	}
	node := a.document
	for _, part := range strings.Split(path, "/")[1:] {
		node, _ = node[strings.NewReplacer("~1", "/", "~0", "~").Replace(part)].(Object)
	}
	return node
}

func (a *schemaAdapter) adapt(node Object, depth int) {
	const maxDepth = 12
	if reference, ok := node["$ref"].(string); ok && (a.plain || a.resolve(reference) == nil) {
		if depth > maxDepth {
			delete(node, "$ref")
		}
		a.inline(node)
	}
	if a.plain {
		simplify(node)
	}
	kinds, _ := node["type"].([]any)
	if node["items"] == nil && (node["type"] == "array" || slices.Contains(kinds, any("array"))) {
		node["items"] = Object{}
	}
	mendRequired(node)
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		children, _ := node[keyword].(Object)
		for _, name := range slices.Sorted(maps.Keys(children)) {
			children[name] = a.child(children[name], depth)
		}
	}
	for _, keyword := range []string{"items", "anyOf", "oneOf", "allOf"} {
		if list, ok := node[keyword].([]any); ok {
			for i := range list {
				list[i] = a.child(list[i], depth)
			}
			if keyword == "items" {
				node[keyword] = Object{"anyOf": list}
			}
		} else if node[keyword] != nil {
			node[keyword] = a.child(node[keyword], depth)
		}
	}
}

func (a *schemaAdapter) child(value any, depth int) Object {
	node, ok := value.(Object)
	if !ok {
		node = Object{}
	}
	a.adapt(node, depth+1)
	return node
}

// mendRequired keeps "required" a list of distinct properties that exist.
func mendRequired(node Object) {
	if _, set := node["required"]; !set {
		return
	}
	names, isList := node["required"].([]any)
	if !isList {
		delete(node, "required")
		return
	}
	properties, _ := node["properties"].(Object)
	kept := []string{}
	for _, name := range names {
		if text, ok := name.(string); ok && properties[text] != nil && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	node["required"] = kept
}

func simplify(node Object) {
	if choice, ok := node["oneOf"]; ok {
		node["anyOf"] = choice
	}
	if text, ok := node["const"].(string); ok {
		node["type"], node["enum"] = "string", []any{text}
	}
	if kinds, ok := node["type"].([]any); ok {
		delete(node, "type")
		if i := slices.IndexFunc(kinds, func(kind any) bool { return kind != "null" }); i >= 0 {
			node["type"] = kinds[i]
		}
	}
	values, _ := node["enum"].([]any)
	if slices.ContainsFunc(values, func(value any) bool { _, text := value.(string); return !text }) {
		delete(node, "enum")
	}
	core := []string{"type", "description", "properties", "required", "items", "enum", "anyOf", "minimum", "maximum"}
	maps.DeleteFunc(node, func(keyword string, _ any) bool { return !slices.Contains(core, keyword) })
}

// FunctionTools words tools as chat completions and Ollama take them.
func FunctionTools(tools []ToolSpec) []Object {
	list := make([]Object, len(tools))
	for i, tool := range tools {
		list[i] = Object{
			"type":     "function",
			"function": Object{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema},
		}
	}
	return list
}
