package notify

import (
	"testing"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/config"
)

func TestAnEventIsAnnouncedByItsKindIfTheSettingsAllow(t *testing.T) {
	for _, c := range []struct {
		body event.Body
		kind Kind
	}{
		{event.RunFinished{Status: event.Verified}, Finished},
		{event.RunFinished{Status: event.Stopped}, Failed},
		{event.RunFinished{Status: event.Stopped, Budget: "time"}, Timeout},
		{event.RunFinished{Status: event.Review}, Approval},
		{event.RunFinished{Status: event.Cancelled}, ""},
		{event.ToolFinished{ErrorClass: "timeout"}, Timeout},
		{event.ToolFinished{OK: true}, ""},
		{event.QuestionAsked{}, Approval},
		{event.ModelSwitched{}, Warning},
	} {
		got, ok := For(event.Event{Body: c.body}, run.Summary{})
		if got.Kind != c.kind || ok != (c.kind != "") {
			t.Errorf("%+v gives %q", c.body, got.Kind)
		}
		if got.Wanted(config.Notifications{Failed: true}) != (c.kind == Failed) || got.Wanted(config.Notifications{Failed: true, DoNotDisturb: true}) {
			t.Errorf("%+v ignores the settings", c.body)
		}
	}
}

func TestTheHistoryKeepsTheLatestNewestFirst(t *testing.T) {
	var center Center
	for range historySize + 1 {
		center.Post(Notification{})
	}
	if history := center.History(); len(history) != historySize || history[0].ID != historySize+1 {
		t.Errorf("it holds %d, from %d", len(history), history[0].ID)
	}
}
