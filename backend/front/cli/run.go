package cli

import (
	"context"
	"fmt"
	"io"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run [flags] GOAL",
		Short:   "Pursue a goal, with no window",
		Long:    "Pursue a goal, with no window. A goal of - is read from standard input.\nOn a terminal, a line that you type steers the run, /pause pauses it,\nand /skip skips the checks on the starting code.",
		Example: `  loopagent run --check auto --approve edits "make the failing test pass"`,
	}
	flags := addRunFlags(cmd)
	flags.addModes()
	worktree := cmd.Flags().Bool("worktree", false, "work in a copy of the workspace as it is now; land merges it")
	var attempts supervisor.Attempts
	cmd.Flags().IntVar(&attempts.Count, "attempts", 0, "make so many attempts, each in a worktree, and keep the best")
	cmd.Flags().StringArrayVar(&attempts.Models, "attempt-model", nil, "a saved model, which the attempts take in turn; repeatable")
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, args []string) error {
		goal, err := a.goal(args)
		if err != nil {
			return err
		}
		spec := supervisor.Spec{Message: engine.Message{Text: goal}, Continue: flags.continued, Worktree: *worktree}
		if spec.Options, err = flags.options(a.attended); err != nil {
			return err
		}
		for _, warning := range a.supervisor.Discontinuities(w, spec) {
			a.warn(warning.Text)
		}
		if !cmd.Flags().Changed("attempts") {
			attempts.Count = len(attempts.Models)
		}
		if attempts.Count > 0 || cmd.Flags().Changed("attempts") {
			return a.contest(w, spec, attempts)
		}
		return a.drive(a.watch(), func(context.Context) (run.Summary, error) { return a.supervisor.Start(w, spec) })
	})
	return cmd
}

func (a *app) goal(args []string) (string, error) {
	if goal := strings.Join(args, " "); goal != "-" {
		return goal, nil
	}
	text, err := io.ReadAll(io.LimitReader(a.in, control.MaxText+1))
	return string(text), err
}

func (a *app) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [flags] (RUN | --last)",
		Short: "Go on with a run that was paused, stopped, killed or left for review",
		Long:  "Go on with a run that was paused, stopped, killed or left for review.\nIt keeps its settings unless a flag changes them, and its budgets count afresh.",
	}
	takeRun(cmd)
	flags := addRunFlags(cmd)
	reject := cmd.Flags().Bool("reject-test-edits", false, "put back the tests under review, and send the model back to the code")
	cmd.MarkFlagsMutuallyExclusive("reject-test-edits", "allow-test-edits")
	accept := cmd.Flags().Bool("accept-findings", false, "take the work despite the reviewer; without it, findings go back to the model")
	answer := cmd.Flags().String("answer", "", "the answer to the question that the run waits on")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
		id, err := chosenRun(cmd, args)
		if err != nil {
			return err
		}
		request := supervisor.Resumption{Run: id, Answer: *answer, Reject: *reject, AcceptFindings: *accept}
		if request.Options, err = flags.options(a.attended); err != nil {
			return err
		}
		return a.drive(a.watch(), func(context.Context) (run.Summary, error) { return a.supervisor.Resume(w, request) })
	})
	return cmd
}

// watch returns what prints a run: JSON Lines for scripts, or progress for people.
func (a *app) watch() func(supervisor.Update) { return a.watchOn(a.out) }

func (a *app) watchOn(out io.Writer) func(supervisor.Update) {
	if !a.json {
		p := &progress{out: out, colour: wantsColour(a.out)}
		return p.show
	}
	return func(update supervisor.Update) {
		if update.Event == nil {
			return
		}
		if _, isPrompt := update.Event.Body.(event.PromptSet); !isPrompt {
			_ = a.printJSON(update.Event)
		}
	}
}

// drive opens a run and sees it to its end. Its error carries the exit code.
func (a *app) drive(show func(supervisor.Update), open func(context.Context) (run.Summary, error)) error {
	ended, err := a.driveAll(func(_ string, update supervisor.Update) { show(update) }, func(ctx context.Context) ([]run.Summary, error) {
		opened, err := open(ctx)
		return []run.Summary{opened}, err
	})
	if err != nil {
		return err
	}
	return exitFor(ended[0].Status)
}

// driveAll opens some runs and sees them to their ends, with Ctrl+C and the keyboard attached.
func (a *app) driveAll(show func(string, supervisor.Update), open func(context.Context) ([]run.Summary, error)) ([]run.Summary, error) {
	interrupted, stop := interruptible()
	defer stop()
	updates := a.supervisor.Subscribe()
	defer updates.Close()
	opened, err := open(interrupted)
	if err != nil {
		return nil, err
	}
	if !a.warnOfInput() {
		defer a.warnOfInput() // a slow writer may not have begun
	}
	keys := &keyboard{app: a}
	for _, one := range opened {
		keys.runs = append(keys.runs, one.Run)
	}
	defer context.AfterFunc(interrupted, a.supervisor.CancelAll)()
	if a.attended {
		go keys.serve()
	}
	ended, err := updates.FollowAll(context.Background(), keys.runs, func(id string, update supervisor.Update) {
		show(id, update)
		if a.attended && update.Event != nil {
			keys.observe(*update.Event)
		}
	})
	a.mentionJobs()
	for _, id := range keys.runs {
		a.supervisor.Await(id)
	}
	return ended, failure(err)
}

func (a *app) mentionJobs() {
	for _, job := range a.supervisor.Home.Procs.List() {
		if job.Kind == "job" || job.Kind == "command" {
			_, _ = fmt.Fprintf(a.err, "Note: %q is still running, and ends with this program. Start it in your own terminal to keep it.\n", job.Label)
		}
	}
}

func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), endingSignals()...)
}

func exitFor(status event.Status) error {
	switch status {
	case event.Verified, event.Done:
		return nil
	case event.Failed:
		return exitError{code: exitFailed}
	case event.Cancelled:
		return exitError{code: exitCancelled}
	default:
		return exitError{code: exitStopped}
	}
}
