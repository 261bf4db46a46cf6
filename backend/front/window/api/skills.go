package api

import (
	"path/filepath"
	"sync"

	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/skill"
)

// Skills serves the Skills page and the chat's suggestions. It emits "skills:changed" when a skill changes, on disk too.
type Skills struct {
	session *Session

	mu sync.Mutex
	// enabled is kept between changes, because suggestions are asked for at each key.
	enabled []skill.Skill
	unwatch func()
}

// NewSkills returns the bound struct.
func NewSkills(s *Session) *Skills {
	k := &Skills{session: s}
	s.OnWorkspace(func(*host.Workspace) { k.reset() })
	return k
}

func (k *Skills) reset() {
	k.mu.Lock()
	unwatch := k.unwatch
	k.unwatch, k.enabled = nil, nil
	k.mu.Unlock()
	if unwatch != nil {
		unwatch()
	}
}

func (k *Skills) changed() {
	k.mu.Lock()
	k.enabled = nil
	k.mu.Unlock()
	k.session.Emit("skills:changed", nil)
}

// library returns the skills of the open workspace, or of none, and watches them from its first use.
func (k *Skills) library() (*host.Home, *skill.Library, error) {
	home, err := k.session.homeNow()
	if err != nil {
		return nil, nil, err
	}
	root := ""
	if w, err := k.session.workspaceNow(); err == nil {
		root = w.Files.Root()
	}
	library := home.Skills(root)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unwatch == nil {
		k.unwatch = library.Watch(k.changed)
	}
	return home, library, nil
}

// List returns every skill, then those that could not load.
func (k *Skills) List() ([]skill.Skill, error) {
	_, library, err := k.library()
	if err != nil {
		return nil, err
	}
	return library.List(), nil
}

// Suggest returns up to three skills that fit what is being typed.
func (k *Skills) Suggest(text string) ([]skill.Skill, error) {
	_, library, err := k.library()
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.enabled == nil {
		k.enabled = library.Enabled()
	}
	return skill.Suggest(text, k.enabled), nil
}

// SkillDetails is a skill with its parsed sections and its files.
type SkillDetails struct {
	Skill    skill.Skill     `json:"skill"`
	Body     string          `json:"body"`
	Sections []skill.Section `json:"sections"`
	Sources  []skill.Source  `json:"sources"`
}

// Details returns the skill at a path that List gave.
func (k *Skills) Details(path string) (SkillDetails, error) {
	_, library, err := k.library()
	if err != nil {
		return SkillDetails{}, err
	}
	found, err := library.Find(path)
	if err != nil {
		return SkillDetails{}, err
	}
	sources, _ := library.Sources(found) // a file that cannot be read has said so in the skill's Error
	return SkillDetails{found, found.Body, append([]skill.Section{}, found.Sections...), append([]skill.Source{}, sources...)}, nil
}

// change does something to the skill at path, and records it.
func (k *Skills) change(path, verb string, change func(*skill.Library, skill.Skill) error) error {
	home, library, err := k.library()
	if err != nil {
		return err
	}
	found, err := library.Find(path)
	if err == nil {
		err = change(library, found)
	}
	if err == nil {
		home.RecordUserAction("file", found.Path, verb)
		k.changed()
	}
	return err
}

// SetEnabled switches a skill on or off.
func (k *Skills) SetEnabled(path string, enabled bool) error {
	verb := map[bool]string{true: "enable skill", false: "disable skill"}[enabled]
	return k.change(path, verb, func(library *skill.Library, found skill.Skill) error { return library.SetEnabled(found.Name, enabled) })
}

// Save writes one of the sources that Details gave.
func (k *Skills) Save(path string, source skill.Source) error {
	return k.change(path, "edit skill", func(library *skill.Library, found skill.Skill) error { return library.Save(found, source) })
}

// Delete takes a skill out of use, and returns where its files are kept.
func (k *Skills) Delete(path string) (kept string, err error) {
	err = k.change(path, "delete skill", func(library *skill.Library, found skill.Skill) (err error) {
		kept, err = library.Delete(k.session.Context(), found)
		return err
	})
	return kept, err
}

// Create makes a skill from a mode's template, and returns its path.
func (k *Skills) Create(name, description, mode, scope string) (string, error) {
	home, library, err := k.library()
	if err != nil {
		return "", err
	}
	path, err := library.Create(name, description, skill.Mode(mode), skill.Scope(scope))
	if err == nil {
		home.RecordUserAction("file", path, "create skill")
		k.changed()
	}
	return path, err
}

// PickArchive asks for an archive to import; "" if the person cancels.
func (k *Skills) PickArchive(title string) (string, error) {
	return k.session.PickFile(title, "*.zip;*.skill")
}

// Import installs every skill in an archive.
func (k *Skills) Import(archive string) ([]skill.Imported, error) {
	home, library, err := k.library()
	if err != nil {
		return nil, err
	}
	results, err := library.Import(k.session.Context(), archive)
	if err == nil {
		home.RecordUserAction("file", archive, "import skills")
		k.changed()
	}
	return results, err
}

// PickExportPath asks where to write a skill's archive; "" if the person cancels.
func (k *Skills) PickExportPath(title, name string) (string, error) {
	return k.session.PickSavePath(title, filepath.Base(name)+".zip")
}

// Export writes a skill to an archive, and returns the files that were left out.
func (k *Skills) Export(path, archive string) (leftOut []string, err error) {
	err = k.change(path, "export skill", func(library *skill.Library, found skill.Skill) (err error) {
		leftOut, err = library.Export(found, archive)
		return err
	})
	return append([]string{}, leftOut...), err
}
