//go:build unix

package supervisor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

const commitAll = "git init -q . && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start"

func (w *world) apart(checks ...string) supervisor.Spec {
	spec := w.spec(checks...)
	spec.Worktree = true
	return spec
}

// settled sees a run through all that follows from its end.
func (w *world) settled(opened run.Summary, wait func() event.RunFinished) run.Summary {
	wait()
	w.Await(opened.Run)
	return w.summary(opened.Run)
}

// runApart makes a run in a worktree, of some commands.
func (w *world) runApart(script string, checks ...string) run.Summary {
	w.t.Helper()
	w.model.Add(scripted.Shell(script), scripted.Say("Done."))
	return w.settled(w.begin(w.apart(checks...)))
}

func (w *world) wantNoWorktrees() {
	w.t.Helper()
	trees, err := w.Home.Journal.Worktrees(w.dir)
	left, _ := filepath.Glob(filepath.Join(w.Home.Dir, "worktrees", "[^.]*"))
	known, _ := filepath.Glob(w.at(".git/worktrees/*"))
	if err != nil || len(trees)+len(left)+len(known) > 0 {
		w.t.Errorf("left behind: %v %v %v %v", trees, left, known, err)
	}
}

func (w *world) group(id string) supervisor.Group {
	w.t.Helper()
	cards, err := w.Board(w.ws)
	must(w.t, err)
	for _, card := range cards {
		if card.Run.Run == id {
			return card.Group
		}
	}
	return ""
}

func TestAWorktreeStartsFromTheFilesAsTheyAreAndTheModelIsToldItsPaths(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "committed", "AGENTS.md": "Count in cents.", "sub/AGENTS.md": "Be brief.", "sub/b": ""})
	w.shell(commitAll)
	w.write(map[string]string{"a": "edited", "new": "untracked"})
	w.model.Add(read("sub/b"))
	ended := w.runApart("cat a new; git status --short; echo number $LOOPAGENT_WORKTREE")
	wantWords(t, w.model.Requests()[0].Text(), "Count in cents.", ended.Checkout, "private copy")
	wantWords(t, w.news(1), "Be brief.")
	wantWords(t, w.news(2), "editeduntracked", " M a", "?? new", "number 1")
	if strings.Contains(w.model.Requests()[0].Text(), w.dir) {
		t.Error("the first request names the workspace's own folder")
	}
}

func TestTheFirstRequestDoesNotWaitForTheCopy(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "text"}, read("a"))
	release, err := w.ws.Main.Engine.Book.HoldStill(t.Context())
	must(t, err)
	_, wait := w.begin(w.apart())
	nth[event.ModelReplied](w, 1)
	release()
	wantStatus(t, wait(), event.Done)
	wantWords(t, w.news(1), "text")
}

func TestARunInAWorktreeWritesNothingInTheWorkspaceAndKeepsItsRules(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0", "customers/list": "names"})
	must(t, w.Home.Config.Update(func(c *config.Config) error {
		c.Security.Rules.DenyFiles = []string{w.at("customers")}
		return nil
	}))
	w.model.Add(write(w.at("made"), "x"), read("customers/list"), write("inside", "x"))
	ended := w.runApart("echo 1 > " + w.at("a"))
	wantWords(t, w.news(1), "the original is closed")
	wantWords(t, w.news(2), "denies this path")
	filetest.Holds(t, filepath.Join(ended.Checkout, "inside"), "x")
	w.wantFiles(map[string]string{"made": absent, "inside": absent})
	if proc.SandboxName() != "" { // also where it lies among the temporary folders, as here
		w.wantFiles(map[string]string{"a": "0"})
	}
}

func TestGitCommitsInAWorktreeAndCannotTouchTheWorkspacesIndex(t *testing.T) {
	if proc.SandboxName() == "" {
		t.Skip("this system has no sandbox")
	}
	w := newWorld(t, map[string]string{"a": "0"})
	w.shell(commitAll)
	w.runApart("echo 1 > a; git -c user.name=t -c user.email=t@example.com commit -qam inside; git log --format=%s; " +
		"git -C " + w.dir + " rm -q --cached a")
	wantWords(t, w.news(1), "inside\nstart")
	w.shell(`test -z "$(git status --short)" && test "$(git log --format=%s)" = start`)
}

func TestGitInAWorktreeLeavesTheWorkspacesBranchesAndStashAlone(t *testing.T) {
	if proc.SandboxName() == "" {
		t.Skip("this system has no sandbox")
	}
	const refs = "{ git for-each-ref; git stash list; }"
	w := newWorld(t, map[string]string{"a": "0"})
	w.shell(commitAll + " && git config user.name t && git config user.email t@example.com && git branch -M trunk && " +
		"git branch other && echo mine > a && git stash -q && " + refs + " > .git/before")
	w.runApart("touch b; git add b; git commit -qm inside; git stash pop; git stash; git branch -f other HEAD; " +
		"git update-ref refs/heads/trunk HEAD; git tag v1; git switch -c feature")
	wantWords(t, w.news(1), "the sandbox kept it from")
	w.shell(refs + " | diff .git/before -")
}

