package proc

import (
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// SandboxName names the system's sandbox, or is empty if it has none.
func SandboxName() string {
	if _, err := os.Stat(sandboxExec); err != nil {
		return ""
	}
	return "sandbox-exec"
}

func startConfined(cmd *exec.Cmd, w *walls) error {
	cmd.Args = slices.Concat([]string{sandboxExec}, w.seatbelt(), []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = sandboxExec
	return cmd.Start()
}

// environmentOf returns a process's arguments and environment, each ended by a NUL.
func environmentOf(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}
