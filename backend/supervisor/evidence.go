package supervisor

import (
	"path/filepath"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/patch"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool"
)

// Diff returns a run's changes as a unified diff, and names those that no checkpoint holds.
func (s *Supervisor) Diff(w *host.Workspace, id string) (diff string, leftOut []string, err error) {
	_, state, err := s.load(w, id)
	if err != nil {
		return "", nil, err
	}
	var text strings.Builder
	for _, c := range change.Net(state.ChangesFrom(0)) {
		section, err := patch.Write(c, s.Home.Checkpoints.Content)
		if err != nil || !c.Before.Saved() || !c.After.Saved() || !filepath.IsLocal(c.Path) {
			leftOut = append(leftOut, c.Path)
			continue
		}
		text.WriteString(section)
	}
	return text.String(), leftOut, nil
}

// Evidence is what the card of a verdict opens to.
type Evidence struct {
	Tests []event.TestDetail `json:"tests"`
	// Review holds the changes to tests that wait for the person.
	Review []FileDiff `json:"review"`
}

// FileDiff is one file's hunks.
type FileDiff struct {
	Path  string `json:"path"`
	Verb  string `json:"verb"`
	Hunks string `json:"hunks"`
}

// Evidence returns the tests and the review of a run's verdict.
func (s *Supervisor) Evidence(w *host.Workspace, id string) (Evidence, error) {
	const mostFiles, longest = 50, 40 << 10
	_, state, err := s.load(w, id)
	if err != nil {
		return Evidence{}, err
	}
	evidence := Evidence{Tests: append([]event.TestDetail{}, state.Ending.Details...), Review: []FileDiff{}}
	if state.Ending.Review == nil {
		return evidence, nil
	}
	changes := state.Ending.Review.Changes
	for _, c := range changes[:min(len(changes), mostFiles)] {
		section, _ := patch.Write(c, s.Home.Checkpoints.Content) // a file that cannot be shown is still named
		hunks := ""
		if at := strings.Index(section, "\n@@"); at >= 0 {
			hunks = tool.Clip(s.Home.Secrets.Mask(section[at+1:]), longest)
		}
		evidence.Review = append(evidence.Review, FileDiff{Path: c.Path, Verb: c.Verb(), Hunks: hunks})
	}
	return evidence, nil
}
