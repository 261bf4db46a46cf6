package backend_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAPackageImportsOnlyFromItsOwnRowAndThoseBelow(t *testing.T) {
	rows := []string{"front", "supervisor", "engine", "record", "tool", "model", "system", "base"}
	rowOf := func(path string) int {
		top, _, _ := strings.Cut(filepath.ToSlash(path), "/")
		return slices.Index(rows, top)
	}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		if rowOf(path) < 0 {
			t.Errorf("%s lies in no row", path)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			inner, ours := strings.CutPrefix(imported, "loopagent/backend/")
			if (ours && rowOf(inner) < rowOf(path)) || strings.HasPrefix(imported, "github.com/wailsapp") {
				t.Errorf("%s may not import %s", path, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
