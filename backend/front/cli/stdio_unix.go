//go:build unix

package cli

import (
	"errors"
	"os"
	"os/signal"
	"os/user"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// settleIn readies the program for pipes, the background and an empty environment.
func settleIn() {
	// A write to a closed pipe then fails, and kills no work half way. Commands would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// With `stty tostop`, writing from the background would stop the program. `bg` sends SIGCONT.
	goOnWriting := func() {
		if inBackground(os.Stdout) || inBackground(os.Stderr) {
			signal.Ignore(syscall.SIGTTOU)
		}
	}
	goOnWriting()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	go func() {
		for range continued {
			goOnWriting()
		}
	}()

	if os.Getenv("HOME") == "" {
		if person, err := user.Current(); err == nil {
			_ = os.Setenv("HOME", person.HomeDir)
		}
	}
	if _, set := os.LookupEnv("PATH"); !set {
		_ = os.Setenv("PATH", "/usr/local/bin:/usr/bin:/bin")
	}
}

// inBackground reports whether a stream is the program's terminal, and another job has it.
func inBackground(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return err == nil && group != 0 && group != syscall.Getpgrp()
}

// suspend stops the job, as Ctrl+Z does on a terminal that is not raw. With no shell to continue it, the system ignores that.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(5 * glance):
	}
}

// awaitLine returns once reading would neither block nor stop the program: a line is there, and so is the foreground.
// It waits in select, since a read that is under way when the job goes to the background stops it.
func awaitLine(file *os.File) {
	for fd := int(file.Fd()); ; {
		var ready unix.FdSet
		ready.Set(fd)
		_, err := unix.Select(fd+1, &ready, nil, nil, nil)
		if !errors.Is(err, syscall.EINTR) && !inBackground(file) {
			return
		}
		time.Sleep(glance)
	}
}

// holdsInput reports whether a pipe or a file has bytes to be read. It takes none, and never waits.
func holdsInput(file *os.File) bool {
	var fionread uint = 0x4004667f
	if runtime.GOOS == "linux" {
		fionread = 0x541b
	}
	count, err := unix.IoctlGetInt(int(file.Fd()), fionread)
	return err == nil && count > 0
}
