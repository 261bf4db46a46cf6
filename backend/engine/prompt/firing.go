package prompt

import (
	"fmt"
	"time"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/tool"
)

// Firing tells the model of a saved loop what set it off, and how its last run ended. last may be nil.
func Firing(name, cause string, last *run.Run) string {
	text := fmt.Sprintf("The saved loop %q started this run, and nobody is watching, so decide for yourself where you can. %s", name, cause)
	if last == nil {
		return text
	}
	const longest = 2000
	ended := last.Summary()
	fate := map[event.Fate]string{
		event.Apart: "Its changes wait for the person, and are not in these files.", event.Landed: "Its changes are in these files.",
		event.LandingRefused: "Its changes could not be merged, and are not in these files.",
		event.Unlanded:       "The person took its changes back.", event.Discarded: "The person discarded its changes.",
	}[ended.Fate.Fate]
	if ended.Changed == 0 {
		fate = "It changed no file."
	}
	text = Join(text, fmt.Sprintf("The loop's last run, of %s, ended as %s: %s %s",
		time.UnixMilli(ended.Started).Format("2006-01-02 15:04"), ended.Status, tool.Clip(ended.Reason, longest), fate))
	if last.Answer != "" {
		text += "\nIts model's last words:\n" + tool.Clip(last.Answer, longest)
	}
	return text
}
