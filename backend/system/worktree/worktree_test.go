//go:build unix

package worktree_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/worktree"
)

const commitAll = "git init -q . && git add -A && git -c user.name=t -c user.email=t@example.com -c gc.auto=0 commit -qm start"

func shell(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func copyOf(t testing.TB, dir string) (worktree.Tree, *worktree.Copy) {
	t.Helper()
	tree, err := worktree.Plan(t.Context(), dir, filetest.New(t, nil).At("Application Support/it's"))
	filetest.Must(t, err)
	filetest.Must(t, os.MkdirAll(tree.To, 0o700))
	copied, err := tree.CopySources(t.Context(), worktree.Limits{Files: 200_000, Bytes: 1 << 30}, "")
	filetest.Must(t, err)
	filetest.Must(t, copied.CopyPackages())
	return tree, copied
}

func TestPackagesAndWhatIsNamedComeAlongAndOtherIgnoredFilesDoNot(t *testing.T) {
	comes := strings.Fields("a.py pkg/_version.py web/package.json web/node_modules/dep/index.js web/dist/index.js env/pyvenv.cfg " +
		"local/keep.json secrets/deep/dev.pem forced.log py/pyvenv.cfg")
	files := map[string]string{
		".gitignore":    "*.log\n.env\nlocal/\nsecrets/\nenv/\ndist/\ntarget/\n_version.py\n",
		"py/.gitignore": "*", ".pytest_cache/.gitignore": "*",
		".worktreeinclude": "\ufeff# settings\r\nlocal/\r\n!local/big.bin\r\n*.pem\r\n",
	}
	for _, name := range slices.Concat(comes, strings.Fields(".env .pytest_cache/ids x.log target/debug/app dist/site.zip local/big.bin secrets/prod.key")) {
		files[name] = ""
	}
	dir := filetest.New(t, files)
	shell(t, dir.At(""), "mkfifo pipe; "+commitAll+" && git add -f forced.log")
	tree, _ := copyOf(t, dir.At(""))
	got := strings.Fields(shell(t, tree.To, `find . ! -type d ! -name '.git*' ! -name .worktreeinclude | cut -c3-`))
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(comes))) {
		t.Errorf("the copy holds %q", got)
	}
	if status := shell(t, tree.To, "test ! -e .pytest_cache; git status --short"); status != "A  forced.log\n" {
		t.Errorf("git's status there is %q", status)
	}
	filetest.Must(t, tree.Remove(t.Context()))
	if list := shell(t, dir.At(""), "git worktree list"); strings.Count(list, "\n") != 1 {
		t.Errorf("git still lists %s", list)
	}
}

func TestNoHookOrFilterOfTheRepositoryRuns(t *testing.T) {
	dir := filetest.New(t, map[string]string{".gitattributes": "* filter=spy\n", "a": "text"})
	spy := "touch " + dir.At("ran")
	shell(t, dir.At(""), commitAll+fmt.Sprintf(`
		for key in filter.spy.smudge filter.spy.clean core.fsmonitor; do git config $key '%s'; done
		for hook in post-checkout reference-transaction; do printf '#!/bin/sh\n%s' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done`, spy, spy))
	tree, _ := copyOf(t, dir.At(""))
	filetest.Must(t, tree.Remove(t.Context()))
	shell(t, dir.At(""), "test ! -e ran")
}

func TestWhatPointsAtTheOriginalPointsAtTheCopy(t *testing.T) {
	base := filetest.New(t, map[string]string{
		"project/.gitignore": ".venv/\n", "project/src/calc.py": "WHERE = __file__\n", "project/packages/ui/index.js": "",
		"project-other/data": "beside",
	})
	dir := base.At("project")
	shell(t, dir, `python3 -m venv --without-pip .venv
		printf '%s\n' "$PWD/src" "$PWD-other" > "$(echo .venv/lib/python*/site-packages)/editable.pth"
		printf '#!%s/.venv/bin/python\nimport calc\nprint(calc.WHERE)\n' "$PWD" > .venv/bin/where; chmod +x .venv/bin/where
		mkdir node_modules; ln -s "$PWD/packages/ui" node_modules/absolute; ln -s ../packages/ui node_modules/relative
		ln -s ../project-other outside; ln -s ../project/src around`)
	tree, _ := copyOf(t, dir)
	got := shell(t, tree.To, ".venv/bin/where; realpath node_modules/* around outside; tail -1 .venv/lib/*/site-packages/editable.pth")
	want := strings.NewReplacer("TO", tree.To, "OTHER", dir+"-other").Replace("TO/src/calc.py\nTO/packages/ui\nTO/packages/ui\nTO/src\nOTHER\nOTHER\n")
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	env := tree.Environment([]string{"PATH=" + dir + "/.venv/bin:/usr/bin", "OTHER=" + dir + "-other"})
	if !slices.Equal(env, []string{"PATH=" + tree.To + "/.venv/bin:/usr/bin"}) {
		t.Errorf("the environment gets %q", env)
	}
}

func TestAnEnvironmentThatLiesElsewhereIsLedToTheCopysCode(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	dir := filetest.New(t, map[string]string{"pyproject.toml": "", "src/calc.py": "", ".gitignore": ".venv/"})
	if tree, copied := copyOf(t, dir.At("")); !slices.Equal(copied.ImportPaths, []string{filepath.Join(tree.To, "src")}) {
		t.Errorf("the paths are %q", copied.ImportPaths)
	}
	dir.Write(t, map[string]string{".venv/pyvenv.cfg": ""})
	if _, copied := copyOf(t, dir.At("")); copied.ImportPaths != nil {
		t.Errorf("with an environment of its own, the paths are %q", copied.ImportPaths)
	}
}

func TestAHomeFolderIsRefusedAndARepositoryOfItsSettingsIsNotCopied(t *testing.T) {
	home := filetest.New(t, map[string]string{".profile": "", "project/a": ""})
	t.Setenv("HOME", home.At(""))
	shell(t, home.At(""), commitAll)
	if _, err := worktree.Plan(t.Context(), home.At(""), t.TempDir()); err == nil {
		t.Error("a home folder can be copied")
	}
	if tree, _ := copyOf(t, home.At("project")); tree.Git || tree.From != home.At("project") {
		t.Errorf("the plan is %+v", tree)
	}
}

// BenchmarkCopy compares the making of a worktree of 11,000 files with git's own.
func BenchmarkCopy(b *testing.B) {
	files := map[string]string{}
	for n := range 11_000 {
		files[fmt.Sprintf("pkg%d/sub%d/file%d.go", n/200, n/20%10, n)] = strings.Repeat(fmt.Sprintf("// line of file %d\n", n), 50+n%400)
	}
	dir := filetest.New(b, files).At("")
	shell(b, dir, commitAll+" && git gc -q")
	var ratios []float64
	for b.Loop() {
		shell(b, dir, "sync")
		began := time.Now()
		shell(b, dir, "git worktree add -q --detach "+b.TempDir())
		theirs := time.Since(began)
		shell(b, dir, "sync")
		began = time.Now()
		copyOf(b, dir)
		ratios = append(ratios, time.Since(began).Seconds()/theirs.Seconds())
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "ours/git")
}
