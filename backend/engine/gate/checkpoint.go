package gate

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopagent/backend/base/change"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/system/policy"
	"loopagent/backend/tool"
)

// checkpoint saves what an action could change: its own paths for a file tool, the whole workspace for a command or a server.
func (g *Gate) checkpoint(c call, action *tool.Action) (event.Intent, error) {
	effects := action.Effects
	unbounded := effects.Command != "" || effects.Server != ""
	intent := event.Intent{Unrepeatable: unbounded, Reads: unbounded && g.onlyReads(effects)}
	if !unbounded && len(effects.Writes) == 0 {
		return intent, nil
	}
	if _, prepares := c.purpose.(errand); prepares {
		if err := g.AwaitCheckout(); err != nil {
			return intent, err
		}
	} else if !c.isEarly() {
		if g.readsBesideChecks(effects) {
			return intent, nil
		}
		if err := g.AwaitPrelude(); err != nil {
			return intent, err
		}
	}
	intent.Began = time.Now().UnixNano()
	for _, path := range effects.Writes {
		writes, err := g.captureWrite(path.Resolved, action.Writes[path.Resolved])
		if err != nil {
			return intent, err
		}
		intent.Writes = append(intent.Writes, writes...)
	}
	if baseline := g.Ledger.Run().Baseline; !unbounded || baseline == nil || baseline.Tree == "" {
		return intent, nil
	}
	tree, err := g.Ledger.Saved.Scan(g.Control.Alive, false)
	if errors.Is(err, checkpoint.ErrUnbounded) {
		return intent, nil // the scan that first found this has said so
	}
	g.Ledger.Saved.Pulse()
	intent.Tree, intent.Host = tree, os.Getpid()
	return intent, err
}

// readsBesideChecks reports whether a command only reads, and would otherwise wait for the checks on the starting code.
func (g *Gate) readsBesideChecks(effects policy.Effects) bool {
	return len(g.Ledger.Run().Settings.Checks) > 0 && g.InPrelude() && g.onlyReads(effects)
}

func (g *Gate) onlyReads(effects policy.Effects) bool {
	effects.Granted = false
	return g.Policy().Decide(g.Ledger.Run().Settings.Approve, effects).ReadOnly
}

// captureWrite saves a file, and notes the folders that writing it will make.
func (g *Gate) captureWrite(abs, hash string) ([]change.Change, error) {
	path, ignored := g.Files.Rel(abs), g.Files.Contains(abs) && g.Files.Ignored(abs, false)
	before, err := g.Ledger.Saved.Secure(path)
	writes := []change.Change{{Path: path, Before: before, After: change.Version{Hash: hash}, Ignored: ignored}}
	for folder := filepath.Dir(abs); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, os.ErrNotExist) {
			break
		}
		writes = append(writes, change.Change{Path: g.Files.Rel(folder), Ignored: ignored})
	}
	slices.Reverse(writes)
	return writes, err
}
