// Package engine runs the loop: it asks the state what comes next, and has the model, the gate or the verifier do it.
package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/base/plan"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/engine/verifier"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/tool"
)

// Engine runs goals in one checkout.
type Engine struct {
	Book *ledger.Book
	// Sources begins with the built-in tools.
	Sources []tool.Source
	// ChildTools gives those of a sub-agent, or of a reviewer.
	ChildTools func(reviews bool) tool.Source
	// Seats is nil where runs never queue.
	Seats control.Seats
	// Terms reads the settings. It is called once for each start or resume.
	Terms func() (gate.Terms, Rounds, error)
	// Select finds a model, without using the network.
	Select func(event.Model) (Model, error)
	// Mask hides keys in what is sent to a model.
	Mask func(string) string

	// parent is set in the copy that opens a child.
	parent *Runner
}

// Rounds says that once a conversation holds Max runs, the oldest Compress become a summary.
type Rounds struct{ Max, Compress int }

// Model answers requests, with its own retries and failover.
type Model interface {
	Complete(ctx context.Context, request llm.Request, observer models.Observer) (models.Completion, error)
	Window(ctx context.Context) int
	SureWindow(ctx context.Context) int
	Priced() bool
}

// Opening is what a new run begins with.
type Opening struct {
	Message
	Settings event.Settings
	// Conversation is the one to add the run to; empty starts a new one, whose ID is Begins if that is set.
	Conversation, Begins string
	// Call, if set, is run in place of asking a model.
	Call *llm.Call
	// Attended is set if a person can answer. Otherwise a run that needs one ends in review.
	Attended bool
	// ID is empty unless the caller had to name the run before it starts.
	ID      string
	Origin  event.Origin
	Errands []event.Errand
	Outputs []string
	// Left says what became of the conversation's worktree, if its last run had one that is gone.
	Left event.Fate
}

// Start opens a run. If it returns an error, no run was made. Otherwise the caller must call Run.
func (e *Engine) Start(opening Opening) (*Runner, error) {
	if err := opening.Validate(); err != nil {
		return nil, err
	}
	claim := ledger.Claim{
		Run: cmp.Or(opening.ID, journal.NewID()), Conversation: opening.Conversation, Begins: opening.Begins,
		Starts: true, Writes: opening.Settings.Writes(),
	}
	return e.open(claim, opening.Attended, func(r *Runner) error {
		conversation, situation, projectMap := r.ledger.Conversation(), "", ""
		if opening.Call == nil && opening.Origin.Role != event.RoleLanding {
			if err := r.thinker.choose(opening.Settings.Model); err != nil {
				return err
			}
			situation = r.told(opening.Settings)
			if len(conversation.Runs) == 0 {
				projectMap = prompt.Map(r.gate.Source().Files)
			}
		}
		said, terms := r.attach(opening.Message), opening.Settings
		terms.ReadOnly = terms.ReadOnly && !opening.Origin.IsChild() // its system prompt says what it is for
		if opening.Left != "" {
			said.Context = prompt.Join(said.Context, prompt.Afresh(opening.Left == event.Landed))
		}
		return r.ledger.Append(event.RunStarted{
			Goal: said.Text, Settings: opening.Settings, Checkout: e.Book.Checkout(), Worktree: e.Book.Checkout(),
			Origin: opening.Origin, Errands: opening.Errands, Outputs: opening.Outputs, Afresh: opening.Left != "",
			Attachments: said.Attachments, Images: said.Images, Call: opening.Call,
			Context: prompt.Join(said.Context, situation, prompt.Opening(terms, conversation.Restored, projectMap)),
		})
	})
}

// Reopening is what a run goes on with.
type Reopening struct {
	// Adjust may change the run's settings. It can add checks, but not drop them.
	Adjust func(*event.Settings) error
	// Plan, if not empty, is the plan as the person edited it. Resuming a run that waits with a plan approves it.
	Plan []plan.Task
	// Answer, if not empty, answers the question that the run was left on.
	Answer string
	// Reject puts back the tests under review, and sends the model back to the code.
	Reject bool
	// AcceptFindings takes the work as the reviewer saw it. Without it, findings go back to the author.
	AcceptFindings      bool
	Attended, Automatic bool
}

