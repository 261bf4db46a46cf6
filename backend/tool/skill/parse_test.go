package skill

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func fails(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func descriptions() map[string]string {
	return map[string]string{
		"description: Use when: tests fail\nhint: [a] [b]":    "Use when: tests fail",
		"description: @mention `things`":                      "@mention `things`",
		"description: Fixes issue #12 and more":               "Fixes issue #12 and more",
		"description: Plain. # a real comment":                "Plain.",
		"description: [Beta] Does it":                         "[Beta] Does it",
		"description: \"Quoted\" then more":                   `"Quoted" then more`,
		"description: 'It's fine'":                            "It's fine",
		"description: \"C:\\Users\\x\"":                       `C:\Users\x`,
		"description: >-\n  First\n  second: line\nother: *x": "First second: line",
		"description: |\n\tTabbed\n\ttext":                    "Tabbed text",
		"description: First: a\n  goes on\nand on":            "First: a goes on and on",
		"description:\n  Use when: asked":                     "Use when: asked",
		"description：用于代码审查":                                  "用于代码审查",
		"description:No space":                                "No space",
		"Description: 123\ndescription: twice":                "123",
	}
}

func TestFrontMatterIsReadAsItsAuthorMeantIt(t *testing.T) {
	for header, want := range descriptions() {
		s, err := Parse([]byte("---\nname: a\n"+header+"\nmetadata:\n  version: 1.10\n---\nBody"), "a")
		must(t, err)
		equal(t, []string{s.Name, s.Description, s.Version, s.Body}, []string{"a", want, "1.10", "Body"})
	}
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	const text = "---\nname: a\ndescription: 用于审查代码并给出修改建议\n---\none\n\n---\ntwo\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	gbk, err := simplifiedchinese.GBK.NewEncoder().String(text)
	must(t, err)
	for _, saved := range []string{"\ufeff" + text, "\n \n" + text, utf16, gbk, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), strings.Replace(text, "---\n", "--- \n", 2)} {
		s, err := Parse([]byte(saved), "a")
		must(t, err)
		equal(t, []any{s.Description, s.Body, s.Warnings}, []any{"用于审查代码并给出修改建议", "one\n\n---\ntwo", []string(nil)})
	}
}

func TestWhatCannotLoadSaysWhyAndWhatIsOnlyOddWarns(t *testing.T) {
	for text, words := range map[string]string{
		"": "empty", "# Title": "no front matter", "---\nname: a": "never closed", "---\nname: a\n---": "no description", "\x00\x01\x02\x00": "not text",
		"---\ndescription: d\nmode: config\n---": "numbered steps", "---\ndescription: d\nmode: mcp\n---": "server and a tool",
		"---\ndescription: d\nmode: code\ntimeout: soon\n---": "seconds", strings.Repeat("x", MaxFileSize+1): "over 1 MB",
	} {
		_, err := Parse([]byte(text), "a")
		fails(t, err, words)
	}
	s, err := Parse([]byte("---\nname: My Skill\nmode: turbo\ndescription: "+strings.Repeat("x", 2000)+"\n---"), "a")
	must(t, err)
	equal(t, []any{s.Name, s.Mode, len(s.Warnings)}, []any{"My Skill", Instructions, 4})
}

const structured = "---\nname: a\ndescription: d\nmode: config\ntags: 审查，review\n---\n# Title\n" +
	"## 一、触发条件\n- 提交之前\n" +
	"## 2. Inputs (输入参数)\n| 类型 | 参数名 | 必填 | 默认值 | 说明 |\n|:--|---|---|---|---|\n| string | `who` | ✅ | - | a \\| b |\n| int | count | 否 | 3 | |\n| bool | loud | no |\n" +
	"## Steps\nFirst a word.\n1. `run: ls`\n2) Think\n   1. nested\n   ```\n# no heading\n3. no step\n   ```\n### Later\n3、Last\n\nA remark.\n## Notes\n4. no step\n"

func TestTheStructuredDialectIsReadInBothLanguages(t *testing.T) {
	s, err := Parse([]byte(structured), "a")
	must(t, err)
	equal(t, append(s.Tags, s.Triggers...), []string{"审查", "review", "提交之前"})
	equal(t, s.Inputs, []Input{{"who", "string", true, "a | b", ""}, {"count", "integer", false, "", "3"}, {"loud", "boolean", false, "", ""}})
	equal(t, s.Steps, []string{"`run: ls`", "Think\n   1. nested\n   ```\n# no heading\n3. no step\n   ```", "Last"})

	bound, err := s.Bind(map[string]any{"who": 7.0, "loud": "True", "extra": "kept"})
	must(t, err)
	equal(t, bound, map[string]any{"who": "7", "count": 3.0, "loud": true, "extra": "kept"})
	_, err = s.Bind(map[string]any{"count": "1.5"})
	fails(t, err, `"who" is required`)
	fails(t, err, `"count" must be of type integer`)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(structured))
	for header := range descriptions() {
		f.Add(fmt.Appendf(nil, "---\n%s\n---\n", header))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Parse(data, "folder"); err == nil && (s.Name == "" || s.Description == "" || strings.ContainsAny(folderName(s.Name), `/\.`)) {
			t.Errorf("loaded %+v", s)
		}
	})
}
