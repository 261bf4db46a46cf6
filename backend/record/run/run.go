package run

import (
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/finding"
	"loopagent/backend/base/plan"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/system/proc"
)

// Run is the state of one run.
type Run struct {
	ID       string
	Goal     string
	Settings event.Settings
	Origin   event.Origin
	// Errands holds those that are still to do.
	Errands []event.Errand
	// Outputs is that of the run's start.
	Outputs []string
	Status  event.Status
	// Ending is how the run last ended. It is empty while the run goes.
	Ending event.RunFinished
	// Stalled is set from an automatic resumption until the next step.
	Stalled bool
	// PauseAsked is set from the person's pause until the run is resumed.
	PauseAsked bool
	// EditsAllowed is set once the person has allowed all the run's edits.
	EditsAllowed bool
	// Direct marks a run of one given call; Result is how its last call ended.
	Direct bool
	Result event.ToolFinished

	Steps int
	// Pending holds the calls of the last reply that have no result yet.
	Pending []llm.Call
	// Open holds the actions that started and did not finish, in that order.
	Open      []event.ToolStarted
	OpenCheck *event.CheckStarted
	Processes []proc.Identity
	// Queue holds the person's messages that the model has yet to get.
	Queue []event.Steered

	Plan []plan.Task
	// Blocker is the failed task that halts the plan.
	Blocker string
	// Answer is the text of the last reply.
	Answer string

	Baseline        *event.BaselineTaken
	spansAtBaseline int
	// Left is the tree with which the last leg ended, if that is known.
	Left string
	// Swapped holds the files that are in another state just now, for a pass of the checks.
	Swapped event.OriginalsPlaced
	Spans   []Span
	// Restoring is a restore that began and has no end on record.
	Restoring *event.FilesRestored
	// Checks holds the latest result of each check, in each pass since the last step.
	Checks []event.CheckFinished
	// Start holds each check's result on the starting code, and Latest its last whole one there or on the run's files.
	Start, Latest map[string]event.CheckFinished
	StartSkipped  bool
	// Told holds the kinds of note that the model has had.
	Told map[string]bool
	// Review is an author's, and Reported a reviewer's.
	Review   Review
	Reported *finding.Report

	// leg counts what was spent since the run started or was last resumed.
	leg struct {
		steps int
		cost  float64
	}
	// concluded is set while the last word is a reply with no calls; unfinished, if that was empty or cut off.
	concluded, unfinished bool
	unfinishedNotes       int
	haltNoted             bool
	gaveUp                string
	unsaved               []unsavedBy
	commands              []commandOf
	children              []child
	circles               circles
	tally                 tally
}

// Span is the changes of one action, or of one undo, redo or revert.
type Span struct {
	Step    int
	Changes []change.Change
	// Restored is the kind of restore, or "" for the run's own doing.
	Restored string
	// Partial marks a restore that left something for the next to finish.
	Partial bool
	// Check is set if a check or an errand's command made the changes.
	Check bool
}

// ChangesFrom returns, in order, the changes of the spans from index on.
func (r *Run) ChangesFrom(index int) []change.Change {
	var changes []change.Change
	for _, span := range r.Spans[index:] {
		changes = append(changes, span.Changes...)
	}
	return changes
}

// OwnChanges returns, in order, those that no check made.
func (r *Run) OwnChanges() (changes []change.Change) {
	for _, span := range r.Spans {
		if !span.Check {
			changes = append(changes, span.Changes...)
		}
	}
	return changes
}

func (r *Run) apply(body event.Body) {
	switch body := body.(type) {
	case event.RunResumed:
		r.resumed(body)
	case event.RunFinished:
		r.Status, r.Ending, r.Left = body.Status, body, body.Tree
		r.Open, r.Processes = nil, nil
		if body.Status == event.Cancelled { // what the person said for this work went with it
			r.Queue = nil
		}
	case event.PauseAsked:
		r.PauseAsked = true
	case event.ApprovalAnswered:
		r.EditsAllowed = r.EditsAllowed || body.Answer == event.Edits
	case event.Steered:
		r.Queue = append(r.Queue, body)
	case event.SteeringRead:
		r.concluded, r.gaveUp = false, ""
		r.circles.reset()
	case event.Noted:
		r.noted(body.Kind)
	case event.ModelReplied:
		r.replied(body)
	case event.ModelConsulted:
		r.spend(body.Spent)
	case event.ToolStarted:
		r.started(body)
	case event.ProcessStarted:
		r.Processes = append(r.Processes, body.Leader)
	case event.ToolFinished:
		r.finished(body)
	case event.ChildStarted:
		r.childStarted(body)
	case event.ChildProgressed:
		r.childProgressed(body)
	case event.Reviewed:
		r.Review.Last = body
	case event.FindingsAccepted:
		r.Review.Accepted = r.Review.Last.Work
	case event.PlanUpdated:
		r.Blocker = plan.Blocker(r.Plan, body.Tasks, r.Blocker)
		r.Plan, r.haltNoted = body.Tasks, false
	case event.BaselineTaken:
		r.rebased(body)
	case event.BaselineSkipped:
		r.StartSkipped = true
	case event.CheckStarted:
		r.OpenCheck = &body
	case event.CheckFinished:
		r.checked(body)
	case event.OriginalsPlaced:
		r.Swapped = body
	case event.OriginalsRemoved:
		r.Swapped = event.OriginalsPlaced{}
	case event.FilesRestored:
		r.Restoring = &body
		if !body.Open {
			r.restored(event.RestoreFinished{})
		}
	case event.RestoreFinished:
		r.restored(body)
	}
}

