//go:build unix

package proc

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// tree is a process group.
type tree int

// isolate gives the child a session of its own: one group to signal, and no /dev/tty to prompt on.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func adopt(pid int) tree { return tree(pid) }

func (t tree) alive() bool { return syscall.Kill(-int(t), 0) == nil }
func (t tree) terminate()  { _ = syscall.Kill(-int(t), syscall.SIGTERM) }
func (t tree) kill()       { killGroup(int(t)) }
func (t tree) release()    {}

func killGroup(group int) {
	if group > 1 && group != syscall.Getpgrp() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}

func groupOf(pid int) int {
	group, _ := syscall.Getpgid(pid)
	return group
}

const hasSessions = true

func sessionOf(pid int) int {
	session, _ := unix.Getsid(pid)
	return session
}

func exitStatus(state *os.ProcessState) int {
	if state == nil {
		return -1
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// killMarked kills each process whose mark holds part, with its group. It looks again, since a victim may have forked meanwhile.
func killMarked(part string) {
	for range 5 {
		pids, _ := process.Pids()
		found := false
		for _, pid := range pids {
			_, mark, ok := bytes.Cut(environmentOf(int(pid)), []byte(markName+"="))
			mark, _, _ = bytes.Cut(mark, []byte{0})
			if ok && int(pid) != os.Getpid() && bytes.Contains(mark, []byte(part)) {
				killGroup(groupOf(int(pid)))
				_ = syscall.Kill(int(pid), syscall.SIGKILL)
				found = true
			}
		}
		if !found {
			return
		}
	}
}
