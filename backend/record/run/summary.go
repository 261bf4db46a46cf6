package run

import (
	"cmp"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/finding"
	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/base/plan"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
)

// maxListed bounds the files that a summary names.
const maxListed = 30

// Summary is all that any list, header, card or report says of a run. Times are Unix milliseconds.
type Summary struct {
	Run          string `json:"run"`
	Conversation string `json:"conversation"`
	Checkout     string `json:"checkout,omitempty"`
	Goal         string `json:"goal"`
	event.Origin
	// Fate says what has become of the work of a run in a worktree.
	Fate event.FateChanged `json:"fate,omitzero"`
	// Picked says who chose it, if it is the chosen attempt of a contest.
	Picked string `json:"picked,omitempty"`
	// Seq is that of the run's last event.
	Seq     int64 `json:"seq"`
	Started int64 `json:"started"`
	Ended   int64 `json:"ended,omitempty"`

	Status event.Status  `json:"status"`
	Reason string        `json:"reason"`
	Why    phrase.Phrase `json:"why,omitzero"`
	Awaits string        `json:"awaits,omitempty"`
	// Standing is the status as people are told it, and Label its words.
	Standing Standing      `json:"standing"`
	Label    phrase.Phrase `json:"label"`
	// Request is what the run waits on the person for, just now.
	Request *Request `json:"request,omitempty"`

	// Writes is set unless the run can only read.
	Writes  bool        `json:"writes"`
	Sandbox bool        `json:"sandbox"`
	Tasks   []plan.Task `json:"tasks,omitempty"`
	Checks  []Check     `json:"checks,omitempty"`
	// Baselining is set while the checks run on the starting code, which the person may skip.
	Baselining bool            `json:"baselining,omitempty"`
	Proof      event.Proof     `json:"proof,omitempty"`
	Tests      *TestCounts     `json:"tests,omitempty"`
	Caveats    []phrase.Phrase `json:"caveats,omitempty"`
	// Findings are the reviewer's.
	Findings []finding.Finding `json:"findings,omitempty"`
	// Changed counts the files that differ now from before the run, and Files names the first of them.
	Changed int          `json:"changed"`
	Files   []event.File `json:"files,omitempty"`
	// Lines counts what it had changed when it ended.
	Lines event.Lines `json:"lines,omitzero"`
	// Revision grows whenever the run's files change, so that a view of them knows when to look again.
	Revision  int  `json:"revision"`
	Redoable  bool `json:"redoable"`
	Resumable bool `json:"resumable"`

	// Model made the last step.
	Model string    `json:"model,omitempty"`
	Steps int       `json:"steps"`
	Usage llm.Usage `json:"usage"`
	// Cost is in US dollars, and nil if the price of any request is unknown.
	Cost *float64 `json:"cost,omitempty"`
	// Context and Window say how full the model's window was at the last step, in tokens.
	Context int `json:"context"`
	Window  int `json:"window"`
}

// Request is an approval, a question or an MCP server's form. Its answer names Seq, so that it cannot answer another.
type Request struct {
	Seq      int64                    `json:"seq"`
	Approval *event.ApprovalRequested `json:"approval,omitempty"`
	Question *event.QuestionAsked     `json:"question,omitempty"`
	Form     *form.Form               `json:"form,omitempty"`
}

// Check is the latest result of a check. The event with the number Seq holds its output.
type Check struct {
	Seq     int64      `json:"seq"`
	Command string     `json:"command"`
	Pass    event.Pass `json:"pass,omitempty"`
	OK      bool       `json:"ok"`
	Exit    *int       `json:"exit,omitempty"`
}

// TestCounts counts the tests of a verdict.
type TestCounts struct {
	Passed      int `json:"passed"`
	Fixed       int `json:"fixed"`
	Broken      int `json:"broken"`
	Missing     int `json:"missing"`
	Bent        int `json:"bent"`
	OldFailures int `json:"oldFailures"`
}

// tally is what a run's events add up to, beyond what the loop needs.
type tally struct {
	Summary
	phase    Standing
	cost     float64
	unpriced bool
	queued   bool
	// followed is set once the conversation has a later run.
	followed bool
	// spansAtEnd counts the spans that the last ending knew of.
	spansAtEnd int
	tests      map[string]bool
	commands   []string
	// files holds the net changes of the first filesOf spans.
	files   []change.Change
	filesOf int
}

