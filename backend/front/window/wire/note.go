package wire

import (
	"math"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
)

func noteOf(body event.Body) *Note {
	switch body := body.(type) {
	case event.RunResumed:
		return &Note{Kind: "resumed", Says: phrase.New("note.resumed", "Resumed")}
	case event.PromptSet:
		if len(body.Rules) > 0 {
			return &Note{Kind: "plain", Says: event.RulesPhrase(body.Rules)}
		}
	case event.RulesRead:
		return &Note{Kind: "plain", Says: event.RulesPhrase(body.Rules)}
	case event.Warned:
		return &Note{Kind: "warning", Says: body.Why, Text: body.Text}
	case event.FormAnswered:
		return &Note{Kind: "plain", Says: body.Phrase()}
	case event.ModelRetrying:
		return &Note{Kind: "retry", Says: retrying(body)}
	case event.ModelSwitched:
		return &Note{Kind: "switch", Says: body.Phrase()}
	case event.Compacted:
		says := phrase.New("note.compacted", "%d earlier messages became a summary", body.Cut)
		return &Note{Kind: "plain", Says: says, Detail: body.Summary}
	case event.FilesRestored:
		return &Note{Kind: "divider", Says: restored(body.Kind)}
	case event.RunQueued:
		return &Note{Kind: "plain", Says: phrase.New("note.queued", "Queued until fewer runs are at work")}
	case event.TestsAccepted:
		return &Note{Kind: "plain", Says: phrase.New("note.accepted", "You accepted the changed tests")}
	case event.FindingsAccepted:
		return &Note{Kind: "plain", Says: phrase.New("note.findingsAccepted", "You accepted the work as it is")}
	case event.Noted:
		if says := nudged(body.Kind); !says.IsZero() {
			return &Note{Kind: "plain", Says: says}
		}
	}
	return nil
}

func retrying(retry event.ModelRetrying) phrase.Phrase {
	why := retry.Why.Or(retry.Reason)
	if !strings.HasSuffix(why.Text, ".") {
		why = phrase.New("note.sentence", "%s.", why)
	}
	seconds := int(math.Ceil(float64(retry.Wait) / 1000))
	return phrase.New("note.retrying", "%s failed: %s Trying again in %d s.", retry.Model, why, seconds)
}

func restored(kind string) phrase.Phrase {
	switch kind {
	case "undo":
		return phrase.New("note.undo", "You undid changes")
	case event.Merge:
		return phrase.New("note.merge", "The work was merged with the workspace as it is now")
	case "redo":
		return phrase.New("note.redo", "You redid changes")
	default:
		return phrase.New("note.revert", "You reverted a change")
	}
}

// nudged tells the person what the engine told the model, where that is worth a line.
func nudged(kind string) phrase.Phrase {
	switch kind {
	case event.NoteChecksFailed:
		return phrase.New("note.checksFailed", "The checks fail, so the model goes back to work")
	case event.NoteOpenTasks:
		return phrase.New("note.openTasks", "Tasks are still open, so the model goes back to them")
	case event.NoteOldFailures:
		return phrase.New("note.oldFailures", "The model was told which tests were failing already")
	case event.NoteTestsChanged:
		return phrase.New("note.testsChanged", "Tests are missing or changed, so the model may put that right")
	case event.NoteTestsRejected:
		return phrase.New("note.rejected", "You rejected the changed tests")
	case event.NoteFindings:
		return phrase.New("note.findings", "The reviewer's findings go back to the model")
	case event.NoteCircling:
		return phrase.New("note.circling", "The model was told that it is going in circles")
	case event.NotePlanHalted:
		return phrase.New("note.planHalted", "A task failed, so the model must replan or give up")
	case event.NotePlanApproved:
		return phrase.New("note.planApproved", "You approved the plan")
	case event.NoteStrayCall:
		return phrase.New("note.strayCall", "The model wrote a call as text, and was told how to make one")
	case event.NoteUnfinished:
		return phrase.New("note.unfinished", "The reply was empty or cut off, so the model was asked to go on")
	default:
		return phrase.Phrase{}
	}
}
