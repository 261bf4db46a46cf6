package terminal

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

// Profile is a program that a new terminal can run.
type Profile struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// REPL tells Python and Node from shells.
	REPL bool `json:"repl"`
}

// Finder looks a program up on the PATH.
type Finder func(name string) (string, error)

// Profiles lists the shells that are installed, the user's own first, then the Python and Node REPLs.
func Profiles(find Finder) []Profile {
	shells, python := []string{os.Getenv("SHELL"), "bash", "zsh", "fish", "pwsh", "sh"}, []string{"python3", "python"}
	if runtime.GOOS == "windows" {
		shells, python = []string{"pwsh", "powershell", "cmd", "bash", "wsl"}, []string{"py", "python"}
	}
	profiles := []Profile{}
	for _, shell := range shells {
		profile, err := Find(find, shell)
		if err == nil && !slices.ContainsFunc(profiles, func(p Profile) bool { return p.Name == profile.Name }) {
			profiles = append(profiles, profile)
		}
	}
	for _, name := range python {
		if path, err := find(name); err == nil {
			profiles = append(profiles, Profile{"Python", path, true})
			break
		}
	}
	if path, err := find("node"); err == nil {
		profiles = append(profiles, Profile{"Node", path, true})
	}
	return profiles
}

// Find returns the profile of the program with this name or path.
func Find(find Finder, program string) (Profile, error) {
	path, err := find(program)
	if err != nil {
		return Profile{}, phrase.Errorf("terminal.unknownShell",
			"the shell %q was not found; choose another under Settings, General", program)
	}
	return Profile{Name: strings.TrimSuffix(filepath.Base(path), ".exe"), Path: path}, nil
}

// Argv returns the command line of the profile. On macOS a terminal's shell is by custom a login shell.
func (p Profile) Argv() []string {
	if runtime.GOOS == "darwin" && slices.Contains([]string{"bash", "zsh", "fish"}, p.Name) {
		return []string{p.Path, "-l"}
	}
	return []string{p.Path}
}

// environment describes this terminal to the program. Without a locale, shells garble wide characters.
func environment(base []string) []string {
	env := append(slices.Clone(base), "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=LoopAgent")
	hasLocale := slices.ContainsFunc(base, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return value != "" && (name == "LANG" || name == "LC_ALL" || name == "LC_CTYPE")
	})
	switch {
	case hasLocale || runtime.GOOS == "windows":
		return env
	case runtime.GOOS == "darwin":
		return append(env, "LANG=en_US.UTF-8")
	default:
		return append(env, "LANG=C.UTF-8")
	}
}
