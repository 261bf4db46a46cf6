// Package verifier gathers the evidence that the verdict asks for.
package verifier

import (
	"context"
	"maps"
	"path"
	"slices"

	"loopagent/backend/base/change"
	"loopagent/backend/base/plan"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/results"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/folder"
)

// Checker runs checks through the gate.
type Checker interface {
	Check(context.Context, gate.Check) (event.CheckFinished, error)
	// AwaitPrelude returns once Prelude has.
	AwaitPrelude() error
}

// Verifier serves one run.
type Verifier struct {
	Ledger  *ledger.Ledger
	Control *control.Control
	Files   *folder.Folder
	Checker Checker
}

// hearing is one gathering of evidence.
type hearing struct {
	*Verifier
	verdict.Evidence

	// checked is the files as the last final pass found them, and tree the checkpoint of them as they are now.
	checked, tree string
	// code holds the extensions of the tests' files, and restless the paths that changed in two passes running.
	code, restless map[string]bool
	// sinceStart goes from the starting code to the final files, and toProof from those to the files of the proof.
	sinceStart, toProof []change.Change
	tests, newlyIgnored []string
}

// Verify gathers evidence until the verdict needs no more.
func (v *Verifier) Verify() (verdict.Decision, error) {
	state := v.Ledger.Run()
	if len(state.Settings.Checks) > 0 {
		if err := v.Checker.AwaitPrelude(); err != nil {
			return verdict.Decision{}, err
		}
	}
	h := &hearing{Verifier: v, code: map[string]bool{}, restless: map[string]bool{}, Evidence: verdict.Evidence{
		Settings: state.Settings, Touched: len(state.Files()) > 0, Direct: state.Direct, CanStep: state.CanStep(),
		RetriesLeft: state.CheckRetriesLeft(), Told: state.Told, OpenTasks: plan.Open(state.Plan),
	}}
	decide := verdict.Decide
	if state.Origin.Role == event.RoleLanding {
		decide = verdict.DecideLanding
	}
	for {
		decision := decide(h.Evidence)
		if decision.Need == verdict.Nothing {
			h.complete(decision.Ending)
			err := h.describeWork(&decision)
			return decision, err
		}
		if err := h.gather(decision.Need); err != nil {
			return verdict.Decision{}, err
		}
	}
}

func (h *hearing) gather(need verdict.Need) (err error) {
	switch need {
	case verdict.FinalPass:
		return h.finalPass()
	case verdict.StartPass:
		return h.startPass()
	case verdict.ChangedFiles:
		return h.sortChanges()
	case verdict.OriginalsPass:
		h.Originals, err = h.originalsPass()
	default:
		h.Proof, err = h.swapped(h.toProof, gate.Check{Pass: event.PassProof, Only: h.changedTests()}, h.proofChecks())
	}
	return err
}

// complete adds to an ending what the verdict does not decide.
func (h *hearing) complete(ending *run.Ending) {
	if ending == nil {
		return
	}
	ending.Tree, ending.Files = h.tree, h.Ledger.Run().Files()
	for i, file := range ending.Files {
		ending.Files[i].Test = slices.Contains(h.tests, file.Path)
	}
}

// describeWork gives a decision what a reviewer must read, and says what is missing from that.
func (h *hearing) describeWork(decision *verdict.Decision) (err error) {
	decision.Work = h.work()
	commands, blind := h.Ledger.Conversation().Account.Commands, false
	if h.Changes != nil {
		decision.Hidden, blind = h.Changes.Hidden, !h.Changes.Blind.IsZero()
	} else if commands > 0 && h.Settings.Reviewer != "" && h.Ledger.Run().Baseline != nil {
		var tree string
		tree, err = h.scan(h.Control.Alive)
		blind = tree == ""
	}
	if blind {
		decision.Unseen = commands
	}
	return err
}

// work returns the changed files. With no checks nothing was compared, so they are those that the actions changed.
func (h *hearing) work() []change.Change {
	changes := slices.Clone(h.sinceStart)
	if h.Changes == nil {
		changes = change.Net(h.Ledger.Conversation().Account.Unaccepted)
	}
	return slices.DeleteFunc(changes, func(c change.Change) bool {
		return c.OfFolder() || c.Before.Kind == change.Ignored || c.After.Kind == change.Ignored
	})
}

