//go:build unix

package supervisor_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/policy"
	"loopagent/backend/tool"
)

// gated is a command that says that it has begun, and ends when the test lets it.
func gated(then string) scripted.Step {
	return scripted.Shell("touch began; until [ -e go ]; do sleep 0.01; done; " + then)
}

func began(t testing.TB, dir string) {
	t.Helper()
	until(t, func() bool { return exists(filepath.Join(dir, "began")) })
}

// beside starts a run with a model of its own in a worktree, and returns that once it is copied.
func (w *world) beside(steps ...scripted.Step) (run.Summary, filetest.Dir, func() event.RunFinished) {
	spec := w.apart()
	spec.Options.Model = new(modelAt(scripted.Start(w.t, steps...).URL))
	opened, wait := w.begin(spec)
	began(w.t, opened.Checkout)
	return opened, filetest.Dir(opened.Checkout), wait
}

func TestRunsInTwoCheckoutsWorkAtOnceAndEachIsUndoneInItsOwn(t *testing.T) {
	for _, programs := range []int{1, 2} {
		w := newWorld(t, map[string]string{"a": "0"}, gated("printf main > a"))
		second := w
		if programs == 2 {
			second = w.twin()
		}
		side, other, waitSide := second.beside(gated("printf side > a"))
		_, waitMain := w.attend()
		began(t, w.dir)
		other.Write(t, map[string]string{"go": ""})
		wantStatus(t, waitSide(), event.Done)
		w.restore(engine.Restore{Run: side.Run})
		w.write(map[string]string{"go": ""})
		wantStatus(t, waitMain(), event.Done)
		filetest.Holds(t, other.At("a"), "0")
		w.wantFiles(map[string]string{"a": "main"})

		w.model.Add(write("b", "x"))
		spec := w.spec()
		spec.Conversation = side.Conversation
		wantStatus(t, w.complete(spec), event.Done)
		filetest.Holds(t, other.At("b"), "x")
	}
}

func TestTheDeathOfOneProgramLeavesARunInAnotherCheckoutAlone(t *testing.T) {
	w := newWorld(t, nil, gated("true"))
	side, other, waitSide := w.beside(gated("touch made"))
	victim := w.victim("never")
	must(t, victim.Start())
	began(t, w.dir)
	doomed := w.summary("")
	if err := w.Pause(doomed.Run); doomed.Status != event.Running || !strings.Contains(fmt.Sprint(err), "another program") {
		t.Errorf("the other program's run is %s, and pausing it gives %v", doomed.Status, err)
	}
	must(t, victim.Process.Kill())
	_ = victim.Wait()

	until(t, func() bool { return w.summary(doomed.Run).Status == event.Interrupted })
	wantStatus(t, w.run(), event.Done) // which settles the dead run
	if got := w.summary(side.Run).Status; got != event.Running {
		t.Errorf("its sibling is %s", got)
	}
	other.Write(t, map[string]string{"go": ""})
	wantStatus(t, waitSide(), event.Done)
	filetest.Holds(t, other.At("made"), "")
}

// panicky is a source of one tool, and panics at a chosen place.
type panicky string

func (p panicky) at(place string) {
	if string(p) == place {
		panic("oh no")
	}
}

func (p panicky) Open(context.Context, string) tool.Offer {
	p.at("open")
	return tool.Offer{Tools: []tool.Tool{p}}
}

func (panicky) Spec() llm.ToolSpec {
	return llm.ToolSpec{Name: "bomb", Schema: []byte(`{"type":"object"}`)}
}

func (p panicky) Prepare(context.Context, tool.Env, json.RawMessage) (*tool.Action, error) {
	p.at("prepare")
	return &tool.Action{Run: func(context.Context, tool.Gate) (tool.Result, error) {
		p.at("run")
		return tool.Result{}, nil
	}}, nil
}

