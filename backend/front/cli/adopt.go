package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"loopagent/backend/supervisor/host"
)

func (a *app) adoptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adopt [OLD]",
		Short: "Give a renamed or moved project its history back",
		Long: "Give a renamed or moved project its history back. OLD is the path that it had.\n" +
			"Without it, the folders that have a history and are gone are listed.",
		Args: cobra.MaximumNArgs(1),
	}
	trust := cmd.Flags().Bool("trust", false, "also take over its trust, its approvals and its running loops")
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, args []string) error {
		if len(args) == 0 {
			return a.listFormer(w)
		}
		former, err := a.supervisor.Adopt(w, args[0], *trust)
		if err != nil {
			return err
		}
		left := ""
		if former.Trusted && !*trust {
			left = "\nIts trust and approvals were left behind. To take them too, give the same command with --trust."
		}
		return a.report(former, "%s has the history of %s. Runs: %d.%s", w.Root, former.Path, former.Runs, left)
	})
	return cmd
}

func (a *app) listFormer(w *host.Workspace) error {
	all, err := a.supervisor.FormerFolders(w)
	if err != nil {
		return failure(err)
	}
	if a.json || len(all) == 0 {
		return a.report(all, "No folder that has a history is gone.")
	}
	table := [][]string{{"RUNS", "FILES", "GONE FOLDER"}}
	for _, former := range all {
		files := map[bool]string{true: "match", false: "differ"}[former.Fits]
		table = append(table, []string{strconv.Itoa(former.Runs), files, former.Path})
	}
	if err := a.printTable(table); err != nil {
		return err
	}
	a.printf("To give this folder the history of one: loopagent adopt OLD\n")
	return nil
}
