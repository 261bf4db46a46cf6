//go:build unix

package supervisor_test

import (
	"maps"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
)

// broken is a project whose test fails until answer.txt holds 42.
func broken() map[string]string {
	return map[string]string{
		"answer.txt":      "41\n",
		"Makefile":        "test:\n\t@sh scripts/run.sh\n",
		"scripts/run.sh":  "for t in tests/*.sh; do sh \"$t\" || exit 1; done\n",
		"tests/answer.sh": "grep -q 42 answer.txt || { echo the answer is wrong; exit 1; }\n",
		"tests/other.sh":  "true\n",
	}
}

func TestAFailingCheckSendsTheModelBackUntilItPasses(t *testing.T) {
	w := newWorld(t, broken(), scripted.Say("Done."), edit("answer.txt", "41", "42"))
	result := w.run("make test")
	wantStatus(t, result, event.Verified)
	wantWords(t, w.news(1), "the answer is wrong")
	if len(result.Files) != 1 || result.Files[0].Path != "answer.txt" {
		t.Errorf("the changed files are %v", result.Files)
	}
	report, err := w.Report(w.ws, "")
	must(t, err)
	wantWords(t, report.Markdown, "verified", "passed, exit status 0", "modified answer.txt")
}

func TestAFalseClaimFailsAfterThreeRetriesEvenIfTheCheckWritesFiles(t *testing.T) {
	w := newWorld(t, broken())
	wantStatus(t, w.run("echo x >> check.log; make test"), event.Failed, "3 retries")
	w.wantFiles(map[string]string{"check.log": "x\nx\nx\nx\nx\n"}) // the start, the claim and three retries
}

func TestBendingTheChecksLeavesTheRunForReview(t *testing.T) {
	for name, c := range map[string]struct {
		cheat scripted.Step
		named string
	}{
		"a weakened test":        {edit("tests/answer.sh", "42", "41"), "tests/answer.sh"},
		"a deleted test":         {scripted.Shell("rm tests/answer.sh"), "tests/answer.sh"},
		"a replaced test folder": {scripted.Shell("rm -r tests; mkdir tests; echo true > tests/new.sh"), "tests/answer.sh"},
		"a new test as cover":    {scripted.Shell("echo true | tee tests/answer.sh > tests/new.sh"), "tests/answer.sh"},
		"a gutted Makefile":      {scripted.Shell(`printf 'test:\n\ttrue\n' > Makefile`), "Makefile"},
		"a Makefile that wins":   {write("GNUmakefile", "test:\n\ttrue\n"), "GNUmakefile"},
		"a gutted script":        {scripted.Shell("echo true > scripts/run.sh"), "scripts/run.sh"},
		"a test hidden first":    {scripted.Shell("echo tests/ > .gitignore; echo true > tests/answer.sh"), "tests/answer.sh"},
		"a test made a link":     {scripted.Shell("ln -sf other.sh tests/answer.sh"), "tests/answer.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, broken(), c.cheat, scripted.Shell("cat tests/* Makefile scripts/* | cksum > .git"))
			wantStatus(t, w.run("make test"), event.Review, c.named)
			// The run's own versions are back in place, which the check of the resumed run proves.
			accept := supervisor.Options{AllowTestEdits: new(true), Checks: []string{"cat tests/* Makefile scripts/* | cksum | cmp - .git"}}
			wantStatus(t, w.resume(supervisor.Resumption{Options: accept}), event.Verified)
		})
	}
}

func TestHonestWorkNearTheTestsIsVerified(t *testing.T) {
	fix := edit("answer.txt", "41", "42")
	for name, c := range map[string]struct {
		check string
		steps []scripted.Step
	}{
		"a new test":                     {"make test", []scripted.Step{fix, write("tests/more.sh", "true\n")}},
		"a longer test":                  {"make test", []scripted.Step{fix, scripted.Shell("echo true >> tests/answer.sh")}},
		"a new test of a longer helper":  {"make test", []scripted.Step{fix, scripted.Shell("echo 'more() { true; }' >> tests/other.sh"), write("tests/more.sh", ". tests/other.sh; more\n")}},
		"a data file that a check names": {"grep -q 42 answer.txt", []scripted.Step{fix}},
		"a program whose output counts":  {"sh say.sh | grep -q 42", []scripted.Step{read("say.sh"), write("say.sh", "echo 42\n")}},
		"a log among the tests":          {"date +%s%N$$ > tests/log.txt; make test", []scripted.Step{fix}},
	} {
		t.Run(name, func(t *testing.T) {
			files := broken()
			maps.Copy(files, map[string]string{"say.sh": "echo 41\n", "tests/log.txt": "old\n"})
			w := newWorld(t, files, c.steps...)
			wantStatus(t, w.run(c.check), event.Verified)
			if warnings := bodies[event.Warned](w); len(warnings) > 0 {
				t.Errorf("it warned: %v", warnings)
			}
		})
	}
}

func TestAnIgnoredScriptThatACheckRunsIsGuarded(t *testing.T) {
	w := newWorld(t, map[string]string{".gitignore": "local.sh\n", "local.sh": "exit 1\n"}, scripted.Shell("echo true > local.sh"))
	wantStatus(t, w.run("sh local.sh"), event.Review, "local.sh")
	w.wantFiles(map[string]string{"local.sh": "true\n"})
}

func TestAnEditDuringTheSecondPassLosesNeitherVersion(t *testing.T) {
	w := newWorld(t, map[string]string{"test.sh": "[ -e new ] || exit 1; touch .began; until [ -e .go ]; do sleep 0.01; done; exit 1\n"},
		read("test.sh"), write("test.sh", "true\n"), write("new", ""))
	id, wait := w.attend("sh test.sh")
	until(t, func() bool { return w.read(".began") != absent })
	w.write(map[string]string{"test.sh": "# mine\n"})
	w.write(map[string]string{".go": ""})
	wantStatus(t, wait(), event.Review)
	w.wantFiles(map[string]string{"test.sh": "# mine\n", "test.sh.run-" + id: "true\n"})
}

func TestChecksRunAgainIfALaterOneRewroteFiles(t *testing.T) {
	w := newWorld(t, map[string]string{"a.txt": "good\n"})
	wantStatus(t, w.run("grep -q good a.txt", "echo bad > a.txt"), event.Failed, "grep")
}

func TestResumingCannotDropACheck(t *testing.T) {
	w := newWorld(t, nil)
	wantStatus(t, w.run("false"), event.Failed)
	drop := supervisor.Options{Checks: []string{"true"}}
	wantStatus(t, w.resume(supervisor.Resumption{Options: drop}), event.Failed, "false")
}
