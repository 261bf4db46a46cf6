package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"loopagent/backend/front/acp"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func (a *app) acpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "acp [flags]", Short: "Serve an editor, by the Agent Client Protocol on standard input and output", Args: cobra.NoArgs,
	}
	flags := addRunFlags(cmd)
	flags.addModes()
	_ = cmd.Flags().MarkHidden("continue")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := flags.options(true)
		if err != nil {
			return err
		}
		if flags.continued {
			return errors.New("--continue is not for `acp`; the editor loads conversations")
		}
		s, err := supervisor.Open()
		if err != nil {
			return err
		}
		defer func() { _ = s.Close() }()
		if a.attended {
			a.note("this command is for an editor to start; on a terminal, use `loopagent chat`")
		}
		interrupted, stop := interruptible()
		defer stop()
		prepare := func(w *host.Workspace) error { return loadMCPConfig(cmd, w) }
		acp.Serve(interrupted, s, acp.Setup{Version: Version, Dir: a.dir, Options: options, Prepare: prepare}, a.in, a.out)
		return nil
	}
	return cmd
}
