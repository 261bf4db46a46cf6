//go:build unix

package supervisor_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/loop"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
)

const nightly = "nightly"

func (w *world) saveLoop(change func(*supervisor.LoopForm), checks ...string) loop.Loop {
	w.t.Helper()
	form := supervisor.LoopForm{Name: nightly, Goal: "Keep it green.", Trigger: loop.Trigger{Every: 3600}, Options: w.spec(checks...).Options}
	change(&form)
	saved, _, err := w.SaveLoop(w.t.Context(), w.ws, form)
	must(w.t, err)
	return saved
}

func asItIs(*supervisor.LoopForm) {}

// sleep makes a loop older, as if the machine had slept.
func (w *world) sleep(l loop.Loop, hours int) {
	w.sql(fmt.Sprintf("UPDATE firings SET due = due - %[1]d WHERE due > 0; UPDATE loops SET data = json_set(data, '$.since', json_extract(data, '$.since') - %[1]d) WHERE id = '%s'",
		(time.Duration(hours) * time.Hour).Milliseconds(), l.ID))
}

func (w *world) tick() {
	w.t.Helper()
	must(w.t, w.Tick(w.t.Context(), "", 0))
	w.AwaitAll(w.t.Context())
}

func (w *world) fire() supervisor.LogEntry {
	w.t.Helper()
	started, err := w.FireLoop(w.ws, nightly)
	must(w.t, err)
	w.Await(started)
	return w.loopState().Log[0]
}

func (w *world) loopState() supervisor.LoopState {
	w.t.Helper()
	states, err := w.Loops(w.ws, 100)
	must(w.t, err)
	return states[0]
}

func (w *world) wantLog(want string) {
	w.t.Helper()
	var got []string
	for _, entry := range slices.Backward(w.loopState().Log) {
		got = append(got, strings.TrimSuffix(string(entry.Outcome)+":"+string(entry.Status), ":"))
	}
	if strings.Join(got, " ") != want {
		w.t.Errorf("the log is %v, want %s", got, want)
	}
}

func TestMissedTimesBecomeOneFiringAlsoAmongManyPrograms(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell("touch made"))
	l := w.saveLoop(asItIs)
	w.tick()
	w.sleep(l, 5)
	var programs sync.WaitGroup
	for _, program := range []*world{w, w.twin(), w.twin()} {
		programs.Go(program.tick)
	}
	programs.Wait()
	w.tick()
	w.wantLog("ran:done")
	wantWords(t, w.model.Requests()[0].Text(), `"nightly"`, "times missed since")
	if runs, _ := w.List(w.ws); len(runs) > 0 || w.read("made") != absent || w.group(w.loopState().Log[0].Run) != supervisor.ReadyToLand {
		t.Error("the firing is among the person's runs, worked in the workspace, or is not ready to land")
	}
}

func TestATimeThatComesDuringAFiringIsSkippedWithItsReason(t *testing.T) {
	w := newWorld(t, nil, gated("true"))
	l := w.saveLoop(asItIs)
	started, err := w.FireLoop(w.ws, nightly)
	must(t, err)
	dir := w.summary(started).Checkout
	began(t, dir)
	w.sleep(l, 1)
	w.twin().tick()
	filetest.Dir(dir).Write(t, map[string]string{"go": ""})
	w.Await(started)
	w.wantLog("ran:done skipped")
	wantWords(t, w.loopState().Log[0].Reason, started, "is not over")
}

func TestAGreenProjectCostsNoTokensAndARedOneIsMendedAndLanded(t *testing.T) {
	w := newWorld(t, calculator("+"), mend())
	w.saveLoop(func(form *supervisor.LoopForm) { form.IfFailing, form.Land = true, true }, unittest)
	if entry := w.fire(); !entry.Green || len(w.model.Requests())+len(w.Notifications()) > 0 {
		t.Errorf("on a green project: %+v", entry)
	}
	w.wantNoWorktrees()
	w.write(calculator("-"))
	if entry := w.fire(); entry.Summary.Standing != run.Landed {
		t.Errorf("on a red one: %+v", entry)
	}
	wantWords(t, w.model.Requests()[0].Text(), "test_add", "AssertionError")
	wantWords(t, w.read("calc.py"), "a + b")
	w.wantLog("skipped ran:verified")
}

func TestALandingWaitsForThePersonsRunToEnd(t *testing.T) {
	w := newWorld(t, nil, gated("true"))
	_, wait := w.attend()
	began(t, w.dir)
	other := w.twin(scripted.Shell("touch made"))
	other.saveLoop(func(form *supervisor.LoopForm) { form.Land = true }, "true")
	other.fire()
	w.write(map[string]string{"go": ""})
	wait()
	w.wantFiles(map[string]string{"made": absent})
	other.tick()
	w.wantFiles(map[string]string{"made": ""})
}

