package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
)

// runFlags are the flags of every command that makes or resumes a run.
type runFlags struct {
	set            *pflag.FlagSet
	model          event.Model
	checks         []string
	allowTestEdits bool
	allowOld       bool
	noBaseline     bool
	approve        string
	sandbox        string
	maxSteps       int
	timeout        time.Duration
	maxCost        float64
	continued      bool
	reviewer       string
	delegateModel  string
	plan           bool
	readOnly       bool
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
	f.set.BoolVar(&f.allowTestEdits, "allow-test-edits", false,
		"changed and missing tests need no review; on resume, accept those under review")
	f.set.BoolVar(&f.allowOld, "allow-old-failures", false, "tests that failed before the run do not count")
	f.set.BoolVar(&f.noBaseline, "no-baseline", false, "run the checks on the final files only")
	f.set.StringVar(&f.approve, "approve", "", "what goes ahead unasked: ask (reads; the default), edits, auto (commands too, in the sandbox) or all")
	f.set.StringVar(&f.sandbox, "sandbox", "", "on (the default) or off: confine the writes of commands")
	f.set.IntVar(&f.maxSteps, "max-steps", 0, "the budget of steps (default 100)")
	f.set.DurationVar(&f.timeout, "timeout", 0, "the budget of time, such as 10m")
	f.set.Float64Var(&f.maxCost, "max-cost", 0, "the budget in US dollars")
	f.set.StringVar(&f.reviewer, "reviewer", "", "a saved model that reviews the finished work")
	f.set.StringVar(&f.delegateModel, "delegate-model", "", "a saved model for sub-agents, in place of the run's own")
	f.set.BoolVar(&f.continued, "continue", false, "add the run to the workspace's latest conversation")
	complete(cmd, "approve", "ask", "edits", "auto", "all")
	complete(cmd, "sandbox", "on", "off")
	return f
}

// addModes adds the flags that only a new run takes.
func (f *runFlags) addModes() {
	f.set.BoolVar(&f.plan, "plan", false, "only read, and end in a plan; resume approves it")
	f.set.BoolVar(&f.readOnly, "read-only", false, "ask a question: nothing can change, and no check runs")
}

// options turns the flags that were given into a run's options.
func (f *runFlags) options(attended bool) (supervisor.Options, error) {
	options := supervisor.Options{
		Attended: attended, Checks: f.checks, Plan: f.plan, ReadOnly: f.readOnly,
		Approve:          given(f, "approve", f.approve),
		Sandbox:          given(f, "sandbox", f.sandbox == "on"),
		AllowTestEdits:   given(f, "allow-test-edits", f.allowTestEdits),
		AllowOldFailures: given(f, "allow-old-failures", f.allowOld),
		NoBaseline:       given(f, "no-baseline", f.noBaseline),
		MaxSteps:         given(f, "max-steps", f.maxSteps),
		MaxSeconds:       given(f, "timeout", f.timeout.Seconds()),
		MaxCost:          given(f, "max-cost", f.maxCost),
		Reviewer:         given(f, "reviewer", f.reviewer),
		DelegateModel:    given(f, "delegate-model", f.delegateModel),
		ContextWindow:    given(f, "context-window", f.model.ContextWindow),
	}
	if f.set.Changed("provider") || f.set.Changed("model") {
		options.Model = &f.model
	} else {
		options.BaseURL = given(f, "base-url", f.model.BaseURL)
	}
	if options.Sandbox != nil && f.sandbox != "on" && f.sandbox != "off" {
		return options, fmt.Errorf("--sandbox is on or off, not %q", f.sandbox)
	}
	return options, nil
}

// given returns the value of a flag, or nil if the flag was left out.
func given[T any](f *runFlags, name string, value T) *T {
	if !f.set.Changed(name) {
		return nil
	}
	return &value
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
