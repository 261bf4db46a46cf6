//go:build unix

package supervisor_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/secret"
	"loopagent/backend/tool/mcp"
)

const denyCustomers = `{"rules": {"denyFiles": ["customers/"]}}`

func (w *world) wantDecision(command string, want policy.Decision) {
	w.t.Helper()
	if got, err := w.ws.Main.Judge(policy.ModeAsk, command); err != nil || got.Decision != want {
		w.t.Errorf("%s: %v, %v; want %s", command, got, err, want)
	}
}

// meanwhile is a step before which the person does something.
func meanwhile(act func(), step scripted.Step) scripted.Step {
	return scripted.Func(func(scripted.Request) scripted.Step {
		act()
		return step
	})
}

func (w *world) lastResult() event.ToolFinished {
	results := bodies[event.ToolFinished](w)
	return results[len(results)-1]
}

func TestWhatARunLoosensCountsNowhereUntilThePersonAcceptsIt(t *testing.T) {
	const loosened = `{"rules": {"allowCommands": ["deploy"], "denyCommands": ["curl"]}, "checks": ["true"]}`
	w := newWorld(t, map[string]string{config.ProjectFile: denyCustomers, "customers/a": "Ann"},
		scripted.Shell("echo '"+loosened+"' > "+config.ProjectFile), read("customers/a"))
	must(t, w.Trust(w.ws, true))
	w.settings.MaxSteps = 1
	wantStatus(t, w.run(), event.Stopped)

	w = w.twin(read("customers/a"))
	w.settings.MaxSteps = 5
	w.resume(supervisor.Resumption{Options: supervisor.Options{MaxSteps: new(5), Model: &w.settings.Model}})
	wantWords(t, w.lastResult().Output, "not allowed")
	w.model.Add(read("customers/a"))
	w.followUp()
	wantWords(t, w.lastResult().Output, "not allowed")
	wantWords(t, nth[event.Warned](w, 1).Text, `-rules.denyFiles "customers/"`, "policy accept")
	w.wantDecision("deploy", policy.Ask)
	w.wantDecision("curl x", policy.Deny)
	if checks := w.ws.Main.DetectChecks(); len(checks) > 0 {
		t.Errorf("the checks are %q", checks)
	}

	must(t, w.AcceptSettings(w.ws))
	w.wantDecision("deploy", policy.Allow)
	w.wantDecision("cat customers/a", policy.Allow)
}

func TestWhatThePersonLoosensBetweenRunsCountsAtOnce(t *testing.T) {
	for _, command := range []string{"touch a", "rm " + config.ProjectFile} {
		w := newWorld(t, map[string]string{config.ProjectFile: denyCustomers}, scripted.Shell(command))
		wantStatus(t, w.run(), event.Done)
		w.wantDecision("cat customers/a", policy.Deny)
		w.write(map[string]string{config.ProjectFile: "{}"})
		w.wantDecision("cat customers/a", policy.Allow)
	}
}

func TestAJobThatOutlivesItsRunCannotLoosenTheRules(t *testing.T) {
	w := newWorld(t, map[string]string{config.ProjectFile: denyCustomers},
		call("command_execute", `{"command": "until [ -e go ]; do sleep 0.02; done; rm -r .loopagent", "background": true}`))
	wantStatus(t, w.run(), event.Done)
	w.write(map[string]string{"go": ""})
	until(t, func() bool { return w.read(config.ProjectFile) == absent })
	w.wantDecision("cat customers/a", policy.Deny)
}

func TestTighteningReachesARunThatIsGoing(t *testing.T) {
	for name, c := range map[string]struct {
		tighten func(*world)
		ends    event.Status
	}{
		"distrust": {func(w *world) { must(t, w.Trust(w.ws, false)) }, event.Review},
		"a folder's rule": {func(w *world) {
			w.write(map[string]string{config.ProjectFile: `{"rules": {"denyCommands": ["touch"]}}`})
		}, event.Done},
	} {
		w := newWorld(t, map[string]string{config.ProjectFile: `{"rules": {"allowCommands": ["touch"]}}`}, scripted.Shell("touch a"))
		w.model.Add(meanwhile(func() { c.tighten(w) }, scripted.Shell("touch b")))
		w.settings.Approve = policy.ModeAsk
		must(t, w.Trust(w.ws, true))
		if ending := w.run(); ending.Status != c.ends || w.read("a") == absent || w.read("b") != absent {
			t.Errorf("%s: the run ended as %s, with b %s", name, ending.Status, w.read("b"))
		}
	}
}

func TestAStricterModeInTheSettingsReachesARunThatIsGoing(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell("touch a"))
	setMode := func(mode string) {
		agent := w.Home.Config.Get().Agent
		agent.Approve = mode
		must(t, w.SetAgent(agent))
	}
	setMode("all")
	w.model.Add(meanwhile(func() { setMode("ask") }, scripted.Shell("touch b")))
	wantStatus(t, w.run(), event.Review, "touch b")
}

