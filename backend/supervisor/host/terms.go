package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/engine"
	"loopagent/backend/engine/check"
	"loopagent/backend/record/event"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Remembered returns what the person decided about this folder.
func (w *Workspace) Remembered() config.Remembered {
	return w.Home.Config.Get().Workspaces[w.Files.Root()]
}

// Update changes what is remembered of this folder.
func (w *Workspace) Update(change func(*config.Remembered)) error {
	return w.Home.Config.Update(func(c *config.Config) error {
		remembered := c.Workspaces[w.Files.Root()]
		if change(&remembered); c.Workspaces == nil {
			c.Workspaces = map[string]config.Remembered{}
		}
		c.Workspaces[w.Files.Root()] = remembered
		return nil
	})
}

func (w *Workspace) remember(prefixes []string) error {
	return w.Update(func(remembered *config.Remembered) {
		remembered.Approved = slices.Compact(slices.Sorted(slices.Values(append(remembered.Approved, prefixes...))))
	})
}

// Terms reads the rules. It fails if a settings file is damaged, since that may hold rules that forbid things.
// The folder's own file is read this once, so that a run cannot loosen its rules by writing it.
func (w *Workspace) Terms() (engine.Terms, error) {
	settings := w.Home.Config.Get()
	project, err := config.LoadProject(w.Files.Root(), w.Remembered().Trusted)
	if err = errors.Join(w.Home.Config.Damage(), err); err != nil {
		return engine.Terms{}, err
	}
	for _, glob := range slices.Concat(settings.Security.Rules.DenyFiles, project.Rules.DenyFiles) {
		if err := policy.ValidGlob(glob); err != nil {
			return engine.Terms{}, fmt.Errorf("a rule in denyFiles cannot be used: %w", err)
		}
	}
	shell, err := w.Home.shell()
	if err != nil {
		return engine.Terms{}, err
	}
	home, _ := os.UserHomeDir()
	if resolved, err := filepath.EvalSymlinks(home); err == nil && home != "" {
		home = resolved
	}
	return engine.Terms{
		Shell: shell, Offline: !settings.Security.Network || project.Offline,
		MaxRounds: settings.Agent.MaxRounds, CompressRounds: settings.Agent.CompressRounds,
		Policy: func() *policy.Policy {
			now := w.Home.Config.Get()
			own, theirs := now.Security.Rules, project.Rules
			return &policy.Policy{
				Workspace: w.Files.Root(), Home: home, Data: w.Home.Dir, Resolve: w.Files.Resolve, Getenv: os.Getenv,
				AllowFiles:    slices.Concat(own.AllowFiles, theirs.AllowFiles),
				DenyFiles:     slices.Concat(own.DenyFiles, theirs.DenyFiles),
				AllowCommands: slices.Concat(own.AllowCommands, theirs.AllowCommands, now.Workspaces[w.Files.Root()].Approved),
				AskCommands:   slices.Concat(own.AskCommands, theirs.AskCommands),
				DenyCommands:  slices.Concat(own.DenyCommands, theirs.DenyCommands),
			}
		},
	}, nil
}

// Judge says what the gate would make of a command. It runs nothing.
func (w *Workspace) Judge(mode policy.Mode, command string) (policy.Verdict, error) {
	if strings.TrimSpace(command) == "" {
		return policy.Verdict{}, errors.New("there is no command to judge")
	}
	terms, err := w.Terms()
	if err != nil {
		return policy.Verdict{}, err
	}
	return terms.Policy().Decide(mode, policy.Effects{Command: command}), nil
}

// DefaultSettings returns a run's settings as the person's own give them, with no checks.
func (w *Workspace) DefaultSettings() event.Settings {
	settings := w.Home.Config.Get()
	return event.Settings{
		Checks: []string{}, Approve: policy.Mode(settings.Agent.Approve), Sandbox: settings.Security.Sandbox && proc.SandboxName() != "",
		MaxSteps: settings.Agent.MaxSteps, MaxSeconds: 60 * float64(settings.Agent.MaxMinutes), MaxCost: settings.Agent.MaxCost,
	}
}

// DetectChecks returns the checks that a trusted folder's settings name, or else those that its files suggest.
func (w *Workspace) DetectChecks() []string {
	if project, _ := config.LoadProject(w.Files.Root(), w.Remembered().Trusted); len(project.Checks) > 0 {
		return project.Checks
	}
	return check.Detect(w.Files.Root(), func(program string) bool {
		_, err := w.Home.Procs.LookPath(program)
		return err == nil
	})
}

// ResolveChecks replaces "auto" with the detected checks, and refuses a check that could never run.
func (w *Workspace) ResolveChecks(given []string) ([]string, error) {
	checks := []string{}
	for _, command := range given {
		commands := []string{strings.TrimSpace(command)}
		if commands[0] == "" {
			return nil, errors.New("a check is empty; give the command that must exit 0")
		}
		if commands[0] == check.Auto {
			if commands = w.DetectChecks(); len(commands) == 0 {
				return nil, fmt.Errorf("no check was detected in %s; name the command that tests it", w.Files.Root())
			}
		}
		for _, command := range commands {
			verdict, err := w.Judge(policy.ModeAll, command)
			if err != nil {
				return nil, err
			}
			if verdict.Decision == policy.Deny {
				return nil, fmt.Errorf("the check %q is denied: %s", command, verdict.Rule)
			}
			if !slices.Contains(checks, command) {
				checks = append(checks, command)
			}
		}
	}
	return checks, nil
}
