package folder

import (
	"os"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/filetest"
)

// repository has a linked worktree beside it, and a home folder of its own.
func repository(t *testing.T, files map[string]string) filetest.Dir {
	t.Helper()
	base := filetest.New(t, files)
	t.Setenv("HOME", base.At("home"))
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, args := range []string{"init", "add -f .", "commit -m start", "worktree add ../linked"} {
		runGit(t, filetest.Dir(base.At("repo")), strings.Fields(args)...)
	}
	return base
}

func TestWhatIsIgnoredIsWhatGitIgnores(t *testing.T) {
	base := repository(t, map[string]string{
		"repo/.gitignore": "*.log\n/apps/web/out/\n/top.txt\n!mine.swp\n", "repo/apps/.gitignore": "web/gen\n!keep.log\n",
		"repo/apps/web/.gitignore": "!own.log\n", "repo/apps/web/tracked.log": "",
		"home/.gitconfig": "[include]\npath = more", "home/more": "[core]\nexcludesFile = ~/everywhere", "home/everywhere": "*.swp\n",
	})
	base.Write(t, map[string]string{"repo/.git/info/exclude": "apps/web/private\n"})
	for _, checkout := range []string{"repo", "linked"} {
		w := opened(t, base.At(checkout+"/apps/web"))
		for name := range strings.FieldsSeq("a.log keep.log own.log out/a src/out/a top.txt gen private a.swp mine.swp") {
			filetest.Dir(w.root).Write(t, map[string]string{name: ""})
		}
		want, err := w.git(gitPatience, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		filetest.Must(t, err)
		var got []string
		filetest.Must(t, w.Walk(t.Context(), w.root, WalkOptions{}, func(entry Entry) error {
			if !entry.IsDir {
				got = append(got, entry.Rel)
			}
			return nil
		}))
		if slices.Sort(want); !slices.Equal(got, want) || len(got) != 7 {
			t.Errorf("%s: %v, and git has %v", checkout, got, want)
		}
	}
}

func TestOuterRulesAreReadAfreshAndDoNotHideAnOpenedFolder(t *testing.T) {
	base := repository(t, map[string]string{"repo/a/b/c/x": "", "home/.config/git/ignore": "*.bak"})
	w := opened(t, base.At("repo/a/b/c"))
	for rules, want := range map[string]bool{"*.tmp": true, "*": false, "/a/b\n*.tmp": false, "other": false} {
		base.Write(t, map[string]string{"repo/.gitignore": rules})
		if w.Ignored(base.At("repo/a/b/c/new.tmp"), false) != want {
			t.Errorf("under %q, ignored is not %v", rules, want)
		}
	}
	if !opened(t, base.At("linked")).Ignored(base.At("linked/a.bak"), false) {
		t.Error("git's default file of exclusions was not read")
	}
}

func TestUncommittedFilesAreListedWithoutRunningAFilter(t *testing.T) {
	base := repository(t, map[string]string{"repo/.gitattributes": "* filter=mark", "repo/sub/a": "1", "repo/b": "1"})
	runGit(t, filetest.Dir(base.At("repo")), "config", "filter.mark.clean", "touch ran; cat")
	runGit(t, filetest.Dir(base.At("repo")), "config", "filter.mark.required", "true")
	base.Write(t, map[string]string{"repo/sub/a": "2", "repo/sub/new 中": "", "repo/b": "2"})
	paths, known := opened(t, base.At("repo/sub")).Uncommitted()
	if _, err := os.Stat(base.At("repo/ran")); err == nil || !known || !slices.Equal(paths, []string{"a", "new 中"}) {
		t.Errorf("%q, %v; the filter's mark: %v", paths, known, err)
	}
}

func TestANameIsRespelledOnlyAsTheOneThatLooksLikeIt(t *testing.T) {
	dir := filetest.New(t, map[string]string{"Bob’s/9\u202fAM.png": "", "a–b": "", "a—b": "", "it's": "", "it’s": ""})
	for given, want := range map[string]string{
		"Bob's/9 AM.png": "Bob’s/9\u202fAM.png", "Bob's/new/x": "Bob’s/new/x", "a-b": "a-b", "it's": "it's",
	} {
		if got := Respell(dir.At(given)); got != dir.At(want) {
			t.Errorf("%s became %s", given, got)
		}
	}
}
