package skill

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

// Input is a row of a skill's table of inputs.
type Input struct {
	Name string `json:"name"`
	// Type is string, number, integer, boolean, array or object. Empty takes anything.
	Type        string `json:"type"`
	Required    bool   `json:"required"`
	Description string `json:"description"`
	Default     string `json:"default,omitempty"`
}

// readInputs reads the first table of a section. Its columns are known by their headings, else by the usual order.
func readInputs(text string) (inputs []Input) {
	var columns map[string]int
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "|") {
			if columns != nil {
				break
			}
			continue
		}
		row := cells(line)
		if columns == nil {
			columns = readColumns(row)
			continue
		}
		cell := func(name string) string {
			if at, ok := columns[name]; ok && at < len(row) {
				return row[at]
			}
			return ""
		}
		if strings.Trim(cell("name"), "-: ") == "" {
			continue
		}
		input := Input{
			Name: cell("name"), Type: typeOf(cell("type")), Description: cell("description"),
			Default: strings.Trim(cell("default"), `"`),
		}
		input.Required = slices.Contains([]string{"yes", "y", "true", "required", "是", "必填", "必需", "必须", "必选", "✓", "✔", "✔️", "✅", "√"}, strings.ToLower(cell("required")))
		if slices.Contains([]string{"-", "—", "none", "n/a", "无"}, strings.ToLower(input.Default)) {
			input.Default = ""
		}
		inputs = append(inputs, input)
	}
	return inputs
}

func cells(line string) []string {
	const bar = "\x00"
	line = strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(line), `\|`, bar), "|"), "|")
	row := strings.Split(line, "|")
	for i, cell := range row {
		row[i] = strings.Trim(strings.ReplaceAll(strings.TrimSpace(cell), bar, "|"), "`*")
	}
	return row
}

func readColumns(headings []string) map[string]int {
	columns := map[string]int{}
	for at, heading := range headings {
		has := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(heading), word) })
		}
		switch {
		case has("type", "类型"):
			columns["type"] = at
		case has("requi", "必"):
			columns["required"] = at
		case has("default", "默认"):
			columns["default"] = at
		case has("desc", "说明", "描述"):
			columns["description"] = at
		case has("name", "param", "名", "参数"):
			columns["name"] = at
		}
	}
	taken := slices.Collect(maps.Values(columns))
	for at, name := range []string{"name", "type", "required", "description"} {
		if _, known := columns[name]; !known && !slices.Contains(taken, at) {
			columns[name] = at
		}
	}
	return columns
}

func typeOf(word string) string {
	switch word = strings.ToLower(word); {
	case strings.HasSuffix(word, "[]") || strings.HasPrefix(word, "array") || strings.HasPrefix(word, "list"):
		return "array"
	case slices.Contains([]string{"string", "str", "text", "path", "字符串", "文本"}, word):
		return "string"
	}
	return map[string]string{
		"number": "number", "float": "number", "数字": "number", "数值": "number", "integer": "integer", "int": "integer",
		"整数":      "integer",
		"boolean": "boolean", "bool": "boolean", "布尔": "boolean", "布尔值": "boolean", "数组": "array", "列表": "array",
		"object": "object", "map": "object", "对象": "object",
	}[word]
}

// Bind checks values against the skill's table, and returns them with defaults filled in and text turned into the declared types.
func (s *Skill) Bind(given map[string]any) (map[string]any, error) {
	bound := map[string]any{}
	maps.Copy(bound, given)
	var faults []error
	for _, input := range s.Inputs {
		value := bound[input.Name]
		if value == nil || value == "" {
			if input.Default == "" {
				if delete(bound, input.Name); input.Required {
					faults = append(faults, phrase.Errorf("skill.inputRequired",
						"the input %q is required (%s)", input.Name, input.Description))
				}
				continue
			}
			value = input.Default
		}
		var ok bool
		if bound[input.Name], ok = convert(value, input.Type); !ok {
			faults = append(faults, phrase.Errorf("skill.inputType",
				"the input %q must be of type %s", input.Name, input.Type))
		}
	}
	return bound, errors.Join(faults...)
}

func convert(value any, kind string) (any, bool) {
	if text, isText := value.(string); isText && kind != "" && kind != "string" {
		if kind == "boolean" {
			text = strings.ToLower(text)
		}
		if json.Unmarshal([]byte(text), &value) != nil {
			return nil, false
		}
	}
	switch typed := value.(type) {
	case float64:
		if kind == "string" {
			return Text(value), true
		}
		return value, kind == "" || kind == "number" || kind == "integer" && typed == float64(int64(typed))
	case bool:
		if kind == "string" {
			return Text(value), true
		}
		return value, kind == "" || kind == "boolean"
	case []any:
		return value, kind == "" || kind == "array"
	case map[string]any:
		return value, kind == "" || kind == "object"
	}
	return value, kind == "" || kind == "string"
}

// Text returns a value as it is put into a step: a string as it is, anything else as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(out.String(), "\n")
}
