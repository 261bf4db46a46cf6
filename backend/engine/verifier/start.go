package verifier

import (
	"context"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// Prelude runs the checks on the starting code while the model reads, if the files are that code just now.
// Otherwise the pass is left for the verdict, which can swap files.
func (v *Verifier) Prelude(ctx context.Context) error {
	state := v.Ledger.Run()
	if state.Settings.NoBaseline || state.StartSkipped || state.Origin.Role == event.RoleLanding {
		return nil
	}
	missing, err := v.recall()
	if err != nil || !state.Untouched() || len(state.Baseline.Carried) > 0 {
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
		known, ok := v.known(run.Checked{Tree: tree, Command: command})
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

// known finds a result on the same files. Two trees also differ where a command has made an ignored folder.
func (v *Verifier) known(wanted run.Checked) (event.CheckFinished, bool) {
	all := v.Ledger.Conversation().Account.Known
	if result, ok := all[wanted]; ok || wanted.Tree == "" {
		return result, ok
	}
	for checked, result := range all {
		if checked.Command == wanted.Command && result.Pass.OnStartingCode() && v.same(checked.Tree, wanted.Tree) {
			return result, true
		}
	}
	return event.CheckFinished{}, false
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
