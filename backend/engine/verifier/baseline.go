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
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/folder"
)

// maxWalked bounds the search for tests in a checkout that is too large to save whole.
const maxWalked = 20_000

// Baseline saves the checkout as the run finds it, and works out what the starting code is: those files, less what
// earlier runs of the conversation changed and nobody accepted. A resumed run keeps its own, unless the
// person has changed files meanwhile.
func (v *Verifier) Baseline(ctx context.Context, unaccepted []change.Change) (taken *event.BaselineTaken, err error) {
	state := v.Ledger.Run()
	if state.Baseline != nil && state.Left == "" {
		return nil, nil
	}
	if state.Baseline != nil {
		if now, err := v.scan(ctx); err != nil || now == "" || v.same(state.Left, now) {
			return nil, err
		}
	}
	taken, checks := &event.BaselineTaken{}, state.Settings.Checks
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

// same reports whether two trees hold the same files.
func (v *Verifier) same(a, b string) bool {
	changes, err := v.Ledger.Saved.Diff(a, b)
	return err == nil && len(change.Net(changes)) == 0
}

// Leave adds to an ending how the run leaves the files, so that a later leg or run can tell the person's changes
// from these. If that fails, the next leg takes all changes for the run's.
func (v *Verifier) Leave(ending *run.Ending) {
	state := v.Ledger.Run()
	if len(state.Settings.Checks) == 0 || state.Baseline == nil || ending.Status == event.Verified {
		return
	}
	tree, err := v.scan(context.Background())
	if err != nil || tree == "" {
		return
	}
	expected, err := v.Ledger.Saved.Overlay(state.Baseline.Tree, change.Net(state.SinceBaseline()))
	if err != nil {
		return
	}
	if strays, err := v.Ledger.Saved.Diff(expected, tree); err == nil {
		ending.Tree, ending.Strays = tree, change.Net(strays)
	}
}
