//go:build unix

package supervisor_test

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
)

func TestEachToolsResultTellsTheModelWhatItNeeds(t *testing.T) {
	cases := []struct {
		step  scripted.Step
		class string
		words []string
	}{
		{call("file_list", `{}`), "", []string{"app.py", "src/\n", "src/deep/x.txt"}},
		{call("file_read", `{"file_path": "app.py", "offset": "2", "limit": 1}`), "", []string{"2\tclass Shop:", "offset 3"}},
		{call("code_outline", `{"path": "app.py"}`), "", []string{"imports: os", "Shop:2", "sell:3"}},
		{call("file_search", `{"pattern": "(?i)SHOP", "glob": "*.py"}`), "", []string{"app.py:2: class Shop:"}},
		{edit("app.py", "def sell(self):", "def sell(self:"), "", []string{"Edited app.py", "syntax error"}},
		{edit("app.py", "class Shopp:", "x"), "other", []string{"not found", "class Shop:"}},
		{read("missing.py"), "file_error", []string{"missing.py does not exist"}},
		{read("src"), "file_error", []string{"use file_list"}},
		{read("pipe"), "file_error", []string{"not a regular file"}},
		{write("src", "x"), "file_error", []string{"is a folder"}},
		{call("file_write", `{"content": "x"}`), "type_error", []string{`"filePath" is missing`}},
		{call("file_read", `{"filePath": [7]}`), "type_error", []string{"must be a string"}},
		{call("file_search", `{"pattern": "Shop", "glob": "*.{go,rs}, *.py"}`), "", []string{"app.py:2: class Shop:"}},
		{call("file_search", `{"pattern": "Shop\\|Cart"}`), "", []string{"write a|b"}},
		{call("file_read", `{"path": "app.py", "view_range": [2, 2]}`), "", []string{"2\tclass Shop:", "offset 3"}},
		{call("file_list", `{"recursive": false}`), "", []string{"app.py"}},
		{call("file_search", `{"pattern": "("}`), "other", []string{"missing closing )"}},
		{scripted.Shell("no-such-program"), "import_error", []string{"exit status 127", "Hint:"}},
		{scripted.Shell("echo 'open"), "syntax_error", []string{"syntax error"}},
		{call("command_execute", `{"command": "sleep 600", "timeoutSeconds": 0.1}`), "timeout", []string{"Timed out"}},
		{call("job_control", `{"job": 9}`), "other", []string{"no job 9"}},
	}
	w := newWorld(t, map[string]string{"app.py": "import os\nclass Shop:\n    def sell(self):\n        pass\n", "src/deep/x.txt": ""})
	must(t, syscall.Mkfifo(w.dir+"/pipe", 0o644))
	for _, c := range cases {
		w.model.Add(c.step)
	}
	wantStatus(t, w.run(), event.Done)
	for i, result := range bodies[event.ToolFinished](w) {
		if wantWords(t, result.Output, cases[i].words...); result.ErrorClass != cases[i].class {
			t.Errorf("%v has the class %q, want %q", cases[i].step.Calls, result.ErrorClass, cases[i].class)
		}
	}
}

func TestALongOutputKeepsItsEndsAndTheRestCanBeRead(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell("seq 100000; exit 7"), scripted.Func(func(request scripted.Request) scripted.Step {
		return scripted.Call("file_read", map[string]any{"filePath": regexp.MustCompile(`is in (\S+)`).FindStringSubmatch(request.News())[1], "offset": 50_000, "limit": 1})
	}))
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.news(1), "1\n2\n", "100000\n[exit status 7]")
	wantWords(t, w.news(2), "50000\t50000")
}

func TestABackgroundJobTakesInputAndIsStopped(t *testing.T) {
	w := newWorld(t, nil, call("command_execute", `{"command": "sh", "background": true}`),
		call("job_control", `{"job": 1, "input": "echo $((6*7))", "waitSeconds": 60}`), call("job_control", `{"job": 1, "stop": true}`))
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.news(2), "42", "still running")
	until(t, func() bool { return len(w.Home.Procs.List()) == 0 })
}

func TestAWholeWriteNeverOverwritesWhatTheModelHasNotSeen(t *testing.T) {
	var w *world
	w = newWorld(t, map[string]string{"a": "one\ntwo\n"}, read("a"), scripted.Func(func(scripted.Request) scripted.Step {
		w.write(map[string]string{"a": "one\ntwo\nmine\n"})
		return edit("a", "one", "1")
	}), write("a", "1\n2\n"))
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.news(3), "changed since you read it")
	w.wantFiles(map[string]string{"a": "1\ntwo\nmine\n"})
}

func TestTheFirstRequestStaysSmallInAnyProject(t *testing.T) {
	files := map[string]string{"CLAUDE.md": "Be brief.", "node_modules/dep/index.js": ""}
	for n := range 600 {
		files[fmt.Sprintf("package%d/file%d.go", n%40, n)] = ""
	}
	w := newWorld(t, files)
	w.run()
	first := w.model.Requests()[0]
	if wantWords(t, first.Text(), "package0/", "Be brief."); len(first.Body) > 9000 || strings.Contains(first.Text(), "node_modules/") {
		t.Errorf("the first request has %d bytes: %s", len(first.Body), first.Text())
	}
}
