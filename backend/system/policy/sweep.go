package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopagent/backend/base/phrase"
)

// maxSwept bounds the entries that are looked at for one folder.
const maxSwept = 500_000

// unpacks is tar's first argument where it only writes to the folders that it names.
var unpacks = regexp.MustCompile(`^(-?[vzjJp]*x[vzjJpf]*|--extract)$`)

// sweep is an invocation's reach into whole folders, whose files it reads without naming them.
type sweep struct {
	folders []string
	// only and except are globs by which it picks files, and leaves out files or folders.
	only, except []string
	// tracked is set if it reads only what git tracks.
	tracked bool
	// renames is set if it gives the folders other names, which only the rules that spell out a path would miss.
	renames bool
}

// judgeSweeps denies a command that would read a denied path along with the folder that holds it.
func (p *Policy) judgeSweeps(verdict *Verdict, s *script) {
	if len(p.DenyFiles) == 0 {
		return
	}
	rules := p.fileRules(p.DenyFiles, true)
	// A listing is a sweep where its names go on to another program.
	passesNames := slices.ContainsFunc(s.calls, func(c invocation) bool {
		return strings.Contains(strings.Join(c.words, ""), unknown) && !oneOf(c.name(), "echo printf")
	})
	for _, c := range s.calls {
		reach := p.sweepOf(c, passesNames)
		for _, folder := range reach.folders {
			if why := p.meets(rules, reach, folder); !why.IsZero() {
				verdict.raise(Deny, why)
				return
			}
		}
	}
}

func (p *Policy) sweepOf(c invocation, passesNames bool) sweep {
	name, args := c.name(), c.words[1:]
	flags, operands := split(args)
	reach := sweep{only: values(args, "--include"), except: values(args, "--exclude --exclude-dir")}
	switch {
	case name == "mv" || (name == "git" && len(args) > 0 && args[0] == "mv"):
		if name == "git" {
			args = args[1:]
		}
		sources, target := moveOperands(args)
		reach.folders, _ = foldersAmong(c.dir, sources)
		reach.renames = within(p.Workspace, join(c.dir, target))
	case oneOf(name, "tar bsdtar") && len(args) > 0 && unpacks.MatchString(args[0]):
	case name == "git":
		return gitSweep(c, passesNames)
	case name == "rg":
		for _, glob := range values(args, "-g --glob") {
			if rest, negated := strings.CutPrefix(glob, "!"); negated {
				reach.except = append(reach.except, rest)
			} else {
				reach.only = append(reach.only, glob)
			}
		}
		if passesNames || !slices.Contains(flags, "--files") {
			reach.folders = searchedFolders(c)
		}
	case oneOf(name, "ag ack ugrep"), oneOf(name, "grep egrep fgrep") && readsFolders(c), name == "fd" && passesNames:
		reach.folders = searchedFolders(c)
	case oneOf(name, "find ls dir tree du get-childitem"):
		if !slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, "! -not -o -or") }) {
			reach.only = values(args, "-name")
		}
		if passesNames {
			reach.folders = foldersOr(c.dir, operands)
		}
	case oneOf(name, "diff tar bsdtar zip 7z rsync cpio robocopy xcopy"),
		oneOf(name, "cp scp gzip zcat") && hasFlag(flags, "rRa", "recursive archive"):
		if oneOf(name, "cp scp rsync") && len(operands) > 0 {
			operands = operands[:len(operands)-1] // the last is written, not read
		}
		reach.folders, _ = foldersAmong(c.dir, operands)
	}
	return reach
}

