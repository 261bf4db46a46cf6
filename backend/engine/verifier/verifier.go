// Package verifier gathers the evidence that the verdict asks for.
package verifier

import (
	"context"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/verdict"
	"loopagent/backend/record/event"
	"loopagent/backend/system/folder"
)

// Checker runs a check through the gate.
type Checker interface {
	Check(command string, originals bool) (event.CheckFinished, error)
}

// Verifier serves one run.
type Verifier struct {
	Ledger  *ledger.Ledger
	Control *control.Control
	Files   *folder.Folder
	Checker Checker
}

// Verify gathers evidence until the verdict needs no more.
func (v *Verifier) Verify() (verdict.Decision, error) {
	state := v.Ledger.Run()
	evidence := verdict.Evidence{
		Settings: state.Settings, Changed: len(v.Ledger.Files()) > 0, Direct: state.Direct, RetriesLeft: state.CheckRetriesLeft(),
	}
	var swaps, added []change.Change
	for {
		var err error
		switch decision := verdict.Decide(evidence); decision.Need {
		case verdict.Nothing:
			return decision, nil
		case verdict.FinalPass:
			var pass verdict.Pass
			pass, err = v.pass(false)
			evidence.Final = append(evidence.Final, pass)
		case verdict.GuardedFiles:
			evidence.Guarded = &verdict.Guarded{}
			swaps, added, err = v.originals(evidence.Guarded)
		case verdict.OriginalsPass:
			evidence.Originals, err = v.passWith(swaps, evidence.Guarded)
		case verdict.AlonePass:
			evidence.Alone, err = v.passWith(slices.Concat(swaps, added), evidence.Guarded)
		}
		if err != nil {
			return verdict.Decision{}, err
		}
	}
}

func (v *Verifier) pass(originals bool) (verdict.Pass, error) {
	var pass verdict.Pass
	for _, command := range v.Ledger.Run().Settings.Checks {
		if err := context.Cause(v.Control.Idle); err != nil {
			return nil, err
		}
		result, err := v.Checker.Check(command, originals)
		if err != nil {
			return nil, err
		}
		pass = append(pass, result)
	}
	return pass, nil
}

// passWith runs the checks with some files swapped, and swaps them back.
func (v *Verifier) passWith(swaps []change.Change, guarded *verdict.Guarded) (pass verdict.Pass, err error) {
	slices.SortFunc(swaps, func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) })
	if err := v.Ledger.Append(event.OriginalsPlaced{Changes: swaps}); err != nil {
		return nil, err
	}
	if cause := v.Ledger.Saved.Apply(swaps); cause != nil {
		guarded.Trouble = phrase.New("end.swapFailed",
			"The checks pass with changed tests (%s), and could not be tried with the old ones: %v", phrase.List(guarded.Changed), cause)
	} else if pass, err = v.pass(true); err != nil {
		return nil, err
	}
	return pass, v.Ledger.SwapBack()
}
