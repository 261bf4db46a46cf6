package proc

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopagent/backend/base/atomicfile"
)

// repository is where git keeps a checkout's records. own and common differ only for a linked worktree.
// top is the folder of its files: the checkout, or one above it.
type repository struct{ own, common, top string }

var worktreeSetting = regexp.MustCompile(`(?m)^\s*worktree = "?(.*?)"?\s*$`)

// repositoryOf finds git's folders for a checkout. A command can rewrite the checkout's .git file, so a folder
// that it names counts only if it names the checkout in return.
func repositoryOf(checkout string) (repository, bool) {
	for top := checkout; top != filepath.Dir(top); top = filepath.Dir(top) {
		entry := filepath.Join(top, ".git")
		info, err := os.Lstat(entry)
		if err != nil {
			continue
		}
		if info.IsDir() {
			return repository{entry, entry, top}, true
		}
		own := pathFrom(top, strings.TrimPrefix(smallFile(entry), "gitdir:"))
		if parent := filepath.Dir(own); filepath.Base(parent) == "worktrees" {
			common := filepath.Dir(parent)
			back := pathFrom(own, smallFile(filepath.Join(own, "gitdir")))
			return repository{own, common, top}, back == entry && smallFile(filepath.Join(common, "HEAD")) != ""
		}
		back := worktreeSetting.FindStringSubmatch(smallFile(filepath.Join(own, "config")))
		return repository{own, own, top}, back != nil && pathFrom(own, back[1]) == top && smallFile(filepath.Join(own, "HEAD")) != ""
	}
	return repository{}, false
}

// gitFolders returns those of git's folders that the sandbox opens beside the checkout: the ones that hold only
// records, and the tops, where git's lock files lie next to its settings and so need a gitGuard.
func gitFolders(checkout string, runsGit bool) (records, tops []string) {
	repo, ok := repositoryOf(checkout)
	if !ok || within(checkout, repo.common) {
		return nil, nil
	}
	if runsGit {
		return nil, []string{repo.common}
	}
	if repo.own != repo.common {
		tops = []string{repo.own}
	}
	return repo.folders(recordFolders()...), tops
}

// folderAbove returns the top of the repository of which the checkout is a subfolder, or "". A repository that holds
// the home folder, as one of settings files does, is not the project's.
func folderAbove(checkout, home string) string {
	repo, ok := repositoryOf(checkout)
	if !ok || repo.top == checkout || home == "" || within(repo.top, resolved(home)) {
		return ""
	}
	return repo.top
}

// apartFolders returns those that a run's worktree may write. The branches, tags and stash are the workspace's own,
// and stay closed: a commit on no branch needs none of them.
func apartFolders(checkout string) (records, tops []string) {
	repo, ok := repositoryOf(checkout)
	if !ok || repo.own == repo.common {
		return nil, nil
	}
	return repo.folders("objects", "refs/remotes", "logs/refs/remotes", "lfs", "rr-cache"), []string{repo.own}
}

// folders returns those of the common folder's that are there.
func (r repository) folders(names ...string) (found []string) {
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(r.common, name)); err == nil && info.IsDir() {
			found = append(found, filepath.Join(r.common, name))
		}
	}
	return found
}

func recordFolders() []string {
	return []string{"objects", "refs", "logs", "reftable", "lfs", "rr-cache"}
}

// gitGuard puts back what a command changed of git's hooks and settings, which would later run programs outside the
// sandbox. Landlock cannot open a folder and close a file in it.
type gitGuard struct {
	// kept holds, for each git folder, its hooks and settings by their names in it.
	kept map[string]map[string]gitFile
}

// gitFile is a file's content or a link's target.
type gitFile struct {
	mode fs.FileMode
	text string
}

func guardGit(tops []string) gitGuard {
	guard := gitGuard{kept: map[string]map[string]gitFile{}}
	for _, top := range tops {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && slices.Contains(recordFolders(), entry.Name()) && guard.inGitFolder(path):
				return fs.SkipDir
			case entry.IsDir() && smallFile(filepath.Join(path, "HEAD")) != "":
				guard.kept[path] = controlFiles(path)
			}
			return nil
		})
	}
	return guard
}

func (g gitGuard) inGitFolder(path string) bool { return g.kept[filepath.Dir(path)] != nil }

func controlFiles(folder string) map[string]gitFile {
	names := []string{"config", "config.worktree", "commondir", "hooks"}
	if info, err := os.Lstat(filepath.Join(folder, "hooks")); err == nil && info.IsDir() {
		names = names[:len(names)-1]
		_ = fs.WalkDir(os.DirFS(folder), "hooks", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasSuffix(name, setAside) {
				names = append(names, name)
			}
			return nil
		})
	}
	files := map[string]gitFile{}
	for _, name := range names {
		path := filepath.Join(folder, name)
		if target, err := os.Readlink(path); err == nil {
			files[name] = gitFile{fs.ModeSymlink, target}
		} else if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(path)
			files[name] = gitFile{info.Mode(), string(text)}
		}
	}
	return files
}

// setAside ends the name under which a refused version is kept, since the change may have been the person's own.
const setAside = ".refused"

// upstream is what git notes of a branch that tracks another. It runs nothing.
var upstream = regexp.MustCompile(`(?m)^\[branch "[^"\\\n]*"\]\n(\t(remote|merge) = [\w./@+-]+\n)*`)

func (f gitFile) meaning() gitFile {
	return gitFile{f.mode & (fs.ModeType | 0o100), upstream.ReplaceAllString(f.text, "")}
}

// restore returns the files that it had to put back.
func (g gitGuard) restore() (restored []string) {
	for folder, before := range g.kept {
		if _, err := os.Lstat(folder); err != nil {
			continue // a worktree or a submodule was removed
		}
		now := controlFiles(folder)
		for name, file := range now {
			path := filepath.Join(folder, name)
			usual := name == "commondir" && file.text == "../..\n" && filepath.Base(filepath.Dir(folder)) == "worktrees"
			if old, known := before[name]; !usual && (!known || old.meaning() != file.meaning()) {
				_ = os.RemoveAll(path + setAside)
				_ = os.Rename(path, path+setAside)
				restored = append(restored, path)
			}
		}
		for name, file := range before {
			path := filepath.Join(folder, name)
			if info, err := os.Lstat(path); err == nil && info.IsDir() {
				_ = os.Rename(path, path+setAside)
			} else if err == nil {
				continue
			}
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			if file.mode == fs.ModeSymlink {
				_ = os.Symlink(file.text, path)
			} else {
				_ = atomicfile.Write(path, []byte(file.text), file.mode)
			}
			restored = append(restored, path)
		}
	}
	slices.Sort(restored)
	return slices.Compact(restored)
}
