package models

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

// progress measures the unfinished files in llama-server's cache, since it prints a download's progress only to a terminal.
func (l *localServer) progress(offer Offer) Progress {
	var done int64
	for dir, prefix := range l.caches(offer.Model) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ".downloadInProgress") {
				// Windows updates a folder's own record of a size only when the file is closed.
				if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
					done += info.Size()
				}
			}
		}
	}
	switch {
	case done > 0:
		l.fetched = true
		return Progress{phrase.New("download.pulling", "pulling %s", offer.Model), done, max(done, offer.Bytes)}
	case l.fetched:
		return Progress{phrase.New("download.loading", "loading the model"), offer.Bytes, offer.Bytes}
	}
	return Progress{}
}

// caches gives the folders to which llama-server downloads a repository, each with the start of the files' names: in
// Hugging Face's layout, and in the flat one of older releases.
func (l *localServer) caches(repository string) map[string]string {
	under := func(variable string, path ...string) string {
		for _, pair := range slices.Backward(l.environ) {
			if value, found := strings.CutPrefix(pair, variable+"="); found && value != "" {
				return filepath.Join(append([]string{value}, path...)...)
			}
		}
		return ""
	}
	home, _ := os.UserHomeDir()
	usual, _ := os.UserCacheDir()
	hub := cmp.Or(under("LLAMA_CACHE"), under("HF_HUB_CACHE"), under("HUGGINGFACE_HUB_CACHE"), under("HF_HOME", "hub"),
		under("XDG_CACHE_HOME", "huggingface", "hub"), filepath.Join(home, ".cache", "huggingface", "hub"))
	flat := cmp.Or(under("LLAMA_CACHE"), filepath.Join(usual, "llama.cpp"))
	return map[string]string{
		filepath.Join(hub, "models--"+strings.ReplaceAll(repository, "/", "--"), "blobs"): "",
		flat: strings.ReplaceAll(repository, "/", "_"),
	}
}

// pullStatus gives a code to each stage that Ollama names.
func pullStatus(status string) phrase.Phrase {
	switch verb, what, _ := strings.Cut(status, " "); {
	case status == "pulling manifest":
		return phrase.New("download.manifest", "pulling manifest")
	case verb == "pulling" && what != "":
		return phrase.New("download.pulling", "pulling %s", what)
	case verb == "verifying":
		return phrase.New("download.verifying", "verifying %s", what)
	case verb == "writing", verb == "removing", verb == "success":
		return phrase.New("download.finishing", "%s", status)
	default:
		return phrase.Plain(status)
	}
}

func lastLines(output string, count int) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], "\n")
}
