// Package bytecode keeps Python from running a file's old self. Python trusts its cache by the source's size and time
// in whole seconds, and an edit or a swap is quicker than that.
package bytecode

import (
	"os"
	"path/filepath"
	"strings"
)

// Forget removes what Python and pytest have compiled from a file.
func Forget(path string) {
	stem, isPython := strings.CutSuffix(filepath.Base(path), ".py")
	if !isPython {
		return
	}
	cache := filepath.Join(filepath.Dir(path), "__pycache__")
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, stem+".") && strings.HasSuffix(name, ".pyc") {
			_ = os.Remove(filepath.Join(cache, name))
		}
	}
	_ = os.Remove(cache) // only if it is empty: it would keep a removed package's folder there, and so importable
}
