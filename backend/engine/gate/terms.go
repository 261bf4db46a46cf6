package gate

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Terms are the person's settings, as the gate obeys them. Its functions are asked for each action, so that
// tightening takes effect at once.
type Terms struct {
	Policy  func() *policy.Policy
	Offline func() bool
	// Tighten gives a run's settings with what the person has made stricter since it began.
	Tighten func(event.Settings) event.Settings
	Shell   proc.Shell
	// Notices say what has no effect in the settings.
	Notices []phrase.Phrase
	// Unusable says what cannot be used in the settings as they are now.
	Unusable func() error
	// Remember stores the command prefixes that the person allowed for good.
	Remember func(prefixes []string) error
	// Hold precedes each action that could write the workspace's own settings, so that it cannot loosen them.
	// Release follows the run.
	Hold    func() error
	Release func()
	// LearnKeys has every saved key masked. Unless unlock is set, it asks no keyring.
	LearnKeys func(unlock bool)
	// Save puts text that is too long for the model's context in a file that it can read.
	Save func(text string) (path string, err error)
	// JobsLast is set if the program, and so a background job, outlives the run.
	JobsLast  bool
	Languages Languages
	// Worktree is nil in the workspace's own folder.
	Worktree Worktree
}

func (g *Gate) settings() event.Settings {
	settings := g.Terms.Tighten(g.Ledger.Run().Settings)
	var editsAllowed bool // an approval may set it while the prelude runs a check
	g.Ledger.View(func() { editsAllowed = g.Ledger.Run().EditsAllowed })
	if settings.Approve == policy.ModeAsk && editsAllowed {
		settings.Approve = policy.ModeEdits
	}
	return settings
}

func (g *Gate) hold(effects policy.Effects) error {
	if !g.Ledger.Run().Settings.Writes() || (effects.Command == "" && effects.Server == "" && len(effects.Writes) == 0) {
		return nil
	}
	if g.Terms.Worktree != nil && g.sandboxed(effects) && effects.Server == "" {
		return nil // the settings in force are the workspace's, which it cannot reach
	}
	return g.Terms.Hold()
}
