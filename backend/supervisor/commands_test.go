package supervisor_test

import (
	"testing"

	"loopagent/backend/base/change"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

func TestEditsAllowedForARunSurviveAResumeAndCoverNoCommand(t *testing.T) {
	w := newWorld(t, nil, write("a", "1"), scripted.Shell("touch b"), write("c", "2"))
	w.settings.Approve = policy.ModeAsk
	id, wait := w.attend()
	w.answer(id, 1, control.Answer{Choice: event.Edits})
	if nth[event.ApprovalRequested](w, 2).Edit {
		t.Error("a command was offered as an edit")
	}
	must(t, w.Pause(id))
	wait()
	_, wait = w.follow(func() (run.Summary, error) {
		return w.Resume(w.ws, supervisor.Resumption{Run: id, Options: supervisor.Options{Attended: true}})
	})
	w.answer(id, 3, control.Answer{Choice: event.Once})
	wantStatus(t, wait(), event.Done)
	w.wantFiles(map[string]string{"a": "1", "b": "", "c": "2"})
}

func TestACommandRunsInItsFolderAndAJobIsAwaited(t *testing.T) {
	w := newWorld(t, map[string]string{"site/a": ""},
		call("command_execute", `{"command": "touch here", "cwd": "site"}`),
		call("command_execute", `{"command": "ls", "cwd": "site/a"}`),
		call("command_execute", `{"command": "echo port $((40+2)); read a; echo got $a; read b", "waitFor": "port \\d+"}`),
		call("job_control", `{"job": 1, "input": "x", "waitFor": "^got x$"}`))
	wantStatus(t, w.run(), event.Done)
	w.wantFiles(map[string]string{"site/a": "", "site/here": ""})
	wantWords(t, w.news(2), "is not a folder")
	wantWords(t, w.news(3), "port 42", "job 1")
	wantWords(t, w.news(4), "got x")
}

func TestARunThatOnlyReadsCanAskAToolchainWhichCannotWrite(t *testing.T) {
	if proc.SandboxName() == "" {
		t.Skip("this system has no sandbox")
	}
	files := map[string]string{"go.mod": "module example.com/m\n", "a.go": "package m\n"}
	w := newWorld(t, files, scripted.Shell("go list ./..."), scripted.Shell("go list -mod=mod ./..."))
	w.settings.ReadOnly, w.settings.Sandbox = true, true
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.news(1), "example.com/m")
	w.wantFiles(files)
}

func TestWhatPythonCachesIsNoChangeAndNeverStandsInForItsSource(t *testing.T) {
	t.Setenv("PYTHONDONTWRITEBYTECODE", "")
	files := map[string]string{"calc.py": "x = 1\n", "test_x.py": pythonTest("test_x", "calc.x == 1")}
	const unnoticed = "cp -p calc.py was; echo 'x = 2' > calc.py; touch -r was calc.py; rm was" // the same size and time
	w := newWorld(t, files, scripted.Shell("mkdir pkg; touch pkg/a.py; python3 -c 'import calc, pkg.a'"), scripted.Shell(unnoticed))
	wantStatus(t, w.run(unittest), event.Failed)
	for _, step := range bodies[event.ToolFinished](w) {
		if changed := change.Paths(change.Net(step.Changes)); len(changed) != 1 {
			t.Errorf("a step changed %q", changed)
		}
	}
	w.restore(engine.Restore{})
	if folder.Exists(w.at("pkg")) {
		t.Error("its cache kept a folder from being undone")
	}
}
