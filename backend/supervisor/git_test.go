//go:build unix

package supervisor_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/git"
)

const newRepository = "git init -qb main . && git config user.name t && git config user.email t@example.com"

func gitWorld(t *testing.T, files map[string]string) *world {
	w := newWorld(t, files)
	w.shell(newRepository + " && git add -A && git commit -qm start")
	must(t, w.Trust(w.ws, true))
	return w
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	output, err := exec.Command("git", append([]string{"-C", w.dir}, args...)...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("git %s: %v: %s", args, err, output)
	}
	return string(output)
}

func (w *world) hook(name, script string) {
	must(w.t, os.MkdirAll(w.at(".git/hooks"), 0o755))
	must(w.t, os.WriteFile(w.at(".git/hooks/"+name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func (w *world) status() supervisor.GitStatus {
	w.t.Helper()
	status, err := w.GitStatus(w.t.Context(), w.ws)
	must(w.t, err)
	return status
}

// wantChanges takes "path:staged:unstaged" for each file.
func (w *world) wantChanges(want ...string) {
	w.t.Helper()
	var got []string
	for _, file := range w.status().Files {
		got = append(got, fmt.Sprintf("%s:%s:%s", file.Path, file.Staged, file.Unstaged))
	}
	wantText(w.t, strings.Join(got, " | "), strings.Join(want, " | "))
}

func (w *world) idOf(path string) string {
	w.t.Helper()
	for _, file := range w.status().Files {
		if file.Path == path {
			return file.ID
		}
	}
	w.t.Fatalf("%q has not changed", path)
	return ""
}

func (w *world) commit(message string, all bool) error {
	_, err := w.Commit(w.t.Context(), w.ws, message, all)
	return err
}

func (w *world) landAndCommit() (string, error) {
	_, commit, err := w.LandToCommit(w.t.Context(), w.ws, supervisor.Landing{})
	if err != nil {
		return "", err
	}
	said, err := commit(w.t.Context())
	return said.Text, err
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
}

func TestFilesAreStagedByTheirExactNamesAlsoBeforeTheFirstCommit(t *testing.T) {
	names := []string{"*", "--all", ":(top)a", "a b", "line\nbreak"}
	if runtime.GOOS == "linux" {
		names = append(names, "n\xe9")
	}
	w := newWorld(t, nil)
	wantWords(t, w.status().Absent.Text, "no git repository")
	w.shell(newRepository)
	for _, name := range names {
		w.write(map[string]string{name: "text\n"})
	}
	wantWords(t, fmt.Sprint(w.Stage(t.Context(), w.ws, "")), "trust the folder")
	must(t, w.Trust(w.ws, true))
	for _, name := range names {
		must(t, w.Stage(t.Context(), w.ws, w.idOf(name)))
		wantText(t, w.git("ls-files", "-z"), name+"\x00")
		diff, err := w.GitDiff(t.Context(), w.ws, w.idOf(name), true)
		must(t, err)
		wantText(t, diff.After, "text\n")
		must(t, w.Unstage(t.Context(), w.ws, w.idOf(name)))
	}
	must(t, w.commit("#1 first", true))
	w.wantChanges()
	wantText(t, w.git("log", "--format=%s"), "#1 first\n")
}

func TestRenamesSubmodulesAndFilesThatAreNoTextHaveDiffs(t *testing.T) {
	w := gitWorld(t, map[string]string{"old": "1\n2\n3\n4\n", "latin": "caf\xe9 cr\xe8me\r\n"})
	w.shell("mkdir sub; (cd sub; " + newRepository + "; git commit -q --allow-empty -m a); git add sub; git commit -qm sub")
	w.shell("git -C sub commit -q --allow-empty -m b; git mv old new; echo 5 >> new; printf '\\0\\1\\0\\0' > binary")
	w.write(map[string]string{"large": strings.Repeat("x", 11<<20), "latin": "caf\xe9 cr\xe8me\r\nb\r\n"})
	w.wantChanges("latin::modified", "new:renamed:modified", "sub::modified", "binary::untracked", "large::untracked")
	for path, want := range map[string]supervisor.GitDiff{
		"new":    {Before: "1\n2\n3\n4\n", After: "1\n2\n3\n4\n5\n"},
		"latin":  {Before: "café crème\n", After: "café crème\nb\n"},
		"sub":    {Before: w.git("rev-parse", "HEAD:sub"), After: w.git("-C", "sub", "rev-parse", "HEAD")},
		"binary": {Opaque: "binary"}, "large": {Opaque: "large"},
	} {
		if got, err := w.GitDiff(t.Context(), w.ws, w.idOf(path), false); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
	must(t, w.Stage(t.Context(), w.ws, w.idOf("sub")))
	must(t, w.Unstage(t.Context(), w.ws, w.idOf("new")))
	w.wantChanges("latin::modified", "old::deleted", "sub:modified:", "binary::untracked", "large::untracked", "new::untracked")
}

func TestASubfolderShowsItsOwnChangesAndWhatElseACommitWouldTake(t *testing.T) {
	w := gitWorld(t, map[string]string{"app/a": "a\n", "staged": "", "edited": ""})
	w.shell("echo b | tee app/a app/new staged edited other; git add staged")
	var err error
	w.ws, err = w.OpenWorkspace(w.at("app"))
	must(t, err)
	must(t, w.Trust(w.ws, true))
	w.wantChanges("a::modified", "../staged:modified:", "new::untracked")
	doc, err := w.CommittedText(t.Context(), w.ws, "a")
	must(t, err)
	wantText(t, doc.Text, "a\n")
	must(t, w.commit("all", true))
	wantText(t, w.git("status", "--short"), " M edited\n?? other\n")
}

func TestThousandsOfChangesAreCountedAndAllStaged(t *testing.T) {
	w := gitWorld(t, map[string]string{"a": ""})
	w.shell("seq 5003 | xargs touch")
	if status := w.status(); len(status.Files) != 5000 || status.Unlisted != 3 {
		t.Errorf("%d are listed, and %d not", len(status.Files), status.Unlisted)
	}
	must(t, w.Stage(t.Context(), w.ws, ""))
	wantText(t, w.git("ls-files", "--others"), "")
}

func TestACommitThatCannotBeMadeSaysWhy(t *testing.T) {
	w := gitWorld(t, map[string]string{"a": "a\n"})
	wantWords(t, fmt.Sprint(w.commit("m", true)), "nothing to commit")
	w.shell("echo b > a; touch .git/index.lock")
	wantWords(t, fmt.Sprint(w.commit("m", true)), "another git program", "index.lock")
	w.shell("rm .git/index.lock; git config user.useConfigOnly true; git config --unset user.email")
	wantWords(t, fmt.Sprint(w.commit("m", true)), "who you are")
	must(t, w.SetGitIdentity(t.Context(), w.ws, "-Ann", "ann@example.com"))
	w.hook("pre-commit", "echo first; seq 3000; echo last >&2; exit 1")
	wantWords(t, fmt.Sprint(w.commit("m", true)), "first", "\n1500\n", "last")
	w.hook("pre-commit", "true")
	must(t, w.commit("m", false))
	wantText(t, w.git("log", "-1", "--format=%an"), "-Ann\n")
}

func TestConflictsAreResolvedOneByOneAndTheMergeIsCommitted(t *testing.T) {
	w := gitWorld(t, map[string]string{"a": "a\n"})
	w.shell("git switch -qc side; echo b > a; git commit -qam b; git switch -q main; echo c > a; git commit -qam c")
	w.shell("! git rebase side")
	if status := w.status(); status.Operation != "rebase" || status.Branch != "" {
		t.Errorf("the status is %+v", status)
	}
	wantWords(t, fmt.Sprint(w.NewBranch(t.Context(), w.ws, "x"), w.Push(t.Context(), w.ws)), "middle of a rebase", "on no branch")
	w.shell("git rebase --abort; ! git merge side")
	must(t, w.Stage(t.Context(), w.ws, ""))
	wantWords(t, fmt.Sprint(w.Stage(t.Context(), w.ws, w.idOf("a")), w.commit("m", true)), "marks of a conflict", "resolve")
	w.shell("echo bc > a")
	must(t, w.Stage(t.Context(), w.ws, w.idOf("a")))
	draft, err := w.DraftMessage(t.Context(), w.ws)
	must(t, errors.Join(err, w.commit(draft, false)))
	wantText(t, w.git("log", "--merges", "--format=%B"), "Merge branch 'side'\n\n")
}

func TestAPushSetsTheUpstreamAndCanBeCancelled(t *testing.T) {
	w := gitWorld(t, map[string]string{"a": ""})
	wantWords(t, fmt.Sprint(w.Push(t.Context(), w.ws)), "no remote")
	remote := t.TempDir()
	w.git("init", "-q", "--bare", remote)
	w.git("remote", "add", "home", remote)
	for _, bad := range []string{"", "-f", "a b", "@{-1}"} {
		wantWords(t, fmt.Sprint(w.NewBranch(t.Context(), w.ws, bad)), "cannot name a branch")
	}
	must(t, errors.Join(w.NewBranch(t.Context(), w.ws, "fix/it"), w.Push(t.Context(), w.ws)))
	w.git("commit", "--allow-empty", "-m", "more")
	if status := w.status(); status.Upstream != "home/fix/it" || status.Ahead != 1 {
		t.Errorf("the status is %+v", status)
	}
	w.hook("pre-push", "touch .git/waiting; sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	pushed := make(chan error)
	go func() { pushed <- w.Push(ctx, w.ws) }()
	until(t, func() bool { return w.read(".git/waiting") != absent })
	cancel()
	if err := <-pushed; !errors.Is(err, git.ErrCancelled) {
		t.Errorf("the push ended with %v", err)
	}
	w.hook("pre-push", "true")
	must(t, w.Push(t.Context(), w.ws))
	wantText(t, w.git("-C", remote, "rev-parse", "fix/it"), w.git("rev-parse", "HEAD"))
}

func TestACommitWaitsWhileTheFilesAreInAPassingState(t *testing.T) {
	w := gitWorld(t, map[string]string{"a": ""})
	w.shell("echo b > a")
	turn, err := w.ws.Main.Engine.Book.AwaitLandings(t.Context())
	must(t, err)
	defer turn.Release()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := w.Commit(ctx, w.ws, "m", true); !errors.Is(err, git.ErrCancelled) {
		t.Errorf("the commit ended with %v", err)
	}
	w.wantChanges("a::modified")
}

func TestTheDraftSpeaksOfTheRunsWhoseChangesAreBeingCommitted(t *testing.T) {
	w := gitWorld(t, map[string]string{"a": "", "b": ""})
	for _, name := range []string{"a", "b"} {
		w.model.Add(scripted.Shell("echo x > "+name), scripted.Say("Done."))
		spec := w.spec("test -s " + name)
		spec.Message.Text, spec.Worktree = "fill "+name, name == "b"
		w.settled(w.begin(spec))
	}
	draft := func() string {
		message, err := w.DraftMessage(t.Context(), w.ws)
		must(t, err)
		return message
	}
	wantText(t, draft(), "fill a\n\nVerified by `test -s a`.\nA check fails without this change, and passes with it.")
	w.land(supervisor.Landing{})
	wantWords(t, draft(), "fill a; fill b\n\n", "`test -s a`", "`test -s b`")
	must(t, w.Stage(t.Context(), w.ws, w.idOf("b")))
	wantWords(t, draft(), "fill b\n\nVerified by `test -s b`.")
	must(t, w.commit("both", true))
	w.shell("echo mine >> a")
	wantText(t, draft(), "")
}

func TestTheDraftNamesWhatIsNotAsItWasVerified(t *testing.T) {
	for name, c := range map[string]struct{ since, want string }{
		"as it landed":       {"true", ""},
		"all staged":         {"git add -A", ""},
		"edited when staged": {"git add -A; echo mine >> a", ""},
		"another file":       {"echo mine > other", ""},
		"edited":             {"echo mine >> a", "a."},
		"staged in part":     {"git add a link gone", "new."},
	} {
		t.Run(name, func(t *testing.T) {
			w := gitWorld(t, map[string]string{"a": "1\n2\n3\n", "gone": "x"})
			w.runApart("sed -i s/1/one/ a; echo n > new; rm gone; ln -s a link", "touch left; test -s new")
			w.shell("sed -i s/3/three/ a")
			w.land(supervisor.Landing{})
			w.shell(c.since)
			message, err := w.DraftMessage(t.Context(), w.ws)
			must(t, err)
			wantWords(t, message, "Verified by")
			_, named, _ := strings.Cut(message, "what the checks saw: ")
			wantText(t, named, c.want)
		})
	}
}

func TestALandingsCommitHoldsItsChangesAndNoneOfThePersons(t *testing.T) {
	w := gitWorld(t, map[string]string{
		"list": "1\n2\n3\n4\n5\n", "gone": "x", "other": "", "tool": "", ".gitattributes": "*.bat eol=crlf\n", "a.bat": "a\r\nb\r\nc\r\n",
	})
	w.shell("sed -i s/3/staged/ list; echo staged > other; git add -A; sed -i s/c/mine/ a.bat")
	w.runApart("sed -i s/1/one/ list; sed -i s/a/A/ a.bat; rm gone; echo n > ./-new; chmod +x tool; ln -s list link", "touch left; grep one list")
	w.shell("sed -i s/5/edited/ list")
	w.hook("commit-msg", `echo Hooked >> "$1"`)
	said, err := w.landAndCommit()
	must(t, err)
	wantWords(t, said+w.git("log", "-1", "--format=%B"), "Committed", "Verified by", "Hooked")
	wantText(t, w.git("show", "--format=", "--name-status"), "A\t-new\nM\ta.bat\nD\tgone\nA\tlink\nM\tlist\nM\ttool\n")
	wantText(t, w.git("show", "HEAD:list", "HEAD:a.bat", ":list"), "one\n2\n3\n4\n5\n"+"A\nb\nc\n"+"one\n2\nstaged\n4\n5\n")
	wantText(t, w.git("status", "--short", "-uno"), " M a.bat\nMM list\nM  other\n")
	w.wantFiles(map[string]string{"list": "one\n2\nstaged\n4\nedited\n"})
}

func TestALandingStaysWhenItsCommitFails(t *testing.T) {
	for words, prepare := range map[string]func(*world){
		"no style":                  func(w *world) { w.hook("pre-commit", "echo no style; exit 1") },
		"uncommitted work of yours": func(w *world) { w.shell("echo 1 mine > a") },
		"another git program":       func(w *world) { w.shell("touch .git/index.lock") },
		"needs a filter": func(w *world) {
			w.shell("git config filter.f.clean cat; git config filter.f.required true; echo 'a filter=f' > .git/info/attributes")
			must(t, w.Trust(w.ws, false))
		},
	} {
		w := gitWorld(t, map[string]string{"a": "1\n"})
		prepare(w)
		w.runApart("sed -i s/1/one/ a")
		_, err := w.landAndCommit()
		wantWords(t, fmt.Sprint(err, w.read("a")), "have landed", words, "one")
		wantText(t, w.git("log", "--format=%s")+w.git("show", ":a"), "start\n1\n")
	}
}

func TestWithNoRepositoryNothingLandsToBeCommitted(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1"})
	w.runApart("echo 2 > a")
	_, err := w.landAndCommit()
	wantWords(t, fmt.Sprint(err), "nothing was landed", "no git repository")
	w.wantFiles(map[string]string{"a": "1"})
}

func TestAnUntrustedRepositoryStartsNoProgramOfItsOwn(t *testing.T) {
	w := gitWorld(t, map[string]string{"a": "1\n", "b": "1\n", ".gitattributes": "* filter=a=b\n"})
	must(t, w.Trust(w.ws, false))
	w.runApart("echo 2 > a")
	for _, name := range []string{"pre-commit", "post-commit", "post-index-change", "reference-transaction"} {
		w.hook(name, "touch .git/ran")
	}
	for _, key := range []string{"filter.a=b.clean", "filter.a=b.smudge", "core.fsmonitor", "gpg.program"} {
		w.git("config", key, w.at(".git/hooks/pre-commit"))
	}
	w.shell("git config commit.gpgSign true; echo 2 > b")
	_, errDiff := w.GitDiff(t.Context(), w.ws, w.idOf("b"), false)
	said, err := w.landAndCommit()
	must(t, errors.Join(err, errDiff))
	wantWords(t, said, "Committed", "not trusted")
	w.wantChanges("b::modified")
	w.wantFiles(map[string]string{".git/ran": absent})
}

func TestFilesFoldersAndLinksThatTookEachOthersPlacesAreStaged(t *testing.T) {
	w := gitWorld(t, map[string]string{"file": "1", "folder/a": "2", "linked/a": "3"})
	w.shell("rm -r file folder linked; mkdir file; echo x > file/a; echo y > folder; ln -s file linked")
	must(t, w.commit("swap", true))
	wantText(t, w.git("ls-files")+w.git("status", "--short"), "file/a\nfolder\nlinked\n")
}

func TestAPushNeverAsksForAPassword(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("WWW-Authenticate", "Basic")
		reply.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	w := gitWorld(t, map[string]string{"a": ""})
	w.hook("ask", "touch .git/asked")
	t.Setenv("GIT_ASKPASS", w.at(".git/hooks/ask"))
	t.Setenv("no_proxy", "*")
	w.git("remote", "add", "origin", server.URL)
	wantWords(t, fmt.Sprint(w.Push(t.Context(), w.ws)), "could not read Username")
	w.wantFiles(map[string]string{".git/asked": absent})
}
