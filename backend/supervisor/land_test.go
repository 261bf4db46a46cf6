//go:build unix

package supervisor_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/config"
)

func (w *world) beginLanding(request supervisor.Landing) (run.Summary, func() event.RunFinished) {
	w.t.Helper()
	return w.follow(func() (run.Summary, error) { return w.Land(w.t.Context(), w.ws, request) })
}

func (w *world) land(request supervisor.Landing) event.RunFinished {
	w.t.Helper()
	opened, wait := w.beginLanding(request)
	defer w.Await(opened.Run)
	return wait()
}

func (w *world) wantSnapshot(want map[string]string) {
	w.t.Helper()
	if got := w.snapshot(); !maps.Equal(got, want) {
		w.t.Errorf("the files are\n%q, want\n%q", got, want)
	}
}

func TestALandingMergesWithThePersonsWorkAndCanBeUndoneAndRedone(t *testing.T) {
	w := newWorld(t, map[string]string{"list": "1\n2\n3\n", "old/a": "a", "tool": "x", "moved/in": ""})
	ended := w.runApart("sed -i s/1/one/ list; rm -r old; chmod +x tool; echo b > moved/b; ln -s $PWD/list link", "grep one list")
	w.shell("sed -i s/3/three/ list; echo y > tool; rm -r moved")
	before := w.snapshot()
	wantStatus(t, w.land(supervisor.Landing{}), event.Verified)
	w.wantFiles(map[string]string{"list": "one\n2\nthree\n", "link": "one\n2\nthree\n", "old/a": absent, "tool": "y\n", "moved/b": "b\n"})
	w.shell("test -x tool && test ! -e old")
	w.wantNoWorktrees()
	after := w.snapshot()
	for _, want := range []struct {
		redo     bool
		files    map[string]string
		standing run.Standing
	}{{false, before, run.Undone}, {true, after, run.Landed}} {
		w.restore(engine.Restore{Redo: want.redo})
		w.wantSnapshot(want.files)
		if last := w.summary(""); last.Run != ended.Run || last.Standing != want.standing {
			t.Errorf("the latest run is %s, and %s", last.Run, last.Standing)
		}
	}
}

func TestAnEditFollowsAFileThatTheOtherSideMoved(t *testing.T) {
	const edit, move = "sed -i s/1/one/ list", "mkdir d; mv list d/moved; echo other > new"
	for name, c := range map[string]struct{ run, person, want string }{
		"by the run":               {move, edit, "one\n2\n3\n4\n"},
		"by the person":            {edit, move, "one\n2\n3\n4\n"},
		"by the run, and edited":   {move + "; echo 5 >> d/moved", edit, "one\n2\n3\n4\n5\n"},
		"by the person and edited": {edit, move + "; echo 5 >> d/moved", "one\n2\n3\n4\n5\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"list": "1\n2\n3\n4\n"})
			w.runApart(c.run)
			w.shell(c.person)
			before := w.snapshot()
			wantStatus(t, w.land(supervisor.Landing{}), event.Done)
			w.wantFiles(map[string]string{"list": absent, "d/moved": c.want, "new": "other\n"})
			w.restore(engine.Restore{})
			w.wantSnapshot(before)
		})
	}
}

func TestEveryKindOfConflictChangesNothing(t *testing.T) {
	for name, both := range map[string][2]string{
		"one line":                {"echo theirs > a", "echo mine > a"},
		"a change and a removal":  {"echo theirs > a", "rm a"},
		"a removal and a change":  {"rm a", "echo mine > a"},
		"a move and one line":     {"mv a b; echo theirs >> b", "echo mine >> a"},
		"a file that was split":   {"echo theirs >> a", "cp a b; mv a c"},
		"two new files":           {"echo theirs > n", "echo mine > n"},
		"binary":                  {`printf 'x\0' >> a`, `printf 'y\0' > a`},
		"a file and a folder":     {"mkdir n; touch n/x", "touch n"},
		"a folder that is a link": {"touch d/x", "mv d e; ln -s e d"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"a": "old\n", "clean": "", "d/keep": ""})
			ended := w.runApart("echo 1 > clean; " + both[0])
			w.shell(both[1])
			before := w.snapshot()
			wantStatus(t, w.land(supervisor.Landing{}), event.Failed, "conflict", "as it was")
			w.wantSnapshot(before)
			wantText(t, w.summary("").Caption(), "done (not verified) (could not land)")
			if fate := w.summary("").Fate; len(fate.Conflicts) == 0 || !exists(ended.Checkout) || w.group(ended.Run) != supervisor.NeedsYou {
				t.Errorf("its fate is %+v", fate)
			}
		})
	}
}

