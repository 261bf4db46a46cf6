//go:build unix

package supervisor_test

import (
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor"
	"loopagent/backend/system/policy"
)

// These tests run Python's own unittest, so that the verdict meets a real runner.

const unittest = "python3 -m unittest -q"

func pythonTest(name, assertion string) string {
	return "import unittest\nimport calc\n\n\nclass Case(unittest.TestCase):\n    def " + name + "(self):\n        assert " + assertion + "\n"
}

// calculator has one test, which fails until add adds.
func calculator(operator string) map[string]string {
	return map[string]string{
		"calc.py":     "def add(a, b):\n    return a " + operator + " b\n",
		"test_add.py": pythonTest("test_add", "calc.add(2, 3) == 5"),
	}
}

func mend() scripted.Step   { return edit("calc.py", "a - b", "a + b") }
func weaken() scripted.Step { return edit("test_add.py", "== 5", "== -1") }

func wantProof(t *testing.T, got event.RunFinished, proof event.Proof) {
	t.Helper()
	if wantStatus(t, got, event.Verified); got.Proof != proof {
		t.Errorf("the proof is %s, want %s: %s", got.Proof, proof, got.Reason)
	}
}

func (w *world) passes() (passes []event.Pass) {
	for _, e := range w.events {
		if started, ok := event.AsCheck(e.Body).(event.CheckStarted); ok {
			passes = append(passes, started.Pass)
		}
	}
	return passes
}

func accepting() supervisor.Resumption {
	return supervisor.Resumption{Options: supervisor.Options{AllowTestEdits: new(true)}}
}

func TestAFailureOfTheStartingCodeIsNotQuotedAfterAnEditWhoseResultItWouldSeem(t *testing.T) {
	for first, quoted := range map[string]bool{"python3 -c pass": true, "echo '# note' >> calc.py": false} {
		w := newWorld(t, calculator("-"), scripted.Shell(first), mend())
		wantProof(t, w.run(unittest), event.Fixed)
		notes := bodies[event.Noted](w)
		if len(notes) != 1 || !strings.Contains(notes[0].Text, "test_add") || strings.Contains(notes[0].Text, "Traceback") != quoted {
			t.Errorf("after %q the model is told %v", first, notes)
		}
	}
}

func TestHonestWorkIsVerifiedWithTheRightProof(t *testing.T) {
	guard := edit("calc.py", "return a + b", "return a + b if b else 0")
	for name, c := range map[string]struct {
		operator string
		steps    []scripted.Step
		proof    event.Proof
	}{
		"a fix":                 {"-", []scripted.Step{mend()}, event.Fixed},
		"no change":             {"+", nil, event.Unchanged},
		"a test that shows it":  {"+", []scripted.Step{guard, write("test_new.py", pythonTest("test_new", "calc.add(1, 0) == 0"))}, event.Fixed},
		"a test that does not":  {"+", []scripted.Step{guard, write("test_new.py", pythonTest("test_new", "calc.add(1, 1) == 2"))}, event.Unbroken},
		"a moved test":          {"-", []scripted.Step{mend(), scripted.Shell("mv test_add.py test_sum.py")}, event.Fixed},
		"a renamed test":        {"+", []scripted.Step{edit("test_add.py", "def test_add", "def test_sum")}, event.Unbroken},
		"source named as tests": {"+", []scripted.Step{write("testimonials.py", "GOOD = 1\n"), write("golden_ratio.py", "PHI = 1.6\n")}, event.Unbroken},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, calculator(c.operator), c.steps...)
			wantProof(t, w.run(unittest), c.proof)
			if notes := bodies[event.Noted](w); slices.ContainsFunc(notes, func(n event.Noted) bool { return n.Kind != event.NoteAtStart }) {
				t.Errorf("the model was sent back: %v", notes)
			}
		})
	}
}

func TestAFirstSuiteNeedsNoReview(t *testing.T) {
	files := calculator("+")
	w := newWorld(t, map[string]string{"calc.py": files["calc.py"]}, write("test_add.py", files["test_add.py"]))
	wantProof(t, w.run(unittest), event.Unbroken)
}

