package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func (a *app) landCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "land (RUN | --last)",
		Short: "Merge a worktree's changes into the workspace, if the merged files pass",
		Long: "Merge a worktree's changes into the workspace, and run the run's checks there.\n" +
			"On a conflict or a failing check the workspace is as it was, and the worktree stays.",
	}
	takeRun(cmd)
	var request supervisor.Landing
	cmd.Flags().BoolVar(&request.Force, "force", false, "land a run that is not verified or done; only the checks that it passed must pass")
	cmd.Flags().BoolVar(&request.SkipChecks, "skip-checks", false, "run no check on the merged files")
	commits := cmd.Flags().Bool("commit", false, "then commit the landed changes, and no others, with a message from the goal and evidence")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) (err error) {
		if request.Run, err = chosenRun(cmd, args); err != nil {
			return err
		}
		var commit supervisor.PendingCommit
		err = a.drive(a.watch(), func(ctx context.Context) (landing run.Summary, err error) {
			if !*commits {
				return a.supervisor.Land(ctx, w, request)
			}
			landing, commit, err = a.supervisor.LandToCommit(ctx, w, request)
			return landing, err
		})
		if errors.Is(err, supervisor.ErrUnfit) {
			return failure(fmt.Errorf("%w; resume it, or add --force", err))
		}
		if err != nil || commit == nil {
			return err
		}
		interrupted, stop := interruptible()
		defer stop()
		said, err := commit(interrupted)
		if err == nil {
			a.note(said.Text)
		}
		return failure(err)
	})
	return cmd
}

func (a *app) mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge [flags] (RUN | --last)",
		Short: "Send a run back to fit its work to the workspace as it is now, and then land it",
	}
	takeRun(cmd)
	flags := addRunFlags(cmd)
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
		id, err := chosenRun(cmd, args)
		if err != nil {
			return err
		}
		options, err := flags.options(a.attended)
		if err != nil {
			return err
		}
		var sent run.Summary
		err = a.drive(a.watch(), func(ctx context.Context) (_ run.Summary, err error) {
			sent, err = a.supervisor.SendBack(ctx, w, id, options)
			return sent, err
		})
		if err != nil {
			return err
		}
		return a.reportFate(w, sent.Run)
	})
	return cmd
}

// reportFate says how the landing went that followed a run by itself.
func (a *app) reportFate(w *host.Workspace, id string) error {
	ended, err := a.supervisor.Find(w, id)
	switch {
	case err != nil:
		return failure(err)
	case ended.Fate.Fate == event.Landed:
		a.note(ended.Fate.Why.Text)
		return nil
	case ended.Fate.Why.IsZero():
		return failure(fmt.Errorf("the landing could not begin; try `loopagent land %s`", id))
	default:
		return failure(ended.Fate.Why.Err())
	}
}

// note tells the person something beside the command's output.
func (a *app) note(text string) { _, _ = fmt.Fprintln(a.err, "loopagent:", visible(text)) }

func (a *app) discardCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "discard (RUN | --last)", Short: "Remove a run's worktree; diff still shows its changes"}
	takeRun(cmd)
	others := cmd.Flags().Bool("others", false, "keep this attempt, and discard the other attempts at its goal")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
		id, err := chosenRun(cmd, args)
		if err != nil {
			return err
		}
		discarded := make([]run.Summary, 1)
		if *others {
			discarded, err = a.supervisor.DiscardRivals(w, id)
		} else {
			discarded[0], err = a.supervisor.Discard(w, id)
		}
		if err != nil {
			return err
		}
		ids := []string{}
		for _, one := range discarded {
			if ids = append(ids, one.Run); !a.json {
				a.printf("Discarded the worktree of run %s.\n", one.Run)
			}
		}
		if a.json {
			return a.printJSON(map[string]any{"discarded": ids})
		}
		return nil
	})
	return cmd
}

func (a *app) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "runs", Short: "List the runs that need you, work, or have a worktree", Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
			cards, err := a.supervisor.Board(w)
			rows := [][]string{{"RUN", "STATUS", "CHANGE", "GOAL", "WORKTREE"}}
			for _, card := range cards {
				if one := card.Run; card.Group != supervisor.Finished || card.Worktree != "" {
					rows = append(rows, []string{one.Run, one.Caption(), linesOf(one), oneLine(card.Title, 50), card.Worktree})
				}
			}
			return a.printList(cards, rows, "No run is going, needs you or has a worktree.", err)
		}),
	}
}

// linesOf is empty until the run has ended by itself, which is when lines are counted.
func linesOf(one run.Summary) string {
	if one.Status == event.Running || one.Status == event.Interrupted {
		return ""
	}
	return fmt.Sprintf("+%d -%d", one.Lines.Added, one.Lines.Removed)
}
