package results

import (
	"cmp"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// goSwitches returns what is added to GOFLAGS. Only `go test` knows the flags that begin with "test.", so other
// commands ignore them, as they would not -json or -v. Both are flags under which results are cached.
func goSwitches(spec Spec) string {
	switches := "-test.v"
	if version.Compare(goVersion(spec.Getenv), "go1.20") >= 0 {
		switches += "=test2json"
	}
	var names []string
	for _, t := range spec.Only {
		if strings.HasSuffix(t.File, "_test.go") {
			names = append(names, regexp.QuoteMeta(t.Title))
		}
	}
	slices.Sort(names)
	// Windows allows a variable 32 kB.
	if pattern := strings.Join(slices.Compact(names), "|"); pattern != "" && len(pattern) < 16<<10 {
		switches += " -test.run=^(" + pattern + ")$"
	}
	return switches
}

// goVersion returns the version of the go command on the path, or "" if that is a shim or there is none.
func goVersion(getenv func(string) string) string {
	name := "go"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	for _, folder := range filepath.SplitList(getenv("PATH")) {
		if program, err := filepath.EvalSymlinks(filepath.Join(folder, name)); err == nil {
			data, _ := os.ReadFile(filepath.Join(program, "..", "..", "VERSION"))
			first, _, _ := strings.Cut(string(data), "\n")
			return first
		}
	}
	return ""
}

// goFlags returns the person's GOFLAGS, which may be in the file of `go env -w`. The variable hides that file's value.
func goFlags(getenv func(string) string) string {
	if flags := getenv("GOFLAGS"); flags != "" {
		return flags
	}
	config := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(getenv("HOME"), ".config"))
	switch runtime.GOOS {
	case "darwin":
		config = filepath.Join(getenv("HOME"), "Library", "Application Support")
	case "windows":
		config = getenv("AppData")
	}
	file := cmp.Or(getenv("GOENV"), filepath.Join(config, "go", "env"))
	if !filepath.IsAbs(file) {
		return ""
	}
	data, _ := os.ReadFile(file)
	for setting := range strings.Lines(string(data)) {
		if flags, ok := strings.CutPrefix(setting, "GOFLAGS="); ok {
			return strings.TrimSpace(flags)
		}
	}
	return ""
}
