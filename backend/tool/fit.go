package tool

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"
)

// maxDepth bounds the way through a schema, which may refer to itself.
const maxDepth = 12

// Fit returns arguments with the names and types that a JSON schema gives them, wherever what the model meant is plain.
// What fits already, or cannot be made to, stays as it came, and keys keep their order.
func Fit(schema, arguments json.RawMessage) (json.RawMessage, error) {
	f := fitter{root: gjson.ParseBytes(schema)}
	return f.arguments(arguments)
}

// fitter also notes the first value that fits no type of its schema, and the first name that a closed schema lacks.
type fitter struct {
	root            gjson.Result
	misfit, unknown error
	// forJSON is set if an argument names a JSON file.
	forJSON bool
}

func (f *fitter) arguments(raw json.RawMessage) (json.RawMessage, error) {
	fields, err := Object(raw)
	if err != nil || len(fields) == 0 {
		return json.RawMessage("{}"), err
	}
	given := gjson.ParseBytes(raw)
	if given.Type == gjson.String {
		given = gjson.Parse(given.Str)
	}
	for name, value := range fields {
		f.forJSON = f.forJSON || (alike("filePath", name) && bytes.HasSuffix(value, []byte(`.json"`)))
	}
	return json.RawMessage(f.object(f.root, given, "", 0)), nil
}

// choices returns the schemas of which a value must fit one.
func (f *fitter) choices(schema gjson.Result, depth int) []gjson.Result {
	if depth > maxDepth {
		return []gjson.Result{{}}
	}
	if ref, ok := strings.CutPrefix(schema.Get("$ref").Str, "#/"); ok {
		return f.choices(f.root.Get(strings.ReplaceAll(gjson.Escape(ref), `\/`, ".")), depth+maxDepth/3)
	}
	var all []gjson.Result
	if !schema.Get("type").Exists() {
		for _, choice := range append(schema.Get("anyOf").Array(), schema.Get("oneOf").Array()...) {
			all = append(all, f.choices(choice, depth+maxDepth/3)...)
		}
	}
	if all == nil {
		return []gjson.Result{schema}
	}
	return all
}

// value fits one value. path names it for an error.
func (f *fitter) value(schema, value gjson.Result, path string, depth int) string {
	var kinds []string
	byKind := map[string][]gjson.Result{}
	for _, choice := range f.choices(schema, 0) {
		if !choice.Get("type").Exists() || depth > maxDepth {
			return value.Raw
		}
		for _, kind := range choice.Get("type").Array() {
			kinds, byKind[kind.Str] = append(kinds, kind.Str), append(byKind[kind.Str], choice)
		}
	}
	for _, candidate := range f.readings(value, path) {
		at := slices.IndexFunc(kinds, func(kind string) bool { return isKind(candidate, kind) })
		switch {
		case at < 0:
			continue
		case len(byKind[kinds[at]]) > 1:
			return candidate.Raw
		case candidate.IsObject():
			return f.object(byKind["object"][0], candidate, path+".", depth+1)
		case candidate.IsArray():
			var items []string
			for i, item := range candidate.Array() {
				items = append(items, f.value(byKind["array"][0].Get("items"), item, path+"["+strconv.Itoa(i)+"]", depth+1))
			}
			return "[" + strings.Join(items, ",") + "]"
		default:
			return candidate.Raw
		}
	}
	if f.misfit == nil && len(kinds) > 0 {
		f.misfit = Errorf(TypeError, "the argument %q must be %s", path, kindWords(kinds[0]))
	}
	return value.Raw
}

