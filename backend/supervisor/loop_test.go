//go:build unix

package supervisor_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/plan"
	"loopagent/backend/engine"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
)

func TestCirclesAreNudgedAndThenStopped(t *testing.T) {
	for name, cycle := range map[string][]scripted.Step{
		"one failing call":     {scripted.Shell("cat missing")},
		"two failing calls":    {scripted.Shell("cat missing"), read("missing")},
		"one idle read":        {read("a.txt")},
		"three idle calls":     {read("a.txt"), scripted.Shell("ls"), call("file_list", `{}`)},
		"edits back and forth": {edit("a.txt", "one", "two"), scripted.Shell("false"), edit("a.txt", "two", "one"), scripted.Shell("false")},
		"one edit that grows":  {edit("a.txt", "one", "one more")},
		"a passing suite":      {scripted.Shell("echo ok 3 tests in 0.$$s")},
		"an unknown tool":      {call("teleport", `{}`)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"a.txt": "one\n"}, slices.Repeat(cycle, 20)...)
			wantStatus(t, w.run(), event.Stopped, "circles")
			requests := w.model.Requests()
			if len(requests) > 7*len(cycle) {
				t.Errorf("it took %d requests to stop", len(requests))
			}
			wantWords(t, requests[len(requests)-1].Text(), "or call give_up")
		})
	}
}

func TestHonestRepetitionGoesOn(t *testing.T) {
	var steps []scripted.Step
	for n := range 8 {
		steps = append(steps, write("value", fmt.Sprint(n)), scripted.Shell("grep -q 7 value"), read("same.txt"))
	}
	for n := range 8 {
		steps = append(steps, scripted.Shell(fmt.Sprintf("echo %d", n)), read("same.txt"))
	}
	w := newWorld(t, map[string]string{"same.txt": "same"}, steps...)
	wantStatus(t, w.run(), event.Done)
	if notes := bodies[event.Noted](w); len(notes) > 0 {
		t.Errorf("it was nudged: %v", notes)
	}
}

func TestAFailingCallRunsFourTimesAndAPermissionErrorOnce(t *testing.T) {
	for output, want := range map[string]string{"oops": "xxxx", "Permission denied": "x"} {
		w := newWorld(t, map[string]string{".gitignore": "*.log\n"})
		w.model.Then(scripted.Shell("printf x >> tries.log; echo " + output + "; exit 1"))
		wantStatus(t, w.run(), event.Stopped)
		w.wantFiles(map[string]string{"tries.log": want})
	}
}

func TestEachBudgetStopsARunThatCanThenGoOn(t *testing.T) {
	for budget, set := range map[string]func(*world){
		"steps": func(w *world) { w.settings.MaxSteps = 2 },
		"time": func(w *world) {
			w.settings.MaxSeconds = 0.05
			w.model.Add(scripted.Shell("sleep 600"))
		},
		"cost": func(w *world) {
			priced := config.Model{Name: "priced", Provider: "custom", BaseURL: w.model.URL + "/v1", Model: "scripted", Price: &config.Price{Input: 1000, Output: 1000}}
			must(t, w.Home.Config.Update(func(c *config.Config) error {
				c.Models.Saved = []config.Model{priced}
				return nil
			}))
			w.settings.Model, w.settings.MaxCost = event.Model{Name: "priced"}, 0.01
		},
	} {
		t.Run(budget, func(t *testing.T) {
			w := newWorld(t, nil, scripted.Shell("echo 1"), scripted.Shell("echo 2"))
			set(w)
			result := w.run()
			if wantStatus(t, result, event.Stopped, "budget"); result.Budget != budget {
				t.Errorf("the budget is %q", result.Budget)
			}
			if budget == "steps" {
				wantStatus(t, w.resume(supervisor.Resumption{}), event.Done)
			}
		})
	}
}

