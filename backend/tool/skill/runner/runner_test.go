package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
	"loopagent/backend/tool/skill"
	"loopagent/skills"
)

// recorder is a gate that notes each call. It denies what names "secret", and ends the run at "last".
type recorder struct {
	tool.Gate
	calls []string
}

var errRunEnded = errors.New("the run ended")

func (r *recorder) Call(_ context.Context, name string, args any) (tool.Result, error) {
	call := name + " " + skill.Text(args)
	switch r.calls = append(r.calls, call); {
	case strings.Contains(call, "secret"):
		return tool.Result{Text: "Denied", Class: tool.PermissionError}, nil
	case strings.Contains(call, "last"):
		return tool.Result{}, errRunEnded
	}
	return tool.Result{Text: "decorated", Data: func() (string, error) { return "dir/one\ndir/two/", nil }}, nil
}

func (r *recorder) Complete(_ context.Context, prompt string) (string, error) {
	r.calls = append(r.calls, "model "+prompt)
	return "answer", nil
}

func newSource(t *testing.T, files map[string]string) *Source {
	t.Helper()
	data := t.TempDir()
	for name, content := range files {
		path := filepath.Join(data, "skills", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return &Source{
		Library: &skill.Library{Data: data, Builtin: skills.Files, Config: config.Open(data)},
		Shell:   func() (proc.Shell, error) { return proc.Shell{Name: "bash"}, nil },
	}
}

func use(t *testing.T, front, body, script string, inputs llm.Object) (tool.Result, *recorder, error) {
	t.Helper()
	source := newSource(t, map[string]string{"s/SKILL.md": "---\nname: s\ndescription: d\n" + front + "\n---\n" + body, "s/main.js": script})
	gate := &recorder{}
	action, err := source.Prepare(t.Context(), tool.Env{}, llm.JSON(llm.Object{"skillId": "s", "inputs": inputs}))
	if err != nil {
		return tool.Result{}, gate, err
	}
	result, err := action.Run(t.Context(), gate)
	return result, gate, err
}

func holds(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is missing from %v", part, got)
		}
	}
}

func TestTheBuiltInSkillsCostLittleInEachRequest(t *testing.T) {
	offer := newSource(t, nil).Open(t.Context(), "anything")
	if size := len(offer.Prompt) + len(llm.JSON(llm.FunctionTools([]llm.ToolSpec{offer.Tools[0].Spec()}))); size >= 900 {
		t.Errorf("they take %d bytes", size)
	}
	holds(t, offer.Prompt, "code-analysis", "command-executor", "file-operations")
}

func TestOfTooManySkillsThoseNearestTheGoalAreDescribed(t *testing.T) {
	files := map[string]string{"zz/SKILL.md": "---\ndescription: 生成发布说明。" + strings.Repeat("Padding. ", 30) + "\n---\n"}
	for i := range 300 {
		files[fmt.Sprintf("s%d/SKILL.md", i)] = "---\ndescription: " + strings.Repeat("Padding. ", 30) + "\n---\n"
	}
	prompt := newSource(t, files).Open(t.Context(), "请写一份发布说明").Prompt
	holds(t, prompt, "- zz: 生成", "to search")
	if len(prompt) > listBudget+namesBudget+200 {
		t.Errorf("the list takes %d bytes", len(prompt))
	}
}

func TestInstructionsComeWithTheirFolderAndArePinned(t *testing.T) {
	result, _, _ := use(t, "", "Read notes.md.", "", nil)
	holds(t, result.Text+result.Pin, "Read notes.md.", filepath.Join("skills", "s"), "skill s")
}

func TestStepsRunInOrderAndPassTheirOutputOn(t *testing.T) {
	body := "## Steps\n1. `read: {{ path }}`\n2. Sum up for {{path}}, but never `run: this`\n3. ``run: docker ps -f {{.ID}} `pwd` ``\n4. `write: out`\n"
	result, gate, err := use(t, "mode: config", body, "", llm.Object{"path": "{{path}}"})
	if err != nil || len(gate.calls) != 4 {
		t.Fatal(err, gate.calls)
	}
	holds(t, gate.calls[0], `file_read {"filePath":"{{path}}"}`)
	holds(t, gate.calls[1], "model ", "never `run: this`", "dir/one")
	holds(t, gate.calls[2], "docker ps -f {{.ID}} `pwd`")
	holds(t, gate.calls[3]+result.Text, `"content":"dir/one`, "Written to out")
}

