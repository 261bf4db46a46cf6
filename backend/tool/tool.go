// Package tool defines what a tool is. A tool only describes its effects; the engine's gate decides and records.
package tool

import (
	"context"
	"encoding/json"
	"time"

	"loopagent/backend/base/finding"
	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/base/plan"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Tool is something that a model can call.
type Tool interface {
	Spec() llm.ToolSpec
	// Prepare validates the arguments and changes nothing. Its error is a result for the model to read.
	Prepare(ctx context.Context, env Env, args json.RawMessage) (*Action, error)
}

// Source supplies a run with tools: the built-in ones, skills, MCP servers.
type Source interface {
	// Open is called once when a run starts or resumes.
	Open(ctx context.Context, goal string) Offer
}

// Offer is what a source gives one run. It stays the same for the run, so that each request extends the one before.
type Offer struct {
	// Tools are listed in every request.
	Tools []Tool
	// Lookup finds a tool that is callable but not listed. It may be nil, and may return nil.
	Lookup func(name string) Tool
	// Prompt is added to the system prompt.
	Prompt string
	// Readable holds resolved folders that can be read without asking, wherever they lie.
	Readable []string
	// Warnings are shown to the person, such as a server that did not start.
	Warnings []phrase.Phrase
}

// Env is the run as a tool sees it while preparing.
type Env struct {
	Files *folder.Folder
	// Seen returns the hash that a file had when the model last read or wrote it, or "".
	Seen func(path string) string
	// Known returns the hash that a file had when the model last knew all of it, or "".
	Known func(path string) string
	// Context returns the messages that the model has before it.
	Context func() []llm.Message
	// Hidden reports whether the gate would refuse to read a path. Listings and searches leave those out.
	Hidden func(path string) bool
	// Limit is the most bytes that a result should hold, given the model's window. The gate cuts what is longer.
	Limit int
	// ReadOnly is set if the run may change nothing, also where the gate cannot tell from the effects.
	ReadOnly bool
	// Check is set if a command is one of the run's checks.
	Check *Check
	// Nested is set if a skill made the call, and not the model.
	Nested bool
	// Delegate has a sub-agent do a task, also for a Concurrent action. Its error means that the run is ending.
	Delegate func(ctx context.Context, task string) (Result, error)
}

// Check says how a command runs as a check.
type Check struct {
	Timeout time.Duration
	// Attach changes the process before it starts. detach follows its end, and may be called twice.
	Attach func(*proc.Spec) (detach func(), err error)
}

// Action is a prepared call.
type Action struct {
	Effects policy.Effects
	// Target is the path, command or tool in a few words, for the step's card and the audit log.
	Target string
	// Guarded is set if the job that gets the input is in a sandbox that closes credentials.
	Guarded bool
	// Diff previews a write.
	Diff string
	// Details previews anything else, such as the arguments of an MCP call.
	Details string
	// Writes gives the hash that each file of Effects.Writes will have, so that a crash in between can be settled.
	Writes map[string]string
	// Concurrent declares that Run changes nothing and can be made again, so that it may run beside other such calls of
	// its step. Run must then use nothing of its Gate but Output, and not Seen, Known or Context of its Env.
	Concurrent bool
	Run        func(ctx context.Context, gate Gate) (Result, error)
}

// Gate is what the engine lends to an action while it runs.
type Gate interface {
	// Call runs another tool through the gate. A failure or a denial is in the Result; an error means that
	// the run is ending, and the action must return it at once.
	Call(ctx context.Context, name string, args any) (Result, error)
	// Pass is Call for an action that the running one has prepared itself.
	Pass(name string, action *Action) (Result, error)
	// Complete puts one prompt to the run's model, with no tools.
	Complete(ctx context.Context, prompt string) (string, error)
	// Ask puts a question to the person and waits for the answer.
	Ask(ctx context.Context, question string, options []string) (string, error)
	// Fill has the person answer an MCP server's form, until ctx ends. With nobody there, it is declined.
	Fill(ctx context.Context, asked form.Form) form.Reply
	// Start starts a process in the run's sandbox, and records it so that a crash cannot orphan it.
	Start(spec proc.Spec) (*proc.Job, error)
	// Output shows text while the action runs. It is not stored.
	Output(text string)
}

// Result is what an action gives back.
type Result struct {
	// Text is what the model reads.
	Text   string
	Images []llm.Image
	// Class is empty if the call succeeded.
	Class Class
	// Data, if not nil, gives a skill the bare value behind Text: a file's whole text, a command's output,
	// or a folder's entries, one a line, as paths from the workspace with a slash after each folder.
	Data func() (string, error)
	// Exit is the exit status of a command that ended.
	Exit *int
	// Seen gives the hash of each file that the model has now looked at. Whole is set if it knows all that they hold.
	Seen  map[string]string
	Whole bool
	// Obstacle is what the sandbox kept a command from doing, if anything.
	Obstacle string
	// Waiting marks a look at something that is still running. Repeating it is not a circle.
	Waiting bool
	// Pin names instructions, such as a skill's, whose Text must survive compaction.
	Pin string
	// Plan, if not nil, replaces the run's plan.
	Plan []plan.Task
	// GiveUp ends the run as failed, with this reason.
	GiveUp string
	// Report, if not nil, ends a review.
	Report *finding.Report
}

// OK reports whether the call succeeded.
func (r Result) OK() bool { return r.Class == "" }
