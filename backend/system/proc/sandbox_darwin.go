package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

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

// startConfined passes paths as parameters, so that no name can change the profile.
func startConfined(cmd *exec.Cmd, writable []string, offline bool) error {
	profile := `(version 1) (allow default) (deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|dtracehelper|fd/[0-9]+)$") (regex #"^/private/var/folders/[^/]+/[^/]+/[CT]/"))`
	args := []string{sandboxExec}
	for i, path := range writable {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			args = append(args, "-D", fmt.Sprintf("W%d=%s", i, resolved))
			profile += fmt.Sprintf("\n(allow file-write* (subpath (param \"W%d\")))", i)
		}
	}
	if offline {
		profile += "\n(deny network-outbound (remote ip)) (deny network-bind (local ip))"
	}
	cmd.Args = append(append(args, "-p", profile, cmd.Path), cmd.Args[1:]...)
	cmd.Path = sandboxExec
	return cmd.Start()
}

// environmentOf returns a process's arguments and environment, each ended by a NUL.
func environmentOf(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}
