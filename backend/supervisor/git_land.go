package supervisor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/git"
)

// PendingCommit waits for a landing, commits exactly what that changed, and says so. If the landing was refused it
// does and says nothing. If the commit fails, the landing stays.
type PendingCommit func(context.Context) (phrase.Phrase, error)

// LandToCommit is Land, but refuses first if it is plain that no commit could follow.
func (s *Supervisor) LandToCommit(ctx context.Context, w *host.Workspace, request Landing) (run.Summary, PendingCommit, error) {
	repo, err := s.repository(ctx, w)
	if err == nil {
		err = cmp.Or(repo.CheckAtRest(), repo.CheckIdentity(ctx))
	}
	if err != nil {
		return run.Summary{}, nil, phrase.Errorf("git.notLanded", "nothing was landed, since it could not be committed: %w", err)
	}
	landing, err := s.Land(ctx, w, request)
	if err != nil {
		return landing, nil, err
	}
	return landing, func(ctx context.Context) (phrase.Phrase, error) {
		s.Await(landing.Run)
		said, err := s.commitLanding(ctx, w, landing.Run)
		if err != nil {
			err = phrase.Errorf("git.notCommitted", "the changes have landed, but the commit failed: %w", err)
		}
		return said, err
	}, nil
}

func (s *Supervisor) commitLanding(ctx context.Context, w *host.Workspace, id string) (said phrase.Phrase, err error) {
	release, err := s.holdStill(ctx, w)
	if err != nil {
		return said, err
	}
	defer release()
	landing, state, err := s.load(w, id)
	if err != nil || !landing.Status.Succeeded() {
		return said, err
	}
	repo, err := s.repository(ctx, w)
	if err != nil {
		return said, err
	}
	message, err := s.landingMessage(w, landing)
	if err != nil {
		return said, err
	}
	// The merge comes first. What follows it is what installs and checks left, or the person did meanwhile.
	var merged []change.Change
	if len(state.Spans) > 0 && !state.Spans[0].Check {
		merged = change.Net(state.Spans[0].Changes)
	}
	name, err := repo.CommitOnly(ctx, merged, s.Home.Checkpoints.Content, message)
	if errors.Is(err, git.ErrNothing) {
		return phrase.New("git.landedNothing", "The landing changed nothing that git keeps, so no commit was made."), nil
	}
	said = phrase.New("git.committed", "Committed %s: %s", name, subjectOf(message, subjectWidth))
	if !w.Remembered().Trusted {
		said = phrase.Join("\n", said,
			phrase.New("git.noHooks", "The folder is not trusted, so no hook and none of the repository's filters ran."))
	}
	return said, s.did(err, gitDeed("commit "+name))
}

func (s *Supervisor) landingMessage(w *host.Workspace, landing run.Summary) (string, error) {
	author, err := s.Find(w, landing.Parent)
	if err != nil {
		return "", err
	}
	runs, err := s.Home.Journal.RunsOf(w.Root, author.Conversation)
	newestFirst := slices.Clone(runs)
	slices.Reverse(newestFirst)
	var all []contribution
	for _, one := range runs {
		if one.Run == author.Run || (one.Checkout == author.Checkout && one.Changed > 0 && one.Parent == "") {
			all = append(all, contribution{title: titleOf(one, newestFirst), author: one, arrival: landing})
		}
	}
	return wordCommit(all), err
}