// readings lists what a value may stand for, the likeliest first.
func (f *fitter) readings(value gjson.Result, path string) []gjson.Result {
	all := []gjson.Result{value}
	add := func(raw string) {
		if gjson.Valid(raw) {
			all = append(all, gjson.Parse(raw))
		}
	}
	name := path[strings.LastIndexByte(path, '.')+1:]
	text, isContent := strings.TrimSpace(value.Str), alike("content", name)
	switch {
	case value.Type == gjson.Null:
		return all
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		add(strings.ToLower(text))
	case value.Type == gjson.String:
		add(text)
	}
	if last := all[len(all)-1]; last.Type == gjson.Number && last.Num == math.Trunc(last.Num) && math.Abs(last.Num) < 1<<53 {
		add(strconv.FormatInt(int64(last.Num), 10))
	}
	switch {
	case value.Type != gjson.JSON && value.Type != gjson.String:
		add(quote(value.Raw))
	case value.Type == gjson.JSON && isContent && (value.IsObject() || f.forJSON):
		add(quote(document(value.Raw))) // for any other file, a list may as well be its lines
	case value.IsArray() && alike("command", name):
		add(commandLine(value.Array()))
	}
	if !value.IsArray() && !strings.HasPrefix(text, "[{") && !strings.HasPrefix(text, `["`) { // those are broken lists
		add("[" + value.Raw + "]")
	}
	return all
}

// commandLine spells a program and its arguments for a shell, as a JSON string. It is empty for any other list,
// such as one of whole commands.
func commandLine(argv []gjson.Result) string {
	if len(argv) == 0 || strings.ContainsAny(argv[0].Str, " \n") {
		return ""
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		quoted, err := syntax.Quote(word.Str, syntax.LangBash)
		if err != nil || word.Type != gjson.String {
			return ""
		}
		words[i] = quoted
	}
	return quote(strings.Join(words, " "))
}

func (f *fitter) object(schema, given gjson.Result, path string, depth int) string {
	properties := schema.Get("properties").Map()
	if len(properties) == 0 {
		return given.Raw
	}
	names, taken := schema.Get("properties.@keys").Array(), map[string]gjson.Result{}
	for name, value := range given.Map() {
		if properties[name].Exists() && value.Type != gjson.Null {
			taken[name] = value
		}
	}
	closed := schema.Get("additionalProperties").Type == gjson.False && schema.Get("additionalProperties").Exists()
	var fields []string
	given.ForEach(func(key, value gjson.Result) bool {
		name := key.Str
		if !properties[name].Exists() && value.Type != gjson.Null {
			name = meant(schema, name, closed)
			if earlier, twice := taken[name]; twice && earlier.Raw == value.Raw {
				return true
			} else if twice {
				name = key.Str
			}
			value = inUnitOf(name, key.Str, value)
			taken[name] = value
		}
		property, known := properties[name]
		switch {
		case value.Type == gjson.Null && (closed || known) && !f.takesNull(property):
		case known:
			fields = append(fields, quote(name)+":"+f.value(property, value, path+name, depth))
		default:
			if closed && f.unknown == nil && !isRemark(path, name) {
				f.unknown = Errorf(TypeError, "this tool has no argument %q, so nothing was run. It takes: %s",
					path+name, list(path, names))
			}
			fields = append(fields, key.Raw+":"+value.Raw)
		}
		return true
	})
	return "{" + strings.Join(fields, ",") + "}"
}

func (f *fitter) takesNull(schema gjson.Result) bool {
	return schema.Exists() && slices.ContainsFunc(f.choices(schema, 0), func(choice gjson.Result) bool {
		return !choice.Get("type").Exists() || choice.Get("nullable").Bool() || strings.Contains(choice.Get("type").Raw, `"null"`)
	})
}

func list(path string, names []gjson.Result) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = path + name.Str
	}
	return strings.Join(words, ", ")
}

func isKind(value gjson.Result, kind string) bool {
	switch kind {
	case "string":
		return value.Type == gjson.String
	case "boolean":
		return value.IsBool()
	case "integer":
		return value.Type == gjson.Number && !strings.ContainsAny(value.Raw, ".eE")
	case "number":
		return value.Type == gjson.Number
	case "array":
		return value.IsArray()
	case "object":
		return value.IsObject()
	default:
		return value.Type == gjson.Null
	}
}

func kindWords(kind string) string {
	return map[string]string{
		"string": "a string", "boolean": "true or false", "integer": "a whole number", "number": "a number",
		"array": "a list, with items as the tool's schema gives them", "object": "an object",
	}[kind]
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// document lays JSON out as a file, without the escapes that it gained on its way.
func document(raw string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(raw), "", "  ")
	return jsonString.ReplaceAllStringFunc(out.String(), func(text string) string { return quote(gjson.Parse(text).Str) }) + "\n"
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSuffix(out.String(), "\n")
}