func TestAFailedTaskHaltsThePlanUntilTheModelReplans(t *testing.T) {
	w := newWorld(t, nil,
		call("plan_update", `{"tasks": [{"task": "a", "status": "running"}, {"task": "b", "status": "pending"}]}`),
		call("plan_update", `{"tasks": [{"task": "a", "status": "failed"}, {"task": "b", "status": "running"}]}`),
		write("early", "x"),
		call("plan_update", `{"tasks": [{"task": "a", "status": "failed"}, {"task": "c", "status": "running"}]}`),
		write("late", "x"))
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.news(3), "halted", `"a"`)
	w.wantFiles(map[string]string{"early": absent, "late": "x"})
}

func TestGivingUpOrIgnoringAFailedTaskFailsTheRun(t *testing.T) {
	wantStatus(t, newWorld(t, nil, call("give_up", `{"reason": "no network"}`)).run("true"), event.Failed, "no network")
	wantStatus(t, newWorld(t, nil, call("plan_update", `{"tasks": [{"task": "a", "status": "failed"}]}`)).run(), event.Failed, "replan")
}

func TestPlanModeOnlyReadsUntilItsPlanIsApproved(t *testing.T) {
	w := newWorld(t, nil, write("made", "x"), scripted.Shell("touch made"), scripted.Shell("echo seen"),
		call("plan_update", `{"tasks": [{"task": "theirs", "status": "pending"}]}`), scripted.Say("So."), write("made", "y"))
	w.settings.Plan = true
	wantStatus(t, w.run("test -e made"), event.Review, "plan")
	wantWords(t, w.news(3), "seen")
	w.wantFiles(map[string]string{"made": absent})
	wantStatus(t, w.resume(supervisor.Resumption{Plan: []plan.Task{{Task: "mine"}}}), event.Verified)
	wantWords(t, w.news(5), "approved", "mine")
}

func TestAQuestionWithNobodyThereWaitsForAnAnswer(t *testing.T) {
	w := newWorld(t, nil, call("ask_user", `{"question": "Which port?"}`))
	wantStatus(t, w.run(), event.Review, "Which port?")
	wantStatus(t, w.resume(supervisor.Resumption{Answer: "8080"}), event.Done)
	wantWords(t, w.news(1), "8080")
}

func TestAMessageDuringTheLastReplyIsStillHeard(t *testing.T) {
	w := newWorld(t, nil, scripted.Say("Finished.").Held("reply"))
	id, wait := w.attend()
	until(t, func() bool { return len(w.model.Requests()) == 1 })
	must(t, w.Steer(id, engine.Message{Text: "One more thing."}))
	w.model.Release("reply")
	wantStatus(t, wait(), event.Done)
	wantWords(t, w.news(1), "One more thing.")
	if err := w.Steer(id, engine.Message{Text: "Too late."}); !errors.Is(err, ledger.ErrEnded) {
		t.Errorf("steering an ended run gave %v", err)
	}
}

func TestPauseLetsTheCommandFinishAndKeepsTheNextCall(t *testing.T) {
	first := scripted.Shell("touch began; until [ -e go ]; do sleep 0.01; done; printf x >> ran")
	w := newWorld(t, nil, first.And("file_write", map[string]any{"filePath": "next", "content": "x"}))
	id, wait := w.attend()
	until(t, func() bool { return w.read("began") != absent })
	must(t, w.Pause(id))
	w.write(map[string]string{"go": ""})
	wantStatus(t, wait(), event.Paused)
	w.wantFiles(map[string]string{"ran": "x", "next": absent})
	wantStatus(t, w.resume(supervisor.Resumption{}), event.Done)
	w.wantFiles(map[string]string{"ran": "x", "next": "x"})
}

func TestCancelEndsEveryProcessAndTheConversationGoesOn(t *testing.T) {
	w := newWorld(t, nil, call("command_execute", `{"command": "sleep 600", "background": true}`),
		scripted.Shell("touch began; sleep 600").And("file_list", nil))
	id, wait := w.attend()
	until(t, func() bool { return w.read("began") != absent })
	must(t, w.Cancel(id))
	wantStatus(t, wait(), event.Cancelled)
	until(t, func() bool { return len(w.Home.Procs.List()) == 0 })

	wantStatus(t, w.followUp(), event.Done) // the scripted model would refuse a call with no result
}

