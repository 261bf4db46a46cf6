package proc

import (
	"path/filepath"
	"runtime"
	"strings"

	"loopagent/backend/base/phrase"
)

// Shell is the program that runs command lines.
type Shell struct {
	// Name is bash, zsh, sh, cmd, powershell or pwsh.
	Name string
	Path string
}

// Shell finds the shell that the settings name, or the system's best if preferred is empty.
func (r *Registry) Shell(preferred string) (Shell, error) {
	candidates := []string{"bash", "sh"}
	if runtime.GOOS == "windows" {
		candidates = []string{"pwsh", "powershell", "cmd"}
	}
	if preferred != "" {
		candidates = []string{preferred}
	}
	for _, candidate := range candidates {
		if path, err := r.LookPath(candidate); err == nil {
			return Shell{Name: strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe"), Path: path}, nil
		}
	}
	return Shell{}, phrase.Errorf("process.noShell",
		"no shell was found (looked for %s); set agent.shell in the settings", strings.Join(candidates, ", "))
}

// POSIX reports whether the shell reads sh's grammar.
func (s Shell) POSIX() bool { return s.Name != "cmd" && s.Name != "powershell" && s.Name != "pwsh" }

// Argv returns the arguments that run one command line.
func (s Shell) Argv(command string) []string {
	switch {
	case s.POSIX():
		return []string{s.Path, "-c", command}
	case s.Name == "cmd":
		return []string{s.Path, "/d", "/s", "/c", command}
	default:
		// PowerShell would turn every failing status into 1.
		return []string{s.Path, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command",
			command + "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"}
	}
}
