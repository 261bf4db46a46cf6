package proc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Environ returns the environment of every child: the user's, less model keys and what points into an AppImage.
func (r *Registry) Environ() []string {
	r.mu.Lock()
	base := r.base
	r.mu.Unlock()
	if base == nil {
		base = os.Environ()
	}
	appDir := strings.TrimRight(os.Getenv("APPDIR"), "/")
	env := make([]string, 0, len(base)+16)
	for _, entry := range base {
		name, value, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(r.secrets, func(secret string) bool { return strings.EqualFold(secret, name) }) {
			continue
		}
		if appDir != "" && (name == "APPIMAGE" || name == "ARGV0" || name == "OWD") {
			continue
		}
		if appDir != "" && strings.Contains(value, appDir) {
			kept := slices.DeleteFunc(filepath.SplitList(value), func(path string) bool {
				return path == "" || path == appDir || strings.HasPrefix(path, appDir+"/")
			})
			if len(kept) == 0 {
				continue
			}
			entry = name + "=" + strings.Join(kept, string(os.PathListSeparator))
		}
		env = append(env, entry)
	}
	return env
}

// Without takes some variables out of an environment, in place.
func Without(env, names []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// unattended returns the variables that keep pagers, editors and password prompts from waiting for a keyboard.
// A watched job's output is read while it runs, as it would be on a terminal.
func unattended(env []string, watched bool) []string {
	added := []string{"GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never"}
	for _, entry := range []string{"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "EDITOR=true", "VISUAL=true", "GIT_SEQUENCE_EDITOR=true"} {
		if name, _, _ := strings.Cut(entry, "="); lookup(env, name) != "" {
			added = append(added, entry)
		}
	}
	unlessSet := []string{"SSH_ASKPASS_REQUIRE=never"}
	if watched {
		unlessSet = append(unlessSet, "PYTHONUNBUFFERED=1")
	}
	if runtime.GOOS == "windows" { // as on a console, where a pipe would get the legacy code page
		unlessSet = append(unlessSet, "PYTHONIOENCODING=utf-8")
	}
	for _, entry := range unlessSet {
		if name, _, _ := strings.Cut(entry, "="); lookup(env, name) == "" {
			added = append(added, entry)
		}
	}
	return added
}

// LoadLoginEnvironment takes the environment of the user's login shell, which a program started from the Dock or a
// menu lacks. It gives up after five seconds, and the program's own environment stays.
func (r *Registry) LoadLoginEnvironment(ctx context.Context) {
	shell := os.Getenv("SHELL")
	if runtime.GOOS == "windows" || shell == "" || os.Getenv("TERM") != "" {
		return // started from a terminal, whose environment is the one that the person wants
	}
	const fence = "LOOPAGENT_ENVIRONMENT"
	output, ok := r.collect(ctx, 5*time.Second, shell, "-l", "-i", "-c", "printf "+fence+"; /usr/bin/env -0; printf "+fence)
	parts := bytes.Split(output, []byte(fence))
	if !ok || len(parts) < 3 {
		return
	}
	env := slices.DeleteFunc(strings.Split(string(parts[1]), "\x00"), func(entry string) bool {
		return !strings.Contains(entry, "=") || strings.HasPrefix(entry, markName+"=")
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.base = append(env, "TERM=xterm-256color") // as a terminal would set
}

// LoginVariable returns a variable of the login shell, even one that children do not get.
func (r *Registry) LoginVariable(name string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return lookup(r.base, name)
}

// collect runs a short program of our own choosing and returns the start of its standard output.
func (r *Registry) collect(ctx context.Context, limit time.Duration, argv ...string) ([]byte, bool) {
	output := NewCapture(1<<20, "", nil)
	job, err := r.Start(Spec{
		Kind: "probe", Label: argv[0], Argv: argv, Dir: os.TempDir(), Stdout: output,
		Stderr: NewCapture(64, "", nil),
	})
	if err != nil {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case <-job.Done():
		output.mu.Lock()
		defer output.mu.Unlock()
		return bytes.Clone(output.head), job.Exit() == 0
	case <-ctx.Done():
		job.Stop()
		return nil, false
	}
}

// LookPath finds a program as a child would.
func (r *Registry) LookPath(name string) (string, error) { return lookPath(name, "", r.Environ()) }

func lookPath(name, dir string, env []string) (string, error) {
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		return exec.LookPath(name)
	}
	search := lookup(env, "PATH")
	if search == "" {
		search = "/usr/local/bin:/usr/bin:/bin"
	}
	for _, folder := range filepath.SplitList(search) {
		if filepath.IsAbs(folder) {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%q: %w", name, exec.ErrNotFound)
}

func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || (runtime.GOOS == "windows" && strings.EqualFold(key, name)) {
			return value
		}
	}
	return ""
}

// Lookup returns a variable's value in an environment, or "".
func Lookup(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
