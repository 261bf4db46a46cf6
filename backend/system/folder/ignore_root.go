package folder

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// rootRules is the last result of Rules, with the state of each file that it was made from.
type rootRules struct {
	ignore  *Ignore
	gitDir  string
	sources map[string]fs.FileInfo
}

func (r *rootRules) watch(path string) string {
	r.sources[path], _ = os.Stat(path)
	return path
}

func (r *rootRules) current(gitDir string) bool {
	for path, then := range r.sources {
		if now, _ := os.Stat(path); !unchanged(then, now) {
			return false
		}
	}
	return r.ignore != nil && r.gitDir == gitDir
}

func unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// Rules returns what holds before the root's own .gitignore is read, with an exception for the files that git tracks.
// It returns the same value until git's index, its settings or those rules change.
func (w *Folder) Rules() *Ignore {
	gitDir := w.GitDir()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.rules.current(gitDir) {
		return w.rules.ignore
	}
	fresh := rootRules{gitDir: gitDir, sources: map[string]fs.FileInfo{}}
	index := &tracked{paths: func() []string { return nil }}
	index.only = &Ignore{all: true, tracked: index}
	if fresh.sources[fresh.watch(filepath.Join(gitDir, "index"))] != nil {
		index.paths = sync.OnceValue(w.listTracked)
	}
	fresh.watch(filepath.Join(follow(gitDir, "commondir", gitDir), "config"))
	fresh.ignore = &Ignore{parent: w.outerRules(&fresh), tracked: index}
	w.rules = fresh
	return fresh.ignore
}

// RootIgnore is Rules for any folder, with no exception for what git tracks.
func RootIgnore(root string) *Ignore { return &Ignore{parent: (&Folder{root: root}).Rules().parent} }

// QuickRules is Rules for a caller that cannot wait: in a large repository it knows nothing of what git tracks.
func (w *Folder) QuickRules() *Ignore {
	if w.large() {
		return &Ignore{parent: w.Rules().parent}
	}
	return w.Rules()
}

// outerRules reads what git reads on its way to the root: the person's own file, the repository's exclusions, and
// each .gitignore above.
func (w *Folder) outerRules(made *rootRules) *Ignore {
	top, found := w.Top()
	if !found {
		return nil
	}
	var rules *Ignore
	add := func(dir, file string) {
		below, _ := within(dir, w.root)
		lead := strings.TrimPrefix(filepath.ToSlash(below)+"/", "./")
		if read := readRules(made.watch(file)); len(read) > 0 {
			rules = &Ignore{parent: rules, lead: lead, rules: read}
		}
	}
	add(top, w.excludesFile(top, made))
	add(top, filepath.Join(follow(made.gitDir, "commondir", made.gitDir), "info", "exclude"))
	below, _ := within(top, w.root)
	for dir := top; dir != w.root; {
		add(dir, filepath.Join(dir, IgnoreFile))
		var name string
		name, below, _ = strings.Cut(below, string(filepath.Separator))
		dir = filepath.Join(dir, name)
		if rules.coversAbove(name, below) {
			return nil // whoever opens an ignored folder wants to see inside it
		}
	}
	return rules
}

// coversAbove judges a folder on the way to the root. below is the rest of that way.
func (ig *Ignore) coversAbove(name, below string) bool {
	for level := ig; level != nil; level = level.parent {
		path := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(level.lead, "/"), filepath.ToSlash(below)), "/")
		if covered, decided := level.judge(path, name, true); decided {
			return covered
		}
	}
	return false
}

// excludesFile asks git for core.excludesFile, since settings can include others.
func (w *Folder) excludesFile(top string, made *rootRules) string {
	home, _ := os.UserHomeDir()
	own := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	made.watch(filepath.Join(own, "config"))
	made.watch(cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")))
	named, err := w.git(gitPatience, "config", "-z", "--path", "core.excludesFile")
	switch {
	case err != nil:
		return filepath.Join(own, "ignore")
	case len(named) == 0:
		return ""
	case filepath.IsAbs(named[0]):
		return named[0]
	default:
		return filepath.Join(top, named[0])
	}
}