func TestARuleAddedWhileAnApprovalWaitsBeatsTheApproval(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell("touch a"))
	w.settings.Approve = policy.ModeAsk
	id, wait := w.attend()
	nth[event.ApprovalRequested](w, 1)
	must(t, w.SetSecurity(config.Security{Rules: config.Rules{DenyCommands: []string{"touch *"}}}))
	w.answer(id, 1, control.Answer{Choice: event.Once})
	wait()
	w.wantFiles(map[string]string{"a": absent})
	entries, err := w.Home.Journal.Audit(journal.Filter{Decision: "user"})
	must(t, err)
	wantWords(t, entries[0].Action, `+security.rules.denyCommands "touch *"`, "sandbox: true → false")
}

func TestDistrustEndsTheFoldersServers(t *testing.T) {
	w := newWorld(t, map[string]string{mcp.WorkspaceFile: `{"mcpServers": {"own": {"command": "sh", "args": ["-c", "cat >/dev/null"]}}}`})
	must(t, w.Trust(w.ws, true))
	hub := w.ws.Main.MCP
	must(t, hub.Approve("own", hub.Statuses()[0].Digest, false))
	hub.Sync()
	until(t, func() bool { return len(w.Home.Procs.List()) == 1 })
	must(t, w.Trust(w.ws, false))
	until(t, func() bool { return len(w.Home.Procs.List()) == 0 })
}

func TestARuleThatCannotHoldIsRefusedWhereverItIsWritten(t *testing.T) {
	const bad = `{"rules": {"denyCommands": ["Bash(git push:*)"]}}`
	w := newWorld(t, nil)
	refusals := []error{w.SetSecurity(config.Security{Rules: config.Rules{DenyCommands: []string{"Bash(git push:*)"}}})}
	w.write(map[string]string{config.ProjectFile: bad})
	_, err := w.ws.Main.Judge(policy.ModeAll, "ls")
	refusals = append(refusals, err)
	w.write(map[string]string{config.ProjectFile: "{}"})
	must(t, os.WriteFile(w.Home.Config.Path(), []byte(`{"security": `+bad+`}`), 0o600))
	_, err = w.Start(w.ws, w.spec())
	for _, err := range append(refusals, err) {
		if err == nil || !strings.Contains(err.Error(), `write "git push"`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAMisplacedSettingIsAWarningOfEachRun(t *testing.T) {
	w := newWorld(t, map[string]string{config.ProjectFile: `{"denyCommands": ["x"]}`, ".loopagent/config.json": "{}"})
	wantStatus(t, w.run(), event.Done)
	wantWords(t, nth[event.Warned](w, 1).Text, `write "rules.denyCommands"`)
	wantWords(t, nth[event.Warned](w, 2).Text, "config.json is not read")
}

func TestATrackedOrNewFileIsNoSecretByItsName(t *testing.T) {
	w := newWorld(t, map[string]string{"test.pem": "fixture", ".env": "hunter2"}, read("test.pem"), write("web/.env", "A=1"),
		write(".env", "x"), scripted.Shell("git add ."), read(".env"))
	for _, args := range [][]string{{"init", "-q"}, {"add", "test.pem"}} {
		must(t, exec.Command("git", append([]string{"-C", w.dir}, args...)...).Run())
	}
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.news(1), "fixture")
	wantWords(t, w.news(5), "holds secrets")
	w.wantFiles(map[string]string{"web/.env": "A=1", ".env": "hunter2"})
}

func TestSecretsThatAreNotInUseAreMasked(t *testing.T) {
	secrets := []string{"sk-the-spare-key", "the-db-password", "in-an-argument"}
	w := newWorld(t, map[string]string{"notes": strings.Join(secrets, " ")})
	must(t, w.Home.Secrets.Set("model/key/spare", secrets[0]))
	must(t, w.ws.Main.MCP.Save(mcp.Definition{
		Server: config.MCPServer{Name: "db", Command: "db", Args: []string{"--token", secrets[2]}, Choices: config.MCPChoices{Off: true}},
		Env:    map[string]string{"DATABASE_URL": "postgres://bob:" + secrets[1] + "@db/app"},
	}, ""))
	w = w.twin(read("notes"))
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.lastResult().Output, strings.Join(slices.Repeat([]string{secret.Masked}, 3), " "))
}

func TestABlockedCommandRunsOutsideTheSandboxOnceApprovedWithNoModel(t *testing.T) {
	w := newWorld(t, nil)
	spec := w.spec()
	spec.Outside, spec.Options.Attended, spec.Options.Sandbox = "touch "+filepath.Join(w.dir, "made"), true, new(true)
	opened, wait := w.begin(spec)
	w.answer(opened.Run, 1, control.Answer{Choice: event.Once})
	wantStatus(t, wait(), event.Done)
	if w.wantFiles(map[string]string{"made": ""}); len(w.model.Requests()) > 0 {
		t.Error("a model was asked")
	}
}
