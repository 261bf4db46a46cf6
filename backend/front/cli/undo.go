package cli

import (
	"errors"
	"fmt"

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
			a.printRestored(result, request.Preview)
		}
		if len(result.Kept) > 0 {
			err = errors.Join(err, fmt.Errorf("kept, because they may hold someone else's work: %s. Use --force to replace them", change.Names(result.Kept)))
		}
		return failure(err)
	})
	return cmd
}

func (a *app) printRestored(result engine.Restored, preview bool) {
	verbs := map[string]string{"added": "restored", "modified": "restored", "deleted": "removed"}
	if preview {
		verbs = map[string]string{"added": "would restore", "modified": "would restore", "deleted": "would remove"}
	}
	for _, file := range result.Files {
		a.printf("%s %s\n", verbs[file.Verb], file.Path)
	}
	if len(result.Files)+len(result.Left) == 0 {
		a.printf("No file of run %s is left to put back.\n", result.Run)
	}
	for _, left := range result.Left {
		a.printf("%s %s\n", left.Why, change.Names(left.Names))
	}
	if result.Limit != "" {
		a.printf("Commands were not checkpointed: %s.\n", result.Limit)
	}
}