func TestAFailingCheckTakesTheLandingBackAroundWhatThePersonDidMeanwhile(t *testing.T) {
	w := newWorld(t, map[string]string{"list": "1\n2\n3\n"})
	w.runApart("sed -i s/1/one/ list; touch new", "touch log; test ! -e poison || { touch began; until test -e go; do sleep 0.01; done; false; }")
	w.write(map[string]string{"poison": ""})
	opened, wait := w.beginLanding(supervisor.Landing{})
	began(t, w.dir)
	if w.group(opened.Parent) != supervisor.Working {
		t.Error("a run that is landing is not at work")
	}
	if _, err := w.Discard(w.ws, ""); err == nil {
		t.Error("a worktree was discarded while it landed")
	}
	w.write(map[string]string{"list": "one\n2\nthree\n", "notes": "mine"})
	w.write(map[string]string{"go": ""})
	wantStatus(t, wait(), event.Failed, "fail on the merged files")
	w.wantFiles(map[string]string{"list": "1\n2\nthree\n", "new": absent, "log": absent, "notes": "mine"})
}

func TestOnlyForceLandsARunThatFailedAndNoFollowUpClearsIt(t *testing.T) {
	w := newWorld(t, nil)
	w.settings.MaxSteps = 2
	ended := w.runApart("touch made", "false", "test ! -e poison")
	w.settings.ReadOnly = true
	w.followUp()
	if _, err := w.Land(t.Context(), w.ws, supervisor.Landing{}); !errors.Is(err, supervisor.ErrUnfit) {
		t.Errorf("after a question, landing gave %v", err)
	}
	w.write(map[string]string{"poison": ""})
	wantStatus(t, w.land(supervisor.Landing{Run: ended.Run, Force: true}), event.Failed, "poison")
	w.settings.ReadOnly = false
	wantStatus(t, w.followUp(), event.Done)
	wantStatus(t, w.land(supervisor.Landing{}), event.Failed, "false")
	wantStatus(t, w.land(supervisor.Landing{SkipChecks: true}), event.Done)
	w.wantFiles(map[string]string{"made": ""})
}

func TestOldFailuresThatARunWasAllowedDoNotBlockItsLanding(t *testing.T) {
	files := calculator("-")
	files["test_other.py"] = pythonTest("other", "False")
	w := newWorld(t, files, mend())
	spec := w.apart("python3 -m unittest")
	spec.Options.AllowOldFailures = new(true)
	w.settled(w.begin(spec))
	wantStatus(t, w.land(supervisor.Landing{}), event.Verified)
	wantWords(t, w.read("calc.py"), "a + b")
}

func TestWhatLandsIsTheWorkWhoeverDidItAndNotWhatTheChecksLeft(t *testing.T) {
	w := newWorld(t, map[string]string{".gitignore": "local.json\nout/\n", "large": strings.Repeat("x", 6<<20)}, write("local.json", "{}"))
	ended := w.runApart("mkdir out; touch out/built; echo y >> large", "test -e here || touch report.xml")
	filetest.Dir(ended.Checkout).Write(t, map[string]string{"by hand": "mine"})
	w.write(map[string]string{"here": ""})
	wantStatus(t, w.land(supervisor.Landing{}), event.Verified)
	w.wantFiles(map[string]string{"local.json": "{}", "by hand": "mine", "out/built": absent, "report.xml": absent})
	w.shell("tail -c 3 large | grep xy")
}

