package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopagent/backend/record/loop"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func (a *app) loopsCommand() *cobra.Command {
	return group("loops", "Save goals that run by themselves: at a time, at an interval, or when files change",
		a.addLoopCommand(), a.listLoopsCommand(), a.loopLogCommand(), a.fireLoopCommand(),
		a.onLoop("remove", "Delete a loop; the work that waits in its worktrees stays", "Removed",
			func(_ *cobra.Command, w *host.Workspace, name string) error { return a.supervisor.RemoveLoop(w, name) }),
		a.onLoop("enable", "Switch a loop on", "Enabled", func(cmd *cobra.Command, w *host.Workspace, name string) error {
			return a.supervisor.EnableLoop(cmd.Context(), w, name, true)
		}),
		a.onLoop("disable", "Switch a loop off", "Disabled", func(cmd *cobra.Command, w *host.Workspace, name string) error {
			return a.supervisor.EnableLoop(cmd.Context(), w, name, false)
		}),
		a.tickCommand(), a.serveCommand(),
		a.scheduleCommand("install", "Have the system's scheduler fire the loops while no window is open", true),
		a.scheduleCommand("uninstall", "Take the loops out of the system's scheduler", false))
}

func (a *app) addLoopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME [flags] (--cron EXPR | --every TIME | --on-change GLOB) GOAL", Args: cobra.MinimumNArgs(2),
		Short:   "Save a loop; each firing is a run in a worktree",
		Example: `  loopagent loops add nightly --cron "0 3 * * *" --check auto --approve auto --if-failing --land "Keep the tests green."`,
	}
	flags, set := addRunFlags(cmd), cmd.Flags()
	var form supervisor.LoopForm
	set.StringVar(&form.Trigger.Cron, "cron", "", `minute, hour, day, month and weekday, such as "0 3 * * 1-5", or @daily`)
	every := set.Duration("every", 0, "an interval, counted from now, such as 30m")
	set.StringArrayVar(&form.Trigger.OnChange, "on-change", nil, "a glob of the files to watch; repeatable")
	set.BoolVar(&form.IfFailing, "if-failing", false, "run the checks first, and call no model while they pass")
	set.BoolVar(&form.Land, "land", false, "land a verified run")
	set.Float64Var(&form.DailyCost, "daily-cost", supervisor.DefaultDailyCost, "the budget of a day in US dollars; 0 is none")
	set.IntVar(&form.DailyRuns, "daily-runs", supervisor.DefaultDailyRuns, "the runs of a day that may call a model; 0 is any number")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) (err error) {
		for _, flag := range []string{"continue", "mcp-config"} {
			if set.Changed(flag) {
				return fmt.Errorf("a loop cannot keep --%s: each firing starts afresh, with the saved servers", flag)
			}
		}
		if form.Name, form.Trigger.Every = args[0], int64(every.Seconds()); set.Changed("every") && *every < time.Second {
			return fmt.Errorf("--every is at least 1s, not %s", *every)
		}
		if form.Goal, err = a.goal(args[1:]); err != nil {
			return err
		}
		if form.Options, err = flags.options(false); err != nil {
			return err
		}
		saved, notes, err := a.supervisor.SaveLoop(cmd.Context(), w, form)
		if err != nil {
			return err
		}
		for _, note := range notes {
			a.note(note.Text)
		}
		when := "It fires while the window is open, under `loopagent loops serve`, or after `loopagent loops install`."
		if entry, err := a.supervisor.Scheduler(); err == nil && entry.Installed() {
			when = "It fires through " + entry.Name + "."
		}
		return a.report(map[string]any{"name": saved.Name}, "Saved the loop %s (%s). %s", saved.Name, triggerOf(saved), when)
	})
	return cmd
}

func triggerOf(l loop.Loop) string {
	switch trigger := l.Orders.Trigger; {
	case trigger.Cron != "":
		return "at " + trigger.Cron
	case trigger.Every > 0:
		return "every " + strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(fmt.Sprint(time.Duration(trigger.Every)*time.Second))
	default:
		return "on a change of " + strings.Join(trigger.OnChange, ", ")
	}
}

func (a *app) onLoop(verb, short, done string, do func(*cobra.Command, *host.Workspace, string) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1),
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
			if err := do(cmd, w, args[0]); err != nil {
				return err
			}
			return a.report(map[string]any{"name": args[0]}, "%s the loop %s.", done, args[0])
		}),
	}
}

// listedLoop is a loop as scripts get it. Next is null where no time sets it off.
type listedLoop struct {
	Name    string       `json:"name"`
	Goal    string       `json:"goal"`
	Enabled bool         `json:"enabled"`
	Next    *string      `json:"next"`
	Trigger loop.Trigger `json:"trigger"`
	Reason  string       `json:"reason,omitempty"`
}

func (a *app) listLoopsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the workspace's loops", Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
			states, err := a.supervisor.Loops(w, 0)
			listed, rows := []listedLoop{}, [][]string{{"NAME", "TRIGGER", "NEXT", "GOAL"}}
			for _, state := range states {
				l, next := state.Loop, ""
				entry := listedLoop{l.Name, l.Orders.Goal, l.Enabled, nil, l.Orders.Trigger, l.Orders.Why.Text}
				if len(state.Next) > 0 {
					entry.Next, next = &state.Next[0], minuteOf(state.Next[0])
				} else if !l.Enabled {
					next = strings.TrimSuffix("disabled: "+oneLine(entry.Reason, 50), ": ")
				}
				listed, rows = append(listed, entry), append(rows, []string{l.Name, triggerOf(l), next, l.Orders.Goal})
			}
			return a.printList(listed, rows, "This workspace has no loops.", err)
		}),
	}
}

func (a *app) loopLogCommand() *cobra.Command {
	return &cobra.Command{
		Use: "log NAME", Short: "List a loop's firings, newest first", Args: cobra.ExactArgs(1),
		RunE: a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, args []string) error {
			l, err := a.supervisor.FindLoop(w, args[0])
			if err != nil {
				return err
			}
			log, err := a.supervisor.LoopLog(l, -1)
			rows := [][]string{{"AT", "RUN", "OUTCOME", "REASON"}}
			for i, entry := range log {
				outcome := string(entry.Outcome)
				if entry.Summary != nil {
					outcome, log[i].Summary = entry.Summary.Caption(), nil
				}
				rows = append(rows, []string{minuteOf(entry.At), entry.Run, outcome, entry.Reason})
			}
			return a.printList(log, rows, "The loop has not fired yet.", err)
		}),
	}
}

func minuteOf(rfc3339 string) string {
	return strings.Replace(rfc3339[:len("2006-01-02T15:04")], "T", " ", 1)
}
