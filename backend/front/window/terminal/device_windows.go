package terminal

import (
	"context"
	"os/exec"

	"github.com/charmbracelet/x/xpty"
)

type conPTY struct {
	xpty.Pty
	cmd *exec.Cmd
}

func startDevice(cmd *exec.Cmd, cols, rows int) (device, error) {
	console, err := xpty.NewPty(cols, rows)
	if err != nil {
		return nil, err
	}
	if err := console.Start(cmd); err != nil {
		_ = console.Close()
		return nil, err
	}
	return conPTY{console, cmd}, nil
}

func (c conPTY) resize(cols, rows int) error { return c.Resize(cols, rows) }

func (c conPTY) wait() int {
	_ = xpty.WaitProcess(context.Background(), c.cmd)
	return c.cmd.ProcessState.ExitCode()
}

func (c conPTY) kill() { _ = c.cmd.Process.Kill() }
