package supervisor

import (
	"context"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/skill"
)

func onSkill(verb, path string) deed { return deed{Skills, event.KindFile, verb, path} }

// changeSkill does something to the skill with a name, or at a path.
func (s *Supervisor) changeSkill(w *host.Workspace, name, verb string, change func(*skill.Library, skill.Skill) error) error {
	library := s.Home.Skills(w)
	found, err := library.Find(name)
	if err != nil {
		return err
	}
	return s.did(change(library, found), onSkill(verb, found.Path))
}

// SwitchSkill switches a skill on or off.
func (s *Supervisor) SwitchSkill(w *host.Workspace, name string, on bool) error {
	verb := "disable skill"
	if on {
		verb = "enable skill"
	}
	return s.changeSkill(w, name, verb, func(library *skill.Library, found skill.Skill) error {
		return library.SetEnabled(found.Name, on)
	})
}

// SaveSkill writes one of a skill's sources.
func (s *Supervisor) SaveSkill(w *host.Workspace, name string, source skill.Source) error {
	return s.changeSkill(w, name, "edit skill", func(library *skill.Library, found skill.Skill) error {
		return library.Save(found, source)
	})
}

// DeleteSkill takes a skill out of use, and returns where its files are kept.
func (s *Supervisor) DeleteSkill(ctx context.Context, w *host.Workspace, name string) (kept string, err error) {
	err = s.changeSkill(w, name, "delete skill", func(library *skill.Library, found skill.Skill) (err error) {
		kept, err = library.Delete(ctx, found)
		return err
	})
	return kept, err
}

// ExportSkill writes a skill to an archive, and returns the files that were left out.
func (s *Supervisor) ExportSkill(w *host.Workspace, name, archive string) (leftOut []string, err error) {
	err = s.changeSkill(w, name, "export skill", func(library *skill.Library, found skill.Skill) (err error) {
		s.Home.Secrets.Learn(true)
		s.Home.Servers(w).Prune() // which also reads their definitions
		leftOut, err = library.Export(found, archive, s.Home.Secrets.Mask)
		return err
	})
	return append([]string{}, leftOut...), err
}

// CreateSkill makes a skill from a mode's template, and returns its path.
func (s *Supervisor) CreateSkill(w *host.Workspace, name, description string, mode skill.Mode, scope skill.Scope) (string, error) {
	path, err := s.Home.Skills(w).Create(name, description, mode, scope)
	return path, s.did(err, onSkill("create skill", path))
}

// ImportSkills installs every skill in an archive.
func (s *Supervisor) ImportSkills(ctx context.Context, w *host.Workspace, archive string) ([]skill.Imported, error) {
	results, err := s.Home.Skills(w).Import(ctx, archive)
	for _, result := range results {
		if result.Error == "" {
			_ = s.did(nil, onSkill("import skill", result.Path))
		}
	}
	return results, err
}

// Trial is how a test run of a skill ended.
type Trial struct {
	OK     bool          `json:"ok"`
	Output phrase.Phrase `json:"output"`
	// Steps are the actions that the skill took, each as "tool target".
	Steps []string `json:"steps"`
}

// TrySkill runs a skill as an attended run of its own, and returns when that ends. It gives watch each summary.
func (s *Supervisor) TrySkill(ctx context.Context, w *host.Workspace, call SkillCall, watch func(run.Summary)) (Trial, error) {
	updates := s.Subscribe()
	defer updates.Close()
	started, err := s.Start(w, Spec{Skill: &call, Options: Options{Attended: true}})
	if err != nil {
		return Trial{}, err
	}
	trial := Trial{Steps: []string{}}
	ended, err := updates.Follow(ctx, started.Run, func(update Update) {
		if update.Event == nil {
			return
		}
		watch(*update.Summary)
		switch body := update.Event.Body.(type) {
		case event.ToolStarted:
			if body.Parent != "" {
				trial.Steps = append(trial.Steps, body.Tool+" "+body.Action.Target)
			}
		case event.ToolFinished:
			trial.Output = phrase.Plain(body.Output)
		}
	})
	trial.OK = ended.Status == event.Done
	if !trial.OK {
		trial.Output = ended.Why
	}
	return trial, err
}
