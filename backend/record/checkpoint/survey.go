package checkpoint

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

// A survey looks at so many names in each ignored folder, and in all, nearest the top first.
const (
	surveyedInFolder = 500
	surveyedInAll    = 5000
)

// Survey is a look at what no checkpoint holds: ignored files and repositories. It saves nothing.
type Survey struct {
	stamps map[string]stamp
	// logs holds the size of each repository's log of HEAD.
	logs map[string]int64
}

// Survey looks at what the last scan left out, and at the paths that are about to be moved.
func (s *Saver) Survey(moving []string) Survey {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	survey := Survey{stamps: map[string]stamp{}, logs: map[string]int64{}}
	survey.watchLog(s.files.GitDir())
	var folders []string
	ignored := map[string]bool{}
	var visit func(n *node, rel string)
	visit = func(n *node, rel string) {
		if n.allSaved {
			return
		}
		if n.HasGit {
			survey.watch(s, path.Join(rel, ".git"))
			survey.watchLog(s.Abs(path.Join(rel, ".git")))
		}
		for _, e := range n.Entries {
			if e.Version.Kind == change.Ignored {
				ignored[path.Join(rel, e.Name)] = true
			}
			if e.Child != nil {
				visit(e.Child, path.Join(rel, e.Name))
			} else if e.Version.Kind == change.Ignored && survey.watch(s, path.Join(rel, e.Name)) {
				folders = append(folders, path.Join(rel, e.Name))
			}
		}
	}
	if s.root != nil {
		visit(s.root, "")
	}
	for _, top := range folders {
		survey.enter(s, top)
	}
	for _, abs := range moving {
		survey.watchMoving(s, abs, ignored)
	}
	return survey
}

// watchMoving notes a path outside the workspace or deep in an ignored folder, unless the run itself wrote it.
func (v Survey) watchMoving(s *Saver, abs string, ignored map[string]bool) {
	name := filepath.ToSlash(s.files.Rel(abs))
	unsaved := !s.files.Contains(abs)
	for at := name; at != path.Dir(at); at = path.Dir(at) {
		unsaved = unsaved || ignored[at]
	}
	if now, err := lstat(abs); err == nil && unsaved && max(now.Modified, now.Changed) < s.opened.UnixNano() {
		v.stamps[name] = now
	}
}

// watch notes one path, and reports whether it is a folder to look into.
func (v Survey) watch(s *Saver, rel string) bool {
	abs := s.Abs(rel)
	if change.IsCache(rel) || abs == s.skip {
		return false
	}
	now, err := lstat(abs)
	if err != nil || (now.Mode.IsDir() && folder.Exists(filepath.Join(abs, "CACHEDIR.TAG"))) {
		return false
	}
	v.stamps[rel] = now
	return now.Mode.IsDir() && path.Base(rel) != ".git"
}

func (v Survey) enter(s *Saver, top string) {
	limit := min(len(v.stamps)+surveyedInFolder, surveyedInAll)
	for queue := []string{top}; len(queue) > 0 && len(v.stamps) < limit; queue = queue[1:] {
		dir, err := os.Open(s.Abs(queue[0]))
		if err != nil {
			continue
		}
		names, _ := dir.Readdirnames(limit - len(v.stamps))
		_ = dir.Close()
		for _, name := range names {
			if rel := path.Join(queue[0], name); v.watch(s, rel) {
				queue = append(queue, rel)
			}
		}
	}
}

func (v Survey) watchLog(gitDir string) {
	log := filepath.Join(gitDir, "logs", "HEAD")
	now, _ := lstat(log)
	v.logs[log] = now.Size
}

// Since says what has happened since a survey to the things that it saw.
func (s *Saver) Since(survey Survey) (found change.Unsaved) {
	gone := map[string]bool{}
	for _, rel := range slices.Sorted(maps.Keys(survey.stamps)) {
		was := survey.stamps[rel]
		now, err := lstat(s.Abs(rel))
		gone[rel] = err != nil || now.Mode.Type() != was.Mode.Type()
		switch {
		case gone[path.Dir(rel)]:
		case gone[rel]:
			found.Removed = append(found.Removed, rel)
		case was.Mode.IsDir() || (now.Size == was.Size && now.Modified == was.Modified):
		case now.Size < was.Size || now.Inode != was.Inode:
			found.Removed = append(found.Removed, rel)
		default:
			found.Altered = append(found.Altered, rel)
		}
	}
	for _, log := range slices.Sorted(maps.Keys(survey.logs)) {
		found.Commits = append(found.Commits, movesOfHead(log, survey.logs[log])...)
	}
	return found
}

// movesOfHead reads the lines that a log has gained, each "OLD NEW WHO WHEN", a tab, and what git did.
func movesOfHead(log string, from int64) (moves []string) {
	if now, err := lstat(log); err != nil || now.Size <= from {
		return nil
	}
	data, _ := textfile.ReadBytes(log, MaxCaptured)
	for line := range strings.Lines(string(data[min(from, int64(len(data))):])) {
		head, what, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if ids := strings.Fields(head); len(ids) > 1 && ids[0] != ids[1] && len(ids[1]) >= 7 {
			moves = append(moves, ids[1][:7]+" "+what)
		}
	}
	return moves
}
