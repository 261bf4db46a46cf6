package run

import (
	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
)

// Standing is a run's status, or one of the words below where the status alone would say too little.
type Standing string

// The standings beyond the statuses.
const (
	Exploring    Standing = "exploring"
	Planning     Standing = "planning"
	Working      Standing = "working"
	Verifying    Standing = "verifying"
	Waiting      Standing = "waiting"
	Queued       Standing = "queued"
	Landed       Standing = "landed"
	Discarded    Standing = "discarded"
	NotVerified  Standing = "notVerified"
	Undone       Standing = "undone"
	PartlyUndone Standing = "partlyUndone"
)

func (r *Run) standing() Standing {
	going := r.Status == event.Running
	restored := !going && len(change.Net(r.ChangesFrom(r.tally.spansAtEnd))) > 0
	switch {
	case going && r.tally.Request != nil:
		return Waiting
	case going && r.tally.queued:
		return Queued
	case going:
		return r.tally.phase
	case r.tally.Fate.Fate == event.Landed:
		return Landed
	case r.tally.Fate.Fate == event.Unlanded:
		return Undone
	case r.tally.Fate.Fate == event.Discarded && r.Status != event.Failed:
		return Discarded
	case r.Restoring != nil:
		return PartlyUndone
	case restored && len(r.net()) == 0:
		return Undone
	case restored:
		return PartlyUndone
	case r.Status == event.Done && len(r.net()) > 0:
		return NotVerified
	default:
		return Standing(r.Status)
	}
}

// phaseAfter says what a run that is going is busy with.
func (r *Run) phaseAfter(body event.Body) Standing {
	phase := r.tally.phase
	if r.Settings.Plan {
		return Planning
	}
	switch body := body.(type) {
	case event.RunStarted:
		return Exploring
	case event.PlanUpdated:
		if phase == Exploring {
			return Planning
		}
	case event.ToolStarted:
		if len(body.Intent.Writes) > 0 || (body.Intent.Unrepeatable && phase != Exploring) {
			return Working
		}
	case event.ToolFinished:
		if len(body.Changes) > 0 {
			return Working
		}
	case event.CheckStarted:
		if body.Pass != event.PassEarly {
			return Verifying
		}
	case event.ChildStarted:
		if body.Role == event.RoleReviewer {
			return Verifying
		}
	case event.RunResumed, event.Noted, event.SteeringRead:
		if phase != Exploring {
			return Working
		}
	}
	return phase
}

func (s *Summary) stand(standing Standing) { s.Standing, s.Label = standing, label(standing) }

func label(standing Standing) phrase.Phrase {
	switch standing {
	case Exploring:
		return phrase.New("standing.exploring", "Exploring")
	case Planning:
		return phrase.New("standing.planning", "Planning")
	case Working:
		return phrase.New("standing.working", "Working")
	case Verifying:
		return phrase.New("standing.verifying", "Verifying")
	case Waiting:
		return phrase.New("standing.waiting", "Waiting for you")
	case Queued:
		return phrase.New("standing.queued", "Queued")
	case Landed:
		return phrase.New("standing.landed", "Landed")
	case Discarded:
		return phrase.New("standing.discarded", "Discarded")
	case NotVerified:
		return phrase.New("standing.notVerified", "Done, not verified")
	case Undone:
		return phrase.New("standing.undone", "Undone")
	case PartlyUndone:
		return phrase.New("standing.partlyUndone", "Partly undone")
	default:
		return LabelOf(event.Status(standing))
	}
}

// LabelOf words the status of a run that has ended.
func LabelOf(status event.Status) phrase.Phrase {
	switch status {
	case event.Verified:
		return phrase.New("standing.verified", "Verified")
	case event.Done:
		return phrase.New("standing.done", "Done")
	case event.Failed:
		return phrase.New("standing.failed", "Failed")
	case event.Stopped:
		return phrase.New("standing.stopped", "Stopped")
	case event.Review:
		return phrase.New("standing.review", "Needs review")
	case event.Cancelled:
		return phrase.New("standing.cancelled", "Cancelled")
	case event.Paused:
		return phrase.New("standing.paused", "Paused")
	case event.Interrupted:
		return phrase.New("standing.interrupted", "Interrupted")
	default:
		return phrase.Plain(string(status))
	}
}

// Caption is the status as scripts know it, followed by the standing where that says more.
func (s Summary) Caption() string {
	more := map[Standing]string{
		Waiting: " (waiting)", NotVerified: " (not verified)", Undone: " (undone)", PartlyUndone: " (partly undone)",
		Queued: " (queued)", Landed: " (landed)", Discarded: " (discarded)",
	}
	caption := string(s.Status) + more[s.Standing]
	switch {
	case s.Status == event.Running || !s.Fate.Fate.InWorktree():
		return caption
	case s.Fate.Fate == event.LandingRefused:
		return caption + " (could not land)"
	default:
		return caption + " (in a worktree)"
	}
}
