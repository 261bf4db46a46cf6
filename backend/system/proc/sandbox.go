package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Sandbox confines a process's writes to a checkout with its git records, the temporary folders and the package
// caches. Where SandboxName is empty it has no effect.
type Sandbox struct {
	Checkout string
	// ReadOnly closes the checkout and git's folders too.
	ReadOnly bool
	// RunsGit opens the top of a git folder that lies outside the checkout, where git locks its index.
	RunsGit bool
	// Unreadable holds files and folders whose content the process cannot read.
	Unreadable []string
	Offline    bool
	// Visits holds the folders that the command changes to, from which the paths in its errors may start.
	Visits []string
}

// walls is a sandbox as it stands round one process. Its paths are resolved.
type walls struct {
	writable, unreadable []string
	offline              bool
	dirs                 []string
	git                  gitGuard
	// scratch, if not empty, is a temporary folder of the process's own.
	scratch string
}

// confine starts a process in a sandbox.
func confine(cmd *exec.Cmd, sandbox Sandbox) (*walls, error) {
	w := &walls{offline: sandbox.Offline, dirs: append([]string{cmd.Dir}, sandbox.Visits...)}
	tools := toolchains{env: cmd.Env, line: strings.Join(cmd.Args, " "), dir: cmd.Dir}
	temporary := []string{resolved("/tmp")}
	if folder := lookup(cmd.Env, "TMPDIR"); filepath.IsAbs(folder) {
		temporary = append(temporary, resolved(folder))
	}
	w.writable = append(tools.caches(), temporary...)
	cmd.Env = append(cmd.Env, tools.variables()...)
	for _, path := range sandbox.Unreadable {
		// To close a file in a temporary folder, Landlock would have to close every new one there.
		if _, err := os.Stat(path); err == nil && !withinAny(temporary, resolved(path)) {
			w.unreadable = append(w.unreadable, resolved(path))
		}
	}
	switch checkout := resolved(sandbox.Checkout); {
	case sandbox.Checkout == "":
	case !sandbox.ReadOnly:
		records, tops := gitFolders(checkout, sandbox.RunsGit)
		w.writable, w.git = slices.Concat(w.writable, []string{checkout}, records, tops), guardGit(tops)
	case withinAny(w.writable, checkout):
		scratch, err := os.MkdirTemp("", "loopagent-")
		if err != nil {
			return nil, err
		}
		w.writable = slices.DeleteFunc(w.writable, func(folder string) bool { return within(folder, checkout) })
		w.writable, w.scratch = append(w.writable, resolved(scratch)), scratch
		cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	}
	err := startConfined(cmd, w)
	if err != nil {
		w.remove()
	}
	return w, err
}

func (w *walls) remove() {
	if w.scratch != "" {
		_ = os.RemoveAll(w.scratch)
	}
}