func TestASubfolderOfARepositoryIsCopiedWithTheRest(t *testing.T) {
	w := newWorld(t, map[string]string{"shared": "from above", "app/a": "0"})
	w.shell(commitAll)
	w.dir = w.at("app")
	w.open(w.Home.Dir)
	ended := w.runApart("cat ../shared > a", "grep above a")
	wantStatus(t, w.land(supervisor.Landing{Run: ended.Run}), event.Verified)
	w.wantFiles(map[string]string{"a": "from above"})
}

func TestAPlainCopyIsNoPartOfARepositoryThatHoldsTheDataFolder(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0"})
	w.shell("cd " + w.Home.Dir + " && git init -q . && echo '*' > .gitignore")
	ended := w.runApart("echo 1 > a; git rev-parse --git-dir")
	wantWords(t, w.news(1), "not a git repository")
	w.land(supervisor.Landing{Run: ended.Run})
	w.wantFiles(map[string]string{"a": "1\n"})
}

func TestWhatCannotBeCopiedIsNamedAndLeavesNothing(t *testing.T) {
	for script, words := range map[string]string{
		"git init -q .": "no commit yet",
		commitAll + " && mkdir .git/rebase-merge": "middle of a rebase",
	} {
		w := newWorld(t, map[string]string{"a": ""})
		w.shell(script)
		_, err := w.Start(w.ws, w.apart())
		wantWords(t, fmt.Sprint(err), words)
		w.wantNoWorktrees()
	}
	w := newWorld(t, map[string]string{"a": "", "b": "", "c": ""})
	w.shell(commitAll)
	w.Home.Checkpoints.MaxFiles = 2
	ended := w.settled(w.begin(w.apart()))
	wantWords(t, ended.Reason, "too large to copy", "nothing is left")
	if ended.Status != event.Failed || ended.Resumable || ended.Fate.Fate.InWorktree() {
		t.Errorf("it ended as %+v", ended)
	}
	_, err := w.Start(w.ws, w.apart(""))
	wantWords(t, fmt.Sprint(err), "check is empty")
	w.wantNoWorktrees()
}

func TestARunThatWasStoppedBeforeItsCopyWasWholeGetsAFreshOne(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"}, read("a"))
	release, err := w.ws.Main.Engine.Book.HoldStill(t.Context())
	must(t, err)
	opened, wait := w.begin(w.apart())
	nth[event.ModelReplied](w, 1)
	must(t, w.Pause(opened.Run))
	w.settled(opened, wait)
	release()
	w.write(map[string]string{"a": "new"})
	wantStatus(t, w.resume(supervisor.Resumption{}), event.Done)
	wantWords(t, w.news(1), "new")
}

func TestATrustedProjectsSetupTakesThePlaceOfItsPackages(t *testing.T) {
	w := newWorld(t, map[string]string{
		config.ProjectFile: `{"setup": ["mkdir -p node_modules && touch node_modules/fresh", "exit 7"]}`, "node_modules/old": "",
	})
	untrusted := w.runApart("ls node_modules")
	must(t, w.ws.Remember(func(r *config.Remembered) { r.Trusted = true }))
	trusted := w.runApart("ls node_modules", "test -e node_modules/fresh")
	if exists(untrusted.Checkout+"/node_modules/fresh") || exists(trusted.Checkout+"/node_modules/old") || trusted.Proof != event.Unchanged {
		t.Errorf("with trust it ended as %s: %s", trusted.Status, trusted.Reason)
	}
	wantWords(t, w.model.Requests()[2].Text(), "set the project up, and failed", "exit 7")
}

func TestDiscardingRemovesTheWorktreeAndKeepsItsDiff(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "0\n"})
	w.shell(commitAll)
	ended := w.runApart("echo 1 > a; mkdir -p locked/in; chmod 500 locked")
	wantWords(t, fmt.Sprint(w.Delete(w.ws, ended.Conversation)), "land it or discard it")
	_, err := w.Discard(w.ws, "")
	must(t, err)
	w.wantNoWorktrees()
	diff, _, err := w.Diff(w.ws, ended.Run)
	compared, _ := w.Compare(w.ws, ended.Run, "a")
	if err != nil || !strings.Contains(diff, "+1") || compared.Now != "1\n" || w.summary("").Standing != run.Discarded {
		t.Errorf("%q, %+v, %v", diff, compared, err)
	}
	_, err = w.Land(t.Context(), w.ws, supervisor.Landing{})
	wantWords(t, fmt.Sprint(err), "was discarded")
	must(t, w.Delete(w.ws, ended.Conversation))
}

