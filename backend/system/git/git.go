// Package git runs the git program.
package git

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Inert runs git in a folder that need not be trusted, and returns what it prints. Hooks, the file monitor and the
// network are off. The caller keeps to commands that read no file's content, since those could start a filter.
func Inert(ctx context.Context, dir string, args ...string) (string, error) {
	off := []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(off, args...)...)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = dir, windowless(), time.Second
	// A program that a hook started inherits GIT_DIR and GIT_INDEX_FILE, which name another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		ownSettings := name == "GIT_CONFIG_GLOBAL" || name == "GIT_CONFIG_SYSTEM" || name == "GIT_CONFIG_NOSYSTEM"
		return strings.HasPrefix(name, "GIT_") && !ownSettings
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return outputOf(cmd, args[0])
}
