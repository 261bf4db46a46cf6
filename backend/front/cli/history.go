package cli

import (
	"time"

	"github.com/spf13/cobra"

	"loopagent/backend/engine"
	"loopagent/backend/supervisor/host"
)

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "history", Short: "List the workspace's runs, newest first", Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
			runs, err := w.Engine.History(-1)
			switch {
			case err != nil:
				return failure(err)
			case a.json:
				return a.printJSON(runs)
			case len(runs) == 0:
				a.printf("%s has no runs yet.\n", w.Files.Root())
				return nil
			}
			rows := [][]string{{"RUN", "STARTED", "STATUS", "GOAL"}}
			for _, run := range runs {
				rows = append(rows, []string{run.ID, time.UnixMilli(run.Started).Format("2006-01-02 15:04"), string(run.Status), run.Goal})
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
			run, err := w.Engine.Load(id)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(map[string]any{
					"run": run.ID, "goal": run.Goal, "status": run.Status, "reason": run.Reason, "checks": run.Checks, "files": engine.ChangedFiles(run),
				})
			}
			a.printf("%s", run.Report())
			return nil
		}),
	}
	takeRun(cmd)
	return cmd
}
