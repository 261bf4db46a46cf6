package verifier

import (
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/verdict"
)

// dropped returns the checks that sent a changed test to review and that this run lacks, unless its own checks reach
// the same tests. A verified run accepts all changes, so one with a narrower check must not be.
func (h *hearing) dropped() (checks []string) {
	reached := map[string]bool{}
	for _, test := range allTests(h.Start) {
		reached[test.Name] = true
	}
	for _, c := range h.Changes.Tests {
		dispute := h.Ledger.Conversation().Account.Disputed[c.Path]
		if len(dispute.Tests) > 0 && !slices.ContainsFunc(dispute.Tests, func(name string) bool { return !reached[name] }) {
			continue
		}
		for _, command := range dispute.Checks {
			if !slices.Contains(h.Settings.Checks, command) && !slices.Contains(checks, command) {
				checks = append(checks, command)
			}
		}
	}
	return checks
}

// inherited returns the tests that are still as another conversation left them for review.
func (h *hearing) inherited() (found []verdict.Inherited, err error) {
	reviews, err := h.Ledger.OtherReviews()
	if err != nil {
		return nil, err
	}
	named := change.Paths(h.sinceStart) // what this conversation changed, its own verdict judges
	for _, review := range reviews {
		left := verdict.Inherited{Run: review.ID}
		for _, c := range review.Ending.Review.Changes {
			if !slices.Contains(named, c.Path) && h.Ledger.Saved.Look(c.Path) == c.After {
				left.Files = append(left.Files, c.Path)
			}
		}
		if len(left.Files) > 0 {
			found, named = append(found, left), append(named, left.Files...)
		}
	}
	return found, nil
}
