package supervisor_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
)

// world is a real workspace, data folder and supervisor, with a scripted model.
type world struct {
	ws *host.Workspace
	*supervisor.Supervisor
	t        testing.TB
	dir      string
	model    *scripted.Server
	settings event.Settings

	mu     sync.Mutex
	events []event.Event
}

func newWorld(t testing.TB, files map[string]string, steps ...scripted.Step) *world {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	w := &world{t: t, dir: filetest.New(t, nil).At(""), model: scripted.Start(t, steps...)}
	w.write(files)
	w.open(t.TempDir())
	w.settings = w.Home.DefaultSettings()
	w.settings.Approve, w.settings.Model = policy.ModeAll, modelAt(w.model.URL)
	return w
}

func modelAt(url string) event.Model {
	return event.Model{Provider: "custom", BaseURL: url + "/v1", Model: "scripted", ContextWindow: 128_000}
}

func (w *world) open(data string) {
	w.t.Helper()
	home, err := host.OpenAt(data)
	must(w.t, err)
	opened := supervisor.New(home)
	w.Supervisor = opened
	w.ws, err = opened.OpenWorkspace(w.dir)
	must(w.t, err)
	w.t.Cleanup(func() { must(w.t, opened.Close()) })
}

// twin is a second program on the same data folder and workspace.
func (w *world) twin(steps ...scripted.Step) *world {
	other := &world{t: w.t, dir: w.dir, model: scripted.Start(w.t, steps...), settings: w.settings}
	other.open(w.Home.Dir)
	other.settings.Model = modelAt(other.model.URL)
	return other
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) write(files map[string]string) {
	w.t.Helper()
	for name, content := range files {
		path := filepath.Join(w.dir, name)
		must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(w.t, os.WriteFile(path, []byte(content), 0o644))
	}
}

const absent = "(absent)"

func (w *world) read(name string) string {
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		return absent
	}
	return string(data)
}

func (w *world) wantFiles(files map[string]string) {
	w.t.Helper()
	for name, want := range files {
		if got := w.read(name); got != want {
			w.t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func (w *world) spec(checks ...string) supervisor.Spec {
	s := w.settings
	return supervisor.Spec{Message: engine.Message{Text: "Do the task."}, Options: supervisor.Options{
		Checks: checks, Approve: new(string(s.Approve)), Plan: s.Plan, ReadOnly: s.ReadOnly, Model: &s.Model,
		MaxSteps: &s.MaxSteps, MaxSeconds: &s.MaxSeconds, MaxCost: &s.MaxCost,
	}}
}

// follow opens a run and records its events. It returns the run's first summary, and a function that waits for its end.
func (w *world) follow(open func() (run.Summary, error)) (run.Summary, func() event.RunFinished) {
	w.t.Helper()
	updates := w.Subscribe()
	opened, err := open()
	must(w.t, err)
	var ending event.RunFinished
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer updates.Close()
		_, _ = updates.Follow(w.t.Context(), opened.Run, func(update supervisor.Update) {
			if update.Event != nil {
				w.mu.Lock()
				defer w.mu.Unlock()
				w.events = append(w.events, *update.Event)
				ending, _ = update.Event.Body.(event.RunFinished)
			}
		})
	}()
	return opened, func() event.RunFinished {
		<-ended
		return ending
	}
}

func (w *world) begin(spec supervisor.Spec) (run.Summary, func() event.RunFinished) {
	w.t.Helper()
	return w.follow(func() (run.Summary, error) { return w.Start(w.ws, spec) })
}

func (w *world) complete(spec supervisor.Spec) event.RunFinished {
	w.t.Helper()
	_, wait := w.begin(spec)
	return wait()
}

func (w *world) run(checks ...string) event.RunFinished {
	w.t.Helper()
	return w.complete(w.spec(checks...))
}

// followUp adds a run to the latest conversation.
func (w *world) followUp(checks ...string) event.RunFinished {
	w.t.Helper()
	spec := w.spec(checks...)
	spec.Continue = true
	return w.complete(spec)
}

// attend starts a run with a person at hand, and returns its ID and the function that waits for its end.
func (w *world) attend(checks ...string) (string, func() event.RunFinished) {
	w.t.Helper()
	spec := w.spec(checks...)
	spec.Options.Attended = true
	opened, wait := w.begin(spec)
	return opened.Run, wait
}

func (w *world) resume(request supervisor.Resumption) event.RunFinished {
	w.t.Helper()
	_, wait := w.follow(func() (run.Summary, error) { return w.Resume(w.ws, request) })
	return wait()
}

// summary is that of a run, or of the latest.
func (w *world) summary(id string) run.Summary {
	w.t.Helper()
	found, err := w.Find(w.ws, id)
	must(w.t, err)
	return found
}

// answer waits for a run's nth approval, counting from 1, and answers it.
func (w *world) answer(id string, n int, answer control.Answer) {
	w.t.Helper()
	nth[event.ApprovalRequested](w, n)
	must(w.t, w.Answer(id, w.summary(id).Request.Seq, answer))
}

func bodies[B any](w *world) []B {
	w.mu.Lock()
	defer w.mu.Unlock()
	var found []B
	for _, e := range w.events {
		if body, ok := e.Body.(B); ok {
			found = append(found, body)
		}
	}
	return found
}

// nth waits for the nth event of a type, counting from 1.
func nth[B any](w *world, n int) B {
	w.t.Helper()
	until(w.t, func() bool { return len(bodies[B](w)) >= n })
	return bodies[B](w)[n-1]
}

func until(t testing.TB, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

func (w *world) news(request int) string { return w.model.Requests()[request].News() }

func wantStatus(t testing.TB, got event.RunFinished, status event.Status, words ...string) {
	t.Helper()
	if got.Status != status {
		t.Fatalf("the run ended as %s (%s), want %s", got.Status, got.Reason, status)
	}
	wantWords(t, got.Reason, words...)
}

func wantWords(t testing.TB, text string, words ...string) {
	t.Helper()
	if at := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(text, word) }); at >= 0 {
		t.Errorf("%q is not in %q", words[at], text)
	}
}

func call(tool, arguments string) scripted.Step {
	var args map[string]any
	if err := json.Unmarshal([]byte(arguments), &args); err != nil {
		panic(err)
	}
	return scripted.Call(tool, args)
}

func read(path string) scripted.Step {
	return scripted.Call("file_read", map[string]any{"filePath": path})
}

func write(path, content string) scripted.Step {
	return scripted.Call("file_write", map[string]any{"filePath": path, "content": content})
}

func edit(path, oldText, newText string) scripted.Step {
	return scripted.Call("file_edit", map[string]any{"filePath": path, "oldText": oldText, "newText": newText})
}
