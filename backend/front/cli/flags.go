package cli

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
)

// runFlags are the flags of every command that makes or resumes a run.
type runFlags struct {
	set            *pflag.FlagSet
	model          event.Model
	checks         []string
	allowTestEdits bool
	approve        string
	sandbox        string
	maxSteps       int
	timeout        time.Duration
	maxCost        float64
	continued      bool
}

func addModelFlags(cmd *cobra.Command, model *event.Model) {
	set := cmd.Flags()
	set.StringVar(&model.Provider, "provider", "", "openai, anthropic, deepseek, ollama or custom")
	set.StringVar(&model.BaseURL, "base-url", "", "the server's address, with any /v1 except for anthropic and ollama")
	set.StringVar(&model.Model, "model", "", "the model's name on that server")
	set.IntVar(&model.ContextWindow, "context-window", 0, "the model's window in tokens, if the server or the catalogue is wrong")
	complete(cmd, "provider", "openai", "anthropic", "deepseek", "ollama", "custom")
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	f := &runFlags{set: cmd.Flags()}
	addModelFlags(cmd, &f.model)
	addMCPConfigFlag(cmd)
	f.set.StringArrayVar(&f.checks, "check", nil, "a command that must exit 0 before the run is verified, or auto; repeatable")
	f.set.BoolVar(&f.allowTestEdits, "allow-test-edits", false, "changed tests need no review")
	f.set.StringVar(&f.approve, "approve", "", "what goes ahead unasked: ask (reads; the default), edits or all")
	f.set.StringVar(&f.sandbox, "sandbox", "", "on (the default) or off: confine the writes of commands")
	f.set.IntVar(&f.maxSteps, "max-steps", 0, "the budget of steps (default 100)")
	f.set.DurationVar(&f.timeout, "timeout", 0, "the budget of time, such as 10m")
	f.set.Float64Var(&f.maxCost, "max-cost", 0, "the budget in US dollars")
	f.set.BoolVar(&f.continued, "continue", false, "add the run to the workspace's latest conversation")
	complete(cmd, "approve", "ask", "edits", "all")
	complete(cmd, "sandbox", "on", "off")
	return f
}

// apply overrides settings with the flags that were given.
func (f *runFlags) apply(w *host.Workspace, settings *event.Settings) (err error) {
	switch {
	case f.set.Changed("max-steps") && f.maxSteps < 1:
		return errors.New("--max-steps must be at least 1")
	case f.timeout < 0:
		return errors.New("--timeout must not be negative")
	case f.maxCost < 0 || math.IsNaN(f.maxCost) || math.IsInf(f.maxCost, 0):
		return errors.New("--max-cost must be an amount of US dollars")
	case f.model.ContextWindow < 0:
		return errors.New("--context-window must be a number of tokens")
	case f.set.Changed("sandbox") && f.sandbox != "on" && f.sandbox != "off":
		return fmt.Errorf("--sandbox is on or off, not %q", f.sandbox)
	}
	if f.set.Changed("approve") {
		if settings.Approve, err = policy.ParseMode(f.approve); err != nil {
			return fmt.Errorf("--approve: %w", err)
		}
	}
	switch {
	case f.set.Changed("provider") || f.set.Changed("model"):
		settings.Model = f.model
	case f.set.Changed("base-url"): // a resumed run's server has moved
		settings.Model.Name, settings.Model.BaseURL = "", f.model.BaseURL
	}
	f.set.Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "context-window":
			settings.Model.ContextWindow = f.model.ContextWindow
		case "allow-test-edits":
			settings.AllowTestEdits = f.allowTestEdits
		case "sandbox":
			settings.Sandbox = f.sandbox == "on"
		case "max-steps":
			settings.MaxSteps = f.maxSteps
		case "timeout":
			settings.MaxSeconds = f.timeout.Seconds()
		case "max-cost":
			settings.MaxCost = f.maxCost
		}
	})
	settings.Checks, err = w.ResolveChecks(f.checks)
	return err
}

// chosenRun reads the choice between a run's ID and --last. It gives "" for the latter.
func chosenRun(cmd *cobra.Command, args []string) (string, error) {
	last, _ := cmd.Flags().GetBool("last")
	if last == (len(args) == 1 && args[0] != "") {
		return "", fmt.Errorf("`%s` takes either a run's ID or --last; `loopagent history` lists the runs", cmd.Name())
	}
	if last {
		return "", nil
	}
	return args[0], nil
}

func takeRun(cmd *cobra.Command) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().Bool("last", false, "the workspace's latest run")
}
