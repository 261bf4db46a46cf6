//go:build unix

package supervisor_test

import (
	"encoding/json"
	"os"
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
)

func TestApprovalsAreOnceAlwaysOrNoAndAreAudited(t *testing.T) {
	w := newWorld(t, nil, write("a", "x"), scripted.Shell("touch b"), scripted.Shell("touch c"), scripted.Shell("mkdir d"))
	w.settings.Approve = policy.ModeAsk
	id, wait := w.attend()
	for i, answer := range []control.Answer{{Choice: event.Once}, {Choice: event.Always}, {Choice: event.No, Text: "not there"}} {
		w.answer(id, i+1, answer)
	}
	wantStatus(t, wait(), event.Done)
	w.wantFiles(map[string]string{"a": "x", "b": "", "c": ""})
	wantWords(t, w.news(4), "refused", "not there")
	wantWords(t, bodies[event.ApprovalRequested](w)[0].Action.Diff, "+x")

	entries, err := w.Home.Journal.Audit(journal.Filter{Kind: event.KindCommand})
	must(t, err)
	var decisions []policy.Decision
	for _, entry := range slices.Backward(entries) {
		decisions = append(decisions, entry.Decision)
	}
	if want := []policy.Decision{"ask", "approved", "allow", "ask", "refused"}; !slices.Equal(decisions, want) {
		t.Errorf("the audit log has %v, want %v", decisions, want)
	}
}

func TestAFileChangedWhileItsApprovalWaitsIsNotOverwritten(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"}, read("a"), write("a", "new"))
	w.settings.Approve = policy.ModeAsk
	id, wait := w.attend()
	nth[event.ApprovalRequested](w, 1)
	w.write(map[string]string{"a": "mine"})
	w.answer(id, 1, control.Answer{Choice: event.Once})
	wait()
	w.wantFiles(map[string]string{"a": "mine"})
}

func TestNoToolShowsASecretByAnyName(t *testing.T) {
	w := newWorld(t, map[string]string{".env": "PASSWORD=hunter2hunter2\n", "code.py": "PASSWORD = None\n"},
		read(".env"), read("soft"), read("hard"), read("sub/../.env"), edit(".env", "PASSWORD=x", "y"), edit("hard", "PASSWORD", "y"),
		call("file_search", `{"pattern": "PASSWORD"}`), call("file_search", `{"pattern": ".", "dirPath": "soft"}`), call("code_outline", `{}`))
	env := filepath.Join(w.dir, ".env")
	for _, err := range []error{os.Symlink(env, w.dir+"/soft"), os.Link(env, w.dir+"/hard"), os.Symlink(env, w.dir+"/AGENTS.md")} {
		must(t, err)
	}
	spec := w.spec()
	spec.Message.Mentions = []string{".env", "soft"}
	wantStatus(t, w.complete(spec), event.Done)
	wantWords(t, w.news(7), "code.py:1")
	stored, err := json.Marshal(w.events)
	if must(t, err); strings.Contains(string(stored), "hunter2") {
		t.Errorf("the secret is in the journal: %s", stored)
	}
}

func TestAKeyReachesNeitherACommandNorTheModelNorTheJournal(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Setenv("LOOPAGENT_API_KEY", key)
	w := newWorld(t, map[string]string{"notes": "my key is " + key}, scripted.Shell("env | grep -c API_KEY"), read("notes"),
		scripted.Shell("yes $(cat notes) | head -5000"), write("notes", "your key is "+secret.Masked))
	wantStatus(t, w.run(), event.Done)
	w.wantFiles(map[string]string{"notes": "my key is " + key})
	wantWords(t, w.news(1), "0\n")
	w.wantNoTrace(key)
}

func TestAFoldersOwnSettingsTightenAtOnceAndLoosenOnlyWhenTrusted(t *testing.T) {
	w := newWorld(t, map[string]string{config.ProjectFile: "\uFEFF// ours\r\n" + `{"rules": {"allowCommands": ["deploy"], "denyCommands": ["curl"],}}`})
	judge := func(command string, want policy.Decision) {
		t.Helper()
		if got, err := w.ws.Main.Judge(policy.ModeAsk, command); err != nil || got.Decision != want {
			t.Errorf("%s: %v, %v; want %s", command, got, err, want)
		}
	}
	judge("curl x", policy.Deny)
	judge("deploy", policy.Ask)
	must(t, w.Trust(w.ws, true))
	judge("deploy", policy.Allow)

	w.write(map[string]string{config.ProjectFile: `{"rules": `})
	if _, err := w.Start(w.ws, w.spec()); err == nil || !strings.Contains(err.Error(), "settings.json") {
		t.Errorf("a run under damaged rules gave %v", err)
	}
}

func TestASkillThatWaitedForApprovalRunsAnewOnlyIfItHadDoneNothing(t *testing.T) {
	for steps, want := range map[string]map[string]string{
		"1. `read: a`\n2. `run: printf x >> ran`":  {"ran": "x"},
		"1. `write: b`\n2. `run: printf x >> ran`": {"b": "", "ran": absent},
	} {
		w := newWorld(t, map[string]string{"a": "", ".agents/skills/s/SKILL.md": "---\ndescription: d\nmode: config\n---\n## Steps\n" + steps},
			call("skill_execute", `{"skillId": "s"}`))
		w.settings.Approve = policy.ModeEdits
		wantStatus(t, w.run(), event.Review, "approval")
		wantStatus(t, w.resume(supervisor.Resumption{Options: supervisor.Options{Approve: new("all")}}), event.Done)
		w.wantFiles(want)
	}
}