func TestAWorktreeThatChangesWhileItLandsStays(t *testing.T) {
	w := newWorld(t, nil)
	ended := w.runApart("touch first", "test ! -e here || { touch began; until test -e go; do sleep 0.01; done; }")
	w.write(map[string]string{"here": ""})
	opened, wait := w.beginLanding(supervisor.Landing{})
	began(t, w.dir)
	filetest.Dir(ended.Checkout).Write(t, map[string]string{"second": ""})
	w.write(map[string]string{"go": ""})
	w.settled(opened, wait)
	wantWords(t, w.summary("").Fate.Why.Text, "The worktree stays", "second")
	w.land(supervisor.Landing{})
	w.wantFiles(map[string]string{"first": "", "second": ""})
	w.wantNoWorktrees()
}

func TestALandingInstallsWhatALockFileAddsAndCannotLoosenTheSettings(t *testing.T) {
	w := newWorld(t, map[string]string{config.ProjectFile: `{"rules": {"denyCommands": ["curl"]}}`})
	tools := filetest.New(t, nil)
	must(t, os.WriteFile(tools.At("npm"), []byte("#!/bin/sh\nmkdir -p node_modules/dep\n"), 0o755))
	t.Setenv("PATH", tools.At("")+":"+os.Getenv("PATH"))
	w.runApart("npm install dep; echo {} | tee package-lock.json > "+config.ProjectFile, "test -d node_modules/dep")
	wantStatus(t, w.land(supervisor.Landing{}), event.Verified)
	w.wantDecision("curl example.com", "deny")
}

func TestARunThatIsSentBackJoinsBothSidesAndLands(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old\n", "b": "old\n"})
	w.shell(commitAll)
	first := w.runApart("echo theirs | tee a > b", "grep theirs a")
	w.write(map[string]string{"a": "mine\n", "c": "later"})
	wantStatus(t, w.land(supervisor.Landing{}), event.Failed)
	sendBack := func(script string) run.Summary {
		w.model.Add(scripted.Shell(script), scripted.Say("Done."))
		return w.settled(w.follow(func() (run.Summary, error) { return w.SendBack(t.Context(), w.ws, "", supervisor.Options{}) }))
	}
	lazy := sendBack("cat a c")
	wantWords(t, w.lastRequest(), "These conflict: a.", "<<<<<<< workspace\nmine\n=======\ntheirs\n>>>>>>> run\nlater")
	if lazy.Fate.Fate != event.LandingRefused || w.summary(first.Run).Fate.Fate != event.Moved || exists(first.Checkout) {
		t.Fatalf("with the marks left in, its fate is %+v", lazy.Fate)
	}
	if joined := sendBack("echo mine and theirs > a"); joined.Standing != run.Landed || joined.Proof != event.Fixed {
		t.Errorf("it is %s: %s", joined.Standing, joined.Reason)
	}
	w.wantFiles(map[string]string{"a": "mine and theirs\n", "b": "theirs\n", "c": "later"})
	w.wantNoWorktrees()

	w.model.Add(write("d", "x"))
	wantStatus(t, w.followUp(), event.Done)
	wantWords(t, w.lastRequest(), "were merged into the project")
	w.wantFiles(map[string]string{"d": "x"})
}

func TestARunThatIsSentBackKeepsOneCardAndItsGoal(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old\n"})
	first := w.runApart("echo theirs > a")
	w.model.Add(call("ask_user", `{"question": "Which?"}`))
	opened, wait := w.follow(func() (run.Summary, error) {
		return w.SendBack(t.Context(), w.ws, "", supervisor.Options{Attended: true})
	})
	until(t, func() bool { return w.group(opened.Run) == supervisor.NeedsYou })
	if group := w.group(first.Run); group != "" {
		t.Errorf("the first run still has a card, under %s", group)
	}
	must(t, w.Answer(opened.Run, w.summary(opened.Run).Request.Seq, control.Answer{Text: "Both."}))
	w.settled(opened, wait)
	if form, err := w.LoopLike(w.ws, opened.Run); err != nil || form.Goal != first.Goal {
		t.Errorf("a loop like it has the goal %q: %v", form.Goal, err)
	}
}

