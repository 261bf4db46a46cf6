package supervisor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/base/form"
	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool/mcp"
)

// addReference saves one of the protocol's reference servers as "all".
func (w *world) addReference(name string, args ...string) {
	w.t.Helper()
	script, err := filepath.Abs("../../frontend/node_modules/@modelcontextprotocol/" + name + "/dist/index.js")
	must(w.t, err)
	if _, err := os.Stat(script); err != nil {
		w.t.Skip("run `npm ci` in frontend/ to install " + name)
	}
	server := config.MCPServer{Name: "all", Command: "node", Args: append([]string{script}, args...)}
	must(w.t, w.SaveServer(w.ws, mcp.Definition{Server: server}, ""))
}

func TestAServersFormWaitsForAValidAnswerAndIsDeclinedWithNobodyThere(t *testing.T) {
	elicit := scripted.Call("mcp__all__trigger-elicitation-request", nil)
	w := newWorld(t, nil, elicit, elicit, elicit, scripted.Say("Done."))
	w.addReference("server-everything")
	id, wait := w.attend()
	nth[event.FormAsked](w, 1)
	waiting := w.summary(id)
	if waiting.Standing != run.Waiting || waiting.Request.Form.Server != "all" {
		t.Fatalf("the summary is %+v", waiting)
	}
	err := w.Answer(id, waiting.Request.Seq, control.Answer{Choice: form.Accept})
	if err == nil || !strings.Contains(err.Error(), "required") {
		t.Errorf("a form with no name: %v", err)
	}
	must(t, w.Answer(id, waiting.Request.Seq, control.Answer{Choice: form.Accept, Values: form.Values{"name": {"Bo"}}}))
	nth[event.FormAsked](w, 2)
	wantWords(t, w.news(1), "Name: Bo")
	must(t, w.Pause(id))
	wantStatus(t, wait(), event.Paused)
	wantWords(t, w.lastResult().Output, "cancelled")

	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.lastResult().Output, "declined")
	wantWords(t, nth[event.Warned](w, 1).Text, "Nobody is here")
}

func TestAServersRootIsTheRunsCheckout(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1"}, scripted.Call("mcp__all__get-roots-list", nil))
	w.addReference("server-everything")
	spec := w.spec()
	spec.Worktree = true
	w.complete(spec)
	wantWords(t, w.lastResult().Output, "file://"+nth[event.RunStarted](w, 1).Worktree)
}

func TestAServerInTheSandboxWritesOnlyInTheWorkspace(t *testing.T) {
	if proc.SandboxName() == "" {
		t.Skip("this system has no sandbox")
	}
	outside, err := os.MkdirTemp("/var/tmp", "loopagent-test-") // the usual temporary folder is open in the sandbox
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(outside) })
	w := newWorld(t, nil)
	w.addReference("server-filesystem", ".", outside)
	writes := func(folder string) bool {
		inputs := map[string]any{"path": filepath.Join(folder, "note"), "content": "x"}
		result, err := w.CallServer(t.Context(), w.ws, "all", "write_file", inputs, nil, nil)
		must(t, err)
		return result.OK()
	}
	if !writes(outside) {
		t.Fatal("it cannot write there even with no sandbox")
	}
	must(t, w.SandboxServer(w.ws, "all", true))
	if writes(outside) || !writes(w.dir) || w.ws.Main.MCP.Statuses()[0].Sandbox != mcp.Confined {
		t.Error("the running server was not put in the sandbox")
	}
}
