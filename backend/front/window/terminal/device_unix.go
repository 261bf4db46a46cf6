//go:build !windows

package terminal

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

type unixDevice struct {
	*os.File
	cmd *exec.Cmd
}

func startDevice(cmd *exec.Cmd, cols, rows int) (device, error) {
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	if err != nil {
		return nil, err
	}
	// The file that pty returns blocks, so closing it would not end a read. A non-blocking copy does.
	defer func() { _ = master.Close() }()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	return unixDevice{os.NewFile(uintptr(fd), "terminal"), cmd}, nil
}

func (d unixDevice) resize(cols, rows int) error {
	raw, err := d.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) {
		err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
	return errors.Join(controlErr, err)
}

func (d unixDevice) wait() int {
	_ = d.cmd.Wait()
	return d.cmd.ProcessState.ExitCode()
}

func (d unixDevice) kill() { _ = syscall.Kill(-d.cmd.Process.Pid, syscall.SIGKILL) }
