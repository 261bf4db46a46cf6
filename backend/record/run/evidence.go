package run

import (
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/record/event"
)

// Account is where a conversation stands against its last accepted state: its start, or its last verified run.
// Because it outlives a run, no follow-up, pause, crash, undo or redo makes a bent test the new normal.
type Account struct {
	// Unaccepted holds, in order, what runs have changed since.
	Unaccepted []change.Change
	// Commands counts the commands and MCP calls since that could change files. Only a scan tells what they did.
	Commands int
	// Accepted holds the reviews that the person has accepted since.
	Accepted []event.TestsAccepted
	// Disputed holds the changed tests that a review has put to the person, and that await their word, by path.
	Disputed map[string]Dispute
	// Known holds the latest whole result of each check on each tree.
	Known map[Checked]event.CheckFinished
	// Outputs holds the paths that a check has written by itself. The value is set if it did so on the starting code.
	Outputs map[string]bool
}

// Dispute is what sent a changed test to review.
type Dispute struct {
	// Checks are those of the run, less type checks and linters. Tests were missing, or passed only as changed.
	Checks, Tests []string
}

// Checked is a check on one state of the files.
type Checked struct{ Tree, Command string }

func newAccount() Account {
	return Account{Disputed: map[string]Dispute{}, Known: map[Checked]event.CheckFinished{}, Outputs: map[string]bool{}}
}

// apply follows the run's own apply.
func (a *Account) apply(r *Run, body event.Body, spans int) {
	if r.Status != event.Verified { // taking back verified work is the person's own change
		a.Unaccepted = append(a.Unaccepted, r.ChangesFrom(spans)...)
	}
	switch body := body.(type) {
	case event.BaselineTaken:
		if body.Carried != nil { // format 1 has none, and its changes add up by themselves
			a.Unaccepted = slices.Clone(body.Carried)
		}
	case event.ToolStarted:
		if body.Intent.Unrepeatable && !body.Intent.Reads {
			a.Commands++
		}
	case event.CheckFinished:
		a.checked(body)
	case event.TestsAccepted:
		a.Accepted = append(a.Accepted, body)
		clear(a.Disputed)
	case event.Noted:
		if body.Kind == event.NoteTestsRejected {
			clear(a.Disputed)
		}
	case event.RunFinished:
		a.finished(r, body)
	}
}

func (a *Account) checked(result event.CheckFinished) {
	for _, c := range result.Changes {
		a.Outputs[c.Path] = a.Outputs[c.Path] || isStart(result.Pass) || c.Before.Kind == change.Absent
	}
	if result.Tree != "" && result.Exit != nil && result.Pass != event.PassProof {
		a.Known[Checked{result.Tree, result.Command}] = result
	}
}

func (a *Account) finished(r *Run, ending event.RunFinished) {
	a.Unaccepted = append(a.Unaccepted, ending.Strays...)
	if ending.Review != nil { // where there is no tree, nothing else tells of a command's changes
		a.Unaccepted = append(a.Unaccepted, ending.Review.Changes...)
		a.dispute(r.Settings, ending)
	}
	if ending.Status != event.Verified {
		return
	}
	a.Unaccepted, a.Accepted, a.Commands = nil, nil, 0
	clear(a.Disputed)
	clear(a.Known)
	for _, result := range r.Checks {
		if result.Pass == event.PassFinal && ending.Tree != "" {
			a.Known[Checked{ending.Tree, result.Command}] = result
		}
	}
}

// dispute keeps each file's first review, since a later one may say only that its own checks could not try the file.
func (a *Account) dispute(settings event.Settings, ending event.RunFinished) {
	dispute := Dispute{Checks: slices.DeleteFunc(slices.Clone(settings.Checks), func(command string) bool {
		return slices.Contains(settings.Advisory, command)
	})}
	if ending.Tests != nil {
		dispute.Tests = slices.Concat(ending.Tests.Missing, ending.Tests.Bent)
	}
	for _, c := range ending.Review.Changes {
		if _, known := a.Disputed[c.Path]; !known {
			a.Disputed[c.Path] = dispute
		}
	}
}

func isStart(pass event.Pass) bool { return pass == event.PassEarly || pass == event.PassStart }

// checked keeps a check's changes for undo. They are no progress, or a check that writes a log would never run out of retries.
func (r *Run) checked(result event.CheckFinished) {
	r.OpenCheck = nil
	// What a check does to a swapped file goes with the swap.
	r.record(slices.DeleteFunc(slices.Clone(result.Changes), func(c change.Change) bool {
		return slices.ContainsFunc(r.Swapped.Changes, func(swap change.Change) bool { return swap.Path == c.Path })
	}), true)
	if result.Exit != nil && (isStart(result.Pass) || result.Pass == event.PassFinal) {
		r.Latest[result.Command] = result
	}
	switch {
	case !isStart(result.Pass):
		r.Checks = append(slices.DeleteFunc(r.Checks, func(old event.CheckFinished) bool {
			return old.Command == result.Command && old.Pass == result.Pass
		}), result)
	case !result.Unfinished:
		r.Start[result.Command] = result
	}
}

// rebased starts the comparison afresh from a baseline.
func (r *Run) rebased(baseline event.BaselineTaken) {
	r.Baseline, r.spansAtBaseline, r.Left = &baseline, len(r.Spans), ""
	clear(r.Start)
}

// SinceBaseline returns the run's changes that came after its baseline.
func (r *Run) SinceBaseline() []change.Change { return r.ChangesFrom(r.spansAtBaseline) }

// Untouched reports whether nothing but the checks has changed a file since the baseline.
func (r *Run) Untouched() bool {
	return !slices.ContainsFunc(r.Spans[r.spansAtBaseline:], func(span Span) bool { return !span.Check })
}
