package verdict

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// Reviewed gives an ending the reviewer's word, which can only lower it.
func Reviewed(ending *run.Ending, reviewer string, review event.Reviewed) *run.Ending {
	if review.Passed() {
		return withCaveat(ending, phrase.New("review.passed", "The reviewer %s found nothing.", reviewer))
	}
	why := phrase.New("review.findings", "The reviewer %s still objects to the work.", reviewer)
	if !review.Trouble.IsZero() {
		why = phrase.New("review.trouble", "The reviewer %s has not approved the work. %s", reviewer, review.Trouble)
	}
	lowered := run.Await(event.AwaitsFindings, phrase.Join(" ", append([]phrase.Phrase{why}, ending.Caveats...)...))
	lowered.Files, lowered.Findings = ending.Files, ending.Findings
	lowered.Proof, lowered.Objections = "", review.Findings
	return lowered
}

// Accepted leaves an ending as the checks gave it, and says what the person let pass.
func Accepted(ending *run.Ending, review event.Reviewed) *run.Ending {
	if ending.Objections = review.Findings; len(review.Findings) == 0 {
		return withCaveat(ending, phrase.New("review.waived", "You accepted the work with no review."))
	}
	return withCaveat(ending, phrase.New("review.accepted", "You accepted the work despite the reviewer's findings."))
}

func withCaveat(ending *run.Ending, caveat phrase.Phrase) *run.Ending {
	ending.Caveats, ending.Why = append(ending.Caveats, caveat), phrase.Join(" ", ending.Why, caveat)
	ending.Reason = ending.Why.Text
	return ending
}
