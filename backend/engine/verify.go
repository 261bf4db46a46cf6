package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// checkSeconds bounds one check.
const checkSeconds = 30 * 60

// verify is the only way to the statuses verified and done.
func (r *Runner) verify() error {
	state := r.run()
	if len(state.Settings.Checks) == 0 {
		if len(ChangedFiles(state)) > 0 {
			return end(event.Done, "Not verified: files changed, and the run had no checks.")
		}
		return end(event.Done, "Finished, with no checks to run.")
	}
	failed, err := r.runChecks(false)
	if err == nil && len(failed) == 0 && r.laterCheckRewroteFiles() {
		failed, err = r.runChecks(false)
	}
	if err != nil {
		return err
	}
	if len(failed) == 0 {
		return r.verifyGuarded()
	}
	if state.Direct {
		return end(event.Failed, "The checks fail: %s", commands(failed))
	}
	if state.CheckRetriesLeft() <= 0 {
		return end(event.Failed, "The checks still fail after %d retries that changed nothing: %s", run.Retries, commands(failed))
	}
	return r.append(event.Noted{Kind: event.NoteChecksFailed, Text: prompt.ChecksFailed(failed, r.resultLimit())})
}

// runChecks runs every check, and returns those that failed.
func (r *Runner) runChecks(originals bool) (failed []event.CheckFinished, err error) {
	for i, command := range r.run().Settings.Checks {
		if err := context.Cause(r.idle); err != nil {
			return nil, err
		}
		arguments, err := json.Marshal(map[string]any{"command": command, "timeoutSeconds": checkSeconds})
		if err != nil {
			return nil, err
		}
		_, err = r.invoke(call{
			Call:  llm.Call{ID: fmt.Sprintf("check-%d", i+1), Name: "command_execute", Arguments: string(arguments)},
			check: &event.CheckStarted{Command: command, Originals: originals},
		})
		if err != nil {
			return nil, err
		}
		if result := r.run().Checks[len(r.run().Checks)-1]; !result.OK {
			failed = append(failed, result)
		}
	}
	return failed, nil
}

// laterCheckRewroteFiles reports whether a check, such as a formatter, changed files that an earlier one had passed.
func (r *Runner) laterCheckRewroteFiles() bool {
	results := r.run().Checks
	return slices.ContainsFunc(results[len(results)-len(r.run().Settings.Checks)+1:], func(result event.CheckFinished) bool {
		return slices.ContainsFunc(change.Net(result.Changes), func(c change.Change) bool { return c.Before.Kind != change.Absent })
	})
}

// verifyGuarded decides a run whose checks pass: they must also pass with the tests as they were at the start.
func (r *Runner) verifyGuarded() error {
	const passed = "The engine ran every check on the final files, and all passed"
	if r.run().Settings.AllowTestEdits {
		return end(event.Verified, passed+".")
	}
	swaps, added, err := r.originals()
	if err != nil {
		return err
	}
	if len(swaps) == 0 {
		return end(event.Verified, passed+".")
	}
	names := change.Names(change.Paths(slices.DeleteFunc(slices.Clone(swaps), change.Change.OfFolder)))
	holds, err := r.passesWith(swaps, names)
	if err == nil && !holds && len(added) > 0 {
		// A new test may need the new form of a helper, or clash with the old test that it was moved from.
		swaps = append(swaps, added...)
		slices.SortFunc(swaps, func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) })
		holds, err = r.passesWith(swaps, names)
	}
	switch {
	case err != nil:
		return err
	case !holds:
		return awaiting(event.AwaitsTests, "The checks pass only with changed tests: %s. Review them; to accept them, resume with --allow-test-edits.", names)
	}
	return end(event.Verified, passed+", also with the original %s.", names)
}

// passesWith runs the checks with some files swapped, and swaps them back.
func (r *Runner) passesWith(swaps []change.Change, names string) (bool, error) {
	if err := r.append(event.OriginalsPlaced{Changes: swaps}); err != nil {
		return false, err
	}
	if err := r.saved.Apply(swaps); err != nil {
		return false, awaiting(event.AwaitsTests, "The checks pass with changed tests (%s), and could not be tried with the old ones: %v", names, err)
	}
	failed, err := r.runChecks(true)
	if err != nil {
		return false, err
	}
	return len(failed) == 0, r.removeOriginals()
}

func commands(results []event.CheckFinished) string {
	list := make([]string, len(results))
	for i, result := range results {
		list[i] = result.Command
	}
	return strings.Join(list, "; ")
}
