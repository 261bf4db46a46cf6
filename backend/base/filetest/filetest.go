// Package filetest lays out and examines real files for tests.
package filetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Dir is a temporary folder, with links in its path resolved.
type Dir string

// New makes a folder with these files. Content that starts with "->" makes a link.
func New(t testing.TB, files map[string]string) Dir {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	Dir(root).Write(t, files)
	return Dir(root)
}

// At returns the full path of a name.
func (d Dir) At(name string) string { return filepath.Join(string(d), name) }

// Write adds or replaces files, as New does.
func (d Dir) Write(t testing.TB, files map[string]string) {
	t.Helper()
	for name, content := range files {
		Must(t, os.MkdirAll(filepath.Dir(d.At(name)), 0o755))
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			Must(t, os.Symlink(target, d.At(name)))
		} else {
			Must(t, os.WriteFile(d.At(name), []byte(content), 0o644))
		}
	}
}

// Holds fails the test unless a file has this text.
func Holds(t testing.TB, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
