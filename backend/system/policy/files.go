package policy

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

// Hidden returns a test for the files that no tool may read.
func (p *Policy) Hidden() func(path string) bool {
	secrets := p.secrets()
	return func(path string) bool {
		resolved, err := p.Resolve(path)
		decision, _ := p.judgeRead(ModeAll, Path{Given: path, Resolved: resolved}, secrets)
		return err != nil || decision == Deny
	}
}

func (p *Policy) judgeRead(mode Mode, path Path, secrets *secrets) (Decision, phrase.Phrase) {
	if why := p.forbidden(path, secrets.has(path)); !why.IsZero() {
		return Deny, why
	}
	switch {
	case slices.ContainsFunc(p.Readable, func(folder string) bool { return within(folder, path.Resolved) }):
		return Allow, phrase.New("gate.readable", "a skill's files and saved output can be read")
	case p.isData(path.Resolved):
		return Deny, phrase.New("gate.ownData", "Loop Agent's own data is closed to the agent")
	case within(p.Workspace, path.Resolved):
		return Allow, phrase.New("gate.readsInside", "it reads inside the workspace")
	case p.allowsPath(path.Resolved):
		return Allow, phrase.New("gate.allowedPath", "your rules allow this path")
	default:
		return unlessAll(mode, phrase.New("gate.readsOutside", "it reads outside the workspace"))
	}
}

func (p *Policy) judgeWrite(mode Mode, path Path, secrets *secrets) (Decision, phrase.Phrase) {
	if p.isData(path.Resolved) {
		return Deny, phrase.New("gate.ownData", "Loop Agent's own data is closed to the agent")
	}
	if within(p.Original, path.Resolved) && !within(p.Copy, path.Resolved) {
		return Deny, phrase.New("gate.original", "this run works in a copy, at %s, and the original is closed to it", p.Workspace)
	}
	if why := p.forbidden(path, secrets.has(path) && !secrets.isNew(path)); !why.IsZero() {
		return Deny, why
	}
	switch {
	case p.isCritical(path.Resolved):
		return Deny, overwrites(path.Resolved)
	case p.isControl(path.Resolved) || p.isControl(path.Given):
		return unlessAll(mode, phrase.New("gate.writesControl",
			"it writes to .git or .loopagent, which decide what runs here"))
	case p.allowsPath(path.Resolved):
		return Allow, phrase.New("gate.allowedPath", "your rules allow this path")
	case !within(p.Workspace, path.Resolved):
		return unlessAll(mode, phrase.New("gate.writesOutside", "it writes outside the workspace"))
	case mode == ModeAsk:
		return Ask, phrase.New("gate.changesFile", "it changes a file")
	default:
		return Allow, phrase.New("gate.writesInside", "it writes inside the workspace")
	}
}

// forbidden gives the reason why no tool may touch a path, if there is one.
func (p *Policy) forbidden(path Path, secret bool) phrase.Phrase {
	if glob := p.denial(path.Resolved, path.Given); glob != "" {
		return phrase.New("gate.ruleDeniesPath", "your rule %q denies this path", glob)
	}
	if secret {
		return phrase.New("gate.secretFile", "the file holds secrets")
	}
	return phrase.Phrase{}
}

// isData spares the run's own worktree, and a workspace that the person opened inside the data folder, such as a
// skill of theirs.
func (p *Policy) isData(path string) bool {
	skills := filepath.Join(p.Data, "skills")
	return within(p.Data, path) && !within(p.Copy, path) && (!within(skills, p.Workspace) || !within(p.Workspace, path))
}

func (p *Policy) isControl(path string) bool {
	if within(p.Workspace, path) {
		path = path[len(p.Workspace):]
	}
	return slices.ContainsFunc(strings.Split(strings.ToLower(filepath.ToSlash(path)), "/"), func(part string) bool {
		part = strings.TrimRight(part, ". ") // Windows drops these
		return part == ".git" || part == ".loopagent"
	})
}

// within reports whether path is folder or lies under it.
func within(folder, path string) bool {
	rest, ok := strings.CutPrefix(fold(path), strings.TrimRight(fold(folder), `/\`))
	return folder != "" && ok && (rest == "" || rest[0] == filepath.Separator)
}

// fold makes names comparable on the systems whose disks ignore case.
func fold(name string) string {
	if runtime.GOOS == "linux" {
		return name
	}
	return strings.ToLower(name)
}
