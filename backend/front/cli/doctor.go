package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func (a *app) doctorCommand() *cobra.Command {
	return a.simple("doctor", "Check the settings, sandbox, keyring, models and MCP servers", func(cmd *cobra.Command, w *host.Workspace, _ []string) error {
		var findings []supervisor.Finding
		a.supervisor.Examine(cmd.Context(), w, func(finding supervisor.Finding) {
			findings = append(findings, finding)
			if !a.json {
				a.printf("%-8s %s: %s\n", finding.Grade, finding.Area, finding.Detail)
			}
		})
		if a.json {
			if err := a.printJSON(findings); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(findings, func(finding supervisor.Finding) bool { return finding.Grade == supervisor.Problem }) {
			return exitError{code: exitFailed}
		}
		return nil
	})
}
