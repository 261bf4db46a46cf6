// Package engine runs the loop, and holds the one gate through which every action passes.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/base/plan"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/models"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

// Engine runs goals in one workspace.
type Engine struct {
	Files       *folder.Folder
	Journal     Journal
	Checkpoints *checkpoint.Store
	Procs       *proc.Registry
	Sources     []tool.Source
	// Data is the folder of stored data.
	Data string
	// Terms reads the settings. It is called once for each start or resume.
	Terms func() (Terms, error)
	// Select finds a model, without using the network.
	Select func(event.Model) (Model, error)
	// Remember stores the command prefixes that the person allowed for good.
	Remember func(prefixes []string) error
}

// Journal is the log, as the engine uses it.
type Journal interface {
	Append(workspace string, header event.Header, body event.Body) (event.Event, error)
	Read(conversation string, after int64) ([]event.Event, error)
	FindRun(workspace, id string) (journal.Run, error)
	Runs(workspace string, limit int) ([]journal.Run, error)
	Unfinished(workspace string) ([]journal.Run, error)
}

// Model answers requests, with its own retries and failover.
type Model interface {
	Complete(ctx context.Context, request llm.Request, observer models.Observer) (models.Completion, error)
	Window(ctx context.Context) int
	Priced() bool
}

// Terms are the settings that a run works under, beside its own.
type Terms struct {
	// Policy is asked for each action, so that a revoked approval counts at once.
	Policy                    func() *policy.Policy
	Shell                     proc.Shell
	Offline                   bool
	MaxRounds, CompressRounds int
}

// Frontend is whoever watches a run. Its functions must return soon, and may be nil.
type Frontend struct {
	Event func(event.Event)
	Delta func(event.Delta)
	// Attended is set if a person can answer through Runner.Answer. Otherwise a run that needs one ends in review.
	Attended bool
}

// Request asks for a new run.
type Request struct {
	Message
	Settings event.Settings
	// Conversation is the one to add the run to; empty starts a new one.
	Conversation string
	// Call, if set, is run in place of asking a model.
	Call *llm.Call
}

// Start opens a run. If it returns an error, no run was made. Otherwise the caller must call Run.
func (e *Engine) Start(request Request, front Frontend) (runner *Runner, err error) {
	if err := request.validate(); err != nil {
		return nil, err
	}
	r, err := e.newRunner(request.Settings, request.Call != nil, front)
	if err != nil {
		return nil, err
	}
	id := journal.NewID()
	if r.ledger, err = e.openLedger(id, request.Text, request.Conversation, front.Event); err != nil {
		return nil, err
	}
	projectMap := ""
	if len(r.state.Runs) == 0 && request.Call == nil {
		projectMap = prompt.Map(e.Files)
	}
	said := r.attach(request.Message)
	err = r.append(event.RunStarted{
		Goal: said.Text, Settings: request.Settings, Attachments: said.Attachments, Images: said.Images, Call: request.Call,
		Context: prompt.Join(said.Context, prompt.Opening(request.Settings, r.state.Restored, projectMap)),
	})
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// Resumption asks to go on with a run.
type Resumption struct {
	// Run is empty for the workspace's latest.
	Run string
	// Adjust may change the run's settings. It can add checks, but not drop them.
	Adjust func(*event.Settings) error
	// Plan, if not empty, is the plan as the person edited it. Resuming a run that waits with a plan approves it.
	Plan []plan.Task
	// Answer, if not empty, answers the question that the run was left on.
	Answer string
}

// Resume reopens a run. If it returns no error, the caller must call Run.
func (e *Engine) Resume(request Resumption, front Frontend) (runner *Runner, err error) {
	found, err := e.findRun(request.Run)
	if err != nil {
		return nil, err
	}
	l, err := e.openLedger(found.ID, found.Goal, found.Conversation, front.Event)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	state := l.run()
	if !state.Resumable() {
		return nil, fmt.Errorf("run %s ended as %s, so there is nothing to resume; start another with --continue", state.ID, state.Status)
	}
	if state != l.state.Last() {
		return nil, fmt.Errorf("run %s was followed by run %s in its conversation, and only the last can be resumed", state.ID, l.state.Last().ID)
	}
	settings, err := adjusted(state, request.Adjust)
	if err != nil {
		return nil, err
	}
	r, err := e.newRunner(settings, state.Direct, front)
	if err != nil {
		return nil, err
	}
	if r.ledger, r.answer = l, strings.TrimSpace(request.Answer); r.answer != "" && state.Awaits != event.AwaitsAnswer {
		return nil, fmt.Errorf("run %s is not waiting on a question, so there is nothing to answer", state.ID)
	}
	if state.Awaits == event.AwaitsPlan {
		if err := r.approvePlan(request.Plan); err != nil {
			return nil, err
		}
	}
	if err := r.append(event.RunResumed{Settings: settings}); err != nil {
		return nil, err
	}
	return r, nil
}

func adjusted(state *run.Run, adjust func(*event.Settings) error) (event.Settings, error) {
	settings := state.Settings
	if adjust != nil {
		if err := adjust(&settings); err != nil {
			return settings, err
		}
	}
	checks := slices.Clone(state.Settings.Checks)
	for _, check := range settings.Checks {
		if !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	settings.Checks, settings.Plan = checks, state.Settings.Plan && state.Awaits != event.AwaitsPlan
	return settings, nil
}

func (r *Runner) approvePlan(edited []plan.Task) error {
	if len(edited) > 0 {
		tasks, err := plan.Clean(edited)
		if err != nil {
			return err
		}
		if err := r.append(event.PlanUpdated{Tasks: tasks}); err != nil {
			return err
		}
	}
	return r.append(event.Noted{Kind: event.NotePlanApproved, Text: prompt.PlanApproved(r.run().Plan)})
}

func (e *Engine) findRun(id string) (journal.Run, error) {
	found, err := e.Journal.FindRun(e.Files.Root(), id)
	switch {
	case errors.Is(err, journal.ErrNoRun) && id == "":
		return found, fmt.Errorf("%s has no runs yet", e.Files.Root())
	case errors.Is(err, journal.ErrNoRun):
		return found, fmt.Errorf("%s has no run %q; `loopagent history` lists those it has", e.Files.Root(), id)
	default:
		return found, err
	}
}

// Load returns the state of a run; the latest if id is empty.
func (e *Engine) Load(id string) (*run.Run, error) {
	found, err := e.findRun(id)
	if err != nil {
		return nil, err
	}
	events, err := e.Journal.Read(found.Conversation, 0)
	if err != nil {
		return nil, err
	}
	return run.Fold(found.Conversation, events).Find(found.ID), nil
}

// History lists the workspace's runs, newest first. One whose program died shows as interrupted.
func (e *Engine) History(limit int) ([]journal.Run, error) {
	runs, err := e.Journal.Runs(e.Files.Root(), limit)
	for i, r := range runs {
		if r.Status == event.Running && r.ID != e.Holder() {
			runs[i].Status = event.Interrupted
		}
	}
	return runs, err
}
