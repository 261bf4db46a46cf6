package check

import (
	"path"
	"path/filepath"

	"loopagent/backend/system/folder"
)

// Install is a command that brings a folder's installed packages in line with its lock file.
type Install struct{ Dir, Command string }

// Installs returns what to run after some files have changed, where packages are installed in the project itself.
// Go, Cargo, Maven and their like fetch what they lack by themselves. A subfolder with nothing installed is passed
// over, since it may be a test's data.
func Installs(root string, changed []string) (installs []Install) {
	byLockFile := map[string]struct{ installed, command string }{
		"package-lock.json": {"node_modules", "npm install --no-audit --no-fund"},
		"pnpm-lock.yaml":    {"node_modules", "pnpm install --frozen-lockfile"},
		"yarn.lock":         {"node_modules", "yarn install"},
		"bun.lock":          {"node_modules", "bun install --frozen-lockfile"},
		"uv.lock":           {".venv", "uv sync --frozen --inexact"},
		"composer.lock":     {"vendor", "composer install --no-interaction"},
	}
	for _, file := range changed {
		dir := path.Dir(file)
		how, known := byLockFile[path.Base(file)]
		if known && (dir == "." || folder.Exists(filepath.Join(root, dir, how.installed))) {
			installs = append(installs, Install{dir, how.command})
		}
	}
	return installs
}
