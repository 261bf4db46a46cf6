//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// reaperScript keeps the last list of groups that it was sent. Its input ends when the program does, however it does.
// Each group leads a session, in which a terminal's shell has made more groups.
const reaperScript = `trap '' HUP INT TERM; groups=
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
[ -z "$groups" ] || : > "$1"
for group in $groups; do pkill -KILL -s "$group"; done`

// reaper is a shell that outlives a kill -9 of the program by a moment, and ends its children.
type reaper struct {
	notes string
	shell *exec.Cmd
	input io.WriteCloser
}

func (r *reaper) watch(groups []int) {
	if r.shell == nil {
		_ = os.MkdirAll(r.notes, 0o700)
		r.shell = &exec.Cmd{
			Path: "/bin/sh",
			Args: []string{"sh", "-c", reaperScript, "loopagent-reaper", deathNote(r.notes, os.Getpid())},
			Env:  []string{}, Dir: "/",
		}
		isolate(r.shell)
		if input, err := r.shell.StdinPipe(); err == nil && r.shell.Start() == nil {
			r.input = input
		}
	}
	if r.input != nil {
		_, _ = fmt.Fprintln(r.input, strings.Trim(fmt.Sprint(groups), "[]"))
	}
}

func (r *reaper) dismiss() {
	if r.input != nil {
		r.watch(nil)
		_ = r.input.Close()
		_ = r.shell.Wait()
		r.input = nil
	}
}
