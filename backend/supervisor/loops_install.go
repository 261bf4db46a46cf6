package supervisor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/scheduler"
)

// Scheduler returns the entry by which the system calls `loops tick` for this data folder.
func (s *Supervisor) Scheduler() (scheduler.Entry, error) {
	program, errProgram := os.Executable()
	home, errHome := os.UserHomeDir()
	config, errConfig := os.UserConfigDir()
	// The program with a window opens no console on Windows, and an AppImage's own files go when it ends.
	if windowed := filepath.Join(filepath.Dir(program), "loopagent.exe"); folder.Exists(windowed) {
		program = windowed
	}
	place := scheduler.Place{System: runtime.GOOS, Home: home, Config: config, Data: s.Home.Dir, User: os.Getuid()}
	command := []string{cmp.Or(os.Getenv("APPIMAGE"), program), "loops", "tick", "--scheduled", s.Home.Dir}
	return scheduler.For(place, command), cmp.Or(errProgram, errHome, errConfig)
}

// Schedule has the system fire the loops while no window is open, or stop doing so. It returns the scheduler's name.
func (s *Supervisor) Schedule(ctx context.Context, wanted bool) (name string, err error) {
	entry, err := s.Scheduler()
	switch err = cmp.Or(s.MayRuleLoops(), err); {
	case err != nil:
		return entry.Name, err
	case !wanted:
		return entry.Name, s.did(entry.Uninstall(ctx), deed{Loops, event.KindAgent, "uninstall loops", entry.Name})
	}
	if err = entry.Install(ctx); err != nil {
		err = phrase.Errorf("loop.noScheduler",
			"%w. In its place, keep `loopagent loops serve` running, or have cron call `loopagent loops tick` every minute", err)
	}
	return entry.Name, s.did(err, deed{Loops, event.KindAgent, "install loops", entry.Name})
}
