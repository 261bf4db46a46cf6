package cli

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor/host"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run [flags] GOAL",
		Short:   "Pursue a goal, with no window",
		Long:    "Pursue a goal, with no window. A goal of - is read from standard input.\nOn a terminal, a line that you type steers the run, and /pause pauses it.",
		Example: `  loopagent run --check auto --approve edits "make the failing test pass"`,
	}
	flags := addRunFlags(cmd)
	planFirst := cmd.Flags().Bool("plan", false, "only read, and end in a plan; resume approves it")
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, args []string) error {
		goal := strings.Join(args, " ")
		if goal == "-" {
			text, err := io.ReadAll(io.LimitReader(a.in, engine.MaxMessage+1))
			if err != nil {
				return err
			}
			goal = string(text)
		}
		request, err := flags.request(w, goal)
		if err != nil {
			return err
		}
		request.Settings.Plan = *planFirst
		return a.drive(a.watch(w), func(front engine.Frontend) (*engine.Runner, error) { return w.Engine.Start(request, front) })
	})
	return cmd
}

// request turns the flags into the request for a new run.
func (f *runFlags) request(w *host.Workspace, goal string) (engine.Request, error) {
	request := engine.Request{Message: engine.Message{Text: goal}, Settings: w.DefaultSettings()}
	if f.continued {
		latest, err := w.Home.Journal.FindRun(w.Files.Root(), "")
		if err != nil && !errors.Is(err, journal.ErrNoRun) {
			return request, err
		}
		request.Conversation = latest.Conversation
	}
	return request, f.apply(w, &request.Settings)
}

func (a *app) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [flags] (RUN | --last)",
		Short: "Go on with a run that was paused, stopped, killed or left for review",
		Long:  "Go on with a run that was paused, stopped, killed or left for review.\nIt keeps its settings unless a flag changes them, and its budgets count afresh.",
	}
	takeRun(cmd)
	flags := addRunFlags(cmd)
	answer := cmd.Flags().String("answer", "", "the answer to the question that the run waits on")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
		id, err := chosenRun(cmd, args)
		if err != nil {
			return err
		}
		request := engine.Resumption{Run: id, Answer: *answer, Adjust: func(settings *event.Settings) error { return flags.apply(w, settings) }}
		return a.drive(a.watch(w), func(front engine.Frontend) (*engine.Runner, error) { return w.Engine.Resume(request, front) })
	})
	return cmd
}

// watch returns the frontend that prints a run: JSON Lines for scripts, or progress for people.
func (a *app) watch(w *host.Workspace) engine.Frontend {
	if !a.json {
		p := &progress{out: a.out, colour: isTerminal(a.out) && os.Getenv("NO_COLOR") == "", mask: w.Home.Secrets.Mask}
		return engine.Frontend{Event: p.event, Delta: p.delta}
	}
	return engine.Frontend{Event: func(e event.Event) {
		if _, isPrompt := e.Body.(event.PromptSet); !isPrompt {
			_ = a.printJSON(e)
		}
	}}
}

// drive opens a run and sees it to its end, with Ctrl+C and the keyboard attached. Its error carries the exit code.
func (a *app) drive(front engine.Frontend, open func(engine.Frontend) (*engine.Runner, error)) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	keys := newKeyboard(a)
	if show := front.Event; a.attended {
		front.Attended, front.Event = true, func(e event.Event) {
			show(e)
			keys.observe(e)
		}
	}
	runner, err := open(front)
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		select {
		case <-signals:
			runner.Cancel()
		case <-ended:
		}
	}()
	if a.attended {
		go keys.serve(runner)
	}
	return exitFor(runner.Run().Status)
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
