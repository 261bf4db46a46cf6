package event

import (
	"fmt"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/base/plan"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/policy"
)

// Status is where a run stands.
type Status string

// The statuses. A run whose program died stays Running in the journal until the next one marks it Interrupted.
const (
	Running     Status = "running"
	Verified    Status = "verified"
	Done        Status = "done"
	Failed      Status = "failed"
	Stopped     Status = "stopped"
	Review      Status = "review"
	Cancelled   Status = "cancelled"
	Paused      Status = "paused"
	Interrupted Status = "interrupted"
)

// Succeeded reports whether a run with this status has ended well.
func (s Status) Succeeded() bool { return s == Verified || s == Done }

// What a run that ended in Review waits for.
const (
	AwaitsApproval = "approval"
	AwaitsAnswer   = "answer"
	AwaitsPlan     = "plan"
	AwaitsTests    = "tests"
	AwaitsFailures = "failures"
	AwaitsFindings = "findings"
)

// Settings are a run's terms. A budget of zero is no budget; each counts afresh when the run is resumed.
type Settings struct {
	Checks         []string    `json:"checks"`
	Approve        policy.Mode `json:"approve"`
	Sandbox        bool        `json:"sandbox"`
	AllowTestEdits bool        `json:"allowTestEdits"`
	// Advisory holds those of the checks that count only if they passed before: detected type checks and linters.
	Advisory         []string `json:"advisory,omitempty"`
	AllowOldFailures bool     `json:"allowOldFailures,omitempty"`
	// NoBaseline runs the checks on the final files only.
	NoBaseline bool `json:"noBaseline,omitempty"`
	// Plan makes the run read-only until the person approves its plan.
	Plan bool `json:"plan"`
	// ReadOnly makes the run a question: nothing can change, and no check runs.
	ReadOnly   bool    `json:"readOnly,omitempty"`
	MaxSteps   int     `json:"maxSteps"`
	MaxSeconds float64 `json:"maxSeconds"`
	MaxCost    float64 `json:"maxCost"`
	Model      Model   `json:"model"`
	// Reviewer is the saved model that reviews the finished work, and DelegateModel that of sub-agents.
	Reviewer      string `json:"reviewer,omitempty"`
	DelegateModel string `json:"delegateModel,omitempty"`
	// IfFailing ends the run before it asks a model, if the checks pass on the starting code.
	IfFailing bool `json:"ifFailing,omitempty"`
	// Path goes before the PATH of commands. A loop keeps the one that it was made with, since a scheduler's is short.
	Path string `json:"path,omitempty"`
}

// Writes reports whether the run may change files, and so needs its checkout to itself.
func (s Settings) Writes() bool { return !s.Plan && !s.ReadOnly }

// Model is a saved model's name, or the flags that describe one. All empty means the current one.
type Model struct {
	Name          string `json:"name,omitempty"`
	Provider      string `json:"provider,omitempty"`
	BaseURL       string `json:"baseUrl,omitempty"`
	Model         string `json:"model,omitempty"`
	ContextWindow int    `json:"contextWindow,omitempty"`
	// Alone forbids failover, so that no other model reviews in a reviewer's name.
	Alone bool `json:"alone,omitempty"`
}

// RunStarted opens a run.
type RunStarted struct {
	Goal     string   `json:"goal"`
	Settings Settings `json:"settings"`
	// Checkout is the folder that the run works in, if that is not the workspace's own.
	Checkout string `json:"checkout,omitempty"`
	// Worktree is the same, by the name that people know.
	Worktree string `json:"worktree,omitempty"`
	Origin
	Errands []Errand `json:"errands,omitempty"`
	// Outputs names, for a landing, the paths that the checks wrote by themselves in the worktree.
	Outputs []string `json:"outputs,omitempty"`
	// Afresh is set if the conversation's earlier work has left its worktree, so that these files are a new start.
	Afresh bool `json:"afresh,omitempty"`
	// Context follows the goal in the model's message: attachments, the checks, the project's map.
	Context     string      `json:"context,omitempty"`
	Attachments []string    `json:"attachments,omitempty"`
	Images      []llm.Image `json:"images,omitempty"`
	// Call makes the run do this one call in place of asking a model, as `skills run` does.
	Call *llm.Call `json:"call,omitempty"`
}

