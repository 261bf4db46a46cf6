// Package event defines what the journal holds. Everything that the model, the window and the command line
// see of a run is computed from these events.
package event

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"loopagent/backend/base/phrase"
)

// Version is the format of events that this build writes.
const Version = 1

// Event is one durable fact. In JSON its body's fields stand beside those of the header.
type Event struct {
	Header
	Body Body `json:"-"`
}

// Header is what every event has. Seq counts from 1 within a conversation, with no gaps.
type Header struct {
	Type         string `json:"type"`
	V            int    `json:"v"`
	Conversation string `json:"conversation"`
	Seq          int64  `json:"seq"`
	Run          string `json:"run"`
	// At is Unix milliseconds.
	At int64 `json:"at"`
}

// Body is a value of one of the types in Catalog.
type Body any

// Catalog names every kind of event. The frontend's types are generated from it.
type Catalog struct {
	RunStarted        RunStarted        `json:"run_started"`
	RunResumed        RunResumed        `json:"run_resumed"`
	RunFinished       RunFinished       `json:"run_finished"`
	PromptSet         PromptSet         `json:"prompt_set"`
	RulesRead         RulesRead         `json:"rules_read"`
	Steered           Steered           `json:"steered"`
	SteeringRead      SteeringRead      `json:"steering_read"`
	PauseAsked        PauseAsked        `json:"pause_asked"`
	Noted             Noted             `json:"noted"`
	Warned            Warned            `json:"warned"`
	Compacted         Compacted         `json:"compacted"`
	ModelReplied      ModelReplied      `json:"model_replied"`
	ModelConsulted    ModelConsulted    `json:"model_consulted"`
	ModelFailed       ModelFailed       `json:"model_failed"`
	ModelRetrying     ModelRetrying     `json:"model_retrying"`
	ModelSwitched     ModelSwitched     `json:"model_switched"`
	ApprovalRequested ApprovalRequested `json:"approval_requested"`
	ApprovalAnswered  ApprovalAnswered  `json:"approval_answered"`
	QuestionAsked     QuestionAsked     `json:"question_asked"`
	FormAsked         FormAsked         `json:"form_asked"`
	FormAnswered      FormAnswered      `json:"form_answered"`
	ToolStarted       ToolStarted       `json:"tool_started"`
	ProcessStarted    ProcessStarted    `json:"process_started"`
	ToolFinished      ToolFinished      `json:"tool_finished"`
	PlanUpdated       PlanUpdated       `json:"plan_updated"`
	BaselineTaken     BaselineTaken     `json:"baseline_taken"`
	BaselineStarted   BaselineStarted   `json:"baseline_check_started"`
	BaselineFinished  BaselineFinished  `json:"baseline_check_finished"`
	BaselineSkipped   BaselineSkipped   `json:"baseline_skipped"`
	TestsAccepted     TestsAccepted     `json:"tests_accepted"`
	CheckStarted      CheckStarted      `json:"check_started"`
	CheckFinished     CheckFinished     `json:"check_finished"`
	OriginalsPlaced   OriginalsPlaced   `json:"originals_placed"`
	OriginalsRemoved  OriginalsRemoved  `json:"originals_removed"`
	FilesRestored     FilesRestored     `json:"files_restored"`
	RestoreFinished   RestoreFinished   `json:"restore_finished"`
	RunQueued         RunQueued         `json:"run_queued"`
	RunAdmitted       RunAdmitted       `json:"run_admitted"`
	FateChanged       FateChanged       `json:"fate_changed"`
	Picked            Picked            `json:"picked"`
	ChildStarted      ChildStarted      `json:"child_started"`
	ChildProgressed   ChildProgressed   `json:"child_progressed"`
	Reviewed          Reviewed          `json:"reviewed"`
	FindingsAccepted  FindingsAccepted  `json:"findings_accepted"`
}

// TypeOf returns the name under which Catalog lists a body.
func TypeOf(body Body) string {
	kind := reflect.TypeOf(body)
	for field := range reflect.TypeFor[Catalog]().Fields() {
		if field.Type == kind {
			return field.Tag.Get("json")
		}
	}
	panic(fmt.Sprintf("%T is not in the catalog of events", body))
}

// MarshalJSON writes header and body as one object.
func (e Event) MarshalJSON() ([]byte, error) {
	header, err := json.Marshal(e.Header)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(e.Body)
	if err != nil || len(body) <= len("{}") {
		return header, err
	}
	return append(append(header[:len(header)-1], ','), body[1:]...), nil
}

// UnmarshalJSON refuses an event that a newer release wrote: to skip it would misread the run.
func (e *Event) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &e.Header); err != nil {
		return err
	}
	for field := range reflect.TypeFor[Catalog]().Fields() {
		if field.Tag.Get("json") == e.Type && e.V <= Version {
			body := reflect.New(field.Type)
			err := json.Unmarshal(data, body.Interface())
			e.Body = body.Elem().Interface()
			return err
		}
	}
	return phrase.Errorf("journal.newer", "a newer Loop Agent wrote the event %q (format %d); upgrade the program", e.Type, e.V)
}

// Delta is text on its way: a model's words or a command's output. It is never stored, and may be dropped.
type Delta struct {
	Conversation string `json:"conversation"`
	Run          string `json:"run"`
	// Call is set for a command's output.
	Call string `json:"call,omitempty"`
	// After is the Seq of the event that the stream follows.
	After int64 `json:"after"`
	// The delta holds the stream's pieces From up to To, counted from 0, so that a reader notices a gap.
	From      int    `json:"from"`
	To        int    `json:"to"`
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Output    string `json:"output,omitempty"`
	// Asking, if set, replaces what was last said of the request to the model.
	Asking *Asking `json:"asking,omitempty"`
}

// Asking is a request to the model that is under way.
type Asking struct {
	// Since is when it began, in Unix milliseconds.
	Since int64 `json:"since"`
	// Read is the percentage of it that the server has read, while it reads and if it tells.
	Read *int `json:"read,omitempty"`
}

// maxStreamedOutput bounds what is kept of a command that is still running.
const maxStreamedOutput = 8 << 10

// Extend adds next to the delta if it is the very next part of the same stream, and reports whether it was.
func (d *Delta) Extend(next Delta) bool {
	if next.Run != d.Run || next.After != d.After || next.From != d.To {
		return false
	}
	d.Call, d.To = next.Call, next.To
	d.Asking = cmp.Or(next.Asking, d.Asking)
	d.Text += next.Text
	d.Reasoning += next.Reasoning
	d.Output += next.Output
	if excess := len(d.Output) - maxStreamedOutput; excess > 0 {
		d.Output = strings.ToValidUTF8(d.Output[excess:], "")
	}
	return true
}

// Interjects reports whether an event can come in the middle of a stream or a question. Any other ends it.
func Interjects(body Body) bool {
	switch body := AsCheck(body).(type) {
	case Steered, PauseAsked, ProcessStarted, Warned, BaselineTaken, BaselineSkipped, ChildStarted, ChildProgressed:
		return true
	case CheckStarted:
		return body.Pass == PassEarly
	case CheckFinished:
		return body.Pass == PassEarly
	default:
		return false
	}
}