// Resume reopens a run. If it returns no error, the caller must call Run.
func (e *Engine) Resume(found run.Summary, how Reopening) (*Runner, error) {
	claim := ledger.Claim{
		Run: found.Run, Conversation: found.Conversation, Acts: true,
		Writes: found.Writes || found.Awaits == event.AwaitsPlan,
	}
	return e.open(claim, how.Attended, func(r *Runner) error {
		state := r.ledger.Run()
		r.gate.Answer = strings.TrimSpace(how.Answer)
		if err := mayResume(r.ledger, found, r.gate.Answer); err != nil {
			return err
		}
		settings, err := adjusted(state, how.Adjust)
		if err == nil && !state.Direct {
			err = r.thinker.choose(settings.Model)
		}
		if err == nil && state.Ending.Awaits == event.AwaitsPlan {
			err = approvePlan(r.ledger, how.Plan)
		}
		if err == nil {
			err = settleReview(r.ledger, &settings, how.Reject)
		}
		if err == nil {
			err = settleFindings(r.ledger, how.AcceptFindings)
		}
		if err != nil {
			return err
		}
		r.resumed = true
		r.limitsChanged = settings.Approve != state.Settings.Approve || settings.Sandbox != state.Settings.Sandbox
		return r.ledger.Append(event.RunResumed{Settings: settings, Automatic: how.Automatic})
	})
}

func mayResume(l *ledger.Ledger, found run.Summary, answer string) error {
	state, last := l.Run(), l.Conversation().Last()
	switch {
	case state.Status.Succeeded():
		return phrase.Errorf("resume.finished",
			"run %s ended as %s, so there is nothing to resume; start another with --continue", state.ID, state.Status)
	case state.Origin.Role == event.RoleLanding:
		return phrase.Errorf("resume.landing", "run %s is a landing, which was taken back; land run %s again", state.ID, state.Origin.Parent)
	case state.Origin.IsChild():
		return phrase.Errorf("resume.child", "run %s works for run %s; resume that one", state.ID, state.Origin.Parent)
	case state != last:
		return phrase.Errorf("resume.followed",
			"run %s was followed by run %s in its conversation, and only the last can be resumed; "+
				"go on with --continue, which brings up any review again", state.ID, last.ID)
	case state.Ending.Awaits != found.Awaits || state.Settings.Writes() != found.Writes:
		return phrase.Errorf("resume.overtaken", "another program went on with run %s just now; look at it again", state.ID)
	case answer != "" && state.Ending.Awaits != event.AwaitsAnswer:
		return phrase.Errorf("resume.noQuestion", "run %s is not waiting on a question, so there is nothing to answer", state.ID)
	default:
		return nil
	}
}

func adjusted(state *run.Run, adjust func(*event.Settings) error) (event.Settings, error) {
	before := state.Settings
	settings := before
	settings.Advisory = nil
	if adjust != nil {
		if err := adjust(&settings); err != nil {
			return settings, err
		}
	}
	added := slices.DeleteFunc(slices.Clone(settings.Checks), func(check string) bool {
		return slices.Contains(before.Checks, check)
	})
	settings.Checks = append(slices.Clone(before.Checks), added...)
	settings.Advisory = append(slices.Clone(before.Advisory), slices.DeleteFunc(settings.Advisory, func(check string) bool {
		return slices.Contains(before.Checks, check)
	})...)
	settings.Plan = before.Plan && state.Ending.Awaits != event.AwaitsPlan
	settings.ReadOnly = before.ReadOnly
	return settings, nil
}

func approvePlan(l *ledger.Ledger, edited []plan.Task) error {
	if len(edited) > 0 {
		tasks, err := plan.Clean(edited)
		if err == nil {
			err = l.Append(event.PlanUpdated{Tasks: tasks})
		}
		if err != nil {
			return err
		}
	}
	return l.Append(event.Noted{Kind: event.NotePlanApproved, Text: prompt.PlanApproved(l.Run().Plan)})
}

// open takes a ledger, builds a runner on it, and has begin record the run's start. It frees all if that fails.
func (e *Engine) open(claim ledger.Claim, attended bool, begin func(*Runner) error) (*Runner, error) {
	terms, rounds, err := e.Terms()
	if err != nil {
		return nil, err
	}
	var r *Runner
	err = fault.Contain(func() error {
		l, err := e.Book.Open(claim)
		if err != nil {
			return err
		}
		r = e.assemble(l, terms, rounds, attended)
		return begin(r)
	})
	if err == nil {
		r.opened = r.ledger.Summary()
		return r, nil
	}
	if r != nil {
		r.close()
	}
	return nil, err
}

func (e *Engine) assemble(l *ledger.Ledger, terms gate.Terms, rounds Rounds, attended bool) *Runner {
	hold, tools, files := control.New(l, attended), &gate.Toolbox{}, e.Book.Files
	think := &thinker{ledger: l, control: hold, tools: tools, rounds: rounds, find: e.Select, mask: e.Mask, save: terms.Save}
	door := &gate.Gate{Ledger: l, Control: hold, Files: files, Procs: e.Book.Procs, Tools: tools, Terms: terms, Model: think}
	r := &Runner{
		engine: e, ledger: l, control: hold, thinker: think, gate: door, endCopy: func() {},
		verifier: &verifier.Verifier{Ledger: l, Control: hold, Files: files, Checker: door},
	}
	door.Prelude, door.Delegate, think.situation, hold.Seats = r.prelude, r.delegate, r.told, e.Seats
	think.asked = door.Asked
	return r
}
