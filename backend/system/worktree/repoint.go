package worktree

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPointer bounds a file that is searched for the original's path.
const maxPointer = 1 << 20

// Repoint gives a text the copy's path wherever it has the original's.
func (t Tree) Repoint(text string) string {
	text = replacePath(text, t.From, t.To)
	if filepath.Separator == '\\' { // as Python and JSON spell it
		text = replacePath(text, strings.ReplaceAll(t.From, `\`, `\\`), strings.ReplaceAll(t.To, `\`, `\\`))
	}
	return text
}

// replacePath passes over a longer name that only holds the path, such as that of a sibling.
func replacePath(text, from, to string) string {
	inName := func(r rune) bool {
		return r != utf8.RuneError && (unicode.In(r, unicode.L, unicode.N) || strings.ContainsRune("._-", r))
	}
	var done strings.Builder
	for {
		before, after, found := strings.Cut(text, from)
		done.WriteString(before)
		if !found {
			return done.String()
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if inName(last) || inName(next) {
			done.WriteString(from)
		} else {
			done.WriteString(to)
		}
		text = after
	}
}

// Environment returns the variables of env that name the original, such as an active virtual environment's, as they
// should be in the copy.
func (t Tree) Environment(env []string) (changed []string) {
	for _, pair := range env {
		// A path of the copy holds the original's too, if the data folder lies in the workspace.
		if moved := t.Repoint(pair); moved != pair && !strings.Contains(pair, filepath.Dir(filepath.Dir(t.To))) {
			changed = append(changed, moved)
		}
	}
	return changed
}

// copyLink has a link into the original lead into the copy, and one that leaves the original lead where it did.
func (t Tree) copyLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if filepath.IsAbs(target) {
		return os.Symlink(t.Place(target), to)
	}
	if dir, _ := beneath(t.From, filepath.Dir(from)); !filepath.IsLocal(filepath.Join(dir, target)) {
		target = t.Place(filepath.Join(filepath.Dir(from), target))
	}
	return os.Symlink(target, to)
}

// mayPointHome reports whether a file lies where installers write absolute paths: launchers, and the pointers of an
// editable install.
func mayPointHome(path string, info fs.FileInfo) bool {
	dir := filepath.Dir(path)
	switch name := filepath.Base(dir); {
	case info.Size() > maxPointer:
		return false
	case name == "bin" || name == "Scripts":
		return isEnvironment(filepath.Dir(dir))
	case name == ".bin" || name == "node_modules" || name == "site-packages":
		return true
	default:
		return info.Name() == "pyvenv.cfg" || info.Name() == "direct_url.json"
	}
}

func (t Tree) copyPointer(from, to string, info fs.FileInfo) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	text := string(data)
	if bytes.IndexByte(data, 0) < 0 {
		text = t.launchable(t.Repoint(text))
	}
	return create(to, strings.NewReader(text), info)
}

// launchable has the shell start a Python script whose first line the kernel could not read: it ends a program's
// path at the first space, and reads only so far.
func (t Tree) launchable(script string) string {
	const longestLine = 127
	first, rest, _ := strings.Cut(script, "\n")
	inside, ours := strings.CutPrefix(first, "#!"+t.To)
	if !ours || !strings.Contains(inside, "python") || (!strings.Contains(t.To, " ") && len(first) <= longestLine) {
		return script
	}
	// Python reads these lines as a string, and the shell never gets past the first.
	quoted := "'" + strings.ReplaceAll(t.To, "'", `'"'"'`) + "'"
	return "#!/bin/sh\n'''true' && exec " + quoted + inside + ` "$0" "$@"` + "\n'''\n" + rest
}
