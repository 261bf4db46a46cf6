package supervisor_test

import (
	"fmt"
	"strings"
	"testing"

	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
)

var (
	passes  = call("review_report", `{"findings": []}`)
	objects = call("review_report", `{"findings": [{"file": "./a.txt", "line": 1, "problem": "It is a constant."}]}`)
)

func (w *world) reviewed(checks ...string) supervisor.Spec {
	spec := w.spec(checks...)
	spec.Options.Reviewer = new("critic")
	return spec
}

func wantFindings(t *testing.T, ending event.RunFinished, count int, words ...string) {
	t.Helper()
	wantStatus(t, ending, event.Review, words...)
	if ending.Awaits != event.AwaitsFindings || len(ending.Objections) != count || ending.Proof != "" {
		t.Fatalf("the run awaits %q with the proof %q and %+v", ending.Awaits, ending.Proof, ending.Objections)
	}
}

func TestTheReviewerHearsThePersonAndNeverTheAuthor(t *testing.T) {
	w := newWorld(t, nil, call("ask_user", `{"question": "AUTHOR asks?"}`), write("a.txt", "the work\n"), scripted.Say("AUTHOR says."))
	critic := w.saved("critic", scripted.Start(t, passes))
	spec := w.reviewed("echo the evidence")
	spec.Options.Attended = true
	opened, wait := w.begin(spec)
	nth[event.QuestionAsked](w, 1)
	must(t, w.Steer(opened.Run, engine.Message{Text: "Keep it short."}))
	must(t, w.Answer(opened.Run, w.summary("").Request.Seq, control.Answer{Text: "In blue."}))
	wantStatus(t, wait(), event.Verified, "critic found nothing")
	sent := critic.Requests()[0].Text()
	wantWords(t, sent, "Do the task.", "Keep it short.", "In blue.", "+the work", "the evidence")
	if strings.Contains(sent, "AUTHOR") {
		t.Errorf("the reviewer was sent %q", sent)
	}
}

func TestFindingsGoBackTwiceAndThenWaitForThePerson(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 4 {
		w.model.Add(scripted.Shell(fmt.Sprintf("echo %d > a.txt", i)), scripted.Say("Done."))
	}
	critic := w.saved("critic", scripted.Start(t).Then(objects))
	ending := w.complete(w.reviewed("true"))
	wantFindings(t, ending, 1)
	if reviews, checks := len(critic.Requests()), len(bodies[event.CheckFinished](w)); reviews != 3 || checks < 3 {
		t.Errorf("there were %d reviews and %d checks", reviews, checks)
	}
	report, err := w.Report(w.ws, "")
	must(t, err)
	wantWords(t, report.Markdown, "- a.txt:1: It is a constant.")
	wantWords(t, fmt.Sprint(w.Discontinuities(w.ws, supervisor.Spec{Continue: true})), "--reviewer critic")

	wantFindings(t, w.resume(supervisor.Resumption{}), 1)
	wantWords(t, w.news(6), "The person read", "It is a constant.")
	w.write(map[string]string{"a.txt": "changed since\n"})
	wantFindings(t, w.resume(supervisor.Resumption{AcceptFindings: true}), 1)
	wantStatus(t, w.resume(supervisor.Resumption{AcceptFindings: true}), event.Verified, "despite")
}

func TestAReviewerThatGivesNoReportApprovesNothing(t *testing.T) {
	small := func(m *config.Model) { m.ContextWindow = 4000 }
	for name, c := range map[string]struct {
		reply scripted.Step
		lines int
		model func(*config.Model)
		cost  float64
		words string
	}{
		"only words":    {reply: scripted.Say("Looks good."), words: "no report"},
		"a null list":   {reply: call("review_report", `{"findings": null}`), words: "not approved"},
		"no quota":      {reply: scripted.Refuse(402, "Insufficient balance."), words: "No model could answer"},
		"no money":      {reply: read("a.txt"), cost: 0.5, words: "budget"},
		"small window":  {reply: passes, lines: 3000, model: small, words: "too large"},
		"enormous diff": {reply: passes, lines: 50_000, words: "too much to review"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil, scripted.Shell(fmt.Sprintf("seq 0 %d > a.txt", c.lines)))
			other := w.saved("fallback", scripted.Start(t).Then(passes), func(m *config.Model) { m.Priority = new(1) })
			w.saved("critic", scripted.Start(t).Then(c.reply), func(m *config.Model) {
				if c.model != nil {
					c.model(m)
				}
			})
			spec := w.reviewed()
			spec.Options.MaxCost = &c.cost
			wantFindings(t, w.complete(spec), 0, c.words)
			if len(other.Requests()) > 0 {
				t.Error("another model stood in for the reviewer")
			}
		})
	}
}

func TestAReviewerApprovesNothingThatItCannotBeShown(t *testing.T) {
	for name, checks := range map[string][]string{"with checks": {"true"}, "with none": nil} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"a": "", "b": "", "c": ""},
				scripted.Shell("ls"), write("a.txt", "seen\n"), scripted.Say("Done."), scripted.Shell("echo unseen > b"))
			w.Home.Checkpoints.MaxFiles = 2
			critic := w.saved("critic", scripted.Start(t).Then(passes))
			wantWords(t, w.complete(w.reviewed(checks...)).Reason, "critic found nothing")
			wantFindings(t, w.complete(w.reviewed(checks...)), 0, "cannot be shown")
			wantWords(t, w.resume(supervisor.Resumption{AcceptFindings: true}).Reason, "with no review")
			if len(critic.Requests()) != 1 {
				t.Errorf("the reviewer was asked %d times", len(critic.Requests()))
			}
		})
	}
}

func TestNeitherANulNorAnIgnoreRuleHidesWorkFromTheReviewer(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell(`printf '// \0\nreturn 5\n' > a.js; echo 'h*' > .gitignore; echo 1 > hack.js`))
	critic := w.saved("critic", scripted.Start(t, passes))
	w.complete(w.reviewed("true"))
	wantWords(t, critic.Requests()[0].Text(), "+return 5", "out of the diff: hack.js")
}

func TestAReviewThatFailedIsAskedForAgainAndALandingAsksForNone(t *testing.T) {
	w := newWorld(t, map[string]string{"b": ""}, write("a.txt", "x\n"))
	critic := w.saved("critic", scripted.Start(t, scripted.Refuse(401, "Wrong key."), passes))
	spec := w.reviewed("true")
	spec.Worktree = true
	wantFindings(t, w.complete(spec), 0)
	wantStatus(t, w.resume(supervisor.Resumption{}), event.Verified)
	w.land(supervisor.Landing{})
	w.wantFiles(map[string]string{"a.txt": "x\n"})
	if len(critic.Requests()) != 2 || len(w.model.Requests()) != 2 {
		t.Errorf("the reviewer was asked %d times, and the author %d", len(critic.Requests()), len(w.model.Requests()))
	}
}

func TestAnUnknownReviewerIsRefusedBeforeTheRun(t *testing.T) {
	w := newWorld(t, nil)
	_, err := w.Start(w.ws, w.reviewed())
	wantWords(t, fmt.Sprint(err), "reviewer", "critic")
	if runs, _ := w.List(w.ws); len(runs) > 0 {
		t.Error("a run was made")
	}
}
