package skill

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
	"loopagent/backend/system/textfile"
	"loopagent/backend/system/watch"
)

const (
	// maxDepth is how far below a root a skill may lie, as in skills/team/backend/deploy.
	maxDepth = 4
	// maxFolders bounds the search of one root, which a link can point at a whole disk.
	maxFolders = 5000

	builtinPrefix = "builtin:"
)

// Library holds the skills that one workspace can use. It reads the disk at each call, so it is never stale.
type Library struct {
	// Workspace is the folder of project skills, UserHome the person's home folder; either may be empty.
	Workspace, UserHome string
	// Data is the program's folder of stored data.
	Data    string
	Builtin fs.FS
	Config  *config.Store
}

type root struct {
	path  string
	scope Scope
}

func (l *Library) roots() (roots []root) {
	add := func(base string, scope Scope, folders ...string) {
		for _, folder := range folders {
			if base != "" {
				roots = append(roots, root{filepath.Join(base, folder, "skills"), scope})
			}
		}
	}
	add(l.Workspace, Project, ".loopagent", ".mtl", ".agents", ".claude")
	add(l.Data, User, ".")
	add(l.UserHome, User, ".agents", ".claude")
	return roots
}

// List returns the skills by name, then those that could not load. One that is overridden shows only in the winner's Overrides.
func (l *Library) List() []Skill {
	found, _ := l.scan()
	disabled := l.Config.Get().Skills.Disabled
	var skills, broken []Skill
	winners := map[string]int{}
	for _, s := range found {
		at, hidden := winners[s.Name]
		if s.Error != "" {
			broken = append(broken, s)
		} else if hidden {
			skills[at].Overrides = append(skills[at].Overrides, s.Path)
		} else {
			s.Enabled, winners[s.Name] = !slices.Contains(disabled, s.Name), len(skills)
			skills = append(skills, s)
		}
	}
	slices.SortFunc(skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	return append(skills, broken...)
}

// Enabled returns the skills that can be used.
func (l *Library) Enabled() []Skill {
	return slices.DeleteFunc(l.List(), func(s Skill) bool { return !s.Enabled })
}

// Find returns a skill by its name or its path. If there is none, the error names the nearest.
func (l *Library) Find(name string) (Skill, error) {
	all := l.List()
	for _, matches := range []func(Skill) bool{
		func(s Skill) bool { return s.Name == name || s.Path == name },
		func(s Skill) bool {
			return strings.EqualFold(s.Name, name) || filepath.Base(filepath.Dir(s.Path)) == name
		},
	} {
		if at := slices.IndexFunc(all, matches); at >= 0 && name != "" {
			return all[at], nil
		}
	}
	found, _ := l.scan()
	if at := slices.IndexFunc(found, func(s Skill) bool { return s.Path == name }); at >= 0 {
		return found[at], nil // it is overridden, and so not enabled
	}
	var nearest strings.Builder
	for i, match := range Match(name, all) {
		if i < 5 && match.Item.Enabled {
			fmt.Fprintf(&nearest, "\n- %s: %.200s", match.Item.Name, match.Item.Description)
		}
	}
	if nearest.Len() == 0 {
		return Skill{}, phrase.Errorf("skill.unknown", "no skill is named %q", name)
	}
	return Skill{}, phrase.Errorf("skill.unknownButNear", "no skill is named %q. The nearest:%s", name, &nearest)
}

// Precedence says which skill is used, if the one at path shares its name with another.
func (l *Library) Precedence(path string) phrase.Phrase { return precedence(l.List(), path) }

// precedence takes a skill's file or its folder.
func precedence(all []Skill, path string) phrase.Phrase {
	meant := func(file string) bool { return file == path || filepath.Dir(file) == path }
	for _, s := range all {
		if slices.ContainsFunc(s.Overrides, meant) {
			return phrase.New("skill.overridden", "Another skill is named %q, and is used instead: %s", s.Name, s.Path)
		}
		if meant(s.Path) && len(s.Overrides) > 0 {
			return phrase.New("skill.overriding", "This %q is used instead of %s", s.Name, phrase.List(s.Overrides))
		}
	}
	return phrase.Phrase{}
}

// Usable is Find for a skill that is about to be used: one that is broken or switched off is an error.
func (l *Library) Usable(name string) (Skill, error) {
	s, err := l.Find(name)
	switch {
	case s.Error != "":
		return s, phrase.Errorf("skill.cannotLoad", "%s cannot load: %s", s.Path, s.Why)
	case err == nil && !s.Enabled:
		return s, phrase.Errorf("skill.off", "the skill %q is switched off", s.Name)
	}
	return s, err
}

// Watch calls changed whenever a skill is added, edited, switched or removed, until stop is called.
func (l *Library) Watch(changed func()) (stop func()) {
	events, done, stopped := make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	watcher := watch.New(func([]string) {
		select {
		case events <- struct{}{}:
		default:
		}
	})
	follow := func() {
		_, paths := l.scan()
		watcher.Set(append(paths, l.Config.Path()))
	}
	follow()
	go func() {
		defer close(stopped)
		defer watcher.Close()
		for {
			select {
			case <-events:
				follow()
				changed()
			case <-done:
				return
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}

// scan returns every skill in the order of precedence, and the paths whose change could alter that.
func (l *Library) scan() (skills []Skill, paths []string) {
	s := scanner{seen: map[string]bool{}}
	for _, root := range l.roots() {
		s.scope, s.budget = root.scope, maxFolders
		s.paths = append(s.paths, root.path)
		s.folder(root.path, 0)
	}
	names, _ := fs.Glob(l.Builtin, "*/"+FileName)
	s.scope = Builtin
	for _, name := range names {
		data, err := fs.ReadFile(l.Builtin, name)
		s.add(builtinPrefix+name, "", path.Dir(name), data, err)
	}
	return s.skills, s.paths
}

type scanner struct {
	scope  Scope
	budget int
	// seen holds resolved folders, which ends circles, and lists a skill once when one root links to another.
	seen   map[string]bool
	skills []Skill
	paths  []string
}

func (s *scanner) folder(dir string, depth int) {
	if _, err := os.Lstat(dir); err != nil {
		return
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		s.add(dir, "", "", nil, phrase.Errorf("skill.brokenLink", "the link leads nowhere, or in a circle"))
		return
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() || s.seen[resolved] {
		return
	}
	if s.budget--; s.budget <= 0 {
		if s.budget == 0 {
			s.add(dir, "", "", nil, phrase.Errorf("skill.searchStopped",
				"the search stopped here, after %d folders", maxFolders))
		}
		return
	}
	s.seen[resolved] = true
	entries, err := os.ReadDir(resolved)
	if err != nil {
		s.add(dir, "", "", nil, err)
		return
	}
	s.paths = append(s.paths, resolved)
	if at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), FileName) }); at >= 0 {
		file := filepath.Join(dir, entries[at].Name())
		data, err := textfile.ReadBytes(file, MaxFileSize)
		s.add(file, resolved, filepath.Base(dir), data, err)
		s.paths = append(s.paths, filepath.Join(resolved, entries[at].Name()), filepath.Join(resolved, ScriptName))
		if depth > 0 {
			return
		}
	}
	for _, entry := range entries {
		if name := entry.Name(); depth < maxDepth && !entry.Type().IsRegular() && !isClutter(name) && name[0] != '.' {
			s.folder(filepath.Join(dir, name), depth+1)
		}
	}
}

func isClutter(name string) bool {
	return slices.Contains([]string{"__MACOSX", ".DS_Store", "Thumbs.db", ".git", "node_modules", "__pycache__"}, name) ||
		strings.HasPrefix(name, "._")
}

func (s *scanner) add(file, dir, folder string, data []byte, err error) {
	var found Skill
	if err == nil {
		found, err = Parse(data, folder)
	}
	if err != nil {
		why := phrase.Of(err)
		why.Text = strings.TrimPrefix(why.Text, file+": ")
		found = Skill{Error: why.Text, Why: why}
	}
	found.Path, found.Dir, found.Scope = file, dir, s.scope
	s.skills = append(s.skills, found)
}
