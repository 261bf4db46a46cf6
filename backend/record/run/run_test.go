package run_test

import (
	"testing"

	"loopagent/backend/base/change"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

func fold(settings event.Settings, bodies ...event.Body) *run.Conversation {
	events := []event.Event{{Header: event.Header{Run: "r", Seq: 1}, Body: event.RunStarted{Goal: "goal", Settings: settings}}}
	for i, body := range bodies {
		events = append(events, event.Event{Header: event.Header{Run: "r", Seq: int64(i + 2)}, Body: body})
	}
	return run.Fold("c", events)
}

func reply(text string, cost *float64, calls ...llm.Call) event.Body {
	spent := event.Spent{Cost: cost, Usage: llm.Usage{Input: 10, Output: 1}}
	return event.ModelReplied{Message: llm.Message{Role: llm.Assistant, Text: text, Calls: calls}, Spent: spent}
}

func made(path string) change.Change {
	return change.Change{Path: path, After: change.Version{Kind: change.File, Hash: "h"}}
}

func unmade(path string) event.Body {
	return event.FilesRestored{Kind: "undo", Changes: []change.Change{{Path: path, Before: made(path).After}}}
}

func TestNextFollowsFromTheEvents(t *testing.T) {
	calls, done := reply("", new(0.6), llm.Call{ID: "a"}), event.ToolFinished{Call: "a", OK: true}
	for name, c := range map[string]struct {
		settings event.Settings
		events   []event.Body
		move     run.Move
		status   event.Status
	}{
		"a new run":                    {move: run.Think},
		"a call":                       {events: []event.Body{calls}, move: run.Act},
		"a call before a message":      {events: []event.Body{calls, event.Steered{}}, move: run.Act},
		"a message before the verdict": {events: []event.Body{reply("Done.", nil), event.Steered{}}, move: run.Steer},
		"a reply with no calls":        {events: []event.Body{reply("Done.", nil)}, move: run.Verify},
		"an empty reply":               {events: []event.Body{reply("", nil)}, move: run.Nudge},
		"giving up":                    {events: []event.Body{calls, event.ToolFinished{GiveUp: "no"}}, move: run.Finish, status: event.Failed},
		"a plan":                       {event.Settings{Plan: true}, []event.Body{reply("So.", nil)}, run.Finish, event.Review},
		"a question":                   {event.Settings{ReadOnly: true}, []event.Body{reply("So.", nil)}, run.Finish, event.Done},
		"spent steps":                  {event.Settings{MaxSteps: 1}, []event.Body{calls, done}, run.Finish, event.Stopped},
		"spent money":                  {event.Settings{MaxCost: 0.5}, []event.Body{calls, done}, run.Finish, event.Stopped},
		"a budget after a resume":      {events: []event.Body{calls, done, event.RunResumed{Settings: event.Settings{MaxSteps: 1}}}, move: run.Think},
	} {
		next := fold(c.settings, c.events...).Last().Next()
		if next.Move != c.move || (c.move == run.Finish && next.Ending.Status != c.status) {
			t.Errorf("%s: got %+v", name, next)
		}
	}
}

func TestAStandingSaysWhatTheStatusLeavesOut(t *testing.T) {
	wrote := event.ToolFinished{Changes: []change.Change{made("a"), made("b")}}
	ended := func(status event.Status) event.Body { return event.RunFinished{Status: status} }
	for _, c := range []struct {
		want   run.Standing
		events []event.Body
	}{
		{run.Exploring, nil},
		{run.Planning, []event.Body{event.PlanUpdated{}}},
		{run.Working, []event.Body{wrote}},
		{run.Verifying, []event.Body{wrote, event.CheckStarted{}}},
		{run.Waiting, []event.Body{event.ApprovalRequested{}, event.Steered{}}},
		{run.Exploring, []event.Body{event.ApprovalRequested{}, event.ApprovalAnswered{}}},
		{"review", []event.Body{event.QuestionAsked{}, ended(event.Review)}},
		{"done", []event.Body{ended(event.Done)}},
		{run.NotVerified, []event.Body{wrote, ended(event.Done)}},
		{run.PartlyUndone, []event.Body{wrote, ended(event.Verified), unmade("a")}},
		{run.Undone, []event.Body{wrote, ended(event.Verified), unmade("a"), unmade("b")}},
		{"verified", []event.Body{wrote, ended(event.Paused), unmade("a"), event.RunResumed{}, ended(event.Verified)}},
	} {
		if got := fold(event.Settings{}, c.events...).Last().Summary(); got.Standing != c.want || got.Label.Code == "" {
			t.Errorf("%v: got %s, want %s", c.events, got.Standing, c.want)
		}
	}
}

func TestCostCountsEveryLegAndIsUnknownIfAnyPriceIs(t *testing.T) {
	priced := []event.Body{reply("", new(0.25)), event.RunResumed{}, reply("", new(0.5))}
	if got := fold(event.Settings{}, priced...).Last().Summary(); *got.Cost != 0.75 || got.Usage.Input != 20 || got.Steps != 2 {
		t.Errorf("got %+v", got)
	}
	if got := fold(event.Settings{}, append(priced, reply("", nil))...).Last().Summary(); got.Cost != nil {
		t.Errorf("the cost is %v", *got.Cost)
	}
}

func TestTheNextRunGivesEveryOpenCallAResult(t *testing.T) {
	c := fold(event.Settings{}, reply("", nil, llm.Call{ID: "a"}), event.RunFinished{Status: event.Cancelled})
	c.Apply(event.Event{Header: event.Header{Run: "next", Seq: 4}, Body: event.RunStarted{Goal: "more"}})
	if result := c.Context.Messages[2]; result.CallID != "a" || !result.IsError || c.Find("r").Summary().Resumable {
		t.Errorf("the context is %+v", c.Context.Messages)
	}
}
