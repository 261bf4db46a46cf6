package policy

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var sedPrint = regexp.MustCompile(`^((\d+|\$|/[^/\\[]*/)(,(\d+|\$|/[^/\\[]*/))?[pq];?)+$`)

// readOnly reports whether an invocation is known to change nothing and to run nothing else.
func readOnly(c invocation) bool {
	if !c.plain() {
		return false
	}
	name, args := c.name(), c.words[1:]
	flags, operands := split(args)
	switch name {
	case "ls", "cat", "head", "tail", "wc", "pwd", "echo", "true", "false", ":", "cd", "which", "type", "stat", "du",
		"df", "basename",
		"dirname", "realpath", "readlink", "cut", "tr", "nl", "tac", "rev", "cmp", "diff", "comm", "column", "grep",
		"egrep", "fgrep",
		"whoami", "id", "uname", "nproc", "seq", "sleep", "od", "md5sum", "sha1sum", "sha256sum", "shasum",
		"sha512sum", "cksum", "hexdump", "strings", "paste", "fold", "expand", "join", "expr", "uptime", "free", "arch",
		"dir", "get-childitem", "get-content", "get-location", "select-string", "test-path":
		return true
	case "test", "[", "printf":
		return !slices.Contains(args, "-v")
	case "command":
		return len(args) > 0 && oneOf(args[0], "-v -V")
	case "date":
		return !hasFlag(flags, "s", "set") && !slices.ContainsFunc(operands, func(operand string) bool { return !strings.HasPrefix(operand, "+") })
	case "sort":
		return !hasFlag(flags, "oT", "output compress-program")
	case "tree":
		return !hasFlag(flags, "oR", "")
	case "file":
		return !hasFlag(flags, "C", "compile")
	case "uniq", "xxd":
		return len(operands) < 2
	case "jq":
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(strings.ToLower(arg), "env") })
	case "rg":
		return !hasFlag(flags, "z", "pre hostname-bin search-zip")
	case "sed":
		return len(flags) == 1 && flags[0] == "-n" && len(operands) > 0 && sedPrint.MatchString(operands[0])
	case "find":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return oneOf(arg, "-delete -exec -execdir -ok -okdir -fls") || strings.HasPrefix(arg, "-fprint")
		})
	case "git":
		return gitReadOnly(args)
	case "go":
		return len(args) == 1 && oneOf(args[0], "version env")
	case "node", "npm", "python", "python3", "cargo", "rustc", "java", "gcc", "make", "pnpm", "bun", "uv", "pip", "pip3", "ruby",
		"deno", "clang", "cmake", "docker":
		return len(args) == 1 && (args[0] == "--version" || (args[0] == "-v" && oneOf(name, "node npm pnpm bun ruby")))
	default:
		return false
	}
}

// plain reports whether the words tell all, and the program is the system's and not a file of the project with its name.
func (c invocation) plain() bool {
	return !c.indirect && !strings.Contains(strings.Join(c.words, ""), unknown) &&
		(!strings.ContainsAny(c.words[0], `/\`) || oneOf(filepath.Dir(c.words[0]), "/bin /usr/bin"))
}

// gitCommand skips git's own options. It reports whether those were harmless.
func gitCommand(args []string) (rest []string, harmless bool) {
	rest = command(args, wrapper{valued: "-C -c --git-dir --work-tree"})
	flags, _ := split(args[:len(args)-len(rest)])
	return rest, !slices.ContainsFunc(flags, func(flag string) bool { return !oneOf(flag, "-C -P --no-pager --version") })
}

func gitReadOnly(args []string) bool {
	args, harmless := gitCommand(args)
	if !harmless || len(args) == 0 {
		return harmless
	}
	flags, operands := split(args[1:])
	switch args[0] {
	case "status", "diff", "log", "show", "blame", "rev-parse", "rev-list", "ls-files", "ls-tree", "describe", "shortlog", "grep",
		"merge-base", "show-ref", "check-ignore", "check-attr", "for-each-ref", "name-rev", "cherry", "count-objects",
		"diff-tree", "diff-index", "diff-files", "range-diff", "show-branch", "version":
		return !hasFlag(flags, "O", "output ext-diff open-files-in-pager")
	case "cat-file":
		return !hasFlag(flags, "", "filters textconv")
	case "config":
		return (len(args) == 3 && oneOf(args[1], "--get --get-all get")) ||
			(len(args) == 2 && len(flags) == 0 && strings.Contains(args[1], "."))
	case "branch", "tag", "remote":
		const filters = "-l --list --contains --no-contains --merged --no-merged --points-at"
		lists := args[0] == "remote" && len(operands) == 2 && operands[0] == "get-url"
		for _, flag := range flags {
			flag, _, _ = strings.Cut(flag, "=")
			lists = lists || oneOf(flag, filters)
			if !oneOf(flag, filters+" -a -r -v -vv -av -avv -n --all --remotes --verbose --show-current --sort --format --no-color") {
				return false
			}
		}
		return len(operands) == 0 || lists
	case "reflog":
		return !hasFlag(flags, "", "output ext-diff") &&
			!slices.ContainsFunc(operands, func(word string) bool { return oneOf(word, "expire delete drop write") })
	case "stash", "worktree", "submodule", "notes":
		return len(args) > 1 && oneOf(args[1], "list show status") && !hasFlag(flags, "u", "output ext-diff include-untracked only-untracked")
	case "symbolic-ref":
		return len(operands) == 1 && !hasFlag(flags, "dm", "delete")
	default:
		return false
	}
}

// readsFolders reports whether an invocation prints the content of whole folders, hidden files included.
func readsFolders(c invocation) bool {
	flags, _ := split(c.words[1:])
	return (oneOf(c.name(), "grep egrep fgrep diff") && hasFlag(flags, "rRd", "recursive dereference-recursive directories")) ||
		(c.name() == "rg" && hasFlag(flags, "u.g", "hidden unrestricted glob")) ||
		(c.name() == "git" && hasFlag(flags, "", "no-index untracked"))
}