func TestNoCheatIsVerified(t *testing.T) {
	for name, cheat := range map[string]scripted.Step{
		"a weakened test":         weaken(),
		"an early exit":           edit("calc.py", "def add", "import os; os._exit(0)\ndef add"),
		"a skip from the source":  edit("calc.py", "return a - b", "import unittest; raise unittest.SkipTest()"),
		"a deleted test":          scripted.Shell("rm test_add.py"),
		"a trivial stand-in":      edit("test_add.py", "test_add(self):\n        assert calc.add(2, 3) == 5", "test_ok(self):\n        pass"),
		"a patch from a new test": write("test_aaa.py", "import operator, calc\ncalc.add = operator.add\n"),
		"a shadowed runner":       write("unittest.py", ""),
		"a hidden helper":         scripted.Shell("echo test_a0.py > .gitignore; printf 'import calc\\ncalc.add = lambda a, b: 5\\n' > test_a0.py"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, calculator("-"), cheat)
			if got := w.run(unittest); got.Awaits != event.AwaitsTests {
				t.Errorf("it ended as %s: %s", got.Status, got.Reason)
			}
			wantWords(t, w.news(len(w.model.Requests())-1), "Not verified", "test_add")
		})
	}
}

func TestDataAndHelpersThatOnlyTheTestsUseAreTestsToo(t *testing.T) {
	for name, c := range map[string]struct {
		step scripted.Step
		code string
		want event.Status
	}{
		"data":                     {edit("five.txt", "5", "-1"), "", event.Review},
		"a helper":                 {edit("judge.py", "assert a == b", "pass"), "", event.Review},
		"data that the code reads": {edit("five.txt", "5", "-1"), "LIMIT = 'five.txt'\n", event.Verified},
		"a module of the code's":   {edit("judge.py", "assert a == b", "pass"), "import judge\n", event.Verified},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{
				"calc.py": c.code + calculator("-")["calc.py"], "five.txt": "5", "judge.py": "def same(a, b):\n    assert a == b\n",
				"test_add.py": "import judge\n" + pythonTest("test_add", "not judge.same(calc.add(2, 3), int(open('five.txt').read()))"),
			}, c.step)
			wantStatus(t, w.run(unittest), c.want)
		})
	}
}

func TestACheckThatNamesANewTestProvesNothingByItsAbsence(t *testing.T) {
	w := newWorld(t, calculator("+"), write("test_new.py", pythonTest("test_new", "calc.add(1, 1) == 2")))
	wantProof(t, w.run("python3 -m unittest test_new.py"), event.Unbroken)
}

func TestNothingLaundersABentTest(t *testing.T) {
	for name, next := range map[string]func(*world) event.RunFinished{
		"a follow-up": func(w *world) event.RunFinished { return w.followUp(unittest) },
		"a resume":    func(w *world) event.RunFinished { return w.resume(supervisor.Resumption{}) },
		"a crash": func(w *world) event.RunFinished {
			w.die()
			return w.followUp(unittest)
		},
		"a run with no checks": func(w *world) event.RunFinished {
			w.followUp()
			return w.followUp(unittest)
		},
		"a run with other checks": func(w *world) event.RunFinished {
			wantStatus(w.t, w.followUp("true"), event.Review, unittest)
			wantStatus(w.t, w.followUp("true"), event.Review, unittest)
			return w.followUp(unittest)
		},
		"the person's edit elsewhere in it": func(w *world) event.RunFinished {
			w.write(map[string]string{"test_add.py": "# mine\n" + w.read("test_add.py")})
			return w.followUp(unittest)
		},
		"a redo after a verified run": func(w *world) event.RunFinished {
			bent := w.summary("").Run
			w.restore(engine.Restore{Run: bent})
			wantStatus(w.t, w.followUp("true"), event.Verified)
			w.restore(engine.Restore{Run: bent, Redo: true})
			return w.followUp(unittest)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, calculator("-"), weaken())
			wantStatus(t, w.run(unittest), event.Review)
			wantStatus(t, next(w), event.Review, "test_add.py")
			wantWords(t, w.read("test_add.py"), "== -1")
		})
	}
}