func gitSweep(c invocation, passesNames bool) sweep {
	args, _ := gitCommand(c.words[1:])
	if len(args) == 0 {
		return sweep{}
	}
	for _, dir := range values(c.words[:len(c.words)-len(args)], "-C") {
		c.dir = join(c.dir, dir)
	}
	flags, operands := split(args[1:])
	patches := hasFlag(flags, "puU", "patch unified")
	summarises := slices.ContainsFunc(flags, func(flag string) bool {
		return oneOf(flag, "--stat --numstat --shortstat --name-only --name-status --quiet --no-patch -s")
	})
	oneBlob := args[0] == "show" && len(operands) == 1 && strings.Contains(operands[0], ":")
	reads := oneOf(args[0], "grep archive format-patch") || (args[0] == "ls-files" && passesNames) ||
		(oneOf(args[0], "diff show") && !summarises && !oneBlob) || (oneOf(args[0], "diff show log stash") && patches) ||
		(oneOf(args[0], "add checkout restore reset commit") && hasFlag(flags, "p", "patch")) ||
		(oneOf(args[0], "status commit") && hasFlag(flags, "v", "verbose"))
	if !reads {
		return sweep{}
	}
	reach := sweep{tracked: !hasFlag(flags, "o", "no-index untracked others")}
	for _, operand := range operands {
		for _, mark := range []string{":!", ":^", ":(exclude)"} {
			if rest, ok := strings.CutPrefix(operand, mark); ok {
				reach.except = append(reach.except, rest)
			}
		}
	}
	if args[0] == "grep" && len(operands) > 0 {
		operands = operands[1:] // the pattern
	}
	reach.folders = foldersOr(c.dir, operands)
	if folders, files := foldersAmong(c.dir, operands); len(folders)+files == 0 && !oneOf(args[0], "grep archive ls-files") {
		reach.folders = []string{repositoryOf(c.dir)} // a diff covers it all, from any of its folders
	}
	return reach
}

// repositoryOf returns the top of the repository that holds dir, or dir if there is none.
func repositoryOf(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}

// values returns what follows each of some flags, after a space or an equals sign.
func values(args []string, flags string) (found []string) {
	for i, arg := range args {
		if name, value, joined := strings.Cut(arg, "="); joined && oneOf(name, flags) {
			found = append(found, value)
		} else if oneOf(arg, flags) && i+1 < len(args) {
			found = append(found, args[i+1])
		}
	}
	return found
}

// searchedFolders returns where a search looks. Its first operand is its pattern.
func searchedFolders(c invocation) []string {
	_, operands := split(c.words[1:])
	if len(operands) < 2 {
		named, _ := foldersAmong(c.dir, operands)
		return append(named, c.dir)
	}
	return foldersOr(c.dir, operands[1:])
}

// foldersOr returns the folders among operands, or dir itself if they name no path at all.
func foldersOr(dir string, operands []string) []string {
	if folders, files := foldersAmong(dir, operands); len(folders)+files > 0 {
		return folders
	}
	return []string{dir}
}

func foldersAmong(dir string, operands []string) (folders []string, files int) {
	for _, operand := range operands {
		path := join(dir, operand)
		for _, path := range append(glob(path), path) {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				folders = append(folders, path)
			} else if err == nil {
				files++
			}
		}
	}
	return folders, files
}

// meets says which denied file a sweep of one folder would read, if any.
func (p *Policy) meets(rules []fileRule, reach sweep, folder string) (why phrase.Phrase) {
	if resolved, err := p.Resolve(folder); err == nil {
		folder = resolved
	}
	rules = slices.DeleteFunc(slices.Clone(rules), func(rule fileRule) bool {
		base := p.Workspace
		if rule.absolute {
			base, _ = doublestar.SplitPattern(rule.pattern + "/**")
			base = filepath.FromSlash(base)
		}
		follows := reach.renames && strings.HasPrefix(rule.pattern, "**/")
		return follows || (!within(folder, base) && !within(base, folder))
	})
	if len(rules) == 0 {
		return why
	}
	budget := maxSwept
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if budget--; budget < 0 {
			why = phrase.New("gate.sweepsTooMuch", "it would read more files than can be checked against your rules")
			return fs.SkipAll
		}
		name := filepath.ToSlash(strings.TrimLeft(path[len(folder):], `/\`))
		skipped := err != nil || picks(reach.except, name) || filepath.Base(path) == ".git"
		if entry != nil && entry.IsDir() && skipped {
			return fs.SkipDir
		}
		if skipped || entry.IsDir() || (len(reach.only) > 0 && !picks(reach.only, name)) {
			return nil
		}
		resolved := path
		if entry.Type()&fs.ModeSymlink != 0 {
			resolved, _ = p.Resolve(path)
		}
		rule := p.match(rules, path, resolved)
		if rule == "" || (reach.tracked && (p.Tracked == nil || !p.Tracked(path))) {
			return nil
		}
		why = phrase.New("gate.ruleDeniesSwept",
			"your rule %q denies a path inside a folder that it would read; name other folders, or exclude that one", rule)
		return fs.SkipAll
	})
	return why
}

// picks reports whether one of a program's globs matches a path, or its last part.
func picks(globs []string, name string) bool {
	return name != "" && slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, filepath.Base(name))
	})
}