// resumed starts a new leg, in which budgets and warnings count afresh.
func (r *Run) resumed(how event.RunResumed) {
	r.Settings, r.Stalled, r.PauseAsked = how.Settings, how.Automatic, false
	r.Status, r.Ending = event.Running, event.RunFinished{}
	r.leg.steps, r.leg.cost, r.Review.returns = 0, 0, 0
	delete(r.Told, event.NoteNoReport)
	r.unfinishedNotes, r.haltNoted, r.gaveUp = 0, false, ""
	r.circles.reset()
}

func (r *Run) noted(kind string) {
	r.concluded, r.Told[kind] = false, true
	switch kind {
	case event.NoteChecksFailed:
		r.circles.checksFailed()
	case event.NoteCircling:
		r.circles.nudged = true
	case event.NotePlanHalted:
		r.haltNoted = true
	case event.NoteUnfinished:
		r.unfinishedNotes++
	case event.NoteFindings:
		r.Review.returned = r.Review.Last.Work
		r.Review.returns++
	}
}

func (r *Run) replied(reply event.ModelReplied) {
	r.Steps++
	r.leg.steps++
	r.Stalled = false
	r.spend(reply.Spent)
	r.Pending, r.Answer, r.Checks = reply.Message.Calls, reply.Message.Text, nil
	r.concluded = len(r.Pending) == 0
	r.unfinished = reply.Truncated || strings.TrimSpace(r.Answer) == ""
	if !r.concluded {
		r.unfinishedNotes = 0
	}
}

func (r *Run) spend(spent event.Spent) {
	if spent.Cost != nil {
		r.leg.cost += *spent.Cost
	}
}

// started opens an action. A skill can be run again from its start only until something that it calls has had an effect.
func (r *Run) started(action event.ToolStarted) {
	for i, open := range r.Open {
		if isUnder(action, open.Call) && (action.Intent.Unrepeatable || len(action.Intent.Writes) > 0) {
			r.Open[i].Intent.Unrepeatable = true
		}
	}
	r.Open = append(r.Open, action)
	if action.Action.Kind == event.KindCommand {
		r.commands = append(r.commands, commandOf{line: action.Action.Target, step: r.Steps})
	}
}

// isUnder reports whether a call made an action, itself or through others.
func isUnder(action event.ToolStarted, call string) bool {
	return action.Parent == call || strings.HasPrefix(action.Parent, call+"/")
}

// Repeatable reports whether an open call may be made again if it is cut short.
func (r *Run) Repeatable(call string) bool {
	return slices.ContainsFunc(r.Open, func(open event.ToolStarted) bool { return open.Call == call && !open.Intent.Unrepeatable })
}

func (r *Run) finished(result event.ToolFinished) {
	r.Open = slices.DeleteFunc(r.Open, func(open event.ToolStarted) bool {
		return open.Call == result.Call || isUnder(open, result.Call)
	})
	if result.Parent == event.ErrandCall && len(r.Errands) > 0 {
		r.Errands = r.Errands[1:]
	}
	if result.Parent == "" && len(r.Pending) > 0 {
		r.circles.observe(r.Pending[0], result)
		r.Pending, r.Result = r.Pending[1:], result
	}
	r.circles.files ^= change.Fingerprint(result.Changes)
	r.record(result.Changes, result.Parent == event.ErrandCall)
	if !result.Unsaved.IsZero() {
		r.unsaved = append(r.unsaved, unsavedBy{Unsaved: result.Unsaved, step: r.Steps})
	}
	if result.Report != nil && (r.Reported == nil || len(r.Reported.Findings) == 0) { // a second report takes nothing back
		r.Reported = result.Report
	}
	if result.GiveUp != "" {
		r.gaveUp = result.GiveUp
	}
}

func (r *Run) record(changes []change.Change, check bool) {
	if len(changes) > 0 {
		r.Spans = append(r.Spans, Span{Step: r.Steps, Changes: changes, Check: check})
	}
}
