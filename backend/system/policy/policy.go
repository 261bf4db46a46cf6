// Package policy decides whether an action is allowed, needs a person, or is denied. It runs nothing.
package policy

import (
	"slices"

	"loopagent/backend/base/phrase"
)

// Mode is how much goes ahead unasked.
type Mode string

// The approval modes.
const (
	ModeAsk   Mode = "ask"
	ModeEdits Mode = "edits"
	// ModeAuto lets the sandbox answer for commands. With no sandbox it is ModeEdits.
	ModeAuto Mode = "auto"
	ModeAll  Mode = "all"
)

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	if mode := Mode(name); slices.Contains(modes(), mode) {
		return mode, nil
	}
	return "", phrase.Errorf("gate.badMode", "%q is not an approval mode; use ask, edits, auto or all", name)
}

// Stricter reports whether a mode lets less go ahead than another.
func (m Mode) Stricter(other Mode) bool {
	return slices.Index(modes(), m) < slices.Index(modes(), other)
}

func modes() []Mode { return []Mode{ModeAsk, ModeEdits, ModeAuto, ModeAll} }

// Decision is the outcome of judging an action.
type Decision string

// The decisions. Deny beats ask, and ask beats allow.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Path is a file as a tool was asked for it, and as it resolves. Both names are judged.
type Path struct{ Given, Resolved string }

// Effects is all that an action would do.
type Effects struct {
	Reads, Writes []Path
	Command       string
	// Dir is the folder in which Command starts, if that is not the workspace.
	Dir string
	// Sandboxed is set if a sandbox answers for Command.
	Sandboxed bool
	// Input marks Command as text typed into a running program, which need not be a shell.
	Input bool
	// Unconfined asks to run Command outside the sandbox.
	Unconfined bool
	// Server and Tool name an MCP call.
	Server, Tool string
	// Host is the web server that it would ask, with any port.
	Host string
	// Granted is set where the person already chose this action: a check, or an MCP tool set to "always allow".
	Granted bool
}

// Verdict is a decision with its reason.
type Verdict struct {
	Decision Decision `json:"decision"`
	// Rule is the text of Why.
	Rule string        `json:"rule"`
	Why  phrase.Phrase `json:"why"`
	// Prefixes, if remembered, would let this command through next time.
	Prefixes []string `json:"prefixes,omitempty"`
	// ReadOnly is set if the action is known to change nothing.
	ReadOnly bool `json:"-"`
	// Inspects is set if a command only reports, and so changes nothing once the sandbox closes the checkout.
	Inspects bool `json:"-"`
	// Unparsed holds the parser's complaint about a command.
	Unparsed string `json:"-"`
	// MovesIn holds the paths that a command would move to a place in the workspace.
	MovesIn []string `json:"-"`
	// RunsGit is set if a command's own words run git. Visits holds the folders in which its parts run.
	RunsGit bool     `json:"-"`
	Visits  []string `json:"-"`
	// MovesTree is set if a command only has git bring its files to another commit.
	MovesTree bool `json:"-"`
}

// Policy holds the rules for one workspace. All its paths are absolute and resolved.
type Policy struct {
	Workspace, Home string
	// Data is the program's own folder of stored data.
	Data string
	// Original is set if Workspace is a worktree's copy of that folder. Copy is then the top of that copy.
	Original, Copy string
	// Readable holds folders outside the workspace that can be read unasked.
	Readable []string
	// Files are globs; commands are prefixes.
	AllowFiles, DenyFiles                    []string
	AllowCommands, AskCommands, DenyCommands []string
	// Approved holds remembered approvals, in which no character is special.
	Approved []string
	// Tracked reports whether git tracks a file now, and Shared whether it did before the run. Either may be nil.
	Tracked, Shared func(path string) bool
	// Resolve follows the links in an absolute path, whether or not its end exists.
	Resolve func(string) (string, error)
	// Getenv gives the variables that a command will see.
	Getenv func(string) string
}

// Decide judges an action.
func (p *Policy) Decide(mode Mode, effects Effects) Verdict {
	verdict := Verdict{Decision: Allow, ReadOnly: len(effects.Writes) == 0 && effects.Server == ""}
	if mode == ModeAuto && !effects.Sandboxed {
		mode = ModeEdits
	}
	secrets := p.secrets()
	for _, path := range effects.Reads {
		verdict.raise(p.judgeRead(mode, path, secrets))
	}
	for _, path := range effects.Writes {
		verdict.raise(p.judgeWrite(mode, path, secrets))
	}
	if effects.Command != "" {
		p.judgeCommand(&verdict, mode, effects, secrets)
	}
	if effects.Server != "" && effects.Granted {
		verdict.raise(Allow, phrase.New("gate.allowedTool", "this tool is always allowed"))
	} else if effects.Server != "" {
		verdict.raise(unlessAll(mode, phrase.New("gate.callsServer", "it calls an MCP server")))
	}
	if effects.Host != "" {
		p.judgeHost(&verdict, mode, effects.Host)
	}
	return verdict
}

// hostMark tells a remembered host from a remembered command.
const hostMark = "web: "

func (p *Policy) judgeHost(verdict *Verdict, mode Mode, host string) {
	if slices.Contains(p.Approved, hostMark+host) {
		verdict.raise(Allow, phrase.New("gate.allowedHost", "%s is always allowed", host))
		return
	}
	verdict.raise(unlessAll(mode, phrase.New("gate.fetches", "it sends a request to %s", host)))
	verdict.Prefixes = []string{hostMark + host}
}

// raise keeps the strictest decision, and the first reason given for it.
func (v *Verdict) raise(decision Decision, why phrase.Phrase) {
	if v.Rule == "" || (decision != v.Decision && (decision == Deny || v.Decision == Allow)) {
		v.Decision, v.Rule, v.Why = decision, why.Text, why
	}
}

func unlessAll(mode Mode, why phrase.Phrase) (Decision, phrase.Phrase) {
	if mode == ModeAll {
		return Allow, phrase.New("gate.modeAll", "no rule denies it, and the mode is all")
	}
	return Ask, why
}
