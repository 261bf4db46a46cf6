package api

import (
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// Try runs a skill as a run of its own, and returns when that ends. It emits the run's summary as "skills:trial", by
// which the page answers and cancels it.
func (k *Skills) Try(name string, inputs map[string]string) (supervisor.Trial, error) {
	call := supervisor.SkillCall{Name: name, Inputs: map[string]any{}}
	for input, value := range inputs {
		call.Inputs[input] = value
	}
	return withWorkspace(k.session, func(s *supervisor.Supervisor, w *host.Workspace) (supervisor.Trial, error) {
		return s.TrySkill(k.session.Context(), w, call, func(now run.Summary) { k.session.Emit("skills:trial", now) })
	})
}
