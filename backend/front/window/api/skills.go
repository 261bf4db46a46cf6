package api

import (
	"path/filepath"
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor"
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

func (k *Skills) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.enabled = nil
}

func (k *Skills) changed() {
	k.forget()
	k.session.Emit("skills:changed", nil)
}

// library returns the skills of the open workspace, or of none, and watches them from its first use.
func (k *Skills) library() (*skill.Library, error) {
	home, err := k.session.homeNow()
	if err != nil {
		return nil, err
	}
	w, _ := k.session.workspaceNow()
	library := home.Skills(w)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unwatch == nil {
		k.unwatch = library.Watch(k.changed)
	}
	return library, nil
}

// List returns every skill, then those that could not load.
func (k *Skills) List() ([]skill.Skill, error) {
	library, err := k.library()
	if err != nil {
		return nil, err
	}
	return library.List(), nil
}

// Suggest returns up to three skills that fit what is being typed.
func (k *Skills) Suggest(text string) ([]skill.Skill, error) {
	library, err := k.library()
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
	// Precedence is set if another skill has its name.
	Precedence phrase.Phrase `json:"precedence,omitzero"`
}

// Details returns the skill at a path that List gave.
func (k *Skills) Details(path string) (SkillDetails, error) {
	library, err := k.library()
	if err != nil {
		return SkillDetails{}, err
	}
	found, err := library.Find(path)
	if err != nil {
		return SkillDetails{}, err
	}
	sources, _ := library.Sources(found) // a file that cannot be read has said so in the skill's Error
	return SkillDetails{
		found, found.Body, append([]skill.Section{}, found.Sections...), append([]skill.Source{}, sources...),
		library.Precedence(found.Path),
	}, nil
}

// change does something to the skills, and drops those that were kept for suggestions.
func (k *Skills) change(change func(*supervisor.Supervisor, *host.Workspace) error) error {
	defer k.forget()
	return k.session.doAny(change)
}

// SetEnabled switches a skill on or off.
func (k *Skills) SetEnabled(path string, enabled bool) error {
	return k.change(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.SwitchSkill(w, path, enabled) })
}

// Save writes one of the sources that Details gave.
func (k *Skills) Save(path string, source skill.Source) error {
	return k.change(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.SaveSkill(w, path, source) })
}

// Delete takes a skill out of use, and returns where its files are kept.
func (k *Skills) Delete(path string) (kept string, err error) {
	err = k.change(func(s *supervisor.Supervisor, w *host.Workspace) (err error) {
		kept, err = s.DeleteSkill(k.session.Context(), w, path)
		return err
	})
	return kept, err
}

// Create makes a skill from a mode's template, and returns its path.
func (k *Skills) Create(name, description, mode, scope string) (path string, err error) {
	err = k.change(func(s *supervisor.Supervisor, w *host.Workspace) (err error) {
		path, err = s.CreateSkill(w, name, description, skill.Mode(mode), skill.Scope(scope))
		return err
	})
	return path, err
}

// PickArchive asks for an archive to import; "" if the person cancels.
func (k *Skills) PickArchive(title string) (string, error) {
	return k.session.PickFile(title, "*.zip;*.skill")
}

// Import installs every skill in an archive.
func (k *Skills) Import(archive string) (results []skill.Imported, err error) {
	err = k.change(func(s *supervisor.Supervisor, w *host.Workspace) (err error) {
		results, err = s.ImportSkills(k.session.Context(), w, archive)
		return err
	})
	return results, err
}

// PickExportPath asks where to write a skill's archive; "" if the person cancels.
func (k *Skills) PickExportPath(title, name string) (string, error) {
	return k.session.PickSavePath(title, filepath.Base(name)+".zip")
}

// Export writes a skill to an archive, and returns the files that were left out.
func (k *Skills) Export(path, archive string) ([]string, error) {
	return withAny(k.session, func(s *supervisor.Supervisor, w *host.Workspace) ([]string, error) {
		return s.ExportSkill(w, path, archive)
	})
}