// RunResumed reopens a run.
type RunResumed struct {
	Settings Settings `json:"settings"`
	// Automatic is set if nobody asked: the program went on after a crash.
	Automatic bool `json:"automatic,omitempty"`
}

// RunFinished ends a run, until it is resumed.
type RunFinished struct {
	Status Status `json:"status"`
	// Reason is the text of Why. Here and elsewhere, an event of format 1 has only the text.
	Reason string        `json:"reason"`
	Why    phrase.Phrase `json:"why,omitzero"`
	Awaits string        `json:"awaits,omitempty"`
	// Budget names the budget that stopped the run: steps, time or cost.
	Budget string `json:"budget,omitempty"`
	Files  []File `json:"files,omitempty"`
	Lines  Lines  `json:"lines,omitzero"`
	// Fate is set if the run's worktree could not be made.
	Fate Fate `json:"fate,omitempty"`
	// Conflicts names the files for which a landing failed.
	Conflicts []string `json:"conflicts,omitempty"`
	Findings
}

// File is a file that a run changed.
type File struct {
	Path string `json:"path"`
	// Verb is added, modified or deleted.
	Verb string `json:"verb"`
	Test bool   `json:"test,omitempty"`
	// Hash is that of the content that the run left.
	Hash string `json:"hash,omitempty"`
	// Count, in a summary, makes the entry a folder that stands for so many files.
	Count int `json:"count,omitempty"`
}

// Name is the path, with the count of a folder.
func (f File) Name() string {
	if f.Count == 0 {
		return f.Path
	}
	return fmt.Sprintf("%s/ (%d files)", f.Path, f.Count)
}

// PromptSet gives the system prompt from here on.
type PromptSet struct {
	System string `json:"system"`
	// Rules names the files of rules that it holds.
	Rules []Rule `json:"rules,omitempty"`
}

// Steered is a message that the person typed during a run. It waits for the next step.
type Steered struct {
	Text        string      `json:"text"`
	Context     string      `json:"context,omitempty"`
	Attachments []string    `json:"attachments,omitempty"`
	Images      []llm.Image `json:"images,omitempty"`
}

// PauseAsked says that the run will pause once its command has ended, so that it stays paused after a crash.
type PauseAsked struct{}

// SteeringRead hands the waiting messages to the model.
type SteeringRead struct{}

// The kinds of note.
const (
	NoteChecksFailed  = "checks_failed"
	NoteCircling      = "circling"
	NotePlanHalted    = "plan_halted"
	NotePlanApproved  = "plan_approved"
	NoteUnfinished    = "unfinished"
	NoteStrayCall     = "stray_call"
	NoteResumed       = "resumed"
	NoteLimits        = "limits"
	NoteAtStart       = "at_start"
	NoteOpenTasks     = "open_tasks"
	NoteOldFailures   = "old_failures"
	NoteTestsChanged  = "tests_changed"
	NoteTestsRejected = "tests_rejected"
	NoteErrand        = "errand"
	NoteFindings      = "findings"
	NoteNoReport      = "no_report"
)

// Noted is a message from the engine to the model.
type Noted struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Warned is a message from the engine to the person.
type Warned struct {
	Text string        `json:"text"`
	Why  phrase.Phrase `json:"why,omitzero"`
}

// Warning returns the event that says why.
func Warning(why phrase.Phrase) Warned { return Warned{Text: why.Text, Why: why} }

// Compacted replaces the start of the model's context with Text. No event is deleted.
type Compacted struct {
	// Cause is window, overflow or rounds.
	Cause string `json:"cause"`
	// Cut counts the messages that are replaced.
	Cut     int    `json:"cut"`
	Summary string `json:"summary"`
	Text    string `json:"text"`
	// Clip, if not zero, bounds the bytes of each message that stays.
	Clip int `json:"clip,omitempty"`
}

