package supervisor

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
)

// Former is a folder that has a history and is gone.
type Former struct {
	Path string `json:"path"`
	Runs int    `json:"runs"`
	// Trusted is set if the person trusted it, or approved commands or servers in it.
	Trusted bool `json:"trusted"`
	// Fits is set if the files that it last held are mostly those of the open workspace.
	Fits bool `json:"fits"`
}

// isGone also holds for a folder in whose place lies a link, since a workspace is known by its real path.
func isGone(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && resolved != path
}

// FormerFolders lists them, the last used first.
func (s *Supervisor) FormerFolders(w *host.Workspace) ([]Former, error) {
	known, err := s.Home.Journal.Workspaces()
	settings := s.Home.Config.Get()
	for _, path := range slices.Sorted(maps.Keys(settings.Workspaces)) {
		if !slices.ContainsFunc(known, func(k journal.Workspace) bool { return k.Path == path }) {
			known = append(known, journal.Workspace{Path: path})
		}
	}
	known = slices.DeleteFunc(known, func(k journal.Workspace) bool { return k.Path == w.Root || !isGone(k.Path) })
	all := []Former{}
	if len(known) == 0 {
		return all, err
	}
	trees := s.Home.Checkpoints.LastTrees()
	for _, gone := range known {
		remembered := settings.Workspaces[gone.Path]
		all = append(all, Former{
			Path: gone.Path, Runs: gone.Runs, Fits: s.Home.Checkpoints.Resembles(trees[gone.Path], w.Root),
			Trusted: remembered.Trusted || len(remembered.Approved)+len(settings.MCP.Approved[gone.Path]) > 0,
		})
	}
	return all, err
}

// FormerSelf returns the folder that a workspace with no history seems to have been, or nil.
func (s *Supervisor) FormerSelf(w *host.Workspace) (*Former, error) {
	if _, err := s.Home.Journal.FindRun(w.Root, ""); !errors.Is(err, journal.ErrNoRun) {
		return nil, err
	}
	all, err := s.FormerFolders(w)
	if at := slices.IndexFunc(all, func(f Former) bool { return f.Fits && f.Runs > 0 }); at >= 0 {
		return &all[at], err
	}
	return nil, err
}

// Adopt adds to a workspace all that is kept of a folder that is gone. What lets things run unasked (trust, approvals,
// enabled loops) comes only with trust. After a crash or an error it can be called again.
func (s *Supervisor) Adopt(w *host.Workspace, old string, trust bool) (Former, error) {
	former, err := s.findFormer(w, old)
	if err != nil {
		return former, err
	}
	trees, err := s.rehomedWorktrees(w, former.Path)
	if err != nil {
		return former, err
	}
	unfinished, err := s.Home.Journal.Unfinished(former.Path)
	if err != nil {
		return former, err
	}
	if slices.ContainsFunc(unfinished, func(r run.Summary) bool { return s.Home.Journal.Alive(r.Run) }) {
		return former, phrase.Errorf("adopt.busy", "a run is still going in %s; stop it first", former.Path)
	}
	// A run's edit of the settings must not come to count through a change of name.
	if err := w.Main.Project.Inherit(config.OpenProject(s.Home.Dir, former.Path)); err != nil {
		return former, err
	}
	if err := s.Home.Journal.MoveWorkspace(former.Path, w.Root, trees, trust); err != nil {
		return former, err
	}
	for _, tree := range trees {
		tree.Data.Repair(context.Background())
	}
	err = errors.Join(s.Home.Checkpoints.Move(former.Path, w.Root), s.Home.Config.Update(func(c *config.Config) error {
		c.MoveWorkspace(former.Path, w.Root, trust)
		return nil
	}))
	s.publish(Update{Changed: Runs})
	s.publish(Update{Changed: Security})
	verb := "adopt the history of " + former.Path
	if trust {
		verb = "adopt the history and trust of " + former.Path
	}
	return former, s.did(err, deed{Conversations, event.KindFile, verb, w.Root})
}

func (s *Supervisor) findFormer(w *host.Workspace, old string) (Former, error) {
	path, err := filepath.Abs(old)
	if err != nil {
		return Former{}, err
	}
	all, err := s.FormerFolders(w)
	if err != nil {
		return Former{}, err
	}
	parent, _ := filepath.EvalSymlinks(filepath.Dir(path))
	for _, former := range all {
		if former.Path == path || former.Path == filepath.Join(parent, filepath.Base(path)) {
			return former, nil
		}
	}
	if !isGone(path) {
		return Former{}, phrase.Errorf("adopt.there", "%s is still there, so it keeps its history", path)
	}
	return Former{}, phrase.Errorf("adopt.unknown",
		"no history is kept of %s; `loopagent adopt` lists the folders that have one", path)
}

// rehomedWorktrees returns the worktrees of a gone folder as copies of the workspace. It stores nothing.
func (s *Supervisor) rehomedWorktrees(w *host.Workspace, old string) ([]journal.Worktree, error) {
	trees, err := s.Home.Journal.Worktrees(old)
	for i := range trees {
		var fits bool
		if trees[i].Data.Tree, fits = trees[i].Data.Moved(old, w.Root); !fits {
			return nil, phrase.Errorf("adopt.worktrees", "%s has worktrees, and its place within its repository has "+
				"changed; put it back, and land or discard them first", old)
		}
	}
	return trees, err
}
