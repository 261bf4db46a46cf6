//go:build unix

package proc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/system/proc"
)

// closedFolder makes a folder that the sandbox closes, with a home folder in it, and runs a script there unconfined.
func closedFolder(t *testing.T, script string) string {
	t.Helper()
	if proc.SandboxName() == "" {
		t.Skip("this system has no sandbox")
	}
	base, err := os.MkdirTemp("/var/tmp", "loopagent-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(base) })
	base, _ = filepath.EvalSymlinks(base)
	t.Setenv("HOME", filepath.Join(base, "home"))
	for _, name := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "PNPM_HOME"} {
		t.Setenv(name, "")
	}
	outside(t, base, `mkdir home; printf '[user]\nname = t\nemail = t@example.com\n' > home/.gitconfig; `+script)
	return base
}

func outside(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

func inside(t *testing.T, sandbox proc.Sandbox, script string) (*proc.Job, string) {
	t.Helper()
	job, output := start(t, newRegistry(t), proc.Spec{Dir: sandbox.Checkout, Sandbox: &sandbox}, script)
	job.Exit()
	return job, output.Take()
}

const repositories = `git init -q lib; (cd lib; touch a; git add .; git commit -qm lib)
	git init -q main; cd main; mkdir part; touch a part/a; git add .; git commit -qm start; git worktree add -q ../linked
	git -c protocol.file.allow=always submodule -q add ../lib module; git commit -qm module`

func TestGitWorksWhereItsFolderLiesOutsideAndItsHooksAndSettingsStay(t *testing.T) {
	base := closedFolder(t, repositories)
	for _, name := range []string{"linked", "main/part", "main/module"} {
		sandbox := proc.Sandbox{Checkout: filepath.Join(base, name), RunsGit: true}
		job, output := inside(t, sandbox, `set -e; git switch -qc "for-$$" --track; echo 1 > a; git stash -q; git stash pop -q
			git commit -qam second; git branch gone; git branch -qd gone; git tag "v$$"`)
		if job.Exit() != 0 || len(job.Refused()) > 0 {
			t.Errorf("in %s: %s %v", name, output, job.Refused())
		}
		const state = `git config --list; ls "$(git rev-parse --git-path hooks)" | grep -v refused`
		before := outside(t, sandbox.Checkout, state)
		for _, sandbox.RunsGit = range []bool{true, false} {
			job, _ = inside(t, sandbox, `hooks=$(git rev-parse --git-path hooks); git config core.fsmonitor ./a
				echo : > "$hooks/pre-commit"; rm "$hooks/update.sample"; echo /tmp > "$(git rev-parse --git-dir)/commondir"`)
			if after := outside(t, sandbox.Checkout, state); after != before || (sandbox.RunsGit && len(job.Refused()) != 4) {
				t.Errorf("in %s, %v were put back, and now:\n%s", name, job.Refused(), after)
			}
		}
	}
}

func TestGitMovesTheWholeRepositoryFromASubfolderOrTheHintSaysThatItCouldNot(t *testing.T) {
	base := closedFolder(t, repositories+"; git branch old; echo new | tee a part/a; git commit -qam new")
	sandbox := proc.Sandbox{Checkout: filepath.Join(base, "main/part"), RunsGit: true, MovesTree: true}
	if _, output := inside(t, sandbox, "git switch -q old && git status --short"); output != "" {
		t.Errorf("the switch left %s", output)
	}
	sandbox.MovesTree = false
	if job, output := inside(t, sandbox, "git switch -q -"); !strings.Contains(job.Obstacle(output, false), "half done") {
		t.Errorf("no hint follows %s", output)
	}
	outside(t, base, "cd home; git init -q; mkdir project")
	sandbox.Checkout, sandbox.MovesTree = filepath.Join(base, "home/project"), true
	if job, _ := inside(t, sandbox, "touch ../x"); job.Exit() == 0 {
		t.Error("a repository opened the home folder")
	}
}

func TestARewrittenGitFileOpensNoOtherRepository(t *testing.T) {
	base := closedFolder(t, repositories+"; mkdir ../mine")
	for _, target := range []string{"main/.git", "main/.git/worktrees/linked", "main/.git/modules/module", "home"} {
		outside(t, base, "echo gitdir: ../"+target+" > mine/.git")
		if job, _ := inside(t, proc.Sandbox{Checkout: filepath.Join(base, "mine"), RunsGit: true}, "touch ../"+target+"/x"); job.Exit() == 0 {
			t.Errorf("%s was opened", target)
		}
	}
}

func TestUnreadableFilesStayClosedByAnyPathAndTheRestIsRead(t *testing.T) {
	base := closedFolder(t, "mkdir work home/keys; echo hidden > home/keys/key; echo plain > home/keys/hosts; ln -s keys home/door")
	sandbox := proc.Sandbox{Checkout: filepath.Join(base, "work"), Unreadable: []string{filepath.Join(base, "home/door/key")}}
	job, output := inside(t, sandbox, "ln ~/keys/key k; cat k ~/door/key; echo new > n; cat n ~/keys/hosts ~/keys/key")
	if strings.Contains(output, "hidden") || !strings.Contains(output, "new\nplain\n") || !strings.HasPrefix(job.Obstacle(output, false), "reading") {
		t.Errorf("got %s, and the obstacle %q", output, job.Obstacle(output, false))
	}
}

func TestAReadOnlyCheckoutIsClosedEvenInATemporaryFolder(t *testing.T) {
	closedFolder(t, "")
	_, output := inside(t, proc.Sandbox{Checkout: t.TempDir(), ReadOnly: true}, `touch a 2>/dev/null; ls; rm "$(mktemp)" && echo scratch`)
	if output != "scratch\n" {
		t.Errorf("got %q", output)
	}
}

func TestTheSandboxIsBlamedOnlyForWhatItCloses(t *testing.T) {
	base := closedFolder(t, "mkdir 'my work'; touch 'my work/plain'; ln -s ../home 'my work/door'")
	for script, blamed := range map[string]bool{
		"touch ~/x": true, "echo > ../x": true, "mkdir door/x": true,
		`printf 'error: failed to open %s\n\nCaused by:\n  Permission denied (os error 13)\n' ~/x`: true,
		"./plain": false, `"$PWD/plain"`: false, "/bin/sh -c ./plain": false,
		"echo 'PermissionError: only an admin may do that'":      false,
		"echo 'git@example.com: Permission denied (publickey).'": false,
	} {
		job, output := inside(t, proc.Sandbox{Checkout: filepath.Join(base, "my work")}, script)
		if obstacle := job.Obstacle(output, false); (obstacle != "") != blamed {
			t.Errorf("%s gave %q, and the obstacle %q", script, output, obstacle)
		}
	}
}

func TestCachesAreOpenWhereThePersonMovedThemAndPnpmKeepsItsStore(t *testing.T) {
	base := closedFolder(t, `mkdir -p work home/.config/go; echo 'cache = ~/moved/npm' > home/.npmrc
		echo "GOMODCACHE=$PWD/moved/go" > home/.config/go/env; echo 'cache=~/theirs' > work/.npmrc`)
	t.Setenv("UV_CACHE_DIR", filepath.Join(base, "moved/uv"))
	t.Setenv("GOMODCACHE", "")
	t.Setenv("npm_config_cache", "")
	sandbox := proc.Sandbox{Checkout: filepath.Join(base, "work")}
	job, output := inside(t, sandbox, `: npm go uv pnpm; touch ~/moved/npm/a ../moved/go/a ../moved/uv/a "$pnpm_config_store_dir/a" &&
		! mkdir ~/theirs 2>/dev/null && echo "$pnpm_config_store_dir"`)
	if job.Exit() != 0 || !strings.HasSuffix(output, "/pnpm/store\n") {
		t.Errorf("got %s", output)
	}
	outside(t, base, "echo 'storeDir: .store' > work/pnpm-workspace.yaml")
	if _, output := inside(t, sandbox, `echo "$pnpm_config_store_dir"`); output != "\n" {
		t.Errorf("the project's own store was overridden by %s", output)
	}
}
