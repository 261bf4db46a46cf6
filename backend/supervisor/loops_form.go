package supervisor

import (
	"slices"
	"strings"

	"loopagent/backend/record/event"
	"loopagent/backend/record/loop"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
)

// BlankLoop describes a new loop with the workspace's checks.
func (s *Supervisor) BlankLoop(w *host.Workspace) LoopForm {
	settings := s.Home.DefaultSettings()
	settings.Checks, settings.Advisory = w.Main.ChecksInUse(), w.Main.AdvisoryChecks()
	return newLoop("", settings)
}

// LoopLike describes a new loop with a run's goal, checks and budgets.
func (s *Supervisor) LoopLike(w *host.Workspace, id string) (LoopForm, error) {
	found, err := s.Find(w, id)
	if err != nil {
		return LoopForm{}, err
	}
	state, err := s.Home.Journal.Orders(found.Run)
	if err != nil {
		return LoopForm{}, err
	}
	for i, command := range state.Settings.Checks {
		if found.Checkout != "" {
			state.Settings.Checks[i] = strings.ReplaceAll(command, found.Checkout, w.Root)
		}
	}
	runs, err := s.Home.Journal.RunsOf(w.Root, found.Conversation)
	newestFirst := slices.Clone(runs)
	slices.Reverse(newestFirst)
	return newLoop(titleOf(found, newestFirst), state.Settings), err
}

// newLoop leaves the commands to the sandbox where there is one, since nobody will be there to answer.
func newLoop(goal string, settings event.Settings) LoopForm {
	if settings.Sandbox && settings.Approve.Stricter(policy.ModeAuto) {
		settings.Approve = policy.ModeAuto
	}
	orders := loop.Orders{
		Goal: goal, Settings: settings, Trigger: loop.Trigger{Cron: "0 3 * * *"}, DailyCost: DefaultDailyCost, DailyRuns: DefaultDailyRuns,
	}
	orders.Settings.IfFailing = false
	return formOf(loop.Loop{Orders: orders})
}

// LoopNamed describes a saved loop, so that it can be changed.
func (s *Supervisor) LoopNamed(w *host.Workspace, name string) (LoopForm, error) {
	l, err := s.FindLoop(w, name)
	return formOf(l), err
}

func formOf(l loop.Loop) LoopForm {
	orders, settings := l.Orders, l.Orders.Settings
	options := Options{
		Checks: settings.Checks, Advisory: settings.Advisory, Approve: new(string(settings.Approve)),
		AllowOldFailures: &settings.AllowOldFailures, Reviewer: &settings.Reviewer,
		MaxSteps: &settings.MaxSteps, MaxSeconds: &settings.MaxSeconds, MaxCost: &settings.MaxCost,
	}
	// A model that flags describe has no name to choose it by, and stays unless another is chosen.
	if model := settings.Model; model.Provider == "" && model.BaseURL == "" {
		options.ModelName = new(model.Name + model.Model)
	}
	return LoopForm{
		ID: l.ID, Name: l.Name, Goal: orders.Goal, Trigger: orders.Trigger, Options: options,
		IfFailing: settings.IfFailing, Land: orders.Land, DailyCost: orders.DailyCost, DailyRuns: orders.DailyRuns,
	}
}
