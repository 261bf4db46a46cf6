package supervisor_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
)

func (w *world) configure(change func(*config.Config)) {
	w.t.Helper()
	must(w.t, w.Home.Config.Update(func(c *config.Config) error {
		change(c)
		return nil
	}))
}

// saved adds a model that costs a dollar for each token that it reads.
func (w *world) saved(name string, server *scripted.Server, change ...func(*config.Model)) *scripted.Server {
	w.t.Helper()
	model := config.Model{
		Name: name, Provider: "custom", BaseURL: server.URL + "/v1", Model: "scripted", ContextWindow: 128_000,
		Price: &config.Price{Input: 1e6},
	}
	for _, apply := range change {
		apply(&model)
	}
	w.configure(func(c *config.Config) { c.Models.Saved = append(c.Models.Saved, model) })
	return server
}

func delegate(task string) scripted.Step {
	return scripted.Call("delegate", map[string]any{"task": task})
}

// delegating saves a model for sub-agents, and returns a spec that uses it.
func (w *world) delegating(steps ...scripted.Step) (supervisor.Spec, *scripted.Server) {
	helper := w.saved("cheap", scripted.Start(w.t, steps...))
	spec := w.spec()
	spec.Options.DelegateModel = new("cheap")
	return spec, helper
}

func (w *world) children() (children []run.Summary) {
	for _, started := range bodies[event.ChildStarted](w) {
		if !slices.ContainsFunc(children, func(known run.Summary) bool { return known.Run == started.Child }) {
			children = append(children, w.summary(started.Child))
		}
	}
	return children
}

func TestASubAgentHasTheRulesButNoWiderRightsAndNobodyToAsk(t *testing.T) {
	w := newWorld(t, map[string]string{"AGENTS.md": "Spell it colour."}, delegate("Look around."))
	w.settings.Approve = policy.ModeEdits
	spec, helper := w.delegating(
		write("made", "x").And("delegate", map[string]any{"task": "More."}).And("ask_user", map[string]any{"question": "Why?"}),
		scripted.Shell("touch made").And("web_fetch", map[string]any{"url": w.model.URL}),
		scripted.Say("Nothing there."),
	)
	spec.Options.Attended = true
	wantStatus(t, w.complete(spec), event.Done)
	requests := helper.Requests()
	if first := requests[0].Text(); !strings.Contains(first, "Spell it colour.") || strings.Contains(first, "Do the task.") {
		t.Errorf("the sub-agent was sent %q", first)
	}
	wantWords(t, requests[1].News(), `no tool named "file_write"`, `no tool named "delegate"`, `no tool named "ask_user"`)
	wantWords(t, requests[2].News(), "read-only", "cannot ask for approval")
	wantWords(t, w.news(1), "Nothing there.")
	w.wantFiles(map[string]string{"made": absent})
	if _, err := w.Resume(w.ws, supervisor.Resumption{Run: w.children()[0].Run}); err == nil {
		t.Error("a sub-agent was resumed by itself")
	}
}

func TestSubAgentsSpendTheParentsBudgetAndGoOnWithIt(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1"}, delegate("One.").And("delegate", map[string]any{"task": "Two."}))
	spec, helper := w.delegating()
	helper.Then(scripted.Func(func(request scripted.Request) scripted.Step {
		if request.Get(`messages.#(role=="tool")`).Exists() {
			return scripted.Say("Found.")
		}
		return read("a")
	}))
	spec.Options.MaxCost = new(0.5)
	if ending := w.complete(spec); ending.Budget != "cost" || len(helper.Requests()) > 2 {
		t.Fatalf("after %d requests the run ended with %q", len(helper.Requests()), ending.Reason)
	}
	wantStatus(t, w.resume(supervisor.Resumption{Options: supervisor.Options{MaxCost: new(0.0)}}), event.Done)
	tokens, children := 0, w.children()
	for _, reply := range bodies[event.ModelReplied](w) {
		tokens += reply.Spent.Usage.Input
	}
	for _, child := range children {
		tokens += child.Usage.Input
		if child.Steps != 2 || math.Abs(*child.Cost-float64(child.Usage.Input)) > 1e-6 {
			t.Errorf("a sub-agent made %d steps for $%g", child.Steps, *child.Cost)
		}
	}
	if got := w.summary("").Usage.Input; len(children) != 2 || got != tokens {
		t.Errorf("with %d sub-agents the run counts %d tokens, want %d", len(children), got, tokens)
	}
}

func TestPausingAndCancellingReachASubAgent(t *testing.T) {
	for _, status := range []event.Status{event.Paused, event.Cancelled} {
		t.Run(string(status), func(t *testing.T) {
			w := newWorld(t, map[string]string{"a": "1"}, delegate("Look."))
			spec, helper := w.delegating(read("a"), scripted.Say("Late.").Held("never"), scripted.Say("Found."))
			opened, wait := w.begin(spec)
			until(t, func() bool { return len(helper.Requests()) == 2 })
			if going := w.summary(opened.Run); going.Usage.Input <= nth[event.ModelReplied](w, 1).Spent.Usage.Input {
				t.Error("the parent does not count a sub-agent that is still going")
			}
			must(t, map[event.Status]func(string) error{event.Paused: w.Pause, event.Cancelled: w.Cancel}[status](opened.Run))
			wantStatus(t, wait(), status)
			if child := w.children()[0]; child.Status != status {
				t.Errorf("the sub-agent is %s", child.Status)
			}
			wantStatus(t, w.resume(supervisor.Resumption{}), event.Done)
			if children := w.children(); len(children) != 1 || children[0].Steps != 2 {
				t.Errorf("the sub-agent did not go on: %+v", children)
			}
			wantWords(t, w.news(1), "Found.")
		})
	}
}

func TestASubAgentReadsItsParentsWorktreeAndTakesNoSeat(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"}, delegate("First."), write("b", "only in the copy"), delegate("Second."))
	w.configure(func(c *config.Config) { c.Agent.MaxRuns = 1 })
	spec, helper := w.delegating(read("a"), scripted.Say("Read."), read("b"))
	spec.Worktree = true
	wantStatus(t, w.complete(spec), event.Done)
	wantWords(t, helper.Requests()[1].News(), "old")
	wantWords(t, helper.Requests()[3].News(), "only in the copy")
}
