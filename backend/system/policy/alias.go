package policy

import (
	"slices"
	"strings"
)

// maxLaunched bounds the words of a launcher at which the program that it starts is looked for.
const maxLaunched = 8

// aliases returns an invocation with the other ways to say it, for the rules that restrict. A guess can only make a
// verdict stricter.
func aliases(c invocation) []invocation {
	all := []invocation{c}
	for i := 0; i < len(all) && len(all) < maxLaunched*maxLaunched; i++ {
		for _, words := range launched(all[i]) {
			all = append(all, invocation{words: words, dir: c.dir})
		}
	}
	for i, one := range all {
		if one.name() == "git" {
			all[i].words = slices.Concat(one.words[:1], impliedByGit(one.words[1:]), one.words[1:])
		}
	}
	return all
}

// family is a program's name without its version, so that python3.12 is python.
func (c invocation) family() string { return strings.TrimRight(c.name(), "0123456789.") }

func isShell(name string) bool { return oneOf(name, "sh bash zsh dash ksh ash") }

// launched returns what an interpreter or a package manager may be starting, as in `bash deploy.sh` or `uv run pytest`.
func launched(c invocation) (commands [][]string) {
	name, args := c.family(), c.words[1:]
	switch {
	case isShell(name) || oneOf(name, "python py node ruby perl php") || oneOf(c.name(), "source ."):
		if len(args) > 0 && oneOf(args[0], "-c -e -n") { // text, or only a look at the syntax
			return nil
		}
		if rest := command(args, wrapper{valued: "-o -W -X"}); len(rest) > 0 {
			return [][]string{rest}
		}
		return nil
	case oneOf(name, "npx bunx pnpx uvx"):
	case oneOf(name, "uv poetry pipenv pdm hatch pipx conda mamba micromamba bundle npm pnpm yarn bun mise"):
		verbs := "run exec"
		if oneOf(name, "npm pnpm yarn bun") {
			verbs = "exec dlx x"
		}
		at := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, verbs) })
		if name == "uv" && len(args) > 0 && args[0] == "pip" {
			return [][]string{args}
		} else if at < 0 {
			return nil
		}
		args = args[at+1:]
	default:
		return nil
	}
	// Any flag may take the next word, so each word up to the first that follows no flag may be the program.
	for i, arg := range args[:min(len(args), maxLaunched)] {
		if arg == "" || arg[0] == '-' {
			continue
		}
		if at := strings.LastIndex(arg, "@"); at > 0 {
			arg = arg[:at] // a package's version
		}
		commands = append(commands, append([]string{arg}, args[i+1:]...))
		if i == 0 || !strings.HasPrefix(args[i-1], "-") || args[i-1] == "--" {
			break
		}
	}
	return commands
}

// impliedByGit returns the flags that git's arguments amount to without spelling them.
func impliedByGit(args []string) []string {
	args, _ = gitCommand(args)
	if len(args) == 0 {
		return nil
	}
	flags, operands := split(args[1:])
	switch {
	case args[0] == "push" && slices.ContainsFunc(operands, func(ref string) bool { return strings.HasPrefix(ref, "+") }):
		return []string{"--force"}
	case args[0] == "commit" && hasFlag(flags, "n", "no-verify"):
		return []string{"-n", "--no-verify"}
	case args[0] == "branch" && (hasFlag(flags, "D", "") || (hasFlag(flags, "d", "delete") && hasFlag(flags, "f", "force"))):
		return []string{"-D", "--delete", "--force"}
	default:
		return nil
	}
}

// otherGitCommand reports whether git is asked for another command than a rule's, and one that runs no further one.
// Its arguments are then only words: `git stash push` is no `git push`.
func otherGitCommand(rule []string, c invocation) bool {
	args, _ := gitCommand(c.words[1:])
	if c.name() != "git" || len(rule) < 2 || len(args) == 0 || !oneOf(strings.ToLower(rule[1]), "push pull fetch merge rebase reset clean commit checkout tag") {
		return false
	}
	return !strings.EqualFold(rule[1], args[0]) && oneOf(args[0], "stash log help commit grep show diff add branch checkout switch")
}
