package notify

import (
	"testing"

	"loopagent/backend/system/config"
)

func TestTheHistoryKeepsWhatTheDesktopIsSpared(t *testing.T) {
	var center Center
	for _, c := range []struct {
		settings config.Notifications
		show     bool
	}{{config.Notifications{Failed: true}, true}, {config.Notifications{Finished: true}, false}, {config.Notifications{Failed: true, DoNotDisturb: true}, false}} {
		if _, show, err := center.Post(c.settings, "failed", "title", ""); err != nil || show != c.show {
			t.Errorf("%+v: shown is %v, %v", c.settings, show, err)
		}
	}
	if _, _, err := center.Post(config.Notifications{}, "odd", "", ""); err == nil {
		t.Error("an unknown kind was taken")
	}
	if history := center.History(); len(history) != 3 || history[0].ID != 3 {
		t.Errorf("got %+v", history)
	}
}
