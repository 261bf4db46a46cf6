package tool_test

import (
	"reflect"
	"strings"
	"testing"

	"loopagent/backend/base/plan"
	"loopagent/backend/tool"
)

func TestAWholeNumberMayBeSpelledLoosely(t *testing.T) {
	for given, want := range map[string]int{`20`: 20, `"20"`: 20, `20.0`: 20, `20.5`: 0} {
		var args struct {
			Limit int `json:"limit"`
		}
		if err := tool.Decode([]byte(`{"limit":`+given+`}`), &args); args.Limit != want || (err == nil) != (want > 0) {
			t.Errorf("%s: %d, %v", given, args.Limit, err)
		}
	}
}

func TestArgumentsAreTakenAsModelsSendThem(t *testing.T) {
	type arguments struct {
		FilePath       string      `json:"filePath"`
		Content        string      `json:"content"`
		OldText        string      `json:"oldText"`
		ReplaceAll     bool        `json:"replaceAll"`
		TimeoutSeconds float64     `json:"timeoutSeconds"`
		Command        string      `json:"command"`
		Options        []string    `json:"options"`
		Tasks          []plan.Task `json:"tasks"`
	}
	for given, want := range map[string]any{
		`{"path":"a","old_string":5,"replace_all":"True"}`:    arguments{FilePath: "a", OldText: "5", ReplaceAll: true},
		`{"path":"a","filePath":"a","description":"why"}`:     arguments{FilePath: "a"},
		`{"filePath":null,"file":"a","other":null}`:           arguments{FilePath: "a"},
		`"{\"file_path\":\"a\"}"`:                             arguments{FilePath: "a"},
		`{"content":{"z":"a \u0026 b","a":1.50}}`:             arguments{Content: "{\n  \"z\": \"a & b\",\n  \"a\": 1.50\n}\n"},
		`{"content":["x"],"path":"a.json"}`:                   arguments{FilePath: "a.json", Content: "[\n  \"x\"\n]\n"},
		`{"content":"{\"b\":1}"}`:                             arguments{Content: `{"b":1}`},
		`{"cmd":["bash","-lc","echo $A"]}`:                    arguments{Command: "bash -lc 'echo $A'"},
		`{"command":["cd a","ls"]}`:                           `"command" must be a string`,
		`{"todos":[{"id":1,"content":"t","activeForm":"x"}]}`: arguments{Tasks: []plan.Task{{Task: "t"}}},
		`{"timeout":600}`:                                     arguments{TimeoutSeconds: 600},
		`{"timeout":120000}`:                                  arguments{TimeoutSeconds: 120},
		`{"timeout_ms":"1500"}`:                               arguments{TimeoutSeconds: 2},
		`{"choices":"[\"a\",2]"}`:                             arguments{Options: []string{"a", "2"}},
		`{"options":"yes"}`:                                   arguments{Options: []string{"yes"}},
		`{"todos":[{"content":"t","status":"done"}]}`:         arguments{Tasks: []plan.Task{{Task: "t", Status: "done"}}},
		`{"tasks":[{"task":"t","subtasks":["u"]}]}`:           `no argument "tasks[0].subtasks"`,
		`{"tasks":[{"task":"t","description":"the rest"}]}`:   `no argument "tasks[0].description"`,
		`{"path":"a","filePath":"b"}`:                         `no argument "path"`,
		`{"content":["x = 1"],"path":"a.py"}`:                 `"content" must be a string`,
		`{"options":"[\"a\","}`:                               `"options" must be a list`,
		`{"replaceAll":"maybe"}`:                              "true or false",
	} {
		var got arguments
		err := tool.DecodeAll([]byte(given), &got)
		if words, refused := want.(string); refused && (err == nil || !strings.Contains(err.Error(), words)) {
			t.Errorf("%s: %v, want an error with %s", given, err, words)
		} else if !refused && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("%s: %+v, %v", given, got, err)
		}
	}
}

func TestAServersSchemaSaysHowFarItsArgumentsAreFitted(t *testing.T) {
	const schema = `{"type":"object","required":["path"],"$defs":{"Page":{"type":"object","properties":{
		"pageSize":{"type":"integer"},"next":{"$ref":"#/$defs/Page"}}},"Loop":{"$ref":"#/$defs/Loop"}},"properties":{
		"path":{"type":"string"},"query":{"type":"string"},"id":{"type":["string","integer"]},"any":{},"loop":{"$ref":"#/$defs/Loop"},
		"count":{"anyOf":[{"type":"integer"},{"type":"null"}]},"page":{"$ref":"#/$defs/Page"}}}`
	for given, want := range map[string]string{
		`{"file_path":7,"count":"3"}`:                 `{"path":"7","count":3}`,
		`{"search":"x","extra":[1],"more":null}`:      `{"search":"x","extra":[1],"more":null}`,
		`{"id":"3","any":"3","loop":"3"}`:             `{"id":"3","any":"3","loop":"3"}`,
		`{"id":12345678901234567890}`:                 `{"id":12345678901234567890}`,
		`{"count":null,"query":null}`:                 `{"count":null}`,
		`{"count":"many"}`:                            `{"count":"many"}`,
		`{"page":"{\"next\":{\"page_size\":\"5\"}}"}`: `{"page":{"next":{"pageSize":5}}}`,
		``: `{}`,
	} {
		if got, err := tool.Fit([]byte(schema), []byte(given)); err != nil || string(got) != want {
			t.Errorf("%s: %s, %v", given, got, err)
		}
	}
}
