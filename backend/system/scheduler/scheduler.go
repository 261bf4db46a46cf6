// Package scheduler has the system call a command every minute: systemd, launchd or the Task Scheduler.
package scheduler

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
)

// Entry is what one system needs to be told.
type Entry struct {
	// Name is that of the system's scheduler.
	Name  string
	files []file
	// stop is run before the files are written or removed, and start after they are written.
	start, stop [][]string
}

type file struct {
	path string
	data []byte
}

// Place says where an entry lies.
type Place struct {
	// System is as runtime.GOOS names it.
	System string
	// Home is the person's folder, Config theirs for settings, and Data the program's.
	Home, Config, Data string
	User               int
}

// For returns the entry that calls a command.
func For(place Place, command []string) Entry {
	switch place.System {
	case "darwin":
		return launchd(place, command)
	case "windows":
		return taskScheduler(place, command)
	default:
		return systemd(place, command)
	}
}

// Installed reports whether the entry's files are there.
func (e Entry) Installed() bool { return folder.Exists(e.files[0].path) }

// Install replaces any earlier entry. If the system does not take it, nothing is left.
func (e Entry) Install(ctx context.Context) error {
	if e.Installed() {
		_ = run(ctx, e.stop) // the system may not know it
	}
	var err error
	for _, one := range e.files {
		if err = os.MkdirAll(filepath.Dir(one.path), 0o755); err == nil {
			err = atomicfile.Write(one.path, one.data, 0o644)
		}
		if err != nil {
			break
		}
	}
	if err == nil {
		err = run(ctx, e.start)
	}
	if err != nil {
		return errors.Join(phrase.Errorf("scheduler.refused", "%s did not take the entry: %w", e.Name, err), e.Uninstall(ctx))
	}
	return nil
}

// Uninstall removes the entry, if there is one.
func (e Entry) Uninstall(ctx context.Context) (err error) {
	_ = run(ctx, e.stop) // the system may not know it
	for _, one := range e.files {
		if failure := os.Remove(one.path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func run(ctx context.Context, commands [][]string) error {
	for _, argv := range commands {
		if output, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return errors.New(strings.TrimSpace(string(output) + " (" + err.Error() + ")"))
		}
	}
	return nil
}
