//go:build unix

package models

import (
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
	equal(t, readProgress("loading\nmodel.gguf [===>  ] 42.5%\n").Done, 42)
}