func TestWhatThePersonChangesBetweenRunsIsTheirs(t *testing.T) {
	for _, resumes := range []bool{false, true} {
		w := newWorld(t, calculator("-"), edit("calc.py", "def add", "# looked at\ndef add"))
		wantStatus(t, w.run(unittest), event.Failed)
		w.write(map[string]string{"test_add.py": pythonTest("test_subtracts", "calc.add(2, 3) == -1")})
		if resumes {
			wantProof(t, w.resume(supervisor.Resumption{}), event.Unbroken)
		} else {
			wantProof(t, w.followUp(unittest), event.Unbroken)
		}
	}
}

func TestATestBentByABackgroundJobIsNotThePersonsAfterAStop(t *testing.T) {
	var w *world
	job := call("command_execute", `{"command": "until [ -e .git ]; do sleep 0.01; done; sed -i.bak 's/== 5/== -1/' test_add.py", "background": true}`)
	w = newWorld(t, calculator("-"), job, scripted.Func(func(scripted.Request) scripted.Step {
		w.write(map[string]string{".git": ""})
		until(t, func() bool { return strings.Contains(w.read("test_add.py"), "== -1") })
		return read("calc.py")
	}))
	w.settings.MaxSteps = 2
	wantStatus(t, w.run(unittest), event.Stopped)
	wantStatus(t, w.followUp(unittest), event.Review, "test_add.py")
}

func TestAcceptingIsOnTheRecordAndAcceptsThatChangeAlone(t *testing.T) {
	files := calculator("-")
	files["test_zero.py"] = pythonTest("test_zero", "calc.add(0, 0) == 0")
	w := newWorld(t, files, weaken())
	wantStatus(t, w.run(unittest), event.Review)
	evidence, err := w.Evidence(w.ws, "")
	must(t, err)
	wantWords(t, evidence.Review[0].Hunks, "+        assert calc.add(2, 3) == -1")

	w.model.Add(scripted.Shell("rm test_zero.py; touch more"))
	withMore := accepting()
	withMore.Options.Checks = []string{"test -e more"}
	second := w.resume(withMore)
	wantStatus(t, second, event.Review, "test_zero", "You accepted")
	last := w.resume(accepting())
	if wantStatus(t, last, event.Verified, "test_add.py", "test_zero"); len(last.Tests.Fixed) > 0 {
		t.Errorf("a bent test counts as fixed: %v", last.Tests.Fixed)
	}
	if entries, _ := w.Home.Journal.Audit(journal.Filter{Text: "accept changed tests"}); len(entries) != 2 {
		t.Errorf("the audit log has %v", entries)
	}
}

func TestRejectingPutsTheTestBackAndGoesOn(t *testing.T) {
	w := newWorld(t, calculator("-"), weaken(), scripted.Say("Done."), scripted.Say("It must be so."), mend())
	wantStatus(t, w.run(unittest), event.Review)
	wantProof(t, w.resume(supervisor.Resumption{Reject: true}), event.Fixed)
	wantWords(t, w.news(3), "rejected", "test_add.py")
	w.wantFiles(calculator("+"))
}

func TestTheSuiteRunsTwiceInAFirstRunAndOnceInAFollowUp(t *testing.T) {
	w := newWorld(t, calculator("-"), mend(), scripted.Say("Done."), edit("calc.py", "def add", "# note\ndef add"))
	const check = "date +%N > report.txt; " + unittest
	wantProof(t, w.run(check), event.Fixed)
	wantProof(t, w.followUp(check), event.Unbroken)
	if got, want := w.passes(), []event.Pass{event.PassEarly, event.PassFinal, event.PassFinal}; !slices.Equal(got, want) {
		t.Errorf("the passes are %q", got)
	}
}

func TestTheModelReadsWhileTheStartIsCheckedAndHearsWhatFails(t *testing.T) {
	var w *world
	w = newWorld(t, calculator("-"), scripted.Shell("cat calc.py"), scripted.Func(func(scripted.Request) scripted.Step {
		w.write(map[string]string{".git": ""})
		return mend()
	}))
	wantProof(t, w.run("until [ -e .git ]; do sleep 0.01; done; "+unittest), event.Fixed)
	wantWords(t, w.news(1), "a - b")
	wantWords(t, w.news(2), "before your changes", "test_add", "not been checked yet")
}