// Spent is what one request used. Cost is in US dollars, and nil if the price is unknown.
type Spent struct {
	Model string    `json:"model"`
	Usage llm.Usage `json:"usage"`
	Cost  *float64  `json:"cost,omitempty"`
	// FirstToken and Latency are milliseconds.
	FirstToken int64 `json:"firstToken"`
	Latency    int64 `json:"latency"`
}

// ModelReplied begins a step.
type ModelReplied struct {
	Spent     Spent       `json:"spent"`
	Message   llm.Message `json:"message"`
	Truncated bool        `json:"truncated,omitempty"`
	// Window is the size of the model's context, in tokens.
	Window int `json:"window"`
}

// ModelConsulted is a request that is no step: a summary, or a skill's question.
type ModelConsulted struct {
	Spent Spent `json:"spent"`
}

// ModelFailed is an attempt that failed, whatever is done about it.
type ModelFailed struct {
	Model  string        `json:"model"`
	Reason string        `json:"reason"`
	Why    phrase.Phrase `json:"why,omitzero"`
}

// ModelRetrying is a failed attempt that will be made again after Wait milliseconds.
type ModelRetrying struct {
	Model   string        `json:"model"`
	Attempt int           `json:"attempt"`
	Wait    int64         `json:"wait"`
	Reason  string        `json:"reason"`
	Why     phrase.Phrase `json:"why,omitzero"`
}

// ModelSwitched announces a failover.
type ModelSwitched struct {
	From   string        `json:"from"`
	To     string        `json:"to"`
	Reason string        `json:"reason"`
	Why    phrase.Phrase `json:"why,omitzero"`
}

// Phrase words the switch for a person.
func (m ModelSwitched) Phrase() phrase.Phrase {
	return phrase.New("note.switched", "Switched from %s to %s: %s", m.From, m.To, m.Why.Or(m.Reason))
}

// PlanUpdated replaces the plan.
type PlanUpdated struct {
	Tasks []plan.Task `json:"tasks"`
}

// BaselineTaken is the workspace before the run's first change.
type BaselineTaken struct {
	// Tree is empty where only the file tools' own paths are saved; Limit then says why.
	Tree  string        `json:"tree"`
	Limit string        `json:"limit,omitempty"`
	Why   phrase.Phrase `json:"why,omitzero"`
	// Scripts holds the files that the checks run, ignored or not, as Before.
	Scripts []change.Change `json:"scripts,omitempty"`
	// Tests holds the files that may be tests, as Before, where there is no tree.
	Tests []change.Change `json:"savedTests,omitempty"`
	// Carried goes from the starting code to these files: what earlier runs changed, and nobody accepted.
	Carried []change.Change `json:"carried"`
}

// OriginalsPlaced precedes a swap of files for a pass of the checks. Before is the run's version.
type OriginalsPlaced struct {
	Pass    Pass            `json:"pass,omitempty"`
	Changes []change.Change `json:"changes"`
}

// OriginalsRemoved follows the swap back.
type OriginalsRemoved struct{}

// FilesRestored precedes an undo, a redo, a revert of one file or hunk, or a merge.
type FilesRestored struct {
	// Kind is undo, redo, revert or Merge.
	Kind string `json:"kind"`
	// Step, for an undo, is the first step that is taken back; 0 is the whole run.
	Step    int             `json:"step"`
	Changes []change.Change `json:"changes"`
	Kept    []string        `json:"kept,omitempty"`
	// Open is set if the changes count only once a RestoreFinished follows. Format 1 has no such event.
	Open bool `json:"open,omitempty"`
}

// RestoreFinished says how far the restore before it got.
type RestoreFinished struct {
	// Partial is set if it was killed, or some file could not be written. Changes then holds what it did.
	Partial bool            `json:"partial,omitempty"`
	Changes []change.Change `json:"changes,omitempty"`
}
