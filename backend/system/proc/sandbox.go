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
	// MovesTree opens the rest of a repository of which the checkout is a subfolder. Where git cannot write a file,
	// it still changes the branch, and reports success.
	MovesTree bool
	// Original, if not empty, is the folder that Copy was made from, which holds the checkout. Its files can be neither
	// written nor read, so that whatever still points there fails and does not try the wrong code.
	Original, Copy string
	// Unreadable holds files and folders whose content the process cannot read.
	Unreadable []string
	Offline    bool
	// Visits holds the folders that the command changes to, from which the paths in its errors may start.
	Visits []string
}

// walls is a sandbox as it stands round one process. Its paths are resolved.
type walls struct {
	writable, unreadable []string
	// readable holds the exceptions to unreadable.
	readable         []string
	offline, guarded bool
	dirs             []string
	git              gitGuard
	// above, if not empty, is the top of the repository of which the checkout is a subfolder.
	above string
	// scratch, if not empty, is a temporary folder of the process's own.
	scratch string
}

// confine starts a process in a sandbox.
func confine(cmd *exec.Cmd, sandbox Sandbox) (*walls, error) {
	w := &walls{offline: sandbox.Offline, guarded: len(sandbox.Unreadable) > 0, dirs: append([]string{cmd.Dir}, sandbox.Visits...)}
	tools := toolchains{env: cmd.Env, line: strings.Join(cmd.Args, " "), dir: cmd.Dir}
	temporary := []string{resolved("/tmp")}
	if folder := lookup(cmd.Env, "TMPDIR"); filepath.IsAbs(folder) {
		temporary = append(temporary, resolved(folder))
	}
	w.writable = append(tools.caches(), temporary...)
	cmd.Env = append(cmd.Env, tools.variables()...)
	unreadable := sandbox.Unreadable
	if sandbox.Original != "" {
		unreadable, w.readable = append(slices.Clone(unreadable), sandbox.Original), []string{sandbox.Copy}
		if repo, ok := repositoryOf(sandbox.Copy); ok {
			w.readable = append(w.readable, repo.common)
		}
	}
	for _, path := range unreadable {
		// To close a file in a temporary folder, Landlock would have to close every new one there.
		if _, err := os.Stat(path); err == nil && !withinAny(temporary, resolved(path)) {
			w.unreadable = append(w.unreadable, resolved(path))
		}
	}
	checkout, closed := resolved(sandbox.Checkout), []string{sandbox.Original}
	if sandbox.ReadOnly && sandbox.Checkout != "" {
		closed = append(closed, checkout)
	}
	if err := w.close(cmd, closed); err != nil {
		return nil, err
	}
	if sandbox.Checkout != "" && !sandbox.ReadOnly {
		records, tops := gitFolders(checkout, sandbox.RunsGit)
		if sandbox.Original != "" {
			records, tops = apartFolders(checkout)
		}
		w.writable, w.git = slices.Concat(w.writable, []string{checkout}, records, tops), guardGit(tops)
		w.above = folderAbove(checkout, lookup(cmd.Env, "HOME"))
		if sandbox.MovesTree && sandbox.Original == "" && w.above != "" {
			w.writable = append(w.writable, w.above)
		}
	}
	err := startConfined(cmd, w)
	if err != nil {
		w.remove()
	}
	return w, err
}

// close takes some folders out of what can be written. If one lies in a temporary one, the process gets another.
func (w *walls) close(cmd *exec.Cmd, closed []string) error {
	holdsClosed := func(folder string) bool {
		return slices.ContainsFunc(closed, func(path string) bool { return path != "" && within(folder, path) })
	}
	if !slices.ContainsFunc(w.writable, holdsClosed) {
		return nil
	}
	scratch, err := os.MkdirTemp("", "loopagent-")
	if err != nil {
		return err
	}
	w.writable = slices.DeleteFunc(w.writable, holdsClosed)
	w.writable, w.scratch = append(w.writable, resolved(scratch)), scratch
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	return nil
}

func (w *walls) remove() {
	if w.scratch != "" {
		_ = os.RemoveAll(w.scratch)
	}
}
