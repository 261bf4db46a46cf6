package proc

import (
	"path/filepath"
	"regexp"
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
		// A stock Windows runs no script, and npm is one there. Windows PowerShell has no &&, with which checks enter a part.
		command = enterPart.ReplaceAllString(command, "cd $1 -ErrorAction Stop; ")
		return []string{s.Path, "-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command",
			powerShellStart + command + powerShellEnd}
	}
}

var enterPart = regexp.MustCompile(`^cd ("[^"]*"|'[^']*'|[^\s"';&|]+) && `)

const (
	powerShellStart = "$OutputEncoding = [Text.UTF8Encoding]::new(); try { [Console]::OutputEncoding = $OutputEncoding } catch {}; "
	// PowerShell would turn every failing status into 1, and 5.1 takes any text on a redirected standard error for a failure.
	powerShellEnd = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; " +
		"if ($Error[0].FullyQualifiedErrorId -notlike 'NativeCommandError*') { exit 1 } }; exit 0"
)

// batchLine is the command line by which cmd.exe gives a batch file, such as npx.cmd, its arguments as they are.
func batchLine(file string, args []string) string {
	// An empty slice of a variable after each % keeps cmd from taking what lies between two for a variable's name.
	escape := strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%", "\n", " ", "\r", "")
	line := `cmd.exe /e:on /v:off /d /s /c ""` + file + `"`
	for _, arg := range args {
		if arg == "" || strings.ContainsAny(arg, " \t\r\n\"&|<>^%()!,;=") {
			arg = `"` + slashesBeforeQuote.ReplaceAllString(escape.Replace(arg)+`"`, `$1$1"`)
		}
		line += " " + arg
	}
	return line + `"`
}

var slashesBeforeQuote = regexp.MustCompile(`(\\+)"`)
