//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"loopagent/backend/model/llm/scripted"
)

func TestLandCommitsWhenAskedAndFailsWithTheWordsOfAHook(t *testing.T) {
	c := newConsole(t)
	setup := exec.Command("sh", "-ec",
		"git init -q; git config user.name t; git config user.email t@example.com; git commit -q --allow-empty -m start")
	setup.Dir = c.dir
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := os.WriteFile(filepath.Join(c.dir, ".git/hooks/pre-commit"), []byte("#!/bin/sh\necho untidy; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	model := scripted.Start(t, writes("a"), scripted.Say("Done."), writes("b"), scripted.Say("Done."))
	c.expect("run --worktree --approve all"+modelFlags(model)+"write a", 0)
	c.expect("land --last --commit", 0, "Committed", "write a", "not trusted")
	c.expect("trust", 0)
	c.expect("run --worktree --approve all"+modelFlags(model)+"write b", 0)
	c.expect("land --last --commit", 1, "have landed", "untidy")
}
