package engine

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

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
		(status == event.Verified || (status == event.Done && len(decision.Work)+decision.Unseen > 0))
}

// review puts the work to the reviewer. It returns the run's ending, or nil once the author has been sent back.
func (r *Runner) review(decision verdict.Decision) error {
	state := r.ledger.Run()
	goal := prompt.ReviewGoal(r.ledger.Conversation().Context.Held, state.ID)
	work := fingerprint(goal, decision)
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

func fingerprint(goal string, decision verdict.Decision) string {
	parts := []string{goal}
	if decision.Unseen > 0 {
		parts = append(parts, fmt.Sprint(decision.Unseen))
	}
	for _, c := range decision.Work {
		parts = append(parts, c.Path, fmt.Sprint(c.Before, c.After))
	}
	return textfile.Hash([]byte(strings.Join(parts, "\x00")))[:16]
}

func (r *Runner) askReviewer(goal, work string, decision verdict.Decision) (reviewed event.Reviewed, err error) {
	state := r.ledger.Run()
	diff, err := r.diffOf(decision)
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

// diffOf writes all of the work, or fails. Secrets, binary files and newly ignored ones are only named.
func (r *Runner) diffOf(decision verdict.Decision) (string, error) {
	if decision.Unseen > 0 {
		return "", phrase.Errorf("review.unseen",
			"What commands changed cannot be shown to it, since there is no checkpoint of the whole folder.")
	}
	var diff strings.Builder
	if len(decision.Hidden) > 0 {
		fmt.Fprintf(&diff, "(These are new too, and the changed ignore rules keep them out of the diff: %s.)\n",
			phrase.List(decision.Hidden).Text)
	}
	hidden := r.gate.Policy().Hidden()
	for _, c := range decision.Work {
		section, err := patch.Write(c, r.legible)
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

// legible spells out the stray NULs of a text, with which source code would pass for a binary file.
func (r *Runner) legible(hash string) ([]byte, error) {
	data, err := r.ledger.Saved.Content(hash)
	if nuls := bytes.Count(data, []byte{0}); nuls > 0 && nuls*10 < len(data) && utf8.Valid(data) {
		data = bytes.ReplaceAll(data, []byte{0}, []byte("␀"))
	}
	return data, err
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
