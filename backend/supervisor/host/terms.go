package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/gate"
	"loopagent/backend/record/event"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Terms gives a run its rules. They are read afresh for each action, so that tightening takes effect at once.
func (c *Checkout) Terms() (gate.Terms, engine.Rounds, error) {
	home := c.Workspace.Home
	began := home.Config.Get()
	rounds := engine.Rounds{Max: began.Agent.MaxRounds, Compress: began.Agent.CompressRounds}
	notices, err := c.Examine()
	if err != nil {
		return gate.Terms{}, rounds, err
	}
	shell, err := home.shell()
	terms := gate.Terms{
		Shell: shell, Notices: notices, Policy: c.policy(), Remember: c.Workspace.allow,
		Offline: c.offline, Unusable: c.unusable, Languages: c.Languages,
		Tighten: func(run event.Settings) event.Settings { return tightened(run, began, home.Config.Get()) },
		Hold:    c.hold, Release: c.release, LearnKeys: home.Secrets.Learn,
		Save: c.tools.Save, JobsLast: home.Resident,
	}
	if c.copier != nil {
		terms.Worktree = c.copier
	}
	return terms, rounds, err
}

func (c *Checkout) offline() bool {
	return !c.Workspace.Home.Config.Get().Security.Network || c.project().Offline
}

// tightened gives a run the stricter mode or the sandbox that the person has switched to since it began.
func tightened(run event.Settings, began, now config.Config) event.Settings {
	if mode := policy.Mode(now.Agent.Approve); mode.Stricter(policy.Mode(began.Agent.Approve)) && mode.Stricter(run.Approve) {
		run.Approve = mode
	}
	run.Sandbox = run.Sandbox || (now.Security.Sandbox && !began.Security.Sandbox)
	return run
}

// hold also ends the servers that another program has taken the trust from.
func (c *Checkout) hold() error {
	c.MCP.Prune()
	return c.Project.Hold()
}

// release leaves the settings held while a background job could still write them.
func (c *Checkout) release() {
	if c.tools.Jobs() == 0 {
		c.Project.Release()
	}
}

func (c *Checkout) project() config.Project {
	project := c.Project.Read().Project
	if !c.Workspace.Remembered().Trusted {
		return project.Untrusted()
	}
	return project
}

// policy joins the project's rules to the person's own, as both are at each call.
func (c *Checkout) policy() func() *policy.Policy {
	w := c.Workspace
	userHome, _ := os.UserHomeDir()
	if resolved, err := filepath.EvalSymlinks(userHome); err == nil && userHome != "" {
		userHome = resolved
	}
	shared := w.Main.Files.Tracked() // as it is now, so that a run cannot open a secret with git add
	var original, copied string
	if c.copier != nil {
		original, copied = w.Root, c.copier.tree.To
		inOriginal := shared
		shared = func(path string) bool { return inOriginal(c.copier.tree.Reversed().Place(path)) }
	}
	return func() *policy.Policy {
		now := w.Home.Config.Get()
		own, theirs := now.Security.Rules, c.project().Rules
		tracked := sync.OnceValue(c.Files.Tracked)
		return &policy.Policy{
			Workspace: c.Files.Root(), Home: userHome, Data: w.Home.Dir, Resolve: c.Files.Resolve, Getenv: os.Getenv,
			Original: original, Copy: copied,
			Shared: shared, Tracked: func(path string) bool { return tracked()(path) },
			AllowFiles:    slices.Concat(own.AllowFiles, theirs.AllowFiles),
			DenyFiles:     slices.Concat(own.DenyFiles, theirs.DenyFiles),
			AllowCommands: slices.Concat(own.AllowCommands, theirs.AllowCommands),
			AskCommands:   slices.Concat(own.AskCommands, theirs.AskCommands),
			DenyCommands:  slices.Concat(own.DenyCommands, theirs.DenyCommands),
			Approved:      now.Workspaces[w.Root].Approved,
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
	return terms.Policy().Decide(mode, policy.Effects{Command: command, Sandboxed: c.Workspace.Home.DefaultSettings().Sandbox}), nil
}

// DefaultSettings returns a run's settings as the person's own give them, with no checks.
func (h *Home) DefaultSettings() event.Settings {
	settings := h.Config.Get()
	agent := settings.Agent
	return event.Settings{
		Checks: []string{}, Approve: policy.Mode(agent.Approve),
		Sandbox:  settings.Security.Sandbox && proc.SandboxName() != "",
		MaxSteps: agent.MaxSteps, MaxSeconds: 60 * float64(agent.MaxMinutes), MaxCost: agent.MaxCost,
		DelegateModel: agent.DelegateModel,
	}
}