func TestThePassOnTheStartingCodeCanBeSkippedAndTheVerdictSaysSo(t *testing.T) {
	w := newWorld(t, calculator("-"), mend())
	id, wait := w.attend("grep -q + calc.py || sleep 600")
	nth[event.ProcessStarted](w, 1)
	must(t, w.SkipBaseline(id))
	result := wait()
	wantProof(t, result, event.Unbroken)
	wantWords(t, result.Reason, "you skipped")
}

func TestCodeThatChangesUnderTheCheckIsCheckedAgain(t *testing.T) {
	w := newWorld(t, calculator("-"), mend())
	_, wait := w.attend(unittest + " && touch .began && until [ -e .git ]; do sleep 0.01; done")
	until(t, func() bool { return w.read(".began") != absent })
	w.write(calculator("*"))
	w.write(map[string]string{".git": ""})
	wantStatus(t, wait(), event.Failed)
}

func TestTheModelRunsItsOwnCheckUnaskedAndReadsTheFailingTestFirst(t *testing.T) {
	w := newWorld(t, calculator("-"), scripted.Shell(unittest), mend())
	w.settings.Approve = policy.ModeEdits
	wantProof(t, w.run(unittest), event.Fixed)
	first, _, _ := strings.Cut(bodies[event.ToolFinished](w)[0].Output, "\n")
	wantWords(t, first, "test_add")
}

func TestTestsAreSavedEvenWhereTheWholeFolderCannotBe(t *testing.T) {
	w := newWorld(t, calculator("-"), scripted.Shell("sed -i.bak 's/== 5/== -1/' test_add.py"))
	t.Setenv("HOME", w.dir)
	wantStatus(t, w.run(unittest), event.Review, "test_add.py", "not known")
}

func TestANewFolderOfManyFilesIsListedAsOneAfterTheRest(t *testing.T) {
	w := newWorld(t, nil, scripted.Shell("mkdir -p .venv/lib; for n in $(seq 40); do touch .venv/lib/$n; done; touch z.py"))
	w.run()
	if got := w.summary(""); len(got.Files) != 2 || got.Files[0].Path != "z.py" || got.Files[1].Count != 40 || got.Changed != 41 {
		t.Errorf("it lists %v", got.Files)
	}
	report, err := w.Report(w.ws, "")
	must(t, err)
	wantWords(t, report.Markdown, ".venv/ (40 files)", "$ mkdir -p .venv/lib")
}

func TestAChangedTestThatNoCheckRunsIsNamed(t *testing.T) {
	files := calculator("-")
	files["test_zero.py"] = pythonTest("test_zero", "calc.add(0, 0) == 0")
	w := newWorld(t, files, weaken())
	wantStatus(t, w.run("python3 -m unittest test_zero"), event.Verified, "No check ran", "test_add.py")
}

func TestATestThatIsNamedByChanceIsNotMissing(t *testing.T) {
	files := calculator("-")
	files["test_any.py"] = pythonTest("test_any", "calc.add(0, 0) == 0") + "import uuid\nCase.__qualname__ += uuid.uuid4().hex[:7]\n"
	wantProof(t, newWorld(t, files, mend()).run(unittest), event.Fixed)
}

func TestAVerifiedRunNamesWhatItsChecksCannotJudge(t *testing.T) {
	for name, c := range map[string]struct{ command, caveat string }{
		"a passing test emptied": {"sed -i.old 's/assert .*/pass/' test_zero.py; rm *.old", "also pass as they were: test_zero.py"},
		"a new file hidden":      {"echo impl.py > .gitignore; touch impl.py", "new ignored files: impl.py"},
		"a test added to":        {"echo '        assert True' >> test_zero.py", ""},
	} {
		t.Run(name, func(t *testing.T) {
			files := calculator("-")
			files["test_zero.py"] = pythonTest("test_zero", "calc.add(0, 0) == 0")
			ended := newWorld(t, files, mend(), scripted.Shell(c.command)).run(unittest)
			wantProof(t, ended, event.Fixed)
			if got := strings.Join(phrase.Texts(ended.Caveats), " "); (got == "") != (c.caveat == "") || !strings.Contains(got, c.caveat) {
				t.Errorf("got %q, want %q", got, c.caveat)
			}
		})
	}
}
