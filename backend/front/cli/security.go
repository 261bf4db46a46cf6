package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/policy"
)

// group makes a command that only holds others. Unlike cobra's own, it fails on a word that is none of them.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("`%s` has no command %q; see `%s --help`", name, args[0], cmd.CommandPath())
		}
		return cmd.Help()
	}}
	cmd.AddCommand(commands...)
	return cmd
}

func (a *app) policyCommand() *cobra.Command {
	check := &cobra.Command{Use: "check [--approve MODE] -- COMMAND", Short: "Say how a command would be judged, and run nothing"}
	approve := check.Flags().String("approve", string(policy.ModeAsk), "ask, edits, auto or all")
	complete(check, "approve", "ask", "edits", "auto", "all")
	check.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, args []string) error {
		mode, err := policy.ParseMode(*approve)
		if err != nil {
			return err
		}
		verdict, err := w.Main.Judge(mode, commandLine(args))
		if err != nil {
			return err
		}
		notices, _ := w.Main.Examine()
		for _, notice := range notices {
			cmd.PrintErrln("Warning:", notice.Text)
		}
		if a.json {
			return a.printJSON(verdict)
		}
		a.printf("%s: %s\n", verdict.Decision, verdict.Rule)
		return nil
	})
	return group("policy", "Ask the gate", check, a.acceptCommand())
}

func (a *app) acceptCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "accept", Short: "Let the workspace's settings count as a run left them", Args: cobra.NoArgs}
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
		changes := append([]string{}, w.Main.Project.Read().Ignored...)
		if err := a.supervisor.AcceptSettings(w); err != nil {
			return err
		}
		return a.report(map[string]any{"accepted": changes}, "Accepted: %s.",
			cmp.Or(strings.Join(changes, "; "), "nothing was held back"))
	})
	return cmd
}

// commandLine takes one argument as a command line, and several as its words.
func commandLine(args []string) string {
	for i, arg := range args {
		if len(args) > 1 && strings.ContainsAny(arg, " \t\n'") {
			args[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(args, " ")
}

func (a *app) trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "trust", Short: "Let the workspace's own settings loosen rules and offer servers", Args: cobra.NoArgs,
	}
	revoke := cmd.Flags().Bool("revoke", false, "trust it no longer")
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
		if err := a.supervisor.Trust(w, !*revoke); err != nil {
			return err
		}
		if a.json {
			return a.printJSON(map[string]any{"workspace": w.Root, "trusted": !*revoke})
		}
		a.printf("%s is %s.\n", w.Root, map[bool]string{false: "trusted", true: "not trusted"}[*revoke])
		return nil
	})
	return cmd
}

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit", Short: "List file operations, commands, model calls and MCP calls, newest first",
		Args: cobra.NoArgs,
	}
	var filter journal.Filter
	cmd.Flags().StringVar(&filter.Kind, "kind", "", "only file, command, model or mcp")
	cmd.Flags().StringVar(&filter.Decision, "decision", "", "only allow, ask, deny, approved, refused or user")
	cmd.Flags().StringVar(&filter.Text, "search", "", "only entries that hold this text")
	cmd.Flags().IntVar(&filter.Limit, "limit", 0, "the most entries")
	everywhere := cmd.Flags().Bool("all", false, "of every workspace")
	asCSV := cmd.Flags().Bool("csv", false, "print CSV")
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
		if !*everywhere {
			filter.Workspace = w.Root
		}
		entries, err := w.Home.Journal.Audit(filter)
		switch {
		case err != nil:
			return failure(err)
		case a.json:
			return a.printJSON(entries)
		case *asCSV:
			return failure(journal.WriteCSV(a.out, entries))
		}
		rows := [][]string{{"AT", "KIND", "DECISION", "ACTION", "TARGET"}}
		for _, entry := range entries {
			rows = append(rows, []string{entry.At, entry.Kind, string(entry.Decision), entry.Action, entry.Target})
		}
		return a.printTable(rows)
	})
	return cmd
}
