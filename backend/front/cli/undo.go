package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopagent/backend/base/change"
	"loopagent/backend/engine"
	"loopagent/backend/supervisor/host"
)

func (a *app) undoCommand() *cobra.Command {
	request := &engine.Restore{}
	cmd := a.restoreCommand("undo", "Take back what a run changed", request)
	cmd.Flags().IntVar(&request.Step, "step", 0, "go back only to how the files were before this step")
	return cmd
}

func (a *app) redoCommand() *cobra.Command {
	return a.restoreCommand("redo", "Bring back what the last undo of a run took", &engine.Restore{Redo: true})
}

func (a *app) restoreCommand(name, short string, request *engine.Restore) *cobra.Command {
	cmd := &cobra.Command{Use: name + " (RUN | --last)", Short: short}
	takeRun(cmd)
	cmd.Flags().BoolVar(&request.Force, "force", false, "also replace files that were changed again since")
	cmd.Flags().BoolVar(&request.Preview, "dry-run", false, "only say what would happen")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) (err error) {
		if request.Run, err = chosenRun(cmd, args); err != nil {
			return err
		}
		result, err := a.supervisor.Restore(w, *request)
		if err != nil && result.Run == "" {
			return err
		}
		if a.json {
			err = errors.Join(err, a.printJSON(result))
		} else {
			a.printf("%s\n", strings.Join(result.Lines(request.Preview), "\n"))
		}
		if len(result.Kept) > 0 {
			err = errors.Join(err, fmt.Errorf("kept, because they may hold someone else's work: %s. Use --force to replace them", change.Names(result.Kept)))
		}
		return failure(err)
	})
	return cmd
}
