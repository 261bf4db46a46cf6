package engine

import (
	"errors"
	"fmt"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/patch"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/textfile"
)

// maxReviewed bounds the diff, and leaves room in one message for the goal and the evidence.
const maxReviewed = control.MaxText * 3 / 4

// wantsReview reports whether a verdict is one that a reviewer could lower. An answer that changed nothing is no work.
func wantsReview(state *run.Run, decision verdict.Decision) bool {
	status := decision.Ending.Status
	return state.Settings.Reviewer != "" && !state.Direct &&
		(status == event.Verified || (status == event.Done && len(decision.Work) > 0))
}

// review puts the work to the reviewer. It returns the run's ending, or nil once the author has been sent back.
func (r *Runner) review(decision verdict.Decision) error {
	state := r.ledger.Run()
	goal := prompt.ReviewGoal(r.ledger.Conversation().Context.Held, state.ID)
	work := fingerprint(goal, decision.Work)
	if work == state.Review.Accepted {
		return verdict.Accepted(decision.Ending, state.Review.Last)
	}
	reviewed, err := r.askReviewer(goal, work, decision)
	if cause, ok := errors.AsType[unopened](err); ok {
		reviewed.Trouble, err = phrase.Of(cause.error), nil
	}
	if err == nil {
		reviewed.Work = work
		err = r.ledger.Append(reviewed)
	}
	switch {
	case err != nil:
		return err
	case state.MayReturn():
		return r.ledger.Append(event.Noted{Kind: event.NoteFindings, Text: prompt.Findings(reviewed.Findings, false)})
	default:
		return verdict.Reviewed(decision.Ending, state.Settings.Reviewer, reviewed)
	}
}

func fingerprint(goal string, work []change.Change) string {
	parts := []string{goal}
	for _, c := range work {
		parts = append(parts, c.Path, fmt.Sprint(c.Before, c.After))
	}
	return textfile.Hash([]byte(strings.Join(parts, "\x00")))[:16]
}

func (r *Runner) askReviewer(goal, work string, decision verdict.Decision) (reviewed event.Reviewed, err error) {
	state := r.ledger.Run()
	diff, err := r.diffOf(decision.Work)
	if err != nil {
		return reviewed, unopened{err}
	}
	child, err := r.runChild(r.control.Alive, assignment{
		role: event.RoleReviewer, call: work + " " + state.Settings.Reviewer,
		model:   event.Model{Name: state.Settings.Reviewer, Alone: true},
		message: Message{Text: goal, Context: prompt.ReviewEvidence(diff, state.Checks, decision.Ending.Tests)},
	})
	switch {
	case err != nil:
		return reviewed, err
	case child.Reported == nil:
		reviewed.Trouble = child.Ending.Why
	default:
		reviewed.Findings = child.Reported.Findings
	}
	return reviewed, nil
}

// diffOf writes all of the work, or fails. Secrets and binary files are only named.
func (r *Runner) diffOf(work []change.Change) (string, error) {
	var diff strings.Builder
	hidden := r.gate.Policy().Hidden()
	for _, c := range work {
		section, err := patch.Write(c, r.ledger.Saved.Content)
		header, _, binary := strings.Cut(section, "\nGIT binary patch\n")
		switch {
		case hidden(r.ledger.Saved.Abs(c.Path)):
			section = "(" + c.Path + " was " + c.Verb() + ", and may not be read.)\n"
		case err != nil:
			return "", err
		case !c.Before.Saved() || !c.After.Saved():
			return "", phrase.Errorf("review.unsaved", "The change to %s cannot be shown to it.", c.Path)
		case binary:
			section = header + "\n(A binary file.)\n"
		}
		if diff.WriteString(section); diff.Len() > maxReviewed {
			return "", phrase.Errorf("review.large", "The diff holds over %d kB, which is too much to review.", maxReviewed>>10)
		}
	}
	return diff.String(), nil
}

// unread returns the ending of a reviewer whose window cannot hold the diff, and nil for any other run or later step.
func (t *thinker) unread() error {
	if state := t.ledger.Run(); state.Origin.Role != event.RoleReviewer || state.Steps > 0 {
		return nil
	}
	return run.End(event.Failed, phrase.New("review.window", "The diff is too large for its context window."))
}

// settleFindings records the person's word on a run that waits with a review: they accept it, or the author goes back.
// Where there was no report, the reviewer is simply asked again.
func settleFindings(l *ledger.Ledger, accept bool) error {
	state := l.Run()
	waits := state.Ending.Awaits == event.AwaitsFindings
	switch {
	case accept && !waits:
		return phrase.Errorf("resume.noFindings", "run %s is not waiting on a reviewer's findings, so there is nothing to accept", state.ID)
	case accept:
		return l.Append(event.FindingsAccepted{})
	case waits && len(state.Review.Last.Findings) > 0:
		return l.Append(event.Noted{Kind: event.NoteFindings, Text: prompt.Findings(state.Review.Last.Findings, true)})
	default:
		return nil
	}
}
