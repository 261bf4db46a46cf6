//go:build unix

package supervisor_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"loopagent/backend/engine"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/policy"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// faulty calls hook just before and just after each append, with a number that counts those moments from 0.
type faulty struct {
	ledger.Journal
	mu     sync.Mutex
	moment int
	hook   func(moment int) error
}

func (f *faulty) Append(workspace string, header event.Header, body event.Body) (journal.Appended, error) {
	f.mu.Lock() // a run and its sub-agent append side by side
	defer f.mu.Unlock()
	f.moment += 2
	if err := f.hook(f.moment - 2); err != nil {
		return journal.Appended{}, err
	}
	e, err := f.Journal.Append(workspace, header, body)
	_ = f.hook(f.moment - 1)
	return e, err
}

// eventful is a run with a read beside a sub-agent, a write, a lingering process, a command that must not repeat, and a changed test.
// The model goes by how many replies it finds in the request, so a repeated request gets the same answer.
func eventful(t *testing.T) *world {
	steps := []scripted.Step{
		read("test.sh").And("delegate", map[string]any{"task": "Look."}),
		write("test.sh", "true # changed\n").And("command_execute", map[string]any{"command": "sleep 600 & echo $! > pid; printf x >> charged"}),
	}
	w := newWorld(t, map[string]string{"test.sh": "true\n"})
	w.model.Then(scripted.Func(func(request scripted.Request) scripted.Step {
		replies := len(request.Get(`messages.#(role=="assistant")#`).Array())
		if strings.Contains(request.Text(), "You are a sub-agent") {
			return []scripted.Step{read("test.sh"), scripted.Say("Seen.")}[replies]
		}
		return append(steps, scripted.Say("Done."))[min(replies, len(steps))]
	}))
	return w
}

// wantRecovery resumes, and demands the end of an undisturbed run, a command run at most once, and a whole undo.
func wantRecovery(t *testing.T, w *world) {
	t.Helper()
	until(t, func() bool { // a child that was forked just before the kill holds the leases until it starts its program
		state, _ := w.Find(w.ws, "")
		return state.Status != event.Running
	})
	if state, err := w.Find(w.ws, ""); err != nil {
		w.wantFiles(map[string]string{"test.sh": "true\n", "charged": absent}) // no run was made
		return
	} else if state.Resumable {
		wantStatus(t, w.resume(supervisor.Resumption{}), event.Verified)
	}
	w.wantFiles(map[string]string{"test.sh": "true # changed\n"})
	requests := w.model.Requests()
	if charged := w.read("charged"); charged != "x" && (charged == "xx" || !strings.Contains(requests[len(requests)-1].Text(), "outcome is unknown")) {
		t.Errorf("the command left %q, and the model was not told that its outcome is unknown", charged)
	}
	wantOneChild(t, w)
	w.Home.Procs.Close()
	if pid, err := strconv.Atoi(strings.TrimSpace(w.read("pid"))); err == nil {
		until(t, func() bool {
			status, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
			return err != nil || strings.HasPrefix(string(status), "Z")
		})
	}
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"test.sh": "true\n", "charged": absent, "pid": absent})
}

// wantOneChild demands that the sub-agent went on from where it was, and that each of its tokens counts once.
func wantOneChild(t *testing.T, w *world) {
	t.Helper()
	parent := w.summary("")
	events, err := w.Home.Journal.Read(parent.Conversation, 0)
	must(t, err)
	tokens, children := 0, map[string]bool{}
	for _, e := range events {
		switch body := e.Body.(type) {
		case event.ModelReplied:
			tokens += body.Spent.Usage.Input
		case event.ChildStarted:
			children[body.Child] = true
		}
	}
	for id := range children {
		if child := w.summary(id); child.Status == event.Done && child.Steps == 2 {
			tokens += child.Usage.Input
		}
	}
	if len(children) != 1 || parent.Usage.Input != tokens {
		t.Errorf("the run had %d sub-agents and counts %d tokens, want one and %d", len(children), parent.Usage.Input, tokens)
	}
}

// victim is a second program that makes a run in the world, and kills itself at a moment.
func (w *world) victim(moment string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^TestVictim$")
	cmd.Env = append(os.Environ(), "LOOPAGENT_TEST_VICTIM="+strings.Join([]string{w.dir, w.Home.Dir, w.model.URL, moment}, "\n"))
	return cmd
}

// TestVictim is that program.
func TestVictim(t *testing.T) {
	given := strings.Split(os.Getenv("LOOPAGENT_TEST_VICTIM"), "\n")
	if len(given) != 4 {
		t.Skip("it runs as a child of another test")
	}
	w := &world{t: t, dir: given[0]}
	w.open(given[1])
	w.settings = w.Home.DefaultSettings()
	w.settings.Approve, w.settings.Model = policy.ModeAll, modelAt(given[2])
	w.dieAt(given[3])
	wantStatus(t, w.run("sh test.sh"), event.Verified)
}

func TestARunSurvivesAKillAroundEveryAppend(t *testing.T) {
	moment := 0
	for killed := true; killed && !t.Failed(); moment++ {
		t.Run(fmt.Sprint("moment ", moment), func(t *testing.T) {
			w := eventful(t)
			victim := w.victim(strconv.Itoa(moment))
			output, err := victim.CombinedOutput()
			if killed = err != nil; killed && victim.ProcessState.ExitCode() != -1 {
				t.Fatalf("the run failed by itself: %s", output)
			}
			wantRecovery(t, w)
		})
	}
	if moment < 40 {
		t.Errorf("the run had only %d moments", moment)
	}
}

func TestAFullDiskAtAnyAppendStopsTheRunCleanly(t *testing.T) {
	for moment, stopped := 2, true; stopped && !t.Failed(); moment += 2 {
		for _, lasting := range []bool{true, false} {
			t.Run(fmt.Sprint("moment ", moment, " lasting ", lasting), func(t *testing.T) {
				w := eventful(t)
				sound := w.ws.Main.Engine.Book.Journal
				w.ws.Main.Engine.Book.Journal = &faulty{Journal: sound, hook: func(now int) error {
					if now == moment || (lasting && now > moment) {
						return syscall.ENOSPC
					}
					return nil
				}}
				result := w.run("sh test.sh")
				if stopped = result.Status != event.Verified; stopped {
					wantStatus(t, result, event.Stopped, "no space left")
				}
				if last := w.events[len(w.events)-1]; last.Type != "run_finished" {
					t.Errorf("the last event is %s", last.Type)
				}
				w.ws.Main.Engine.Book.Journal = sound
				wantRecovery(t, w)
			})
		}
	}
}

func TestOnlyTheLatestUnfinishedRunCanBeResumed(t *testing.T) {
	w := newWorld(t, nil)
	_, none := w.Resume(w.ws, supervisor.Resumption{})
	w.run()
	_, done := w.Resume(w.ws, supervisor.Resumption{})
	_, unknown := w.Resume(w.ws, supervisor.Resumption{Run: "nope"})
	wantWords(t, fmt.Sprint(errors.Join(none, done, unknown)), "no runs yet", "nothing to resume", `no run "nope"`)
	wantStatus(t, w.run(), event.Done) // none of those kept the lock
}
