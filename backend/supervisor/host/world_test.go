package host_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
)

// world is a real workspace, data folder and engine, with a scripted model.
type world struct {
	*host.Workspace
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
	w := &world{t: t, dir: t.TempDir(), model: scripted.Start(t, steps...)}
	w.write(files)
	w.open(t.TempDir())
	w.settings = w.DefaultSettings()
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
	w.Workspace, err = home.OpenWorkspace(w.dir)
	must(w.t, err)
	opened := w.Workspace
	w.t.Cleanup(func() {
		must(w.t, opened.Close())
		must(w.t, home.Close())
	})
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

func (w *world) frontend(attended bool) engine.Frontend {
	return engine.Frontend{Attended: attended, Event: func(e event.Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, e)
	}}
}

func (w *world) request(checks ...string) engine.Request {
	request := engine.Request{Message: engine.Message{Text: "Do the task."}, Settings: w.settings}
	request.Settings.Checks = checks
	return request
}

func (w *world) run(checks ...string) event.RunFinished {
	w.t.Helper()
	runner, err := w.Engine.Start(w.request(checks...), w.frontend(false))
	must(w.t, err)
	return runner.Run()
}

// attend starts a run in the background with a person at hand, and returns the function that waits for its end.
func (w *world) attend(checks ...string) (*engine.Runner, func() event.RunFinished) {
	w.t.Helper()
	runner, err := w.Engine.Start(w.request(checks...), w.frontend(true))
	must(w.t, err)
	ended := make(chan event.RunFinished, 1)
	go func() { ended <- runner.Run() }()
	wait := sync.OnceValue(func() event.RunFinished { return <-ended })
	w.t.Cleanup(func() {
		runner.Cancel()
		wait()
	})
	return runner, wait
}

func (w *world) resume(request engine.Resumption) event.RunFinished {
	w.t.Helper()
	runner, err := w.Engine.Resume(request, w.frontend(false))
	must(w.t, err)
	return runner.Run()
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
