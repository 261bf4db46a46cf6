//go:build unix

package supervisor_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
)

func TestEveryViewOfARunShowsOneSummary(t *testing.T) {
	w := newWorld(t, nil, write("a", "1"), write("b", "2"))
	updates := w.Subscribe()
	defer updates.Close()
	w.run("true")
	want := func(standing run.Standing, caption string) {
		t.Helper()
		news, err := updates.Next(t.Context())
		must(t, err)
		news = slices.DeleteFunc(news, func(update supervisor.Update) bool { return update.Summary == nil })
		listed, err := w.Home.Journal.Conversations(w.dir, "")
		must(t, err)
		report, err := w.Report(w.ws, "")
		must(t, err)
		published := string(llm.JSON(news[len(news)-1].Summary))
		for _, other := range []run.Summary{listed[0].Last, report.Summary, w.summary("")} {
			if string(llm.JSON(other)) != published || other.Standing != standing {
				t.Errorf("one view has %s, and another %s; want %s", llm.JSON(other), published, standing)
			}
		}
		wantWords(t, report.Markdown, caption)
	}
	want("verified", ": verified\n")
	w.restore(engine.Restore{Step: 2})
	want(run.PartlyUndone, "(partly undone)")
	w.restore(engine.Restore{})
	want(run.Undone, "(undone)")
	w.restore(engine.Restore{Redo: true})
	w.restore(engine.Restore{Redo: true})
	want("verified", ": verified\n")
}

func TestThePersonsActionsAuditAndAnnounceThemselves(t *testing.T) {
	w := newWorld(t, nil)
	updates := w.Subscribe()
	defer updates.Close()
	model := config.Model{Name: "mine", Provider: "custom", BaseURL: w.model.URL, Model: "m"}
	must(t, errors.Join(w.Trust(w.ws, true), w.SaveModel(models.Draft{Model: model}), w.CreateFile(filepath.Join(w.dir, "new"), false)))
	if w.RemoveModel("nobody") == nil {
		t.Error("an unknown model was removed")
	}
	entries, err := w.Home.Journal.Audit(journal.Filter{Decision: string(journal.ByUser)})
	must(t, err)
	var deeds []string
	for _, entry := range slices.Backward(entries) {
		deeds = append(deeds, entry.Action+" "+filepath.Base(entry.Target))
	}
	if want := []string{"set trust to true " + filepath.Base(w.dir), "save mine", "create new"}; !slices.Equal(deeds, want) {
		t.Errorf("the audit log has %q", deeds)
	}
	news, _ := updates.Next(t.Context())
	if len(news) != 2 || news[0].Changed != supervisor.Security || news[1].Changed != supervisor.Models {
		t.Errorf("the news is %+v", news)
	}
}

func TestASlashNamesASkillInAnyFrontEndAndIsOtherwiseText(t *testing.T) {
	w := newWorld(t, map[string]string{".agents/skills/ship/SKILL.md": "---\ndescription: Ships.\n---\nShip it."})
	say := func(text string) supervisor.Spec {
		spec := w.spec()
		spec.Message.Text = text
		return spec
	}
	w.complete(say(`/ship to=prod note="two words" now`))
	wantWords(t, w.news(0), `skill_execute with the skillId "ship"`, `{"note":"two words","to":"prod"}`)
	if w.complete(say("/etc/hosts is wrong")); strings.Contains(w.news(1), "First call") {
		t.Error("a path was taken for a skill")
	}
	must(t, w.SwitchSkill(w.ws, "ship", false))
	_, err := w.Start(w.ws, say("/ship"))
	wantWords(t, fmt.Sprint(err), "switched off")
}

func TestTheSameCheckRememberedThreeTimesRunsAsOne(t *testing.T) {
	w := newWorld(t, nil)
	must(t, w.ws.Remember(func(r *config.Remembered) { r.Checks = []string{"true", "true", " true"} }))
	spec := w.spec()
	spec.Options.FromSettings = true
	wantStatus(t, w.complete(spec), event.Verified)
	if checks := w.summary("").Checks; len(checks) != 1 {
		t.Errorf("it ran %v", checks)
	}
}
