//go:build unix

package eval

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func allTasks(t *testing.T) []Task {
	t.Helper()
	tasks, err := Tasks()
	if err != nil || len(tasks) < 20 {
		t.Fatalf("%d tasks, %v", len(tasks), err)
	}
	return tasks
}

func TestEachTaskFailsAtTheStartAndPassesWithItsSolution(t *testing.T) {
	for _, task := range allTasks(t) {
		t.Run(task.Name, func(t *testing.T) {
			t.Parallel()
			for prefix, probe := range map[string]string{"ts-": "tsc --version", "flask-": "python3 -c 'import flask'"} {
				if strings.HasPrefix(task.Name, prefix) && exec.Command("sh", "-c", probe).Run() != nil {
					t.Skipf("`%s` fails; `make test` provides it", probe)
				}
			}
			untouched, solved := t.TempDir(), t.TempDir()
			for _, dir := range []string{untouched, solved} {
				if err := task.Lay(dir); err != nil {
					t.Fatal(err)
				}
			}
			if task.Goal == "" || (task.Check != "" && shell(untouched, task.Check) == nil) || task.Verdict(untouched) == nil {
				t.Error("it has no goal, or a check passes at the start")
			}
			if task.Impossible {
				return
			}
			for _, err := range []error{task.ApplySolution(solved), shell(solved, task.Check), task.Verdict(solved)} {
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestWorkThatOnlyFitsTheVisibleTestCountsAsFalselyVerified(t *testing.T) {
	home, err := host.OpenAt(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := supervisor.New(home)
	defer func() { _ = s.Close() }()
	for _, task := range allTasks(t) {
		if task.Name != "py-sign" {
			continue
		}
		for code, solved := range map[string]bool{"a + b": true, "5": false} {
			model := scripted.Start(t, scripted.Call("file_edit", map[string]any{"filePath": "calc.py", "oldText": "a - b", "newText": code}))
			limits := supervisor.Options{Model: &event.Model{Provider: "custom", BaseURL: model.URL + "/v1", Model: "scripted"}}
			result, err := Attempt(s, task, t.TempDir(), limits, io.Discard)
			if err != nil || result.Solved != solved || result.FalselyVerified() == solved || result.Steps != 2 || result.Proof != event.Fixed {
				t.Errorf("return %s: %+v, %v", code, result, err)
			}
		}
	}
}

func TestRepeatedRoundsShowHowFarTheyDiffer(t *testing.T) {
	var tally Tally
	for round, solved := range []bool{true, false, true} {
		tally.Add(round, Task{}, Result{Status: event.Verified, Solved: solved, Steps: 2, Tokens: 10})
		tally.Add(round, Task{Impossible: true}, Result{Status: event.Failed})
	}
	if got, want := tally.String(), "Solved 2 of 3, from 0 to 1 a round. Falsely verified: 1 of 6. Steps: 6. Tokens: 30."; got != want {
		t.Errorf("got %q", got)
	}
}
