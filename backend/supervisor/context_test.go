//go:build unix

package supervisor_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/policy"
)

func (w *world) lastRequest() string {
	requests := w.model.Requests()
	return requests[len(requests)-1].Text()
}

func TestTheFirstRequestTellsWhatCannotBeGuessedAndAResumeWhatChanged(t *testing.T) {
	w := newWorld(t, map[string]string{".gitignore": ".venv\n", ".venv/x": ""}, scripted.Shell("touch made"))
	must(t, exec.Command("git", "init", "-b", "topic", w.dir).Run())
	w.settings.Approve = policy.ModeAsk
	wantStatus(t, w.run(), event.Review)
	wantWords(t, w.news(0), time.Now().Format(" 2006-"), "on topic, with uncommitted changes in .gitignore", "sandbox",
		"Approval mode ask", "jobs end with this run", "Nobody is watching", "Ignored folders at the top: .venv")
	wantStatus(t, w.resume(supervisor.Resumption{Options: supervisor.Options{Approve: new("all")}}), event.Done)
	wantWords(t, w.news(1), "Approval mode all")
}

func TestARunWarnsOnceOfSettingsThatBecameUnusableMeanwhile(t *testing.T) {
	for _, text := range []string{`{"rules": {"denyFiles": ["a"`, `{"rules": {"denyCommands": ["Bash(echo)"]}}`} {
		w := newWorld(t, map[string]string{".loopagent/settings.json": "{}", "a": "a"})
		w.model.Add(scripted.Func(func(scripted.Request) scripted.Step {
			must(t, os.WriteFile(w.at(".loopagent/settings.json"), []byte(text), 0o600))
			return read("a")
		}), call("file_list", `{}`))
		wantStatus(t, w.run(), event.Done)
		if warnings := bodies[event.Warned](w); len(warnings) != 1 || !strings.Contains(warnings[0].Text, "settings.json") {
			t.Errorf("of %s the person hears %v", text, warnings)
		}
	}
}

func TestTheSystemPromptIsTheSameInEveryCheckoutSoThatItStaysCached(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"}, scripted.Say("Done."))
	wantStatus(t, w.run(), event.Done)
	wantWords(t, w.news(0), "Workspace: "+w.dir)
	ended := w.runApart("echo b > a")
	wantWords(t, w.news(1), "Workspace: "+ended.Checkout)
	for _, request := range w.model.Requests() {
		if system := request.Get("messages.0.content").Str; system == "" || strings.Contains(system, w.dir) || strings.Contains(system, ended.Checkout) {
			t.Errorf("the system prompt is %q", system)
		}
	}
}

func TestRulesAreGivenOnceThroughResumeFollowUpAndCompaction(t *testing.T) {
	w := newWorld(t, map[string]string{
		"AGENTS.md": "Top rule. @.env", ".env": "WORD=swordfish",
		"a/AGENTS.md": "Rule of a.", "a/x": "x", "b/CLAUDE.md": "Rule of b.", "b/x": "x",
	}, read("a/x").And("file_list", nil), scripted.Shell("cat b/x"), call("ask_user", `{"question": "Which colour?"}`),
		read("a/x"), scripted.Say("Done."), read("b/x"))
	must(t, os.WriteFile(w.Home.Dir+"/AGENTS.md", []byte("Own rule."), 0o600))
	once := func(words ...string) {
		t.Helper()
		for _, word := range words {
			if count := strings.Count(w.lastRequest(), word); count != 1 {
				t.Errorf("%q is given %d times", word, count)
			}
		}
	}
	w.settings.Model.ContextWindow = 12_000
	wantStatus(t, w.run(), event.Review)
	wantStatus(t, w.resume(supervisor.Resumption{Answer: "Always teal."}), event.Done)
	once("Own rule.", "Top rule.", "Rule of a.", "Rule of b.")
	chapters(w, 25)
	wantStatus(t, w.followUp(), event.Done)
	once("Own rule.", "Top rule.", "Rule of a.", "Rule of b.", "Which colour?", "Always teal.", "Today is")
	if len(bodies[event.Compacted](w)) < 2 || len(bodies[event.RulesRead](w)) != 2 || strings.Contains(w.lastRequest(), "swordfish") {
		t.Errorf("rules were read as %v", bodies[event.RulesRead](w))
	}
}

func TestAnEarlierRunsSkillAndLongBriefOutliveCompaction(t *testing.T) {
	var brief []string
	for n := range 400 {
		brief = append(brief, fmt.Sprintf("Requirement %d: the export keeps this column.", n))
	}
	for name, summary := range map[string]scripted.Step{
		"read": scripted.Say("Notes."), "unread": scripted.Refuse(400, "no summaries"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{".agents/skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\nSign with a flourish."},
				call("skill_execute", `{"skillId": "s"}`), scripted.Say("Understood."))
			w.model.Summarise(summary)
			w.settings.Model.ContextWindow = 14_000
			spec := w.spec()
			spec.Message.Text = strings.Join(brief, "\n")
			wantStatus(t, w.complete(spec), event.Done)
			chapters(w, 25)
			wantStatus(t, w.followUp(), event.Done)
			wantWords(t, w.lastRequest(), "Sign with a flourish.")
			saved, err := os.ReadFile(regexp.MustCompile(`word for word in (\S+)`).FindStringSubmatch(w.lastRequest())[1])
			must(t, err)
			wantWords(t, string(saved), spec.Message.Text)
			var shown strings.Builder
			for _, request := range w.model.Summaries() {
				shown.WriteString(request.Text())
			}
			if name == "read" {
				wantWords(t, shown.String(), brief...)
			}
		})
	}
}

func TestASteerLargerThanTheWindowIsReadWholeBeforeItIsSummarised(t *testing.T) {
	w := newWorld(t, map[string]string{"f": "x"}, read("f").Held("steered"), scripted.Say("Done."))
	w.settings.Model.ContextWindow = 12_000
	id, wait := w.attend()
	until(t, func() bool { return len(w.model.Requests()) == 1 })
	half := strings.Repeat("a pasted line\n", 2000)
	must(t, w.Steer(id, engine.Message{Text: "Mind this log.", Context: half + "the middle\n" + half}))
	w.model.Release("steered")
	wantStatus(t, wait(), event.Done)
	wantWords(t, w.lastRequest(), "Mind this log.")
	if !slices.ContainsFunc(w.model.Summaries(), func(r scripted.Request) bool { return strings.Contains(r.Text(), "the middle") }) {
		t.Error("the middle of the message was dropped unread")
	}
}
