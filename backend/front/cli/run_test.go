//go:build unix

package cli

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
)

func modelFlags(model *scripted.Server) string {
	return " --provider custom --model scripted --base-url " + model.URL + "/v1 "
}

func writes(path string) scripted.Step {
	return scripted.Call("file_write", map[string]any{"filePath": path, "content": "x"})
}

func TestARunIsReadableAndCanBeListedReportedUndoneAndRedone(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t, writes("a.py"), scripted.Say("Wrote \x1b[2J it."))
	c.expect("run --approve edits --check true"+modelFlags(model)+"write it", 0, "→ file_write a.py", `Wrote \u001b[2J it.`, "✓ true", "Verified.")
	c.expect("history", 0, "verified", "write it")
	c.expect("report --last", 0, "## Check 1: passed", "added    a.py")
	c.expect("explore", 0, "a.py (1 lines, 1 bytes)")
	c.expect("audit --kind file --csv", 0, "file,file_write,a.py,allow")
	c.expect("undo --last --dry-run", 0, "would remove a.py")
	c.expect("undo --last", 0, "removed a.py")
	c.expect("diff --last", 0, "leaves no file changed")
	c.expect("redo --last", 0, "restored a.py")
	c.put("a.py", "mine")
	c.expect("undo --last", 1, "a.py", "--force")
}

func TestJSONOutputIsOnlyEventsAndEndsWithTheStatus(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t, writes("a"))
	var last struct{ Type, Status, Run string }
	for line := range strings.Lines(c.expect("run --json"+modelFlags(model)+"goal", exitStopped, "approval_requested")) {
		if err := json.Unmarshal([]byte(line), &last); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
	}
	if last.Type != "run_finished" || last.Status != "review" {
		t.Errorf("the last line is %+v", last)
	}
	c.expect("resume --approve all "+last.Run, 0, "Done. Not verified")
}

func TestAResumedRunFollowsItsServerToANewAddress(t *testing.T) {
	c := newConsole(t)
	c.expect("run"+modelFlags(scripted.Start(t, writes("a")))+"goal", exitStopped)
	moved := scripted.Start(t, scripted.Say("Hello from the new address."))
	c.expect("resume --last --approve all --base-url "+moved.URL+"/v1", 0, "Hello from the new address.")
}

func TestWrongUsageIsExitTwoAndNamesTheWayOut(t *testing.T) {
	c := newConsole(t)
	for line, words := range map[string]string{
		"run goal":                    "model",
		"run":                         "goal is empty",
		"run --approve yes goal":      "ask, edits, auto or all",
		"run --sandbox maybe goal":    "on or off",
		"run --max-steps 0 goal":      "at least 1",
		"run --timeout 5 goal":        "missing unit",
		"run --check auto goal":       "no check was detected",
		"run --check reboot goal":     "is denied",
		"run --dir /no/such/dir goal": "/no/such/dir",
		"resume":                      "--last",
		"undo --last":                 "no runs yet",
		"histroy":                     "did you mean `history`",
		"policy chek":                 "no command",
	} {
		c.expect(line, exitUsage, words)
	}
	c.expect("history --json", 0, "[]")
}

// typist answers each prompt that is written to it with its next line.
type typist struct {
	lines []string
	keys  io.Writer
}

func (t *typist) Write(text []byte) (int, error) {
	if strings.HasSuffix(string(text), ": ") {
		line := t.lines[0] + "\n"
		t.lines = t.lines[1:]
		go func() { _, _ = io.WriteString(t.keys, line) }()
	}
	return len(text), nil
}

func TestApprovalsAndQuestionsAreAnsweredOnTheTerminal(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t, writes("yes"), writes("no"), scripted.Call("ask_user", map[string]any{"question": "Which?", "options": []string{"red", "blue"}}))
	in, keys := io.Pipe()
	defer func() { _ = keys.Close() }()
	a := &app{in: in, out: io.Discard, err: &typist{lines: []string{"what?", "y", "n, not that one", "2"}, keys: keys}, attended: true}
	if code := a.execute(append([]string{"--dir", c.dir}, strings.Fields("run"+modelFlags(model)+"goal")...), nil); code != 0 {
		t.Fatalf("the exit code is %d", code)
	}
	made, _ := os.ReadDir(filepath.Clean(c.dir))
	requests := model.Requests()
	if len(made) != 1 || !strings.Contains(requests[2].News(), "not that one") || !strings.Contains(requests[3].News(), "blue") {
		t.Errorf("it made %v, and the model heard %q", made, requests[3].Text())
	}
}

func TestDoctorNamesWhatIsWrongAndTheLogHoldsNoKey(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	c := newConsole(t)
	c.expect("doctor", exitFailed, "problem  models: none is saved", "sandbox:", "keyring:", "LiteLLM's table, as of 20")
	t.Setenv("LOOPAGENT_API_KEY", key)
	model := scripted.Start(t).Then(scripted.Refuse(401, "Incorrect API key: "+key))
	c.expect("models add mine"+modelFlags(model), 0)
	c.expect("mcp add ghost -- no-such-program", 0)
	c.expect("doctor", exitFailed, "problem  model mine: The server refused the key", "problem  mcp ghost:")
	c.expect("run goal", exitFailed, "No model could answer")
	log, err := os.ReadFile(filepath.Join(os.Getenv("LOOPAGENT_HOME"), "logs", "loopagent.log"))
	if err != nil || !strings.Contains(string(log), "status=failed") || strings.Contains(string(log), key) {
		t.Errorf("the log holds %s, %v", log, err)
	}
	c.expect("--version", 0, "loopagent version")
	c.expect("completion bash", 0, "bash completion")
}

func TestASilentModelIsMentionedWithItsProgressUntilItAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p, since := &progress{out: &out}, time.Now().UnixMilli()
		p.show(supervisor.Update{Delta: &event.Delta{To: 1, Asking: &event.Asking{Since: since}}})
		time.Sleep(20 * time.Second)
		p.show(supervisor.Update{Delta: &event.Delta{From: 1, To: 2, Asking: &event.Asking{Since: since, Read: new(62)}}})
		time.Sleep(30 * time.Second)
		p.show(supervisor.Update{Event: &event.Event{Body: event.ModelReplied{}}, Summary: &run.Summary{}})
		time.Sleep(time.Hour)
		if want := "· Waiting for the model (10s).\n· The model has read 62% of the request (40s).\n"; out.String() != want {
			t.Errorf("it printed %q", out.String())
		}
	})
}

func TestACallWrittenAmidProseIsNotTakenForAClaimToBeDone(t *testing.T) {
	c := newConsole(t)
	stray := scripted.Say("I will look.\n{'name': 'file_list', 'arguments': {}} That lists them.")
	model := scripted.Start(t, stray, stray)
	c.expect("run"+modelFlags(model)+"goal", 0)
	if requests := model.Requests(); len(requests) != 2 || !strings.Contains(requests[1].News(), "did not run") {
		t.Errorf("the model got %d requests", len(requests))
	}
}

func TestWhatWasLearntIsListedAndForgotten(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t, scripted.Refuse(400, "Unknown field stream_options"), scripted.Say("Hello."))
	c.expect("run"+modelFlags(model)+"goal", 0)
	c.expect("models learnt", 0, "scripted at 127.0.0.1", "Token counts", "It said: Unknown field")
	c.expect("models forget scripted", 0)
	c.expect("models learnt --json", 0, "[]")
}
