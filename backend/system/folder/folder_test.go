package folder

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/textfile"
)

// tree opens a new folder with these files.
func tree(t *testing.T, files map[string]string) *Folder {
	t.Helper()
	ws, err := Open(filetest.New(t, files).At(""))
	filetest.Must(t, err)
	return ws
}

func (w *Folder) at(name string) string { return filepath.Join(w.root, name) }

func walked(t *testing.T, ws *Folder, dir string, opts WalkOptions) (files []string) {
	t.Helper()
	filetest.Must(t, ws.Walk(t.Context(), ws.at(dir), opts, func(e Entry) error {
		if !e.IsDir {
			files = append(files, e.Rel)
		}
		return nil
	}))
	slices.Sort(files)
	return files
}

func TestResolveReachesWhatTheSystemWould(t *testing.T) {
	ws := tree(t, map[string]string{"a/b/f": "", "deep": "->a/b", "dangling": "->../outside/new", "loop": "->loop"})
	t.Setenv("HOME", ws.at("a"))
	for path, want := range map[string]string{
		"": ".", "deep/f": "a/b/f", "deep/../x": "a/x", "deep/new/file": "a/b/new/file", "missing/../deep": "a/b", "~/b": "a/b", "~x": "~x",
		"dangling": "../outside/new", ws.at("deep"): "a/b",
	} {
		if got, err := ws.Resolve(path); err != nil || got != ws.at(want) {
			t.Errorf("%q: got %q, %v", path, got, err)
		}
	}
	if _, err := ws.Resolve("loop/x"); err == nil {
		t.Error("a cycle resolved")
	}
	if got, _ := ws.ResolveEntry("deep"); got != ws.at("deep") {
		t.Errorf("the link itself: got %q", got)
	}
	if sibling := ws.Root() + "-other"; ws.Contains(sibling) || ws.Rel(sibling) != sibling || !ws.Contains(ws.at("..x")) {
		t.Error("a name that only starts alike was misjudged")
	}
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	files := map[string]string{
		".gitignore": "\ufeff*.log\r\n!keep.log\r\n/root.txt\nout/\n!out/back.txt\ndoc/*.html\n**/gen/**\na/**/z\n\\#hash\n\\!bang\nspace\\ \ntrail  \n" +
			"[a-c]?.o\n[!x]y.q\n[[:digit:]].n\nopen[\n# comment\n订*.tmp\nlib/*\n!lib/ok/\n**/cache\nfoo**bar\n",
		"sub/.gitignore": "!*.log\n/here\nonly/\n",
	}
	for name := range strings.SplitSeq("x.log,keep.log,sub/y.log,root.txt,sub/root.txt,out/back.txt,sub/out,doc/a.html,doc/d/a.html,p/gen/q/r,gen/s,a/z,a/b/c/z,a/zz,"+
		"#hash,!bang,space ,space,trail,b1.o,d1.o,ay.q,xy.q,1.n,a.n,open[,订单.tmp,lib/no,lib/ok/yes,cache,k/cache/v,fooxbar,sub/here,sub/d/here,sub/d/only/f,only/f,private", ",") {
		files[name] = ""
	}
	ws := tree(t, files)
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = ws.Root(), []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		filetest.Must(t, err)
		return string(out)
	}
	git("init")
	filetest.Must(t, textfile.Write(ws.at(".git/info/exclude"), []byte("private\n"), ""))
	want := strings.Split(strings.TrimSuffix(git("ls-files", "-oz", "--exclude-standard"), "\x00"), "\x00")
	slices.Sort(want)
	if got := walked(t, ws, "", WalkOptions{}); !slices.Equal(got, want) {
		t.Errorf("walked %q\ngit has %q", got, want)
	}
	for name := range files {
		if ws.Ignored(ws.at(name), false) == slices.Contains(want, name) {
			t.Errorf("%q is judged unlike git", name)
		}
	}
}

func TestWalkLeavesOutGeneratedFoldersAndEntersNoLink(t *testing.T) {
	ws := tree(t, map[string]string{
		".gitignore": "*.o\n", "node_modules/m/i.js": "", "rust/Cargo.toml": "", "rust/a.o": "", "rust/target/x": "", "target/src.go": "", "__pycache__/c": "", ".tox/c": "", "cycle": "->.",
	})
	if got := walked(t, ws, "", WalkOptions{SkipGenerated: true}); !slices.Equal(got, []string{".gitignore", "rust/Cargo.toml", "target/src.go"}) {
		t.Errorf("got %q", got)
	}
	if got := walked(t, ws, "rust", WalkOptions{}); !slices.Equal(got, []string{"rust/Cargo.toml", "rust/target/x"}) {
		t.Errorf("the rules above the start were lost: %q", got)
	}
	if got := walked(t, ws, "node_modules/m", WalkOptions{}); len(got) != 1 {
		t.Errorf("a folder asked for by name gave %q", got)
	}
	var seen []string
	filetest.Must(t, ws.Walk(t.Context(), ws.Root(), WalkOptions{}, func(e Entry) error {
		seen = append(seen, e.Rel)
		return map[string]error{".tox": fs.SkipDir, "rust": fs.SkipAll}[e.Rel]
	}))
	if !slices.Equal(seen, []string{".gitignore", ".tox", "cycle", "rust"}) {
		t.Errorf("got %q", seen)
	}
}

func TestListPutsFoldersFirstAndNumbersInOrder(t *testing.T) {
	ws := tree(t, map[string]string{".gitignore": "z/", "f10": "", "F2": "", "z/x": "", "l": "->z", ".git/HEAD": "ref: refs/heads/a/b\n"})
	items, err := ws.List(ws.Root())
	want := []Item{{Name: "l", IsDir: true, Link: true}, {Name: "z", IsDir: true, Ignored: true}, {Name: ".gitignore"}, {Name: "F2"}, {Name: "f10"}}
	if err != nil || !slices.Equal(items, want) {
		t.Errorf("got %+v, %v", items, err)
	}
	if branch, _ := ws.Branch(); branch != "a/b" {
		t.Errorf("the branch is %q", branch)
	}
}
