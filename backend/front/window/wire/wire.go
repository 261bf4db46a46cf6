// Package wire is what the page gets of an event: the part that the transcript shows. All else that the page says of
// a run comes from its summary.
package wire

import (
	"loopagent/backend/base/finding"
	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// Line is one event. At most one of its parts is set; a line with none only moves the reader's cursor.
type Line struct {
	Conversation string `json:"conversation"`
	Run          string `json:"run"`
	Seq          int64  `json:"seq"`
	// Interjects is set if text that is streaming goes on after this line.
	Interjects bool `json:"interjects,omitempty"`

	Said  *Said  `json:"said,omitempty"`
	Reply *Reply `json:"reply,omitempty"`
	Step  *Step  `json:"step,omitempty"`
	Note  *Note  `json:"note,omitempty"`
	// Heard says that the model now has the messages that were queued.
	Heard bool `json:"heard,omitempty"`
	// Dropped says that it never will.
	Dropped bool `json:"dropped,omitempty"`
	// Ended is the label of the status with which a leg of the run ended.
	Ended *phrase.Phrase `json:"ended,omitempty"`
}

// Said is a message of the person's. It is queued if it came during the run.
type Said struct {
	Text        string      `json:"text"`
	Attachments []string    `json:"attachments,omitempty"`
	Images      []llm.Image `json:"images,omitempty"`
	Queued      bool        `json:"queued,omitempty"`
}

// Reply begins a step, also if it has no words.
type Reply struct {
	Text      string `json:"text"`
	Reasoning string `json:"reasoning"`
}

// Step is news of one call or check. It adds to the card of that call, if that has no result yet.
type Step struct {
	Call string `json:"call"`
	// Tool is the tool's name, "check" or "review".
	Tool string `json:"tool"`
	// State is waiting, running, ok, failed or unfinished.
	State  string        `json:"state"`
	Nested bool          `json:"nested,omitempty"`
	Pass   event.Pass    `json:"pass,omitempty"`
	Counts *event.Counts `json:"counts,omitempty"`
	Action *event.Action `json:"action,omitempty"`
	// Named is the file or command of a call that failed before it had an action.
	Named      string      `json:"named,omitempty"`
	ErrorClass string      `json:"errorClass,omitempty"`
	Output     string      `json:"output,omitempty"`
	Images     []llm.Image `json:"images,omitempty"`
	Changed    bool        `json:"changed,omitempty"`
	// Hindered is set if the sandbox kept the command from something.
	Hindered bool `json:"hindered,omitempty"`
	// Child is the run of a sub-agent or a reviewer, whose own lines the card opens to.
	Child string `json:"child,omitempty"`
}

// Note is a line from the engine.
type Note struct {
	// Kind is plain, divider, resumed, warning, retry or switch.
	Kind string        `json:"kind"`
	Says phrase.Phrase `json:"says,omitzero"`
	// Text stands in for Says in an event of format 1.
	Text string `json:"text,omitempty"`
	// Detail is shown when the note is opened.
	Detail string `json:"detail,omitempty"`
}

// Of returns the line of an event.
func Of(e event.Event) Line {
	line := Line{Conversation: e.Conversation, Run: e.Run, Seq: e.Seq, Interjects: event.Interjects(e.Body)}
	switch body := event.AsCheck(e.Body).(type) {
	case event.RunStarted:
		line.Said = &Said{Text: body.Goal, Attachments: body.Attachments, Images: body.Images}
	case event.Steered:
		line.Said = &Said{Text: body.Text, Attachments: body.Attachments, Images: body.Images, Queued: true}
	case event.SteeringRead:
		line.Heard = true
	case event.ModelReplied:
		line.Reply = &Reply{Text: body.Message.Text, Reasoning: body.Message.Reasoning}
	case event.RunFinished:
		line.Ended, line.Dropped = new(run.LabelOf(body.Status)), body.Status == event.Cancelled
	default:
		line.Step, line.Note = stepOf(body), noteOf(body)
	}
	return line
}

// review is the call and the tool of a reviewer's card.
const review = "review"

func stepOf(body event.Body) *Step {
	switch body := body.(type) {
	case event.ApprovalRequested:
		return &Step{Call: body.Call, Tool: body.Tool, State: "waiting", Action: &body.Action}
	case event.FormAsked:
		return &Step{Call: body.Call, Tool: body.Tool, State: "waiting"}
	case event.FormAnswered:
		return &Step{Call: body.Call, Tool: body.Tool, State: "running"}
	case event.ToolStarted:
		return &Step{Call: body.Call, Tool: body.Tool, State: "running", Action: &body.Action, Nested: isNested(body.Parent)}
	case event.ToolFinished:
		return &Step{
			Call: body.Call, Tool: body.Tool, State: stateOf(body.OK), Nested: isNested(body.Parent),
			Action: body.Blocked, Named: body.Target, ErrorClass: body.ErrorClass,
			Output: body.Output, Images: body.Images, Changed: len(body.Changes) > 0, Hindered: body.Hindered,
		}
	case event.ChildStarted:
		if body.Role == event.RoleReviewer {
			return &Step{Call: review, Tool: review, State: "running", Named: body.Model, Child: body.Child}
		}
		return &Step{Call: body.Call, Tool: "delegate", State: "running", Child: body.Child}
	case event.Reviewed:
		return &Step{Call: review, Tool: review, State: stateOf(body.Passed()), Output: finding.Format(body.Findings)}
	case event.CheckStarted:
		return &Step{Call: event.CheckCall, Tool: "check", State: "running", Action: &body.Action, Pass: body.Pass}
	case event.CheckFinished:
		state := stateOf(body.OK)
		if body.Unfinished {
			state = "unfinished"
		}
		return &Step{
			Call: event.CheckCall, Tool: "check", State: state, Pass: body.Pass, Counts: body.Counts,
			Named: body.Command, Output: body.Output, Changed: len(body.Changes) > 0 && body.Pass == event.PassFinal,
		}
	default:
		return nil
	}
}

func isNested(parent string) bool { return parent != "" && parent != event.ErrandCall }

func stateOf(ok bool) string {
	if ok {
		return "ok"
	}
	return "failed"
}
