package event

import (
	"strconv"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/finding"
	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// The kinds of action, as the audit log names them. KindAgent touches nothing outside the run.
const (
	KindFile    = "file"
	KindCommand = "command"
	KindModel   = "model"
	KindMCP     = "mcp"
	KindWeb     = "web"
	KindAgent   = "agent"
)

// Approved and Refused are the person's decisions, beside the policy's own.
const (
	Approved policy.Decision = "approved"
	Refused  policy.Decision = "refused"
)

// Action says what a call is about, and what the gate made of it.
type Action struct {
	Kind     string          `json:"kind"`
	Target   string          `json:"target"`
	Diff     string          `json:"diff,omitempty"`
	Details  string          `json:"details,omitempty"`
	Decision policy.Decision `json:"decision"`
	Rule     string          `json:"rule"`
	Why      phrase.Phrase   `json:"why,omitzero"`
}

// ApprovalRequested waits for the person.
type ApprovalRequested struct {
	Call   string `json:"call"`
	Tool   string `json:"tool"`
	Action Action `json:"action"`
	// Prefixes is what an answer of "always" would remember.
	Prefixes []string `json:"prefixes,omitempty"`
	// Edit is set if the answer "edits" would cover this action.
	Edit bool `json:"edit,omitempty"`
}

// The answers to an approval.
const (
	Once   = "once"
	Always = "always"
	No     = "no"
	// Edits allows this edit, and the rest of the run's edits in the workspace.
	Edits = "edits"
)

// ApprovalAnswered is the person's answer.
type ApprovalAnswered struct {
	Call   string `json:"call"`
	Answer string `json:"answer"`
	Reason string `json:"reason,omitempty"`
}

// QuestionAsked waits for the person. The answer is the call's result.
type QuestionAsked struct {
	Call     string   `json:"call"`
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
}

// FormAsked waits for the person, in the middle of a call to an MCP server.
type FormAsked struct {
	Call string    `json:"call"`
	Tool string    `json:"tool"`
	Form form.Form `json:"form"`
}

// FormAnswered says what the server was told. The values are not kept.
type FormAnswered struct {
	Call   string `json:"call"`
	Tool   string `json:"tool"`
	Server string `json:"server"`
	// Answer is form.Accept, form.Decline or form.Cancel.
	Answer string `json:"answer"`
}

// Phrase words the answer.
func (f FormAnswered) Phrase() phrase.Phrase {
	switch f.Answer {
	case form.Accept:
		return phrase.New("form.accepted", "You answered the MCP server %q.", f.Server)
	case form.Decline:
		return phrase.New("form.declined", "The request of the MCP server %q was declined.", f.Server)
	default:
		return phrase.New("form.cancelled", "The request of the MCP server %q was cancelled.", f.Server)
	}
}

// Meant returns the option that an answer names by its number, or else the answer.
func (q QuestionAsked) Meant(answer string) string {
	if n, err := strconv.Atoi(strings.TrimSpace(answer)); err == nil && n >= 1 && n <= len(q.Options) {
		return q.Options[n-1]
	}
	return answer
}

// Intent is what the journal must know before an action runs, to settle it after a crash.
type Intent struct {
	// Unrepeatable marks a command or an MCP call.
	Unrepeatable bool `json:"unrepeatable,omitempty"`
	// Reads marks one of those that is known to change nothing.
	Reads bool `json:"reads,omitempty"`
	// Tree is the checkpoint just before it.
	Tree string `json:"tree,omitempty"`
	// Writes holds each file's saved version, and as After the hash that it is meant to get.
	Writes []change.Change `json:"writes,omitempty"`
	// Host is the ID of the program's own process.
	Host int `json:"host,omitempty"`
	// Began is when its checkpoint was begun, in Unix nanoseconds.
	Began int64 `json:"began,omitempty,string"`
}

// ToolStarted is committed before an action runs.
type ToolStarted struct {
	Call string `json:"call"`
	// Parent is the call that made this one, such as a skill's. Only calls with none are the model's.
	Parent string `json:"parent,omitempty"`
	Tool   string `json:"tool"`
	Action Action `json:"action"`
	Intent Intent `json:"intent"`
}

// ProcessStarted names a process tree that a crash would orphan.
type ProcessStarted struct {
	Leader proc.Identity `json:"leader"`
}

// ToolFinished is a call's result.
type ToolFinished struct {
	Call       string `json:"call"`
	Parent     string `json:"parent,omitempty"`
	Tool       string `json:"tool"`
	OK         bool   `json:"ok"`
	ErrorClass string `json:"errorClass,omitempty"`
	Output     string `json:"output"`
	// Target is the file or command that a call named, if it failed before it became an action.
	Target string `json:"target,omitempty"`
	// Blocked is the action, if the gate did not let it start.
	Blocked *Action `json:"blocked,omitempty"`
	// Hindered marks a command that the sandbox kept from something.
	Hindered bool `json:"hindered,omitempty"`
	// Repeated marks a call that was not run because it had failed too often.
	Repeated bool `json:"repeated,omitempty"`
	// Unknown marks a call that was cut short, so that its outcome says nothing about a retry.
	Unknown bool              `json:"unknown,omitempty"`
	Exit    *int              `json:"exit,omitempty"`
	Images  []llm.Image       `json:"images,omitempty"`
	Changes []change.Change   `json:"changes,omitempty"`
	Unsaved change.Unsaved    `json:"unsaved,omitzero"`
	Seen    map[string]string `json:"seen,omitempty"`
	// Whole is set if the model knows all that the files of Seen hold.
	Whole   bool            `json:"whole,omitempty"`
	Waiting bool            `json:"waiting,omitempty"`
	Pin     string          `json:"pin,omitempty"`
	GiveUp  string          `json:"giveUp,omitempty"`
	Report  *finding.Report `json:"report,omitempty"`
}
