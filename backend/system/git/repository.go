package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/proc"
)

// The reasons for which there is no repository to work with.
var (
	ErrNoGit        = phrase.Errorf("git.missing", "git is not installed, or is not on the PATH")
	ErrNoRepository = phrase.Errorf("git.noRepository", "this folder is in no git repository")
)

// Repository is the one that a workspace lies in. Its paths are relative to Top, with slashes, and need not be UTF-8.
type Repository struct {
	// Dir is git's folder for this checkout, and Common the one that all its worktrees share.
	Top, Dir, Common string
	// Prefix is the workspace's path in it, with a slash at the end; empty at the top.
	Prefix string

	procs   *proc.Registry
	program string
	trusted bool
	// overrides holds settings that win over the repository's, and env more variables.
	overrides [][2]string
	env       []string
}

// foreign names what a program inherits from a hook that started it, and which would lead to another repository.
func foreign() []string {
	return []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_CONFIG",
	}
}

// Open finds the repository of a folder. Unless that is trusted, git then starts no program that the repository names.
func Open(ctx context.Context, procs *proc.Registry, dir string, trusted bool) (Repository, error) {
	program, err := procs.LookPath("git")
	if err != nil {
		return Repository{}, ErrNoGit
	}
	r := Repository{Top: dir, procs: procs, program: program, trusted: trusted}
	found, err := r.with("LC_ALL=C").read(ctx, nil,
		"rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return r, ErrNoRepository
	}
	lines := strings.Split(found, "\n")
	if err != nil || len(lines) != 5 {
		return r, cmp.Or(err, ErrNoRepository)
	}
	r.Top, r.Dir, r.Common = filepath.Clean(lines[0]), filepath.Clean(lines[1]), filepath.Clean(lines[2])
	r.Prefix = lines[3]
	if !filepath.IsAbs(r.Common) {
		r.Common = filepath.Join(dir, r.Common)
	}
	if !trusted {
		r.overrides, err = r.disarm(ctx)
	}
	return r, err
}

// disarm returns the settings that turn off the programs of the repository's choosing. The person's own filters stay.
func (r Repository) disarm(ctx context.Context) ([][2]string, error) {
	off := [][2]string{{"core.fsmonitor", ""}, {"core.hooksPath", os.DevNull}, {"gc.auto", "0"}, {"maintenance.auto", "false"}}
	listing, err := r.read(ctx, nil, "config", "--list", "--show-scope", "--name-only", "-z")
	for pair := range slices.Chunk(records(listing), 2) {
		section, _, _ := strings.Cut(pair[len(pair)-1], ".")
		switch {
		case pair[0] != "local" && pair[0] != "worktree":
		case section == "filter" || section == "hook":
			off = append(off, [2]string{pair[1], ""})
		case section == "gpg":
			off = append(off, [2]string{"commit.gpgSign", "false"})
		}
	}
	return off, err
}

func (r Repository) with(variables ...string) Repository {
	r.env = slices.Concat(r.env, variables)
	return r
}

// variables carries the overrides too, since on a command line a name with "=" in it would be misread.
func (r Repository) variables() []string {
	env := append([]string{"GIT_OPTIONAL_LOCKS=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never"}, r.env...)
	if r.trusted {
		return env
	}
	n, _ := strconv.Atoi(proc.Lookup(r.procs.Environ(), "GIT_CONFIG_COUNT")) // the person's own come first
	for _, setting := range r.overrides {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, setting[1]))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n), "GIT_ALLOW_PROTOCOL=none")
}

// read runs a command that takes no lock and uses no network, and returns what it prints.
func (r Repository) read(ctx context.Context, input []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, r.program, args...)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay, cmd.Stdin = r.Top, windowless(), time.Second, bytes.NewReader(input)
	cmd.Env = append(proc.Without(r.procs.Environ(), foreign()), r.variables()...)
	cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1")
	return outputOf(cmd, args[0])
}

// ask returns the one line that a command prints, or nothing if it fails.
func (r Repository) ask(ctx context.Context, args ...string) string {
	line, err := r.read(ctx, nil, args...)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(line, "\n")
}

// ErrCancelled reports a command that was ended before its time.
var ErrCancelled = phrase.Errorf("git.cancelled", "git was stopped before it had finished")

// act runs a command that may start hooks. It has no terminal to ask on, and is ended with all that it started.
func (r Repository) act(ctx context.Context, input string, args ...string) error {
	const mostSaid = 1 << 20
	said := proc.NewCapture(mostSaid, "", nil)
	job, err := r.procs.Start(proc.Spec{
		Kind: "command", Label: "git " + args[0], Argv: append([]string{r.program}, args...), Dir: r.Top,
		Env: r.variables(), Unset: foreign(), Unattended: true, Stdout: said, Input: true,
	})
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, job.Stop)()
	_, _ = job.Input.WriteString(input) // git says why, if it has stopped reading
	_ = job.Input.Close()
	if job.Exit() == 0 {
		return nil
	}
	words := strings.TrimSpace(said.Take())
	lock := filepath.Join(r.Dir, "index.lock")
	switch {
	case ctx.Err() != nil:
		return ErrCancelled
	case strings.Contains(words, filepath.ToSlash(lock)) && exists(lock):
		return phrase.Errorf("git.locked", "another git program is at work here; if none is, delete %s, which one left behind", lock)
	default:
		return phrase.Errorf("git.refused", "git %s ended with exit code %d:\n%s", args[0], job.Exit(), words)
	}
}

// records splits what git prints with -z.
func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Unfinished names the operation that the repository with this git folder is in the middle of, if any.
func Unfinished(gitDir string) string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(gitDir, sign[0])) {
			return sign[1]
		}
	}
	return ""
}

func outputOf(cmd *exec.Cmd, verb string) (string, error) {
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = phrase.Errorf("git.failed", "git %s failed: %s", verb, cmp.Or(string(bytes.TrimSpace(exit.Stderr)), exit.Error()))
	}
	return string(output), err
}