func TestStepsStopAtAFailureAndDoNotStartWithAMissingInput(t *testing.T) {
	_, gate, err := use(t, "mode: config", "## Steps\n1. `read: secret`\n2. `write: out`\n## Error handling\nAsk Ann.", "", nil)
	holds(t, fmt.Sprintln(err, len(gate.calls), tool.Failure(err).Class), "step 1", "Ask Ann. 1 permission_error")
	_, gate, err = use(t, "mode: config", "## Steps\n1. `write: out`\n2. `run: echo {{who}}`", "", nil)
	holds(t, fmt.Sprint(err, len(gate.calls)), `"who" is required 0`)
}

func TestAValueStaysOneWordOfDataHoweverTheAuthorQuotedIt(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh here")
	}
	for _, value := range []string{"", "a b", `it's "so"; echo no`, "$(echo no) `echo no` $HOME", "*", "line\nbreak\\"} {
		for _, word := range []string{"<{{v}}>", "'<{{v}}>'", `"<{{v}}>"`, `"$(printf %s \<{{v}}\>)"`} {
			template := readTemplate("printf '%s|' " + strings.NewReplacer("<{{v}}>", "x{{v}}x", `\<`, "x", `\>`, "x").Replace(word))
			quoted, err := quoteAll(template, []string{value}, proc.Shell{Name: "sh"})
			if err != nil {
				t.Fatal(err)
			}
			if got, err := exec.Command("sh", "-c", template.fill(quoted)).Output(); string(got) != "x"+value+"x|" {
				t.Errorf("%s printed %q, %v", template.fill(quoted), got, err)
			}
		}
	}
	for _, command := range []string{"echo $(({{v}}))", "echo `echo {{v}}`", "cat <<E\n{{v}}\nE", "echo # {{v}}", "echo ${x:-{{v}}}", `echo \{{v}}`, "[[ {{v}} -eq 1 ]]"} {
		_, err := quoteAll(readTemplate(command), []string{"a b"}, proc.Shell{Name: "bash"})
		holds(t, err, "cannot be quoted")
	}
	quoted, _ := quoteAll(readTemplate("echo {{v}}"), []string{"it's ’"}, proc.Shell{Name: "pwsh"})
	holds(t, quoted, "'it''s ’’'")
}

func TestAScriptReachesOnlyTheGate(t *testing.T) {
	result, gate, err := use(t, "mode: code", "", `const main = async (inputs) => {
		console.log(typeof require, typeof process, typeof fetch);
		fs.writeFile(path.join("a", inputs.name), exec("ls"));
		try { fs.readFile("secret") } catch (error) { console.log(error.message) }
		return fs.list(".").concat(path.basename("x/y.js", ".js"));
	}
	//# sourceMappingURL=absent.map`, llm.Object{"name": "b"})
	holds(t, fmt.Sprint(err, strings.Fields(result.Text)), `<nil> [undefined undefined undefined Denied [ "one", "two", "y" ]]`)
	holds(t, gate.calls, `"filePath":"a/b"`, `command_execute {"command":"ls"}`)
}

func TestAScriptThatGoesWrongIsStoppedAndExplained(t *testing.T) {
	for script, want := range map[string]string{
		"function main( {":                                                     "SyntaxError",
		"function other() {}":                                                  "must define a function main",
		"function main() {\nnull.x }":                                          "line 2",
		"function main() { main() }":                                           "nest too deeply",
		"function main() { fs.readFile('secret') }":                            "Denied",
		"function main() { return new Promise(() => {}) }":                     "never settles",
		"function main() { for (;;) try { for (;;); } catch {} }":              "1s of script time",
		"function main() { for (;;) fs.list('.') }":                            "5000 calls",
		"function main() { for (;;) try { fs.readFile('last') } catch {} }":    errRunEnded.Error(),
		"function main() { throw { toString() { for (;;); } } }":               "script time",
		"function main() { for (let a = [];;) a.push(new ArrayBuffer(1e8)); }": "memory",
	} {
		t.Run(want, func(t *testing.T) {
			limit := "timeout: 60"
			if strings.Contains(want, "script time") {
				limit = "timeout: 1"
			}
			_, _, err := use(t, "mode: code\n"+limit, "", script, nil)
			holds(t, err, want)
		})
	}
}

func TestAScriptMayExportItsMain(t *testing.T) {
	for _, script := range []string{
		"function main() { return 'ran' }\nmodule.exports = { main }",
		"exports.main = () => 'ran'",
		"module.exports = () => 'ran'",
		"export default async function main() { return 'ran' }",
	} {
		if result, _, err := use(t, "mode: code", "", script, llm.Object{}); err != nil || result.Text != "ran" {
			t.Errorf("%s: %q, %v", script, result.Text, err)
		}
	}
}