// count follows apply.
func (r *Run) count(e event.Event) {
	t := &r.tally
	t.Seq = e.Seq
	if !event.Interjects(e.Body) {
		t.Request = nil
	}
	switch body := e.Body.(type) {
	case event.RunStarted:
		t.Conversation, t.Checkout, t.Started = e.Conversation, body.Checkout, e.At
		t.Origin = body.Origin
		if body.Worktree != "" {
			t.Fate.Fate = event.Apart
		}
	case event.RunResumed:
		t.Ended = 0
		if t.Fate.Fate != "" {
			t.Fate = event.FateChanged{Fate: event.Apart}
		}
	case event.RunQueued:
		t.queued = true
	case event.RunAdmitted:
		t.queued = false
	case event.FateChanged:
		t.Fate = body
	case event.Picked:
		t.Picked = body.By
	case event.RunFinished:
		t.end(e.At, len(r.Spans), body.Files)
		t.Lines, t.queued, t.Fate.Fate = body.Lines, false, cmp.Or(body.Fate, t.Fate.Fate)
	case event.ModelReplied:
		t.spend(body.Spent)
		t.Context, t.Window = body.Spent.Usage.Input+body.Spent.Usage.Output, body.Window
		t.Checks, t.Model = nil, body.Spent.Model
	case event.ModelConsulted:
		t.spend(body.Spent)
	case event.ApprovalRequested:
		t.Request = &Request{Seq: e.Seq, Approval: &body}
	case event.QuestionAsked:
		t.Request = &Request{Seq: e.Seq, Question: &body}
	case event.FormAsked:
		t.Request = &Request{Seq: e.Seq, Form: &body.Form}
	case event.ToolStarted:
		if body.Action.Kind == event.KindCommand {
			t.commands = append(t.commands, "$ "+body.Action.Target)
		}
	case event.CheckFinished:
		if !isStart(body.Pass) {
			t.checked(Check{Seq: e.Seq, Command: body.Command, Pass: body.Pass, OK: body.OK, Exit: body.Exit})
		}
	case event.OriginalsRemoved:
		t.Revision++
	}
	t.phase = r.phaseAfter(e.Body)
}

func (t *tally) end(at int64, spans int, files []event.File) {
	t.Ended, t.spansAtEnd = at, spans
	t.tests, t.filesOf = map[string]bool{}, -1
	for _, file := range files {
		t.tests[file.Path] = file.Test
	}
}

func (t *tally) spend(spent event.Spent) {
	t.Usage.Input += spent.Usage.Input
	t.Usage.Output += spent.Usage.Output
	t.Usage.Cached += spent.Usage.Cached
	t.Usage.CacheWritten += spent.Usage.CacheWritten
	if spent.Cost == nil {
		t.unpriced = true
	} else {
		t.cost += *spent.Cost
	}
}

// checked makes a new list, since summaries that were handed out share the old one.
func (t *tally) checked(result Check) {
	others := slices.DeleteFunc(slices.Clone(t.Checks), func(old Check) bool {
		return old.Command == result.Command && old.Pass == result.Pass
	})
	t.Checks = append(others, result)
}

// Summary sums up the run as its events leave it.
func (r *Run) Summary() Summary {
	r.net()
	s := r.tally.Summary
	s.Run, s.Goal, s.Steps, s.Tasks = r.ID, r.Goal, r.Steps, r.Plan
	s.Writes, s.Sandbox = r.Settings.Writes(), r.Settings.Sandbox
	if !r.tally.unpriced {
		s.Cost = new(r.tally.cost)
	}
	s.Baselining = r.OpenCheck != nil && r.OpenCheck.Pass == event.PassEarly
	s.Revision += len(r.Spans)
	s.Redoable = r.Redoable() >= 0 || r.Restoring != nil || s.Fate.Fate == event.Unlanded

	ending := r.Ending
	ending.Status = r.Status
	s.End(ending)
	s.stand(r.standing())
	s.Resumable = s.Resumable && !r.tally.followed
	return s
}

// End gives the summary an ending, also one that the journal does not hold, such as that of a run that died.
func (s *Summary) End(ending event.RunFinished) {
	s.Status, s.Reason, s.Why, s.Awaits = ending.Status, ending.Reason, ending.Why, ending.Awaits
	s.Proof, s.Caveats, s.Tests = ending.Proof, ending.Caveats, nil
	s.Findings = ending.Objections
	if t := ending.Tests; t != nil {
		s.Tests = &TestCounts{t.Passed, len(t.Fixed), len(t.Broken), len(t.Missing), len(t.Bent), len(t.OldFailures)}
	}
	s.Resumable = !slices.Contains([]event.Status{event.Running, event.Verified, event.Done}, s.Status)
	s.Resumable = s.Resumable && s.Parent == "" && (s.Fate.Fate == "" || s.Fate.Fate.InWorktree())
	if s.Status != event.Running {
		s.Request, s.Baselining = nil, false
		s.stand(Standing(s.Status))
	}
}