func TestOnlyOtherPeoplesChangesToTheWatchedFilesFireALoop(t *testing.T) {
	w := newWorld(t, map[string]string{"docs/a.md": "one", ".gitignore": "*.tmp"})
	w.model.Then(scripted.Func(func(request scripted.Request) scripted.Step {
		if len(request.Get(`messages.#(role=="assistant")#`).Array()) == 0 {
			return scripted.Shell("echo entry >> docs/index.md")
		}
		return scripted.Say("Done.")
	}))
	w.saveLoop(func(form *supervisor.LoopForm) { form.Trigger = loop.Trigger{OnChange: []string{"docs/"}} }, "true")
	w.write(map[string]string{"other": "", "docs/x.tmp": "", "docs/a.md": "one"})
	w.tick()
	w.write(map[string]string{"docs/a.md": "two"})
	must(t, w.Tick(t.Context(), "", time.Hour)) // they are not still yet
	w.wantLog("")
	w.tick()
	wantWords(t, w.model.Requests()[0].Text(), "These files changed: docs/a.md.")
	fired := w.loopState().Log[0].Run
	w.land(supervisor.Landing{Run: fired})
	w.tick()
	w.restore(engine.Restore{Run: fired})
	w.tick()
	w.wantLog("ran:verified")
	w.shell("rm docs/a.md")
	w.tick()
	w.wantLog("ran:verified ran:verified")
}

func TestThreeFailuresInARowDisableALoopAndEachHearsOfTheLast(t *testing.T) {
	w := newWorld(t, nil)
	w.model.Then(scripted.Say("The mirror is out of reach."))
	l := w.saveLoop(asItIs, "false")
	for range 4 {
		w.sleep(l, 1)
		w.tick()
	}
	w.wantLog("ran:failed ran:failed ran:failed")
	w.wantNoWorktrees()
	wantWords(t, w.lastRequest(), "ended as failed", "Its model's last words:\nThe mirror is out of reach.")
	wantWords(t, w.Notifications()[0].Title.Text+w.loopState().Loop.Orders.Why.Text, "nightly is off", "3 firings in a row")
	must(t, w.EnableLoop(t.Context(), w.ws, nightly, true))
	if w.fire(); !w.loopState().Loop.Enabled {
		t.Error("the failures from before it was enabled still count")
	}
}

func TestALoopThatCannotStartSaysWhyAndIsDisabledToo(t *testing.T) {
	w := newWorld(t, nil)
	w.saveLoop(asItIs)
	w.shell("git init -q .")
	for range loop.MaxFailures {
		wantWords(t, w.fire().Reason, "could not start", "no commit yet")
	}
	if w.loopState().Loop.Enabled {
		t.Error("it is still enabled")
	}
}

func TestARebaseHoldsALoopAndItsLandingBackAndCountsAsNoFailure(t *testing.T) {
	w := newWorld(t, map[string]string{"a": ""}, scripted.Shell("touch made"), scripted.Say("Done.").Held("rebasing"))
	w.shell(commitAll)
	w.saveLoop(func(form *supervisor.LoopForm) { form.Land, form.Trigger = true, loop.Trigger{OnChange: []string{"a"}} }, "true")
	w.shell("mkdir .git/rebase-merge; echo x > a")
	w.tick()
	w.wantLog("")
	for range loop.MaxFailures {
		wantWords(t, w.fire().Reason, "middle of a rebase")
	}
	w.shell("rmdir .git/rebase-merge")
	must(t, w.Tick(t.Context(), "", 0))
	until(t, func() bool { return len(w.model.Requests()) == 2 })
	w.shell("mkdir .git/rebase-merge")
	w.model.Release("rebasing")
	w.AwaitAll(t.Context())
	_, err := w.Land(t.Context(), w.ws, supervisor.Landing{Run: w.loopState().Log[0].Run})
	wantWords(t, fmt.Sprint(err), "middle of a rebase")
	w.tick()
	w.wantFiles(map[string]string{"made": absent})
	w.shell("rmdir .git/rebase-merge")
	w.tick()
	w.wantFiles(map[string]string{"made": ""})
}

func TestUnlandedFiringsDoNotPileUp(t *testing.T) {
	w := newWorld(t, nil)
	w.saveLoop(asItIs)
	for range loop.MaxWaiting {
		w.model.Add(scripted.Shell("touch made"), scripted.Say("Done."))
		w.fire()
	}
	wantWords(t, w.fire().Reason, "5 earlier firings wait")
	_, err := w.Discard(w.ws, w.loopState().Log[1].Run)
	must(t, err)
	if entry := w.fire(); entry.Outcome != loop.Ran {
		t.Errorf("with room again: %+v", entry)
	}
}

