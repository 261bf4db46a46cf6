package policy

import (
	"slices"
	"strings"
)

// queries reports whether an invocation asks a toolchain about the project, and runs none of the project's code.
// It may still write a lock file, so it only reads in a sandbox that closes the checkout.
func queries(c invocation) bool {
	if !c.plain() || len(c.words) < 2 {
		return false
	}
	verb, next := c.words[1], append(slices.Clone(c.words), "")[2]
	flags, _ := split(c.words[1:])
	given := func(names string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
			return oneOf(name, names)
		})
	}
	switch c.family() {
	case "go":
		return (oneOf(verb, "list vet doc env version") || (verb == "mod" && oneOf(next, "graph why verify"))) &&
			!given("w u http exec toolexec vettool ldflags gcflags asmflags gccgoflags compiler overlay")
	case "gofmt":
		return !given("w cpuprofile")
	case "npm":
		return oneOf(verb, "ls list explain why root prefix") || (verb == "pkg" && next == "get")
	case "pip":
		return oneOf(verb, "list show freeze check") && !given("python log")
	default:
		return false
	}
}

// examines reports whether an invocation reports on the project, by way of the project's own settings or plugins.
func examines(c invocation) bool {
	return !c.indirect && slices.ContainsFunc(aliases(c), func(c invocation) bool {
		args := append(slices.Clone(c.words[1:]), "", "")
		has := func(words string) bool {
			return slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, words) })
		}
		switch c.family() {
		case "cargo", "pnpm", "yarn", "uv", "poetry", "npm":
			return oneOf(args[0], "metadata tree ls list why show info view outdated")
		case "pip":
			return oneOf(args[0], "list show freeze check")
		case "tsc":
			return has("--noEmit --showConfig --listFilesOnly")
		case "pytest":
			return has("--collect-only --co")
		case "ruff", "biome", "golangci-lint":
			return oneOf(args[0], "check lint run") && !has("--fix --write")
		default:
			return oneOf(c.family(), "mypy pyright flake pylint eslint staticcheck shellcheck") && !has("--fix")
		}
	})
}
