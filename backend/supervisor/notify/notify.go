// Package notify decides which events are worth the person's attention, and remembers the latest.
package notify

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/config"
	"loopagent/backend/tool"
)

const (
	historySize = 200
	maxBody     = 400
)

// Kind is what the person's settings switch on and off.
type Kind string

// The kinds.
const (
	Finished Kind = "finished"
	Failed   Kind = "failed"
	Timeout  Kind = "timeout"
	Warning  Kind = "warning"
	Approval Kind = "approval"
)

// Notification is one event worth the person's attention. At is in Unix milliseconds.
type Notification struct {
	ID           int           `json:"id"`
	Kind         Kind          `json:"kind"`
	Title        phrase.Phrase `json:"title"`
	Body         phrase.Phrase `json:"body"`
	Conversation string        `json:"conversation"`
	At           int64         `json:"at"`
	Seen         bool          `json:"seen"`
}

// For returns the notification that an event calls for, if any.
func For(e event.Event, summary run.Summary) (Notification, bool) {
	say := func(kind Kind, title, body phrase.Phrase) (Notification, bool) {
		return Notification{Kind: kind, Title: title, Body: body, Conversation: e.Conversation}, kind != ""
	}
	quote := func(text string) phrase.Phrase { return phrase.Plain(tool.Clip(text, maxBody)) }
	warning, timedOut := phrase.New("notify.warning", "Warning"), phrase.New("notify.timedOut", "Timed out")
	switch body := e.Body.(type) {
	case event.ApprovalRequested:
		return say(Approval, summary.Label, quote(body.Action.Target))
	case event.QuestionAsked:
		return say(Approval, summary.Label, quote(body.Question))
	case event.FormAsked:
		return say(Approval, summary.Label, quote(body.Form.Server+": "+body.Form.Message))
	case event.Warned:
		return say(Warning, warning, body.Why)
	case event.ModelSwitched:
		return say(Warning, warning, body.Phrase())
	case event.ToolFinished:
		if body.ErrorClass == string(tool.Timeout) && body.Exit == nil {
			return say(Timeout, timedOut, quote(body.Tool))
		}
	case event.RunFinished:
		if body.Budget == "time" {
			return say(Timeout, timedOut, body.Why)
		}
		return say(kindOf(body.Status), summary.Label, body.Why)
	}
	return Notification{}, false
}

// ForFate returns the notification that a landing calls for.
func ForFate(fate event.FateChanged, about run.Summary) (Notification, bool) {
	n := Notification{Kind: Finished, Title: phrase.New("notify.landed", "Landed"), Conversation: about.Conversation}
	if n.Body = phrase.Plain(tool.Clip(about.Goal, maxBody)); fate.Fate == event.LandingRefused {
		n.Kind, n.Title, n.Body = Failed, phrase.New("notify.notLanded", "Not landed"), fate.Why
	}
	return n, fate.Fate == event.Landed || fate.Fate == event.LandingRefused
}

// LoopDisabled is the notification of a loop that has failed too often.
func LoopDisabled(name string, why phrase.Phrase) Notification {
	return Notification{Kind: Failed, Title: phrase.New("notify.loopDisabled", "The loop %s is off", name), Body: why}
}

// Trouble is the notification of something that could not be done for a run after its end.
func Trouble(why phrase.Phrase, about run.Summary) Notification {
	return Notification{Kind: Warning, Title: phrase.New("notify.warning", "Warning"), Body: why, Conversation: about.Conversation}
}

// kindOf is empty for an ending that the person brought about.
func kindOf(status event.Status) Kind {
	switch status {
	case event.Verified, event.Done:
		return Finished
	case event.Failed, event.Stopped:
		return Failed
	case event.Review:
		return Approval
	default:
		return ""
	}
}

// Wanted reports whether the person's settings let the notification reach the desktop.
func (n Notification) Wanted(settings config.Notifications) bool {
	return !settings.DoNotDisturb && map[Kind]bool{
		Finished: settings.Finished, Failed: settings.Failed, Timeout: settings.Timeout,
		Warning: settings.Warning, Approval: settings.Approval,
	}[n.Kind]
}
