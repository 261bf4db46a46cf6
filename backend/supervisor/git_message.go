package supervisor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/git"
	"loopagent/backend/system/textfile"
)

// contribution is a run whose changes are in the workspace. arrival is the run that put them there: itself or its landing.
type contribution struct {
	title           string
	author, arrival run.Summary
}

// contributions returns the latest ones, in the order in which they arrived.
func (s *Supervisor) contributions(w *host.Workspace) ([]contribution, error) {
	runs, err := s.Home.Journal.Notable(w.Root, maxFinished, nil)
	var found []contribution
	for _, one := range slices.Backward(runs) {
		c := contribution{title: titleOf(one, runs), author: one, arrival: one}
		if one.Changed == 0 || one.Ended == 0 || (one.Checkout != "" && one.Fate.Fate != event.Landed) {
			continue
		}
		if landing, err := s.Home.Journal.FindRun(w.Root, one.Fate.By); err == nil && one.Checkout != "" {
			c.arrival = landing
		}
		found = append(found, c)
	}
	slices.SortStableFunc(found, func(a, b contribution) int { return int(a.arrival.Ended - b.arrival.Ended) })
	return found, err
}

// DraftMessage words a commit of what is staged, or if nothing is, of every change. It is empty if no run made any of that.
func (s *Supervisor) DraftMessage(ctx context.Context, w *host.Workspace) (string, error) {
	repo, status, err := s.gitState(ctx, w)
	if err != nil {
		return "", err
	}
	if prepared := repo.PreparedMessage(ctx); prepared != "" {
		return prepared, nil
	}
	found, err := s.contributions(w)
	if err != nil || len(found) == 0 {
		return "", err
	}
	entries, taken, committed := pick(status, true, ""), map[string]bool{}, map[string]int64{}
	staged := len(entries) > 0
	if !staged {
		entries = status.Entries
	}
	for _, e := range entries {
		taken[e.Path], taken[e.From] = true, true
	}
	if status.Head != "" {
		if committed, err = repo.LastCommitted(ctx, time.UnixMilli(found[0].arrival.Ended).Add(-time.Second)); err != nil {
			return "", err
		}
	}
	found = slices.DeleteFunc(found, func(c contribution) bool {
		return !slices.ContainsFunc(s.filesOf(c.author), func(file event.File) bool {
			name, arrived := repo.Prefix+file.Path, c.arrival.Ended/1000
			return taken[name] && committed[name] <= arrived && (committed[name] < arrived || !isCommitted(ctx, repo, file))
		})
	})
	message := wordCommit(found)
	if differing := s.unlikeVerified(ctx, repo, status, found, staged); len(differing) > 0 {
		message += "\n\nNot verified as committed: these differ from what the checks saw: " + namesOf(differing) + "."
	}
	return message, nil
}

// unlikeVerified returns the runs' files that a commit would hold in another state than the one that was verified:
// those that were edited since, and those that are not staged whole.
func (s *Supervisor) unlikeVerified(ctx context.Context, repo git.Repository, status git.Status, all []contribution, staged bool) []git.Entry {
	verified := map[string]event.File{}
	for _, c := range all {
		own := map[string]bool{}
		for _, file := range s.filesOf(c.author) {
			own[file.Path] = true
		}
		for _, file := range s.filesOf(c.arrival) {
			if c.arrival.Status == event.Verified && own[file.Path] {
				verified[repo.Prefix+file.Path] = file
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(status.Entries), func(e git.Entry) bool {
		file, known := verified[e.Path]
		if !known {
			return true
		}
		data, err := repo.ToCommit(ctx, e, staged)
		return err != nil || file.Hash == textfile.Hash(data) || (file.Hash == "" && data == nil)
	})
}

// isCommitted decides where a run and a commit share a second, which is as finely as git keeps time.
func isCommitted(ctx context.Context, repo git.Repository, file event.File) bool {
	data, found, _ := repo.Committed(ctx, repo.Prefix+file.Path)
	return found && textfile.Hash(data) == file.Hash
}

func (s *Supervisor) filesOf(one run.Summary) []event.File {
	if len(one.Files) < one.Changed {
		if state, err := s.Home.Journal.Load(one.Run); err == nil {
			return state.Files()
		}
	}
	return one.Files
}

const subjectWidth = 72

func wordCommit(all []contribution) string {
	var subjects, paragraphs []string
	for _, c := range all {
		goal := strings.TrimSpace(c.title)
		subject := subjectOf(goal, subjectWidth)
		if !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
		if len(all) > 1 || subject != goal {
			paragraphs = append(paragraphs, subjectOf(strings.Join(strings.Fields(goal), " "), 1000)+"\n"+c.evidence())
		} else {
			paragraphs = append(paragraphs, c.evidence())
		}
	}
	subject := strings.Join(subjects, "; ")
	if len([]rune(subject)) > subjectWidth {
		more := fmt.Sprintf(", and %d more", len(subjects)-1)
		subject = subjectOf(subjects[0], subjectWidth-len(more)) + more
	}
	return strings.Join(append([]string{subject}, paragraphs...), "\n\n")
}

// subjectOf returns a text's first line, cut between words if it has any.
func subjectOf(text string, width int) string {
	line, _, _ := strings.Cut(text, "\n")
	letters := []rune(strings.TrimSpace(line))
	if len(letters) <= width {
		return string(letters)
	}
	line = string(letters[:width-1])
	if space := strings.LastIndexByte(line, ' '); space > len(line)/2 {
		line = line[:space]
	}
	return line + "…"
}

// evidence claims only what was shown of the files in the workspace.
func (c contribution) evidence() string {
	var passed []string
	for _, check := range c.arrival.Checks {
		if check.OK && check.Pass == event.PassFinal {
			passed = append(passed, "`"+subjectOf(check.Command, 200)+"`")
		}
	}
	switch {
	case !c.author.Status.Succeeded():
		return fmt.Sprintf("Not verified: the run ended as %s.", c.author.Status)
	case c.arrival.Status != event.Verified:
		return "Not verified: no check was run."
	}
	said := "Verified."
	if len(passed) > 0 {
		said = "Verified by " + strings.Join(passed, ", ") + "."
	}
	if tests := c.author.Tests; tests != nil && tests.Passed > 0 {
		said += fmt.Sprintf("\nTests: %d passing, %d of them fixed, %d failing as before.", tests.Passed, tests.Fixed, tests.OldFailures)
	}
	switch c.author.Proof {
	case event.Fixed:
		said += "\nA check fails without this change, and passes with it."
	case event.Unbroken:
		said += "\nNothing broke, but no check shows the change."
	}
	return said
}
