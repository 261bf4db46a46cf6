package gate

import (
	"context"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/system/policy"
)

// Languages are the checkout's language servers.
type Languages interface {
	// Warm starts the server for a file, and returns at once.
	Warm(path string)
	// Caused words the errors that an edit has newly caused, as far as that is known in a few seconds.
	Caused(ctx context.Context, path string, before func() ([]byte, error), hidden func(string) bool) string
}

// advise adds to the result of the model's own edit the errors that it caused. A read has the server start, so that it
// is ready by then.
func (g *Gate) advise(c call, effects policy.Effects, done *outcome) {
	if _, own := c.purpose.(step); !own || !done.OK() || !g.Ledger.Run().Settings.Writes() {
		return
	}
	for _, path := range effects.Reads {
		g.Terms.Languages.Warm(path.Resolved)
	}
	for _, changed := range done.changes {
		if len(effects.Writes) == 0 || changed.After.Kind != change.File {
			continue
		}
		before := func() ([]byte, error) { return g.Ledger.Saved.Content(changed.Before.Hash) }
		if changed.Before.Kind == change.Absent {
			before = func() ([]byte, error) { return nil, nil }
		}
		hidden := func(path string) bool { return g.Policy().Hidden()(path) }
		done.Text = prompt.Join(done.Text, g.Terms.Languages.Caused(g.Control.Idle, g.Ledger.Saved.Abs(changed.Path), before, hidden))
	}
}
