package folder

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/filetest"
)

func runGit(t *testing.T, dir filetest.Dir, args ...string) {
	t.Helper()
	args = append([]string{"-C", string(dir), "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)
	if output, err := exec.Command("git", args...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func opened(t *testing.T, dir string) *Folder {
	t.Helper()
	w, err := Open(dir)
	filetest.Must(t, err)
	return w
}

func TestAFileThatGitTracksIsNeverIgnored(t *testing.T) {
	kept := []string{".gitignore", "a 中.log", "dist/main.js", "lib/deep/api.ts", "node_modules/patched/index.js"}
	loose := []string{"b.log", "lib/deep/api.js", "lib/other/x.ts", "lib/y.ts", "node_modules/left/index.js"}
	for name, place := range map[string]struct{ checkout, sub string }{
		"at the top": {"repo", ""}, "in a subfolder": {"repo", "sub/"}, "in a linked worktree": {"linked", "sub/"},
	} {
		t.Run(name, func(t *testing.T) {
			base := filetest.New(t, nil)
			repo := filetest.Dir(base.At("repo"))
			for _, file := range kept {
				repo.Write(t, map[string]string{place.sub + file: "*.log\nlib/\n"})
			}
			for _, args := range []string{"init", "add -f .", "commit -m start", "worktree add ../linked"} {
				runGit(t, repo, strings.Fields(args)...)
			}
			w := opened(t, base.At(place.checkout+"/"+place.sub))
			for _, file := range loose {
				filetest.Dir(w.root).Write(t, map[string]string{file: ""})
			}
			for _, opts := range []WalkOptions{{}, {SkipGenerated: true}} {
				if got := walked(t, w, "", opts); !slices.Equal(got, kept) {
					t.Errorf("a walk with %+v met %q", opts, got)
				}
			}
			for _, file := range slices.Concat(kept, loose) {
				if got := w.Ignored(w.at(file), false); got != slices.Contains(loose, file) {
					t.Errorf("%s: ignored is %v", file, got)
				}
			}
			runGit(t, filetest.Dir(w.root), "add", "-f", "b.log")
			if w.Ignored(w.at("b.log"), false) {
				t.Error("a file that was just added is ignored")
			}
		})
	}
}

func TestGitIsAskedOnceForAnIndexAndStartsNoMonitor(t *testing.T) {
	dir := filetest.New(t, map[string]string{".gitignore": "*.log", "a.log": ""})
	runGit(t, dir, "init")
	runGit(t, dir, "add", "-f", ".")
	runGit(t, dir, "config", "core.fsmonitor", "touch monitored; true")
	w := opened(t, string(dir))
	if w.Ignored(w.at("a.log"), false) || Exists(w.at("monitored")) {
		t.Error("the file is ignored, or the repository's monitor ran")
	}
	t.Setenv("PATH", t.TempDir())
	if w.Ignored(w.at("a.log"), false) {
		t.Error("git was asked again")
	}
	if !opened(t, string(dir)).Ignored(w.at("a.log"), false) {
		t.Error("with no git, a file counts as tracked")
	}
}
