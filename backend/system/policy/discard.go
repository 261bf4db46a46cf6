package policy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// discardsWork reports whether git would throw away uncommitted or published work. No remembered prefix covers it.
func discardsWork(c invocation) bool {
	args, _ := gitCommand(c.words[1:])
	if c.name() != "git" || len(args) == 0 {
		return false
	}
	for _, dir := range values(c.words[:len(c.words)-len(args)], "-C") {
		c.dir = join(c.dir, dir)
	}
	flags, operands := split(args[1:])
	forced, first := hasFlag(flags, "f", "force"), append(operands, "")[0]
	switch args[0] {
	case "clean":
		return !hasFlag(flags, "n", "dry-run")
	case "restore":
		return !hasFlag(flags, "S", "staged") || hasFlag(flags, "W", "worktree")
	case "reset":
		return hasFlag(flags, "", "hard merge")
	case "checkout", "switch":
		folders, files := foldersAmong(c.dir, operands)
		paths := args[0] == "checkout" && !hasFlag(flags, "b", "") && (len(folders)+files > 0 || len(operands) > 1)
		return hasFlag(flags, "fBC", "force force-create discard-changes ours theirs") || slices.Contains(args, "--") ||
			paths || strings.Contains(strings.Join(operands, ""), unknown)
	case "push", "branch":
		return hasFlag(flags, "fD", "force force-with-lease mirror") ||
			(args[0] == "push" && (hasFlag(flags, "d", "delete") || len(impliedByGit(args)) > 0))
	case "stash", "reflog":
		return oneOf(first, "drop clear expire delete")
	case "rm", "checkout-index":
		return forced && !hasFlag(flags, "", "cached")
	case "worktree", "submodule":
		return forced && oneOf(first, "remove deinit update")
	case "read-tree":
		return hasFlag(flags, "u", "")
	case "update-ref":
		return hasFlag(flags, "d", "")
	case "gc":
		return hasFlag(flags, "", "prune")
	default:
		return oneOf(args[0], "prune filter-branch filter-repo")
	}
}

// discardsData reports whether an invocation removes what no checkpoint holds: the repository, or a service's data.
func (p *Policy) discardsData(c invocation) bool {
	flags, operands := split(c.words[1:])
	has := func(words string) bool {
		return slices.ContainsFunc(operands, func(operand string) bool { return oneOf(operand, words) })
	}
	switch c.name() {
	case "rm", "shred", "trash":
		return slices.ContainsFunc(operands, func(operand string) bool {
			path := join(c.dir, operand)
			if everything.MatchString(filepath.Base(path)) {
				path = filepath.Dir(path)
			}
			_, err := os.Lstat(path)
			return err == nil && operand != "" && (within(path, p.Workspace) || filepath.Base(path) == ".git")
		})
	case "docker", "podman", "docker-compose":
		return has("prune") || (has("volume") && has("rm remove")) || (has("down") && hasFlag(flags, "v", "volumes"))
	case "hg", "svn", "jj":
		return has("revert purge strip abandon restore")
	case "prisma", "supabase", "rails", "rake":
		return has("reset db:drop db:reset")
	case "psql", "mysql", "mariadb", "mysqladmin", "mongosh", "mongo", "redis-cli", "valkey-cli":
		return dropsData.MatchString(strings.Join(c.words[1:], " "))
	case "manage.py", "django-admin":
		return has("flush reset_db")
	default:
		return c.name() == "dropdb"
	}
}

var dropsData = regexp.MustCompile(`(?i)\b(drop|dropDatabase|truncate|flushall|flushdb)\b`)
