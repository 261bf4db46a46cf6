package cli

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"loopagent/backend/base/change"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "history", Short: "List the workspace's runs, newest first", Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
			runs, err := a.supervisor.List(w)
			rows := [][]string{{"RUN", "STARTED", "STATUS", "GOAL"}}
			for _, run := range runs {
				started := time.UnixMilli(run.Started).Format("2006-01-02 15:04")
				rows = append(rows, []string{run.Run, started, run.Caption(), run.Goal})
			}
			return a.printList(runs, rows, w.Root+" has no runs yet.", err)
		}),
	}
}

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report (RUN | --last)", Short: "Print a run's evidence as Markdown",
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
			id, err := chosenRun(cmd, args)
			if err != nil {
				return err
			}
			report, err := a.supervisor.Report(w, id)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(struct {
					run.Summary
					Checks []event.CheckFinished `json:"checks"`
					Files  []event.File          `json:"files"`
					Tests  *event.Tests          `json:"tests,omitempty"`
				}{report.Summary, report.Checks, report.Files, report.Tests})
			}
			a.printf("%s", report.Markdown)
			return nil
		}),
	}
	takeRun(cmd)
	return cmd
}

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff (RUN | --last)", Short: "Print a run's changes as a unified diff that `git apply` takes",
		RunE: a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
			id, err := chosenRun(cmd, args)
			if err != nil {
				return err
			}
			diff, leftOut, err := a.supervisor.Diff(w, id)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(map[string]any{"diff": diff, "leftOut": append([]string{}, leftOut...)})
			case isTerminal(a.out):
				diff = visible(w.Home.Secrets.Mask(diff)) // anywhere else it must stay exact, to apply
			}
			if diff == "" && len(leftOut) == 0 {
				a.note("that run leaves no file changed; `loopagent history` lists the others")
			}
			if len(leftOut) > 0 {
				a.note("left out, since no checkpoint holds them or they lie outside the workspace: " + change.Names(leftOut))
			}
			_, err = io.WriteString(a.out, diff)
			return failure(err)
		}),
	}
	takeRun(cmd)
	return cmd
}
