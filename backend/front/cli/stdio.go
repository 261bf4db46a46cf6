package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// glance is how often the program looks whether it has the terminal, while it needs to know.
const glance = 100 * time.Millisecond

// endingSignals cancel a run. A hangup does not if it is ignored, as by nohup.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// typed reads a terminal only while the program is in its foreground.
type typed struct{ io.Reader }

func (t typed) Read(into []byte) (int, error) {
	if file, ok := t.Reader.(*os.File); ok {
		awaitLine(file)
	}
	return t.Reader.Read(into)
}

// awaitForeground keeps the program from changing a terminal that another job has.
func awaitForeground(stream any) {
	for inBackground(stream) {
		time.Sleep(glance)
	}
}

// warn writes to standard error, which keeps it out of what a script reads.
func (a *app) warn(text string) {
	_, _ = fmt.Fprintln(a.err, "loopagent: warning:", visible(text))
}

// warnOfInput tells of input that will not be read, and reports whether there is any. The input is left for whoever
// comes next, such as a `while read` loop.
func (a *app) warnOfInput() bool {
	file, ok := a.in.(*os.File)
	if !ok || isTerminal(file) || !holdsInput(file) {
		return false
	}
	a.warn("standard input holds text that the model is not given. To give it, pipe it in with the goal, " +
		"and use - as the goal. To silence this, add </dev/null.")
	return true
}

// readerLeft reports whether an error only says that nobody reads the output any more, as after `| head`.
func readerLeft(err error) bool {
	failed, ok := errors.AsType[*os.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE)
}