func TestASecondRunInTheWorkspaceIsRefusedByName(t *testing.T) {
	w := newWorld(t, nil, scripted.Say("Finished.").Held("reply"))
	id, _ := w.attend()
	_, err := w.Start(w.ws, w.spec())
	if !errors.Is(err, ledger.ErrBusy) {
		t.Fatalf("the second run gave %v", err)
	}
	wantWords(t, err.Error(), id, "Do the task.")
	if _, err := w.Restore(w.ws, engine.Restore{}); !errors.Is(err, ledger.ErrBusy) {
		t.Errorf("undo during a run gave %v", err)
	}
	w.model.Release("reply")
}

func TestAnEmptyOrCutReplyIsNoAnswer(t *testing.T) {
	w := newWorld(t, nil, scripted.Step{Text: "I will now", Cut: true}, scripted.Step{Reasoning: "hmm"}, write("a", "x"))
	wantStatus(t, w.run(), event.Done)
	w.wantFiles(map[string]string{"a": "x"})
}

func chapters(w *world, count int) {
	for n := range count {
		name := fmt.Sprintf("part%d.txt", n)
		w.write(map[string]string{name: strings.Repeat(name+" has some ordinary words in it\n", 150)})
		w.model.Add(read(name))
	}
}

func TestCompactionKeepsGoalPlanChecksAndRulesWordForWord(t *testing.T) {
	for name, summary := range map[string]scripted.Step{"by the model": scripted.Say("Notes."), "with no model": scripted.Refuse(400, "no summaries here")} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"AGENTS.md": "Indent with three spaces."},
				call("plan_update", `{"tasks": [{"task": "Survey every chapter", "status": "running"}]}`))
			chapters(w, 25)
			w.model.Summarise(summary)
			w.settings.Model.ContextWindow = 12_000
			wantStatus(t, w.run("test -e part0.txt"), event.Verified)
			requests := w.model.Requests()
			wantWords(t, requests[len(requests)-1].Text(), "Do the task.", "Survey every chapter", "test -e part0.txt", "three spaces", "part24.txt has")
			for _, request := range slices.Concat(requests, w.model.Summaries()) {
				if len(request.Body) > 12_000*4 {
					t.Fatalf("a request of %d bytes overflows the window", len(request.Body))
				}
			}
		})
	}
}

func TestOneStepLargerThanTheWindowIsCutDown(t *testing.T) {
	step := read("part0.txt")
	for n := 1; n < 12; n++ {
		step = step.And("file_read", map[string]any{"filePath": fmt.Sprintf("part%d.txt", n)})
	}
	w := newWorld(t, nil, step, scripted.Say("Done."))
	chapters(w, 12)
	w.settings.Model.ContextWindow = 12_000
	wantStatus(t, w.run(), event.Done)
	if second := w.model.Requests()[1]; len(second.Body) > 12_000*4 || !strings.Contains(second.Text(), "part11.txt has") {
		t.Errorf("the request after it has %d bytes", len(second.Body))
	}
}

func TestAServerThatAlwaysOverflowsEndsTheRunInPlainWords(t *testing.T) {
	w := newWorld(t, nil)
	chapters(w, 4)
	w.model.Then(scripted.Refuse(400, "prompt is too long"))
	wantStatus(t, w.run(), event.Failed, "do not fit")
	if requests := w.model.Requests(); len(requests[5].Body) >= len(requests[4].Body) {
		t.Error("the request after the overflow is no smaller")
	}
}

func TestTheOldestRunsOfAConversationBecomeASummary(t *testing.T) {
	w := newWorld(t, nil)
	must(t, w.Home.Config.Update(func(c *config.Config) error {
		c.Agent.MaxRounds, c.Agent.CompressRounds = 3, 2
		return nil
	}))
	for n := range 4 {
		w.model.Add(scripted.Say(fmt.Sprintf("answer-%d", n)))
		wantStatus(t, w.followUp(), event.Done)
	}
	wantWords(t, w.model.Requests()[2].Text(), "answer-0")
	last := w.model.Requests()[3].Text()
	if wantWords(t, last, scripted.Summary, "answer-2"); strings.Contains(last, "answer-1") {
		t.Error("the second run was not summarised")
	}
}
