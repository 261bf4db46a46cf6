package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

const pnpmStoreKey = "store-?dir"

// variables tells pnpm its usual store, unless anyone has chosen one. pnpm looks for it by writing among its programs,
// which the sandbox forbids, and would then fill the repository with a store that the person's own pnpm refuses.
func (t toolchains) variables() []string {
	if t.home() == "" || !filepath.IsAbs(t.dir) || t.chosenPnpmStore() != "" {
		return nil
	}
	locked := false
	for dir := t.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if t.setting(pnpmStoreKey, filepath.Join(dir, "pnpm-workspace.yaml"), filepath.Join(dir, ".npmrc")) != "" {
			return nil
		}
		_, err := os.Stat(filepath.Join(dir, "pnpm-lock.yaml"))
		locked = locked || err == nil
	}
	switch store := t.usualPnpmStore(); {
	case t.names("pnpm") && !t.names("npm") && !t.names("npx"):
		// Before version 11 pnpm read npm's variables, of which npm itself warns.
		return []string{"pnpm_config_store_dir=" + store, "npm_config_store_dir=" + store}
	case t.names("pnpm") || locked:
		return []string{"pnpm_config_store_dir=" + store}
	default:
		return nil
	}
}

func (t toolchains) pnpmHome() string {
	data := t.home(".local", "share")
	if runtime.GOOS == "darwin" {
		data = t.home("Library")
	}
	return cmp.Or(t.get("PNPM_HOME"), filepath.Join(cmp.Or(t.get("XDG_DATA_HOME"), data), "pnpm"))
}

func (t toolchains) chosenPnpmStore() string {
	config := t.home(".config")
	if runtime.GOOS == "darwin" {
		config = t.home("Library", "Preferences")
	}
	config = filepath.Join(cmp.Or(t.get("XDG_CONFIG_HOME"), config), "pnpm")
	return cmp.Or(t.npmVariable("pnpm", "store_dir"), t.npmVariable("npm", "store_dir"),
		t.setting(pnpmStoreKey, filepath.Join(config, "config.yaml"), filepath.Join(config, "rc"), t.npmrc()))
}

// usualPnpmStore is in pnpm's home. For a project on another disk it is as near that disk's top as one can write.
func (t toolchains) usualPnpmStore() string {
	store := filepath.Join(t.pnpmHome(), "store")
	if !filepath.IsAbs(t.dir) || !t.names("pnpm") || diskOf(t.dir) == diskOf(store) {
		return store
	}
	for dir := filepath.Dir(t.dir); dir != filepath.Dir(dir) && diskOf(dir) == diskOf(t.dir); dir = filepath.Dir(dir) {
		if mayWrite(dir) {
			store = filepath.Join(dir, ".pnpm-store")
		}
	}
	return store
}
