package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Sandbox confines a process's writes to Writable, the temporary folders and the package caches.
// Where SandboxName is empty it has no effect.
type Sandbox struct {
	Writable []string
	Offline  bool
}

// cacheFolders returns the temporary folders and package caches. Those of installed tools are made if they are
// missing, because the tool could not make them from inside. Folders of programs (~/go/bin, ~/.cargo/bin) stay closed.
func (r *Registry) cacheFolders() []string {
	r.mu.Lock()
	known := r.caches
	r.mu.Unlock()
	if known != nil {
		return slices.Clip(known)
	}
	env := r.Environ()
	get := func(name string) string { return lookup(env, name) }
	folders := []string{"/tmp", get("TMPDIR")}
	if home := get("HOME"); home != "" {
		in := func(parts ...string) string { return filepath.Join(append([]string{home}, parts...)...) }
		cache, data := cmp.Or(get("XDG_CACHE_HOME"), in(".cache")), cmp.Or(get("XDG_DATA_HOME"), in(".local", "share"))
		if runtime.GOOS == "darwin" {
			folders, data = append(folders, in("Library", "Caches")), in("Library")
		}
		goPath := append(filepath.SplitList(get("GOPATH")), in("go"))[0]
		cargo := cmp.Or(get("CARGO_HOME"), in(".cargo"))
		for program, caches := range map[string][]string{
			"sh":    {cache, get("PIP_CACHE_DIR"), get("UV_CACHE_DIR")},
			"go":    {filepath.Join(goPath, "pkg"), get("GOMODCACHE"), get("GOCACHE"), get("GOTMPDIR")},
			"npm":   {cmp.Or(get("npm_config_cache"), get("NPM_CONFIG_CACHE"), in(".npm"))},
			"pnpm":  {filepath.Join(data, "pnpm", "store")},
			"yarn":  {in(".yarn", "berry"), get("YARN_CACHE_FOLDER")},
			"bun":   {in(".bun", "install", "cache")},
			"cargo": {filepath.Join(cargo, "registry"), filepath.Join(cargo, "git"), get("CARGO_TARGET_DIR")},
			"java":  {in(".m2", "repository"), in(".m2", "wrapper"), cmp.Or(get("GRADLE_USER_HOME"), in(".gradle"))},
		} {
			if _, err := lookPath(program, "", env); err != nil {
				continue
			}
			for _, folder := range caches {
				if filepath.IsAbs(folder) && os.MkdirAll(folder, 0o755) == nil {
					folders = append(folders, folder)
				}
			}
			if program == "cargo" {
				folders = append(folders, cargoLocks(cargo)...)
			}
		}
	}
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
	r.mu.Lock()
	defer r.mu.Unlock()
	r.caches = folders
	return slices.Clip(folders)
}

// cargoLocks returns the files that Cargo locks at the top of its home.
func cargoLocks(home string) []string {
	var locks []string
	for _, name := range []string{".package-cache", ".package-cache-mutate"} {
		path := filepath.Join(home, name)
		if file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o644); err == nil {
			_ = file.Close()
			locks = append(locks, path)
		}
	}
	return locks
}