func TestAPanicFailsItsRunAndNoOther(t *testing.T) {
	for _, place := range []string{"open", "prepare", "run", "journal"} {
		t.Run(place, func(t *testing.T) {
			w := newWorld(t, nil, call("bomb", `{}`))
			_, other, waitSide := w.beside(gated("true"))
			main := w.ws.Main.Engine
			sources, sound := main.Sources, main.Book.Journal
			main.Sources = append(slices.Clone(sources), panicky(place))
			main.Book.Journal = &faulty{Journal: sound, hook: func(moment int) error {
				if moment > 4 {
					panicky(place).at("journal")
				}
				return nil
			}}
			wantStatus(t, w.run(), event.Failed, "fault in Loop Agent", "oh no")

			main.Sources, main.Book.Journal = sources, sound
			wantStatus(t, w.run(), event.Done)
			other.Write(t, map[string]string{"go": ""})
			wantStatus(t, waitSide(), event.Done)
		})
	}
}

func TestAQuestionIsAnsweredBesideAChangingRunButNotInItsConversation(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "text"}, gated("true"))
	_, waitWriter := w.attend()
	began(t, w.dir)
	asker := w.twin(read("a"), scripted.Shell("touch made"), write("made", "x"), scripted.Say("It says text."))
	asker.settings.ReadOnly = true
	spec := asker.spec("false")
	spec.Continue = true
	if _, err := asker.Start(asker.ws, spec); !errors.Is(err, ledger.ErrBusy) {
		t.Errorf("a second run in the conversation gave %v", err)
	}
	wantStatus(t, asker.run("false"), event.Done)
	wantWords(t, asker.model.Requests()[3].Text(), "text", "read-only")
	w.write(map[string]string{"go": ""})
	wantStatus(t, waitWriter(), event.Done)
	w.wantFiles(map[string]string{"made": absent})
}

func TestWhoeverHearsThatARunEndedFindsItsLeasesFree(t *testing.T) {
	w := newWorld(t, nil)
	locks := filepath.Join(w.Home.Dir, "locks")
	var left []os.DirEntry
	book := w.ws.Main.Engine.Book
	book.Observer = spy{book.Observer, func(e event.Event) {
		if e.Type == "run_finished" {
			left, _ = os.ReadDir(locks)
		}
	}}
	wantStatus(t, w.run(), event.Done)
	if len(left) > 0 {
		t.Errorf("it still held %v", left)
	}
}

type spy struct {
	ledger.Observer
	hear func(event.Event)
}

func (s spy) Event(e event.Event, summary run.Summary) {
	s.hear(e)
	s.Observer.Event(e, summary)
}

func TestAReaderThatFallsBehindHoldsNoRunUpAndMissesNoEvent(t *testing.T) {
	w := newWorld(t, nil)
	for n := range 8 {
		step := call("file_list", `{}`)
		for i := range 80 {
			step = step.And("file_read", map[string]any{"filePath": fmt.Sprint("missing", n, "-", i)})
		}
		w.model.Add(step)
	}
	asleep := w.Subscribe()
	defer asleep.Close()
	wantStatus(t, w.run(), event.Done)
	var heard []event.Event
	_, err := asleep.Follow(t.Context(), w.summary("").Run, func(update supervisor.Update) {
		if update.Event != nil {
			heard = append(heard, *update.Event)
		}
	})
	must(t, err)
	sameEvent := func(a, b event.Event) bool { return a.Header == b.Header }
	if len(heard) < 1200 || !slices.EqualFunc(heard, w.events, sameEvent) {
		t.Errorf("it heard %d of %d events", len(heard), len(w.events))
	}
}

func TestAnAnswerToOneRequestNeverAnswersTheNext(t *testing.T) {
	same := map[string]any{"command": "mkdir second"}
	w := newWorld(t, nil, scripted.Shell("mkdir first").And("command_execute", same))
	w.settings.Approve = policy.ModeAsk
	id, _ := w.attend()
	nth[event.ApprovalRequested](w, 1)
	seq, yes := w.summary(id).Request.Seq, control.Answer{Choice: event.Once}
	must(t, w.Answer(id, seq, yes))
	nth[event.ApprovalRequested](w, 2)
	if err := w.Answer(id, seq, yes); err == nil || w.summary(id).Standing != run.Waiting {
		t.Errorf("a second click gave %v", err)
	}
}

func TestClosingAWorkspacePausesItsRunsAndTakesNoMore(t *testing.T) {
	w := newWorld(t, nil, gated("true"))
	_, wait := w.attend()
	began(t, w.dir)
	w.CloseWorkspace(w.ws)
	wantStatus(t, wait(), event.Paused)
	if _, err := w.Start(w.ws, w.spec()); err == nil {
		t.Error("a run started in a closed workspace")
	}
}
