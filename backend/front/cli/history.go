package cli

import (
	"time"

	"github.com/spf13/cobra"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "history", Short: "List the workspace's runs, newest first", Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
			runs, err := a.supervisor.List(w)
			switch {
			case err != nil:
				return failure(err)
			case a.json:
				return a.printJSON(runs)
			case len(runs) == 0:
				a.printf("%s has no runs yet.\n", w.Root)
				return nil
			}
			rows := [][]string{{"RUN", "STARTED", "STATUS", "GOAL"}}
			for _, run := range runs {
				started := time.UnixMilli(run.Started).Format("2006-01-02 15:04")
				rows = append(rows, []string{run.Run, started, run.Caption(), run.Goal})
			}
			return a.printTable(rows)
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
				}{report.Summary, report.Checks, report.Files})
			}
			a.printf("%s", report.Markdown)
			return nil
		}),
	}
	takeRun(cmd)
	return cmd
}
