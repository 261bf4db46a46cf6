package run

import (
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
)

// maxReturns is how often a leg sends the author back with a reviewer's findings.
const maxReturns = 2

// child is a sub-agent or a reviewer, as its parent knows it.
type child struct {
	event.ChildStarted
	step    int
	counted event.ChildProgressed
}

// Review is where a run stands with its reviewer.
type Review struct {
	Last event.Reviewed
	// Accepted is the work that the person took as it was. returned is the work whose findings the author last got.
	Accepted, returned string
	returns            int
}

// ChildFor returns the run that was started for a call, or "". Models reuse the IDs of calls from step to step.
func (r *Run) ChildFor(role, call string) string {
	for _, c := range r.children {
		if c.Role == role && c.Call == call && (role == event.RoleReviewer || c.step == r.Steps) {
			return c.Child
		}
	}
	return ""
}

func (r *Run) childStarted(started event.ChildStarted) {
	if r.ChildFor(started.Role, started.Call) == "" {
		r.children = append(r.children, child{ChildStarted: started, step: r.Steps})
	}
}

// childProgressed counts what a child has spent since it last told.
func (r *Run) childProgressed(now event.ChildProgressed) {
	at := slices.IndexFunc(r.children, func(c child) bool { return c.Child == now.Child })
	if at < 0 {
		return
	}
	before := r.children[at].counted
	more := event.Spent{Cost: new(now.Cost - before.Cost), Usage: llm.Usage{
		Input: now.Usage.Input - before.Usage.Input, Output: now.Usage.Output - before.Usage.Output,
		Cached: now.Usage.Cached - before.Usage.Cached, CacheWritten: now.Usage.CacheWritten - before.Usage.CacheWritten,
	}}
	r.spend(more)
	r.tally.spend(more)
	r.tally.unpriced = r.tally.unpriced || now.Unpriced
	r.children[at].counted = now
}

// Progress is what a child tells its parent.
func (r *Run) Progress() event.ChildProgressed {
	return event.ChildProgressed{
		Child: r.ID, Role: r.Origin.Role, Status: r.Status, Steps: r.Steps,
		Usage: r.tally.Usage, Cost: r.tally.cost, Unpriced: r.tally.unpriced,
	}
}

// MayReturn reports whether the last review's findings can go to the author. Those that it has had for the same work stand.
func (r *Run) MayReturn() bool {
	review := r.Review
	return len(review.Last.Findings) > 0 && review.returned != review.Last.Work && review.returns < maxReturns && r.CanStep()
}

// concludeReview handles a reviewer that stops with no report.
func (r *Run) concludeReview() Next {
	if !r.Told[event.NoteNoReport] && r.CanStep() {
		return Next{Move: Nudge, Note: event.NoteNoReport}
	}
	return fail(phrase.New("end.noReport", "It ended with no report."))
}
