//go:build unix

package api

import (
	"slices"
	"sync"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/front/window/wire"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/model/models"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
)

// screen stands in for the native window, and keeps what it is sent.
type screen struct {
	Desktop

	mu       sync.Mutex
	batches  []Batch
	emitted  []string
	notified []string
}

func (s *screen) Emit(name string, payload any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emitted = append(s.emitted, name)
	if batch, ok := payload.(Batch); ok {
		s.batches = append(s.batches, batch)
	}
}

func (s *screen) Notify(_, title, _ string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notified = append(s.notified, title)
	return nil
}

func (s *screen) until(t *testing.T, holds func() bool) {
	t.Helper()
	locked := func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return holds()
	}
	for deadline := time.Now().Add(time.Minute); !locked(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

// standing waits for a batch in which a run has this standing.
func (s *screen) standing(t *testing.T, want run.Standing) (found run.Summary) {
	t.Helper()
	s.until(t, func() bool {
		for _, batch := range s.batches {
			if at := slices.IndexFunc(batch.Runs, func(r run.Summary) bool { return r.Standing == want }); at >= 0 {
				found = batch.Runs[at]
			}
		}
		return found.Run != ""
	})
	return found
}

func open(t *testing.T, steps ...scripted.Step) (*Session, *screen, filetest.Dir) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("LOOPAGENT_HOME", t.TempDir())
	t.Setenv("SHELL", "/bin/sh")
	window, dir := &screen{}, filetest.New(t, nil)
	session := NewSession(window)
	session.Start(dir.At(""))
	t.Cleanup(func() { filetest.Must(t, session.Close()) })
	model := config.Model{Name: "m", Provider: "custom", BaseURL: scripted.Start(t, steps...).URL + "/v1", Model: "scripted"}
	filetest.Must(t, NewModels(session).Save(models.Draft{Model: model}))
	return session, window, dir
}

func TestARunIsStartedAnsweredShownAndUndoneThroughTheBoundMethods(t *testing.T) {
	session, window, dir := open(t, scripted.Call("file_write", map[string]any{"filePath": "a", "content": "x"}))
	runs := NewRuns(session)
	_, err := runs.SetChecks([]string{"test -e a"})
	filetest.Must(t, err)
	started, err := runs.Say("", engine.Message{Text: "Write a."}, supervisor.Options{}, false)
	filetest.Must(t, err)

	waiting := window.standing(t, run.Waiting)
	if going, _ := runs.Going(); len(going.Runs) != 1 || NewWorkbench(session).Open("") == nil || runs.Delete(started.Conversation) == nil {
		t.Errorf("with %v going, the window must keep its workspace and the conversation", going)
	}
	steered, err := runs.Say(started.Conversation, engine.Message{Text: "Be quick."}, supervisor.Options{}, false)
	if err != nil || steered.Run != started.Run {
		t.Errorf("a message during the run gave %v, %v", steered.Run, err)
	}
	filetest.Must(t, runs.Answer(waiting.Run, waiting.Request.Seq, control.Answer{Choice: "once"}))
	ended := window.standing(t, "verified")
	filetest.Holds(t, dir.At("a"), "x")

	var pushed []wire.Line
	window.until(t, func() bool {
		for _, batch := range window.batches {
			pushed = append(pushed, batch.Lines...)
		}
		return true
	})
	fetched, err := runs.CatchUp(started.Conversation, 0)
	filetest.Must(t, err)
	if a, b := llm.JSON([]any{pushed, ended}), llm.JSON([]any{fetched.Lines, fetched.Runs[0]}); string(a) != string(b) {
		t.Errorf("a page that listened has\n%s\nand one that reloaded has\n%s", a, b)
	}
	_, err = runs.Restore(engine.Restore{Run: started.Run})
	filetest.Must(t, err)
	window.standing(t, run.Undone)
}

func TestAnEndingReachesTheDesktopInThePagesLanguageOnlyWhileThePersonIsAway(t *testing.T) {
	session, window, _ := open(t, scripted.Say("Done."), scripted.Refuse(400, "no"))
	workbench, runs := NewWorkbench(session), NewRuns(session)
	_, err := workbench.SetLanguage("zh-CN")
	filetest.Must(t, err)
	for _, standing := range []run.Standing{"done", "failed"} {
		workbench.SetAway(standing == "failed")
		_, err = runs.Say("", engine.Message{Text: "Go."}, supervisor.Options{}, false)
		filetest.Must(t, err)
		window.standing(t, standing)
		window.until(t, func() bool { return slices.Contains(window.emitted, "notifications:changed") })
	}
	window.until(t, func() bool { return len(window.notified) > 0 })
	if history, _ := workbench.Notifications(); len(history) != 2 || !slices.Equal(window.notified, []string{"失败"}) {
		t.Errorf("the history has %v, and the desktop got %v", history, window.notified)
	}
}

func TestBadInputToABoundMethodIsAnErrorWithACode(t *testing.T) {
	session, _, _ := open(t)
	runs := NewRuns(session)
	say := func(conversation, text string, options supervisor.Options) error {
		_, err := runs.Say(conversation, engine.Message{Text: text}, options, false)
		return err
	}
	_, noRun := runs.Report("nope")
	for code, err := range map[string]error{
		"message.empty":     say("", " ", supervisor.Options{}),
		"options.steps":     say("", "Go.", supervisor.Options{MaxSteps: new(0)}),
		"conversation.gone": say("../nope", "Go.", supervisor.Options{}),
		"run.ended":         runs.Cancel("nope"),
		"history.noRun":     noRun,
		"files.outside":     NewFiles(session).Create("../x", false),
	} {
		if got := phrase.Of(err).Code; got != code {
			t.Errorf("%v has the code %q, want %q", err, got, code)
		}
	}
}
