package policy

import (
	"path/filepath"
	"slices"
	"strings"
)

func join(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// split parts arguments into flags and operands. It does not know which flags take a value.
func split(args []string) (flags, operands []string) {
	for i, arg := range args {
		switch {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case len(arg) > 1 && arg[0] == '-':
			flags = append(flags, arg)
		default:
			operands = append(operands, arg)
		}
	}
	return flags, operands
}

// hasFlag reports whether flags hold one of the short letters, alone or bundled, or one of the long names, maybe abbreviated.
func hasFlag(flags []string, letters, names string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		long, ok := strings.CutPrefix(flag, "--")
		if !ok {
			return strings.ContainsAny(flag[1:], letters)
		}
		long, _, _ = strings.Cut(long, "=")
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
			return long != "" && strings.HasPrefix(name, long)
		})
	})
}
