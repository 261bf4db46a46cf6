package cli

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func (a *app) fireLoopCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "run NAME", Short: "Fire a loop now", Args: cobra.ExactArgs(1)}
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, args []string) error {
		show := a.watch()
		ended, err := a.driveAll(func(_ string, update supervisor.Update) { show(update) }, func(context.Context) ([]run.Summary, error) {
			started, err := a.supervisor.FireLoop(w, args[0])
			if started == "" {
				return nil, err
			}
			return []run.Summary{{Run: started}}, err
		})
		if err != nil {
			return err
		}
		if len(ended) > 0 {
			if now, err := a.supervisor.Find(w, ended[0].Run); err == nil && !now.Fate.Why.IsZero() {
				a.note(now.Fate.Why.Text)
			}
			return exitFor(ended[0].Status)
		}
		return a.reportSkip(w, args[0])
	})
	return cmd
}

func (a *app) reportSkip(w *host.Workspace, name string) error {
	l, err := a.supervisor.FindLoop(w, name)
	if err != nil {
		return failure(err)
	}
	log, err := a.supervisor.LoopLog(l, 1)
	switch {
	case err != nil || len(log) == 0:
		return failure(err)
	case log[0].Failed:
		return failure(errors.New(log[0].Reason))
	default:
		return a.report(log[0], "Skipped. %s", log[0].Reason)
	}
}

func (a *app) tickCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tick", Short: "Fire the loops that are due, in every workspace unless --dir names one, and wait for them", Args: cobra.NoArgs,
	}
	scheduled := cmd.Flags().String("scheduled", "", "the data folder, as the system's scheduler gives it")
	_ = cmd.Flags().MarkHidden("scheduled")
	tick := a.unwatched(func(ctx context.Context, workspace string) error {
		var stillness time.Duration
		if loops, _ := a.supervisor.Home.Journal.Loops(""); *scheduled != "" && len(loops) > 0 {
			a.supervisor.Home.LoadLoginEnvironment(ctx)
			stillness = supervisor.Stillness
		}
		for {
			if err := a.supervisor.Tick(ctx, workspace, stillness); err != nil {
				a.note(err.Error())
			}
			if *scheduled == "" {
				a.supervisor.AwaitAll(ctx)
				return nil
			}
			// The scheduler starts no second one meanwhile, and a long run must not hold the other loops up.
			minute, cancel := context.WithTimeout(ctx, time.Minute)
			idle := a.supervisor.AwaitAll(minute)
			if cancel(); idle || ctx.Err() != nil {
				return nil
			}
		}
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *scheduled != "" {
			_ = os.Setenv("LOOPAGENT_HOME", *scheduled)
		}
		return tick(cmd, args)
	}
	return cmd
}

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Keep firing the loops as they fall due, until stopped", Args: cobra.NoArgs,
		RunE: a.unwatched(func(ctx context.Context, workspace string) error {
			a.supervisor.ServeLoops(ctx, workspace, func(err error) { a.note(err.Error()) })
			return nil
		}),
	}
}

// unwatched adapts a function that fires loops. It prints each notification as a line. A signal pauses the runs, and
// the next tick goes on with them.
func (a *app) unwatched(work func(ctx context.Context, workspace string) error) func(*cobra.Command, []string) error {
	return a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, _ []string) error {
		if err := a.supervisor.MayRuleLoops(); err != nil {
			return err
		}
		ctx, stop := interruptible()
		updates := a.supervisor.Subscribe()
		var printing sync.WaitGroup
		printing.Go(func() {
			for news, err := updates.Next(ctx); err == nil; news, err = updates.Next(ctx) {
				a.printNews(news)
			}
		})
		defer func() {
			stop()
			printing.Wait()
			a.printNews(updates.Close())
		}()
		if cmd.Flags().Changed("dir") {
			return work(ctx, w.Root)
		}
		return work(ctx, "")
	})
}

func (a *app) printNews(news []supervisor.Update) {
	for _, update := range news {
		switch {
		case a.json && update.Event != nil:
			a.watch()(update)
		case update.Notification != nil && a.json:
			a.note(update.Notification.Title.Text + ": " + update.Notification.Body.Text)
		case update.Notification != nil:
			a.printf("%s %s: %s\n", time.Now().Format(time.DateTime), update.Notification.Title, update.Notification.Body)
		case update.Event != nil && update.Summary.Loop != "":
			if _, starts := update.Event.Body.(event.RunStarted); starts {
				a.printf("%s Run %s in %s: %s\n", time.Now().Format(time.DateTime), update.Event.Run, update.Workspace, oneLine(update.Summary.Goal, 80))
			}
		}
	}
}

func (a *app) scheduleCommand(name, short string, wanted bool) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: a.inWorkspace(func(cmd *cobra.Command, _ *host.Workspace, _ []string) error {
			scheduler, err := a.supervisor.Schedule(cmd.Context(), wanted)
			if err != nil {
				return failure(err)
			}
			text := "From now on %s fires the loops. It sees the keys that are saved with a model or set in your login shell."
			if !wanted {
				text = "From now on %s fires no loop."
			}
			return a.report(map[string]any{"scheduler": scheduler, "installed": wanted}, text, scheduler)
		}),
	}
}
