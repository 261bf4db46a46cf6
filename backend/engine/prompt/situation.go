package prompt

import (
	"fmt"
	"strings"
	"time"

	"loopagent/backend/record/event"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
)

// Situation is what a model cannot guess. It changes from run to run, so it follows the goal and not the system prompt.
type Situation struct {
	Now      time.Time
	Files    *folder.Folder
	Settings event.Settings
	// Sandboxed is set if commands really run in a sandbox, and JobsLast if the program outlives the run.
	Sandboxed, Offline, JobsLast bool
	// Unattended is set if nobody can answer until the run has ended, and Apart if it works in a worktree.
	Unattended, Apart bool
}

func (s Situation) String() string {
	return fmt.Sprintf("%s Today is %s. %s\n%s", s.Place(), s.Now.Format("Monday 2006-01-02"), s.gitState(), s.Limits())
}

// Place says where the run works.
func (s Situation) Place() string {
	return "Workspace: " + s.Files.Root() + " (commands start there; give paths relative to it)."
}

// Limits says what commands can do, and what the person is asked.
func (s Situation) Limits() string {
	sandbox := "There is no sandbox."
	if s.Sandboxed {
		network := "on"
		if s.Offline {
			network = "off"
		}
		sandbox = "Commands run in a sandbox: they write only in the workspace, temporary folders and package caches, " +
			"and the network is " + network + "."
	}
	if s.Settings.ReadOnly {
		return sandbox
	}
	jobs := "Background jobs end with this run, so none can be left running."
	if s.JobsLast {
		jobs = "Background jobs outlive this run, until the person closes the workspace."
	}
	if s.Unattended {
		jobs += " Nobody is watching, so a question halts the run."
	}
	return fmt.Sprintf("%s Approval mode %s: %s. %s", sandbox, s.Settings.Approve, s.asked(), jobs)
}

func (s Situation) asked() string {
	switch mode := s.Settings.Approve; {
	case mode == policy.ModeAsk:
		return "the person is asked about each edit, and each command that does more than read"
	case mode == policy.ModeAll:
		return "edits and commands go ahead unasked"
	case mode == policy.ModeEdits || !s.Sandboxed:
		return "edits go ahead; the person is asked about each command that does more than read"
	default:
		return "edits and commands go ahead; the person is asked about what discards work, publishes or names a secret"
	}
}

func (s Situation) gitState() string {
	const named = 6
	files := s.Files
	top, found := files.Top()
	branch, _ := files.Branch()
	if !found || branch == "" {
		return "This is not a git repository."
	}
	if s.Apart {
		branch = "no branch"
	}
	state := "Git is on " + branch
	if top != files.Root() {
		state += ", in the repository " + top
	}
	switch paths, known := files.Uncommitted(); {
	case !known:
		return state + "; git status shows what is uncommitted."
	case len(paths) == 0:
		return state + ", with nothing uncommitted."
	case len(paths) > named:
		return fmt.Sprintf("%s, with uncommitted changes in %s and %d more.",
			state, strings.Join(paths[:named], ", "), len(paths)-named)
	default:
		return state + ", with uncommitted changes in " + strings.Join(paths, ", ") + "."
	}
}