func TestALoopKeepsItsDailyBudget(t *testing.T) {
	w := newWorld(t, nil)
	must(t, w.Home.Config.Update(func(c *config.Config) error {
		c.Models.Saved = []config.Model{{Name: "dear", Provider: "custom", BaseURL: w.model.URL + "/v1", Model: "m", Price: &config.Price{Input: 1e6, Output: 1e6}}}
		return nil
	}))
	w.settings.Model = event.Model{Name: "dear"}
	w.model.Then(scripted.Shell("date +%N >> log"))
	l := w.saveLoop(func(form *supervisor.LoopForm) { form.DailyCost = 0.5 })
	wantWords(t, w.fire().Reason, "The budget of $0.5 is spent")
	wantWords(t, w.fire().Reason, "Today's budget of $0.5")
	w.saveLoop(func(form *supervisor.LoopForm) { form.ID, form.DailyRuns = l.ID, 1 })
	wantWords(t, w.fire().Reason, "Today's budget of 1 runs")
}

func TestAFiringWhoseProgramEndedGoesOnInTheNext(t *testing.T) {
	w := newWorld(t, nil, gated("true"), scripted.Shell("touch made"))
	l := w.saveLoop(asItIs)
	home, err := host.OpenAt(w.Home.Dir)
	must(t, err)
	first := supervisor.New(home)
	started, err := first.FireLoop(w.ws, nightly)
	must(t, err)
	began(t, w.summary(started).Checkout)
	must(t, first.Close())
	w.tick()
	w.wantLog("ran:done")
	filetest.Holds(t, w.summary(started).Checkout+"/made", "")

	w.sql(fmt.Sprintf("INSERT INTO firings VALUES ('%s', -5, 5, 'going', 'never', '{}')", l.ID))
	w.tick()
	wantWords(t, w.loopState().Log[0].Reason, "before the run had started")
}

func TestALoopKeepsThePathThatItWasMadeWithAlsoForItsLanding(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell("touch made"))
	tools, short := filetest.New(t, nil), os.Getenv("PATH")
	must(t, os.WriteFile(tools.At("mytest"), []byte("#!/bin/sh\n"), 0o755))
	t.Setenv("PATH", tools.At("")+":"+short)
	w.saveLoop(func(form *supervisor.LoopForm) { form.Land = true }, "mytest")
	t.Setenv("PATH", short)
	w.fire()
	w.wantFiles(map[string]string{"made": ""})
}

func TestNoRunCanMakeChangeOrFireALoop(t *testing.T) {
	w := newWorld(t, nil)
	w.saveLoop(asItIs)
	w.run()
	for _, command := range []string{"loopagent loops add x --every 1s goal", "env loopagent-cli --dir . loops install"} {
		w.wantDecision(command, "deny")
	}
	w.wantDecision("loopagent loops list", "ask")
	t.Setenv("LOOPAGENT_JOB", "program:1:"+w.summary("").Run)
	_, _, saving := w.SaveLoop(t.Context(), w.ws, supervisor.LoopForm{})
	_, firing := w.FireLoop(w.ws, nightly)
	for _, err := range []error{saving, firing, w.RemoveLoop(w.ws, nightly), w.EnableLoop(t.Context(), w.ws, nightly, false)} {
		wantWords(t, fmt.Sprint(err), "only you")
	}
}

func TestALoopThatCouldNotWorkIsRefused(t *testing.T) {
	w := newWorld(t, nil)
	w.saveLoop(asItIs)
	for words, change := range map[string]func(*supervisor.LoopForm){
		"already":       func(form *supervisor.LoopForm) { form.Name = nightly },
		"one line":      func(form *supervisor.LoopForm) { form.Name = "a\nb" },
		"goal is empty": func(form *supervisor.LoopForm) { form.Goal = " " },
		"needs a check": func(form *supervisor.LoopForm) { form.Land = true },
		"negative":      func(form *supervisor.LoopForm) { form.DailyCost = -1 },
		"valid glob":    func(form *supervisor.LoopForm) { form.Trigger = loop.Trigger{OnChange: []string{"{a"}} },
		"nobody":        func(form *supervisor.LoopForm) { form.Options.Model = &event.Model{Name: "nobody"} },
	} {
		form := supervisor.LoopForm{Name: "other", Goal: "Do it.", Trigger: loop.Trigger{Every: 60}, Options: w.spec().Options}
		change(&form)
		_, _, err := w.SaveLoop(t.Context(), w.ws, form)
		wantWords(t, fmt.Sprint(err), words)
	}
	if states, _ := w.Loops(w.ws, 0); len(states) != 1 {
		t.Errorf("there are %d loops", len(states))
	}
}
