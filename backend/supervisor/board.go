package supervisor

import (
	"slices"

	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

// Group is where a run stands, by what the person has to do about it.
type Group string

// The groups.
const (
	NeedsYou    Group = "needsYou"
	Working     Group = "working"
	ReadyToLand Group = "ready"
	Finished    Group = "finished"
)

// maxFinished bounds the finished runs on the board. The list of conversations has the rest.
const maxFinished = 100

// Card is a run on the board.
type Card struct {
	Run   run.Summary `json:"run"`
	Group Group       `json:"group"`
	// Title is the run's goal, or if it was only sent back to merge, that of the run before it.
	Title string `json:"title"`
	// Worktree is its path, if the run is the last in one that is still there.
	Worktree string `json:"worktree,omitempty"`
	// Landing is the run that is landing it just now.
	Landing *run.Summary `json:"landing,omitempty"`
	// Elsewhere is set if another program drives the run, so that it cannot be answered or stopped here.
	Elsewhere bool `json:"elsewhere,omitempty"`
}

// Board returns the workspace's runs, newest first: the person's own and those of loops, whichever program made them.
func (s *Supervisor) Board(w *host.Workspace) ([]Card, error) {
	s.tidy(w)
	trees, err := s.Home.Journal.Worktrees(w.Root)
	if err != nil {
		return nil, err
	}
	runs, err := s.Home.Journal.Notable(w.Root, maxFinished, trees)
	if err != nil {
		return nil, err
	}
	cards, lastIn, driven := []Card{}, map[string]string{}, s.Driven(w)
	for _, one := range runs {
		if one.Fate.Fate == event.Moved || isSentBack(one, trees, runs) {
			continue
		}
		if lastIn[one.Checkout] == "" {
			lastIn[one.Checkout] = one.Run
		}
		card := Card{Run: one, Title: titleOf(one, runs), Elsewhere: one.Status == event.Running && !slices.ContainsFunc(driven, sameRun(one))}
		isLast := lastIn[one.Checkout] == one.Run
		if at := slices.IndexFunc(trees, func(tree journal.Worktree) bool { return tree.Path == one.Checkout }); at >= 0 && isLast {
			card.Worktree = one.Checkout
			card.Landing = s.landingNow(w, trees[at])
		}
		card.Group = groupOf(card, isLast, runs)
		cards = append(cards, card)
	}
	return cards, nil
}

// isSentBack reports whether a run's work is just now with the one that merges it, whose card stands for both.
func isSentBack(one run.Summary, trees []journal.Worktree, all []run.Summary) bool {
	at := slices.IndexFunc(trees, func(tree journal.Worktree) bool { return tree.Path == one.Checkout })
	return at >= 0 && slices.ContainsFunc(all, func(heir run.Summary) bool {
		return heir.Run == trees[at].Data.Heir && heir.Role != event.RoleLanding && heir.Status == event.Running
	})
}

func (s *Supervisor) landingNow(w *host.Workspace, tree journal.Worktree) *run.Summary {
	if tree.Data.Heir == "" {
		return nil
	}
	if heir, err := s.Find(w, tree.Data.Heir); err == nil && heir.Role == event.RoleLanding {
		return &heir
	}
	return nil
}

func titleOf(one run.Summary, all []run.Summary) string {
	for _, other := range all {
		if other.Conversation == one.Conversation && other.Started <= one.Started && other.Goal != mergeGoal {
			return other.Goal
		}
	}
	return one.Goal
}

func sameRun(one run.Summary) func(run.Summary) bool {
	return func(other run.Summary) bool { return other.Run == one.Run }
}

// groupOf leaves a run alone once another has followed it in its checkout, or another attempt was picked.
func groupOf(card Card, isLast bool, all []run.Summary) Group {
	one := card.Run
	overtaken := slices.ContainsFunc(all, func(other run.Summary) bool {
		followed := other.Conversation == one.Conversation && other.Started > one.Started
		return followed || (one.Contest != "" && other.Contest == one.Contest && other.Picked != "" && other.Run != one.Run)
	})
	hasWork := slices.ContainsFunc(all, func(other run.Summary) bool { return other.Checkout == one.Checkout && other.Changed > 0 })
	switch {
	case one.Request != nil:
		return NeedsYou
	case one.Status == event.Running || card.Landing != nil:
		return Working
	case !isLast || overtaken || (one.Checkout != "" && card.Worktree == "") || one.Standing == run.Undone:
		return Finished
	case one.Fate.Fate == event.LandingRefused || slices.Contains([]event.Status{event.Review, event.Interrupted, event.Stopped}, one.Status):
		return NeedsYou
	case card.Worktree != "" && one.Status.Succeeded() && hasWork:
		return ReadyToLand
	default:
		return Finished
	}
}
