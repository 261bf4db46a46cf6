package verifier

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/results"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
)

// pass runs checks on the files as they are.
func (v *Verifier) pass(ctx context.Context, how gate.Check, commands []string) (verdict.Pass, error) {
	pass := verdict.Pass{}
	for _, how.Command = range commands {
		if err := cmp.Or(context.Cause(v.Control.Idle), context.Cause(ctx)); err != nil {
			return nil, err
		}
		finished, err := v.Checker.Check(ctx, how)
		if err != nil {
			return nil, err
		}
		pass[how.Command], _ = v.load(finished)
	}
	return pass, nil
}

// load adds each test's result to a check's, and reports whether that is still in the store.
func (v *Verifier) load(finished event.CheckFinished) (verdict.Result, bool) {
	result := verdict.Result{CheckFinished: finished}
	if finished.Results == "" {
		return result, true
	}
	data, err := v.Ledger.Saved.Content(finished.Results)
	return result, err == nil && json.Unmarshal(data, &result.Report) == nil
}

// scan gives no tree for a checkout that is too large to save.
func (v *Verifier) scan(ctx context.Context) (string, error) {
	if v.Ledger.Run().Baseline.Tree == "" {
		return "", nil
	}
	tree, err := v.Ledger.Saved.Scan(ctx, false)
	if errors.Is(err, checkpoint.ErrUnbounded) {
		return "", nil
	}
	return tree, err
}

// swapped runs checks with some files in another state, in the checkout itself: a copy would miss what absolute
// paths, editable installs and ignored folders lead to. If the files cannot be swapped, the evidence says why.
func (h *hearing) swapped(swaps []change.Change, how gate.Check, commands []string) (pass verdict.Pass, err error) {
	swaps, err = h.withSurroundings(swaps)
	if err != nil {
		return nil, err
	}
	trouble, err := h.Ledger.Swap(event.OriginalsPlaced{Changes: swaps, Pass: how.Pass}, func() (err error) {
		if how.Tree, err = h.scan(h.Control.Alive); err == nil {
			pass, err = h.pass(h.Control.Alive, how, commands)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case trouble == nil:
	case how.Pass == event.PassStart:
		h.NoStart = phrase.Of(trouble)
	case how.Pass == event.PassProof:
		pass = verdict.Pass{}
	default:
		h.Changes.Trouble = phrase.Of(trouble)
	}
	return pass, h.lookAgain()
}

// withSurroundings adds the folders that come and go with the swapped files, and the checks' outputs, which are put
// back as the final pass left them.
func (h *hearing) withSurroundings(swaps []change.Change) ([]change.Change, error) {
	all := map[string]change.Change{}
	for output := range h.Ledger.Conversation().Account.Outputs {
		if !h.isOutput(output) {
			continue
		}
		now, err := h.Ledger.Saved.Capture(output)
		if err != nil {
			return nil, err
		}
		if now.Kind == change.File && !h.Files.Ignored(h.Ledger.Saved.Abs(output), false) {
			all[output] = change.Change{Path: output, Before: now, After: now}
		}
	}
	holdsSwap := map[string]bool{}
	for _, swap := range swaps {
		all[swap.Path] = swap
		for dir := path.Dir(swap.Path); !holdsSwap[dir]; dir = path.Dir(dir) {
			holdsSwap[dir] = true
		}
	}
	for _, c := range reversed(h.sinceStart) {
		if holdsSwap[c.Path] && (c.Before.Kind == change.Folder || c.After.Kind == change.Folder) {
			all[c.Path] = c
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) }), nil
}

// reportedFiles lists the files in which the runners reported tests.
func reportedFiles(passes ...verdict.Pass) []string {
	files := map[string]bool{}
	for _, test := range allTests(passes...) {
		files[test.File] = true
	}
	delete(files, "")
	return slices.Sorted(maps.Keys(files))
}

func allTests(passes ...verdict.Pass) (tests []results.Test) {
	for _, pass := range passes {
		for _, command := range slices.Sorted(maps.Keys(pass)) {
			tests = append(tests, pass[command].Tests...)
		}
	}
	return tests
}
