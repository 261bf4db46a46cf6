package host

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/gate"
	"loopagent/backend/record/event"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Terms reads the rules. It fails if a settings file is damaged, since that may hold rules that forbid things.
// The folder's own file is read this once, so that a run cannot loosen its rules by writing it.
func (c *Checkout) Terms() (gate.Terms, engine.Rounds, error) {
	home := c.Workspace.Home
	settings := home.Config.Get()
	rounds := engine.Rounds{Max: settings.Agent.MaxRounds, Compress: settings.Agent.CompressRounds}
	project, err := c.project()
	if err := errors.Join(home.Config.Damage(), err); err != nil {
		return gate.Terms{}, rounds, err
	}
	for _, glob := range slices.Concat(settings.Security.Rules.DenyFiles, project.Rules.DenyFiles) {
		if err := policy.ValidGlob(glob); err != nil {
			return gate.Terms{}, rounds, phrase.Errorf("rules.badGlob", "a rule in denyFiles cannot be used: %w", err)
		}
	}
	shell, err := home.shell()
	return gate.Terms{
		Shell: shell, Offline: !settings.Security.Network || project.Offline,
		Policy: c.policyWith(project.Rules), Remember: c.Workspace.allow,
	}, rounds, err
}

func (c *Checkout) project() (config.Project, error) {
	return config.LoadProject(c.Files.Root(), c.Workspace.Remembered().Trusted)
}

// policyWith joins a project's rules to the person's own, as those are at each call.
func (c *Checkout) policyWith(theirs config.Rules) func() *policy.Policy {
	w := c.Workspace
	userHome, _ := os.UserHomeDir()
	if resolved, err := filepath.EvalSymlinks(userHome); err == nil && userHome != "" {
		userHome = resolved
	}
	return func() *policy.Policy {
		now := w.Home.Config.Get()
		own := now.Security.Rules
		return &policy.Policy{
			Workspace: c.Files.Root(), Home: userHome, Data: w.Home.Dir, Resolve: c.Files.Resolve, Getenv: os.Getenv,
			AllowFiles:    slices.Concat(own.AllowFiles, theirs.AllowFiles),
			DenyFiles:     slices.Concat(own.DenyFiles, theirs.DenyFiles),
			AllowCommands: slices.Concat(own.AllowCommands, theirs.AllowCommands, now.Workspaces[w.Root].Approved),
			AskCommands:   slices.Concat(own.AskCommands, theirs.AskCommands),
			DenyCommands:  slices.Concat(own.DenyCommands, theirs.DenyCommands),
		}
	}
}

func (w *Workspace) allow(prefixes []string) error {
	return w.Remember(func(remembered *config.Remembered) {
		all := slices.Concat(remembered.Approved, prefixes)
		slices.Sort(all)
		remembered.Approved = slices.Compact(all)
	})
}

// Judge says what the gate would make of a command. It runs nothing.
func (c *Checkout) Judge(mode policy.Mode, command string) (policy.Verdict, error) {
	if strings.TrimSpace(command) == "" {
		return policy.Verdict{}, phrase.Errorf("judge.empty", "there is no command to judge")
	}
	terms, _, err := c.Terms()
	if err != nil {
		return policy.Verdict{}, err
	}
	return terms.Policy().Decide(mode, policy.Effects{Command: command}), nil
}

// DefaultSettings returns a run's settings as the person's own give them, with no checks.
func (h *Home) DefaultSettings() event.Settings {
	settings := h.Config.Get()
	agent := settings.Agent
	return event.Settings{
		Checks: []string{}, Approve: policy.Mode(agent.Approve),
		Sandbox:  settings.Security.Sandbox && proc.SandboxName() != "",
		MaxSteps: agent.MaxSteps, MaxSeconds: 60 * float64(agent.MaxMinutes), MaxCost: agent.MaxCost,
	}
}