// isOutput reports whether the checks write a path by themselves. Code and what the model has read are the work
// itself, and pass for output only once the checks have changed them twice running.
func (h *hearing) isOutput(name string) bool {
	conversation := h.Ledger.Conversation()
	_, written := conversation.Account.Outputs[name]
	return h.restless[name] || (written && !h.code[path.Ext(name)] && conversation.Seen[name] == "")
}

// finalPass starts the evidence afresh, since all that was gathered was about other files.
func (h *hearing) finalPass() (err error) {
	if h.Final != nil {
		h.Reruns++
	}
	h.Changes, h.Originals, h.Proof = nil, nil, nil
	if h.checked, err = h.scan(h.Control.Alive); err != nil {
		return err
	}
	latest := maps.Clone(h.Ledger.Run().Latest)
	h.Final, err = h.pass(h.Control.Alive, gate.Check{Tree: h.checked}, h.Settings.Checks)
	if err != nil {
		return err
	}
	for _, file := range reportedFiles(h.Final) {
		h.code[path.Ext(file)] = true
	}
	for _, result := range h.Final {
		for _, c := range result.Changes {
			h.restless[c.Path] = h.restless[c.Path] || slices.Contains(h.Moved, c.Path)
		}
	}
	h.Earlier = h.sameFiles(latest)
	return h.lookAgain()
}

// lookAgain notes what has changed since the final pass began.
func (h *hearing) lookAgain() (err error) {
	if h.tree, err = h.scan(h.Control.Alive); err != nil {
		return err
	}
	moved, _ := h.between(h.checked, h.tree)
	// A new file is most often a check's report. It counts if it is code, and only once.
	h.Moved = change.Paths(slices.DeleteFunc(moved, func(c change.Change) bool {
		return c.Before.Kind == change.Absent && (!h.code[path.Ext(c.Path)] || h.Reruns > 0)
	}))
	return nil
}

// between returns the files that differ between two trees, less the checks' outputs, and whether that is known.
func (h *hearing) between(from, to string) (changes []change.Change, known bool) {
	if from == "" || to == "" {
		return nil, false
	}
	changes, err := h.Ledger.Saved.Diff(from, to)
	return slices.DeleteFunc(change.Net(changes), func(c change.Change) bool { return h.isOutput(c.Path) }), err == nil
}

// sameFiles returns those of the results that are about the files of the final pass.
func (h *hearing) sameFiles(latest map[string]event.CheckFinished) verdict.Pass {
	pass := verdict.Pass{}
	for command, last := range latest {
		if changes, known := h.between(last.Tree, h.checked); known && len(changes) == 0 {
			if result, ok := h.load(last); ok {
				pass[command] = result
			}
		}
	}
	return pass
}

func (h *hearing) originalsPass() (verdict.Pass, error) {
	if !h.Changes.Source && len(h.Changes.Accepted) == 0 && h.Start != nil {
		return h.Start, nil // the old tests on the old code
	}
	return h.swapped(reversed(h.Changes.Tests), gate.Check{Pass: event.PassOriginals}, h.Settings.Checks)
}

// proofChecks leaves out the type checks and linters, which prove no change.
func (h *hearing) proofChecks() []string {
	return slices.DeleteFunc(slices.Clone(h.Settings.Checks), func(command string) bool {
		return slices.Contains(h.Settings.Advisory, command)
	})
}

// changedTests returns the tests in the files that changed, if only such files did. Otherwise all are concerned.
func (h *hearing) changedTests() (tests []results.Test) {
	reported := reportedFiles(h.Final)
	if slices.ContainsFunc(h.tests, func(path string) bool { return !slices.Contains(reported, path) }) {
		return nil
	}
	for _, result := range h.Final {
		for _, test := range result.Tests {
			if slices.Contains(h.tests, test.File) {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

func reversed(changes []change.Change) []change.Change {
	back := make([]change.Change, len(changes))
	for i, c := range changes {
		c.Before, c.After = c.After, c.Before
		back[i] = c
	}
	return back
}