func TestAWorktreeThatFillsTheDiskCanBeDiscarded(t *testing.T) {
	w := newWorld(t, map[string]string{"a": ""})
	ended := w.runApart("echo x > junk")
	book := w.ws.Main.Engine.Book
	book.Journal = &faulty{Journal: book.Journal, hook: func(int) error {
		if exists(ended.Checkout + "/junk") {
			return syscall.ENOSPC
		}
		return nil
	}}
	_, err := w.Discard(w.ws, ended.Run)
	must(t, err)
	w.wantNoWorktrees()
	wantText(t, string(w.summary(ended.Run).Fate.Fate), string(event.Discarded))
}

func TestAWorktreeInUseIsNotDiscardedAndOneDeletedByHandCanBe(t *testing.T) {
	w := newWorld(t, nil)
	opened, dir, wait := w.beside(gated("true"))
	if _, err := w.Discard(w.ws, opened.Run); err == nil || !exists(dir.At("began")) {
		t.Errorf("discarding a run at work gave %v", err)
	}
	dir.Write(t, map[string]string{"go": ""})
	w.settled(opened, wait)
	must(t, os.RemoveAll(opened.Checkout))
	_, err := w.Land(t.Context(), w.ws, supervisor.Landing{})
	wantWords(t, fmt.Sprint(err), "deleted by someone else")
	_, err = w.Discard(w.ws, opened.Run)
	must(t, err)
	w.wantNoWorktrees()
}

func TestRunsPastTheLimitQueueAndOneThatWaitsForThePersonHoldsNoneUp(t *testing.T) {
	w := newWorld(t, nil, gated("true"), scripted.Shell("touch asked"))
	must(t, w.Home.Config.Update(func(c *config.Config) error {
		c.Agent.MaxRuns, c.Security.Rules.AskCommands = 1, []string{"touch asked"}
		return nil
	}))
	spec := w.apart()
	spec.Options.Attended = true
	first, waitFirst := w.begin(spec)
	began(t, first.Checkout)
	other := w.twin(scripted.Shell("touch made"))
	second, waitSecond := other.begin(other.apart())
	until(t, func() bool { return w.summary(second.Run).Standing == run.Queued })
	if len(other.model.Requests()) > 0 || w.group(second.Run) != supervisor.Working {
		t.Error("a run in the queue asked its model")
	}
	filetest.Dir(first.Checkout).Write(t, map[string]string{"go": ""})
	other.settled(second, waitSecond)
	if w.group(first.Run) != supervisor.NeedsYou || w.group(second.Run) != supervisor.ReadyToLand {
		t.Errorf("the groups are %s and %s", w.group(first.Run), w.group(second.Run))
	}
	must(t, w.Answer(first.Run, w.summary(first.Run).Request.Seq, control.Answer{Choice: event.Once}))
	wantStatus(t, waitFirst(), event.Done)
}

func TestTheBestAttemptIsTheLatestRunUntilThePersonPicksAnother(t *testing.T) {
	w := newWorld(t, calculator("-"))
	tries := make(chan scripted.Step, 4)
	for _, script := range []string{"true", "sed -i 's/a - b/a + b/' calc.py; echo '# long' >> calc.py", "sed -i 's/a - b/a + b/' calc.py"} {
		tries <- scripted.Shell(script)
	}
	w.model.Then(scripted.Func(func(request scripted.Request) scripted.Step {
		if len(request.Get(`messages.#(role=="assistant")#`).Array()) == 0 {
			return <-tries
		}
		return scripted.Say("Done.")
	}))
	w.settings.Approve, w.settings.MaxSteps = policy.ModeAll, 2
	started, err := w.StartAttempts(w.ws, w.spec("python3 -c 'import calc; assert calc.add(2, 3) == 5'"), supervisor.Attempts{Count: 3})
	must(t, err)
	for _, opened := range started {
		w.Await(opened.Run)
	}
	best := w.summary("")
	ranked, _ := w.Rivals(w.ws, best.Run)
	if best.Proof != event.Fixed || best.Lines != (event.Lines{Added: 1, Removed: 1}) || ranked[2].Run != best.Run {
		t.Fatalf("the pick is %+v", best)
	}
	must(t, w.Pick(w.ws, ranked[0].Run))
	if w.summary("").Run != ranked[0].Run || w.summary(best.Run).Picked != "" || w.group(best.Run) != supervisor.Finished {
		t.Error("the person's pick did not replace the engine's")
	}
	discarded, err := w.DiscardRivals(w.ws, "")
	if err != nil || len(discarded) != 2 || !exists(ranked[0].Checkout) {
		t.Errorf("discarded %d: %v", len(discarded), err)
	}
}

func TestAttemptsThatCannotAllStartLeaveNothing(t *testing.T) {
	w := newWorld(t, nil)
	for words, attempts := range map[string]supervisor.Attempts{
		"from 1 to 16": {Count: 17}, "nobody": {Count: 2, Models: []string{"nobody"}},
	} {
		_, err := w.StartAttempts(w.ws, w.spec(), attempts)
		wantWords(t, fmt.Sprint(err), words)
	}
	w.wantNoWorktrees()
}
