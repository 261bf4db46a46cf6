//go:build unix

package models

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"loopagent/backend/system/proc"
)

func TestLlamaServerIsOfferedAndItsFailureIsExplained(t *testing.T) {
	s, bin := newService(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, llamaServer), []byte("#!/bin/sh\necho \"cannot fetch $2\"\nexit 3\n"), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	registry := proc.NewRegistry(nil, t.TempDir())
	defer registry.Close()
	s.SetLauncher(registry)
	offer := s.Discover(t.Context()).Download
	holds(t, fmt.Sprint(s.Download(t.Context(), *offer, func(Progress) {})), "status 3", "cannot fetch "+offer.Model)
	equal(t, len(s.Saved().Saved), 0)
}

func TestADownloadThroughLlamaServerShowsItsBytesThoughItPrintsNothing(t *testing.T) {
	s, bin := newService(t), t.TempDir()
	script := `#!/bin/sh
blobs="$HF_HOME/hub/models--some--model/blobs"
mkdir -p "$blobs" && echo "$@" > "$HF_HOME/arguments" && printf 1234 > "$blobs/abc.downloadInProgress" && exec sleep 60`
	must(t, os.WriteFile(filepath.Join(bin, llamaServer), []byte(script), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("HF_HOME", bin)
	for _, name := range []string{"LLAMA_CACHE", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"} {
		t.Setenv(name, "")
	}
	registry := proc.NewRegistry(nil, t.TempDir())
	defer registry.Close()
	s.SetLauncher(registry)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last Progress
	_ = s.Download(ctx, Offer{Via: "llamacpp", Model: "some/model", Bytes: 10, Window: 16384}, func(progress Progress) {
		if last = progress; last.Done > 0 {
			cancel()
		}
	})
	equal(t, fmt.Sprint(last.Done, last.Total), "4 10")
	arguments, err := os.ReadFile(filepath.Join(bin, "arguments"))
	must(t, err)
	holds(t, string(arguments), "--ctx-size 16384")
}
