//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/model/llm/scripted"
)

// moved renames the console's workspace.
func (c console) moved() (renamed console, old string) {
	old, _ = filepath.EvalSymlinks(c.dir)
	c.dir = filepath.Join(c.TempDir(), "renamed")
	if err := os.Rename(old, c.dir); err != nil {
		c.Fatal(err)
	}
	return c, old
}

func TestARenamedProjectGetsItsHistoryBackAndItsTrustOnlyWhenAsked(t *testing.T) {
	c := newConsole(t)
	c.put("main.py", "print(1)")
	c.put(".loopagent/settings.json", `{"rules": {"allowCommands": ["make deploy"]}}`)
	c.expect("trust", 0)
	c.expect("run --approve edits"+modelFlags(scripted.Start(t, writes("a.py")))+"Juniper", 0)
	c.expect("loops add nightly --every 24h"+modelFlags(scripted.Start(t))+"tidy", 0)
	stranger := console{t, t.TempDir()}
	stranger.expect("adopt "+c.dir, exitUsage, "still there")

	c, old := c.moved()
	stranger.expect("adopt --json", 0, `"runs":1,"trusted":true,"fits":false`)
	c.expect("adopt", 0, "match")
	c.expect("adopt /no/such/folder", exitUsage, "no history is kept")
	c.expect("run --continue"+modelFlags(scripted.Start(t))+"again", 0, "no conversation to continue", "adopt "+old)
	c.expect("adopt "+old, 0, "Runs: 1", "--trust")
	c.expect("loops list --json", 0, "nightly", `"enabled":false`)
	history := c.expect("history --json", 0, "Juniper", "again")
	c.expect("audit --kind file", 0, "a.py", "adopt the history of")
	c.expect("policy check --json -- make deploy", 0, `"ask"`)
	first := history[strings.LastIndex(history, `"run":"`)+len(`"run":"`):]
	c.expect("undo "+first[:strings.Index(first, `"`)], 0, "removed a.py")

	c.expect("adopt --trust "+old, 0)
	c.expect("policy check --json -- make deploy", 0, `"allow"`)
	c.expect("adopt --json", 0, "[]")
}

func TestAWorktreeOfARenamedRepositoryStillLands(t *testing.T) {
	c := newConsole(t)
	c.put("main.py", "print(1)")
	git := func(dir, line string) {
		cmd := exec.Command("git", strings.Fields("-c user.name=a -c user.email=a@example.com "+line)...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %s", line, output)
		}
	}
	for _, line := range []string{"init -q", "add .", "commit -qm first"} {
		git(c.dir, line)
	}
	c.expect("run --worktree --approve edits"+modelFlags(scripted.Start(t, writes("a.py")))+"goal", 0)
	c, old := c.moved()
	c.expect("adopt "+old, 0)
	copies, _ := filepath.Glob(filepath.Join(os.Getenv("LOOPAGENT_HOME"), "worktrees", "*", "*", "a.py"))
	git(filepath.Dir(copies[0]), "status")
	c.expect("land --last", 0)
	if _, err := os.Stat(filepath.Join(c.dir, "a.py")); err != nil {
		t.Error(err)
	}
}

func TestContinuingWarnsOfWhatItDoesNotCarryOn(t *testing.T) {
	c := newConsole(t)
	flags := modelFlags(scripted.Start(t))
	c.expect("run --continue --check true"+flags+"one", 0, "no conversation to continue", "`loopagent adopt`")
	var errs strings.Builder
	same := strings.Fields("--dir " + c.dir + " run --continue --check true" + flags + "two")
	if code := (&app{out: &strings.Builder{}, err: &errs}).execute(same, nil); code != 0 || errs.Len() > 0 {
		t.Errorf("exit %d, with %q", code, errs.String())
	}
	c.expect("run --continue"+flags+"--model other three", 0, "was with scripted", "goes to other", "add --check true", "Done")
	c.expect("run --continue"+flags+"four", 0, "add --check true")
}
