// Package cli holds the subcommands. They read flags and print results; the work is done beneath them.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// Version is stamped in by the build.
var Version = "dev"

// The exit codes of the contract.
const (
	exitFailed    = 1
	exitUsage     = 2
	exitStopped   = 3
	exitCancelled = 130
	// exitBrokenPipe is what a shell reports of a program that SIGPIPE killed.
	exitBrokenPipe = 141
)

// exitError ends the program with a code of its own, and prints err unless that is nil. Any other error means wrong usage.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

// failure marks an error as a failure of the work itself.
func failure(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitFailed, err}
}

// app is what every subcommand shares.
type app struct {
	in       io.Reader
	out, err io.Writer
	dir      string
	json     bool
	// attended is set if a person is at the keyboard.
	attended bool
	// colour is set if what goes to err may be coloured.
	colour bool
	// supervisor is open while a command works.
	supervisor *supervisor.Supervisor
}

// Main runs the program and returns its exit code. openWindow is nil in the program that has no window.
func Main(args []string, openWindow func(dir string) error) int {
	settleIn()
	a := &app{in: os.Stdin, out: os.Stdout, err: os.Stderr, attended: isTerminal(os.Stdin), colour: wantsColour(os.Stderr)}
	return a.execute(args, openWindow)
}

func (a *app) execute(args []string, openWindow func(dir string) error) int {
	cobra.MousetrapHelpText = "" // a double click in Explorer opens the window
	root := a.rootCommand(openWindow)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.out)
	root.SetErr(a.err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	err := root.Execute()
	exit, ok := errors.AsType[exitError](err)
	if !ok && err != nil {
		exit = exitError{exitUsage, err}
	}
	if readerLeft(exit.err) {
		return exitBrokenPipe
	}
	if exit.err != nil {
		_, _ = fmt.Fprintln(a.err, "loopagent:", visible(exit.err.Error()))
	}
	return exit.code
}

func (a *app) rootCommand(openWindow func(dir string) error) *cobra.Command {
	root := &cobra.Command{
		Use:           "loopagent [DIR]",
		Short:         "A coding agent whose work is verified, survives a crash and can be undone",
		Version:       Version,
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SuggestionsMinimumDistance = 2
	root.RunE = func(cmd *cobra.Command, args []string) error {
		dir := ""
		if cmd.Flags().Changed("dir") {
			dir = a.dir
		}
		if len(args) > 0 {
			dir = args[0]
			if info, err := os.Stat(dir); err != nil || !info.IsDir() || len(args) > 1 {
				return notACommand(dir, root.SuggestionsFor(dir))
			}
		}
		switch {
		case openWindow != nil:
			return failure(openWindow(dir))
		case dir != "":
			return errors.New("this program has no window; open the folder with `loopagent`, or give a command")
		default:
			return cmd.Help()
		}
	}
	root.PersistentFlags().StringVar(&a.dir, "dir", ".", "the workspace")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	root.AddCommand(
		a.runCommand(), a.resumeCommand(), a.undoCommand(), a.redoCommand(), a.historyCommand(),
		a.chatCommand(), a.acpCommand(), a.adoptCommand(), a.reportCommand(), a.diffCommand(),
		a.landCommand(), a.mergeCommand(), a.discardCommand(), a.runsCommand(), a.loopsCommand(),
		a.exploreCommand(), a.policyCommand(), a.trustCommand(), a.auditCommand(), a.modelsCommand(),
		a.skillsCommand(), a.mcpCommand(),
		a.doctorCommand(),
	)
	return root
}

func notACommand(word string, near []string) error {
	if len(near) > 0 {
		return fmt.Errorf("%q is neither a command nor a folder; did you mean `%s`?", word, near[0])
	}
	return fmt.Errorf("%q is neither a command nor a folder; see `loopagent --help`", word)
}

// inWorkspace adapts a function to a command: it opens the data folder and the workspace, and closes them after.
func (a *app) inWorkspace(work func(cmd *cobra.Command, w *host.Workspace, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := supervisor.Open()
		if err != nil {
			return err
		}
		defer func() { _ = s.Close() }()
		a.supervisor = s
		w, err := s.OpenWorkspace(a.dir)
		if err != nil {
			return err
		}
		if err := loadMCPConfig(cmd, w); err != nil {
			return err
		}
		err = work(cmd, w, args)
		if damage := s.Home.Config.Damage(); damage != nil && err == nil {
			a.note("the saved settings were left out: " + damage.Error())
		}
		return err
	}
}

// printJSON writes one value on one line.
func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return failure(encoder.Encode(value))
}

// printf writes for a person, with control characters made visible.
func (a *app) printf(format string, args ...any) {
	_, _ = io.WriteString(a.out, visible(fmt.Sprintf(format, args...)))
}

// printTable writes rows in aligned columns, each cell on one line.
func (a *app) printTable(rows [][]string) error {
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell, 100)
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return failure(table.Flush())
}

// printList prints a value for scripts, or for people its rows beneath their heading.
func (a *app) printList(value any, rows [][]string, ifEmpty string, err error) error {
	switch {
	case err != nil:
		return failure(err)
	case a.json:
		return a.printJSON(value)
	case len(rows) == 1:
		a.printf("%s\n", ifEmpty)
		return nil
	default:
		return a.printTable(rows)
	}
}
