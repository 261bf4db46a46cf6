package verifier

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/merge"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/check"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/folder"
)

// maxWalked bounds the search for tests in a checkout that is too large to save whole.
const maxWalked = 20_000

// Baseline saves the checkout as the run finds it, and works out what the starting code is: those files, less what
// earlier runs of the conversation changed and nobody accepted.
func (v *Verifier) Baseline(ctx context.Context, checks []string, unaccepted []change.Change) (taken event.BaselineTaken, err error) {
	taken.Tree, err = v.Ledger.Saved.Scan(ctx, true)
	watched := check.Scripts(v.Files, checks)
	if errors.Is(err, checkpoint.ErrUnbounded) {
		taken.Limit, taken.Why = err.Error(), phrase.Of(err)
	} else if err != nil {
		return taken, err
	}
	if taken.Scripts, err = v.capture(watched); err != nil {
		return taken, err
	}
	if taken.Tree == "" && len(checks) > 0 {
		if taken.Tests, err = v.capture(v.findTests(ctx)); err != nil {
			return taken, err
		}
	}
	taken.Carried, err = v.carried(unaccepted)
	return taken, err
}

func (v *Verifier) capture(paths []string) ([]change.Change, error) {
	var saved []change.Change
	for _, path := range paths {
		version, err := v.Ledger.Saved.Capture(path)
		if err != nil {
			return nil, err
		}
		saved = append(saved, change.Change{Path: path, Before: version})
	}
	return saved, nil
}

// findTests lists the files that may hold tests, nearest the top first. Hidden folders hold a home's caches.
func (v *Verifier) findTests(ctx context.Context) (paths []string) {
	seen := 0
	for queue := []string{v.Files.Root()}; len(queue) > 0 && seen < maxWalked && ctx.Err() == nil; queue = queue[1:] {
		_ = v.Files.Walk(ctx, queue[0], folder.WalkOptions{}, func(entry folder.Entry) error {
			seen++
			if !entry.IsDir {
				if (check.Suite{}).MayHold(entry.Rel) {
					paths = append(paths, entry.Rel)
				}
				return nil
			}
			if !strings.HasPrefix(path.Base(entry.Rel), ".") {
				queue = append(queue, entry.Path)
			}
			return fs.SkipDir
		})
	}
	return paths
}

// carried returns, for each file with unaccepted changes, the change from the starting code to what is there now.
func (v *Verifier) carried(unaccepted []change.Change) ([]change.Change, error) {
	carried := []change.Change{}
	for _, history := range change.Trace(unaccepted) {
		if history.Before == history.After || !history.Before.Saved() || !history.After.Saved() {
			continue
		}
		now, err := v.Ledger.Saved.Capture(history.Path)
		if err != nil {
			return nil, err
		}
		c := history.Change
		if now != c.After {
			c.Before, c.After = v.withTheirs(c, now), now
		}
		if c.Before != c.After {
			carried = append(carried, c)
		}
	}
	return carried, nil
}

// withTheirs returns the starting version of a file that a run changed, and then the person: their edit without the
// run's. Where the two overlap the file is theirs, unless that would accept a change to a test unseen.
func (v *Verifier) withTheirs(byRun change.Change, now change.Version) change.Version {
	if now.Kind != change.File {
		return now
	}
	if byRun.Before.Kind == change.File && byRun.After.Kind == change.File {
		merged, ok := merge.Three(v.content(byRun.After), v.content(byRun.Before), v.content(now))
		if kept, err := v.Ledger.Saved.Keep(merged, now.Mode); ok && err == nil {
			return kept
		}
	}
	if (check.Suite{}).MayHold(byRun.Path) {
		return byRun.Before
	}
	return now
}

func (v *Verifier) content(version change.Version) []byte {
	data, _ := v.Ledger.Saved.Content(version.Hash)
	return data
}

// Prelude runs the checks on the starting code while the model reads, if the files are that code just now.
// Otherwise the pass is left for the verdict, which can swap files.
func (v *Verifier) Prelude(ctx context.Context, untouched bool) error {
	state := v.Ledger.Run()
	if state.Settings.NoBaseline || state.StartSkipped {
		return nil
	}
	missing, err := v.recall()
	if err != nil || !untouched || len(state.Baseline.Carried) > 0 {
		return err
	}
	_, err = v.pass(ctx, gate.Check{Pass: event.PassEarly, Tree: state.Baseline.Tree}, missing)
	return err
}

// recall records the results that are known for the starting code already, and returns the checks that have none.
func (v *Verifier) recall() (missing []string, err error) {
	state := v.Ledger.Run()
	tree := state.Baseline.Tree
	if tree != "" {
		tree, _ = v.Ledger.Saved.Overlay(tree, reversed(state.Baseline.Carried))
	}
	for _, command := range state.Settings.Checks {
		if own, ok := state.Start[command]; ok && v.loads(own) {
			continue
		}
		known, ok := v.Ledger.Conversation().Account.Known[run.Checked{Tree: tree, Command: command}]
		if !ok || !v.loads(known) {
			missing = append(missing, command)
			continue
		}
		known.Pass, known.Originals, known.Remembered = event.PassEarly, false, true
		known.Tree, known.Changes = tree, nil
		if err := v.Ledger.Append(known.Event()); err != nil {
			return nil, err
		}
	}
	return missing, nil
}

func (v *Verifier) loads(finished event.CheckFinished) bool {
	_, ok := v.load(finished)
	return ok
}

// AtStart returns the results on the starting code, as far as there are any.
func (v *Verifier) AtStart() verdict.Pass {
	pass := verdict.Pass{}
	for command, finished := range v.Ledger.Run().Start {
		pass[command], _ = v.load(finished)
	}
	return pass
}

func (h *hearing) startPass() error {
	state := h.Ledger.Run()
	switch {
	case state.Settings.NoBaseline:
		h.NoStart = phrase.New("cause.noBaseline", "checks run on the final files only")
		return nil
	case state.StartSkipped:
		h.NoStart = phrase.New("cause.skipped", "you skipped that pass")
		return nil
	}
	missing, err := h.recall()
	if err == nil && len(missing) > 0 {
		err = h.lateStart(missing)
	}
	if h.NoStart.IsZero() {
		h.Start = h.AtStart()
	}
	return err
}

func (h *hearing) lateStart(commands []string) error {
	blind, err := h.findChanges()
	if err != nil || !blind.IsZero() {
		h.NoStart = blind
		return err
	}
	_, err = h.swapped(reversed(h.sinceStart), gate.Check{Pass: event.PassStart}, commands)
	return err
}