func TestLandingsFromTwoProgramsTakeTurns(t *testing.T) {
	w := newWorld(t, map[string]string{"list": "1\n2\n3\n"})
	first, second := w.runApart("sed -i s/1/one/ list", "sleep 0.3"), w.runApart("sed -i s/3/three/ list", "true")
	_, wait := w.beginLanding(supervisor.Landing{Run: first.Run})
	wantStatus(t, w.twin().land(supervisor.Landing{Run: second.Run}), event.Verified)
	wantStatus(t, wait(), event.Verified)
	w.wantFiles(map[string]string{"list": "one\n2\nthree\n"})
}

// TestLandingVictim is a program that lands the latest run, and kills itself at a moment.
func TestLandingVictim(t *testing.T) {
	given := strings.Split(os.Getenv("LOOPAGENT_TEST_LANDING"), "\n")
	if len(given) != 3 {
		t.Skip("it runs as a child of another test")
	}
	w := &world{t: t, dir: given[0]}
	w.open(given[1])
	w.dieAt(given[2])
	w.land(supervisor.Landing{})
}

func (w *world) dieAt(when string) {
	book := w.ws.Main.Engine.Book
	book.Journal = &faulty{Journal: book.Journal, hook: func(moment int) error {
		if strconv.Itoa(moment) == when {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		return nil
	}}
}

func TestALandingSurvivesAKillAroundEveryAppend(t *testing.T) {
	for _, poisoned := range []bool{false, true} {
		moment := 0
		for killed := true; killed && !t.Failed(); moment++ {
			t.Run(fmt.Sprint("poisoned ", poisoned, " moment ", moment), func(t *testing.T) { killed = landAndDie(t, poisoned, moment) })
		}
		if moment < 16 {
			t.Errorf("the landing had only %d moments", moment)
		}
	}
}

// landAndDie demands that the next program finds the work either landed whole, or whole in its worktree.
func landAndDie(t *testing.T, poisoned bool, moment int) (killed bool) {
	w := newWorld(t, map[string]string{"a": "0", "gone": ""})
	ended := w.runApart("printf 1 > a; mkdir d; touch d/new; rm gone", "test ! -e poison")
	if poisoned {
		w.write(map[string]string{"poison": ""})
	}
	before := w.snapshot()
	victim := exec.Command(os.Args[0], "-test.run=^TestLandingVictim$")
	victim.Env = append(os.Environ(), fmt.Sprintf("LOOPAGENT_TEST_LANDING=%s\n%s\n%d", w.dir, w.Home.Dir, moment))
	output, err := victim.CombinedOutput()
	if killed = err != nil; killed && victim.ProcessState.ExitCode() != -1 {
		t.Fatalf("the landing failed by itself: %s", output)
	}
	until(t, func() bool { // a child that was forked just before the kill holds the leases until it starts its program
		_, err := w.Recover(w.ws)
		return err == nil && w.group(ended.Run) != supervisor.Working
	})
	if w.summary("").Standing != run.Landed {
		w.wantSnapshot(before)
		must(t, os.RemoveAll(filepath.Join(w.dir, "poison")))
		wantStatus(t, w.land(supervisor.Landing{}), event.Verified)
	} else if poisoned {
		t.Error("it landed though its check fails")
	}
	w.wantFiles(map[string]string{"a": "1", "d/new": "", "gone": absent})
	w.wantNoWorktrees()
	w.restore(engine.Restore{})
	w.wantFiles(map[string]string{"a": "0", "d/new": absent, "gone": ""})
	return killed
}
