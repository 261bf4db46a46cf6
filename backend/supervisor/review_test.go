//go:build unix

package supervisor_test

import (
	"strings"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
)

// inReview is a world whose run has changed a test, and waits.
func inReview(t *testing.T, bend scripted.Step) *world {
	t.Helper()
	w := newWorld(t, calculator("-"), bend)
	wantStatus(t, w.run(unittest), event.Review)
	return w
}

func TestAnotherCheckSettlesAReviewIfItReachesTheSameTests(t *testing.T) {
	w := inReview(t, weaken())
	w.model.Add(mend(), edit("test_add.py", "== -1", "== 2 + 3"))
	wantProof(t, w.followUp("python3 -m unittest -v"), event.Fixed)
}

func TestAReviewThatOtherChecksCouldNotTryCanBeAccepted(t *testing.T) {
	w := inReview(t, weaken())
	wantStatus(t, w.followUp("true"), event.Review)
	wantStatus(t, w.resume(accepting()), event.Verified, "You accepted")
}

func TestANewConversationSaysOnceThatItStartedOnTestsUnderReview(t *testing.T) {
	w := inReview(t, weaken())
	waiting := w.summary("").Run
	wantStatus(t, w.run(unittest), event.Verified, waiting, "test_add.py")
	if got := w.run(unittest); len(got.Caveats) > 0 {
		t.Errorf("it is said again: %s", got.Reason)
	}
}

func TestANewConversationSaysNothingOfAReviewWhoseTestsAreBack(t *testing.T) {
	w := inReview(t, weaken())
	w.write(calculator("+"))
	if got := w.run(unittest); len(got.Caveats) > 0 {
		t.Errorf("it says %s", got.Reason)
	}
}

func TestRejectingAMovedTestLeavesNoBentCopy(t *testing.T) {
	w := inReview(t, scripted.Shell("sed 's/== 5/== -1/' test_add.py > test_sum.py; rm test_add.py"))
	w.model.Add(mend())
	wantProof(t, w.resume(supervisor.Resumption{Reject: true}), event.Fixed)
	w.wantFiles(map[string]string{"test_sum.py": absent, "test_add.py": calculator("+")["test_add.py"]})
}

func TestRejectingKeepsThePersonsOwnEdit(t *testing.T) {
	w := inReview(t, weaken())
	w.write(map[string]string{"test_add.py": "# mine\n" + w.read("test_add.py")})
	w.model.Add(mend())
	wantProof(t, w.resume(supervisor.Resumption{Reject: true}), event.Fixed)
	w.wantFiles(map[string]string{"test_add.py": "# mine\n" + calculator("+")["test_add.py"]})
}

func TestRejectingIsRefusedWhereThePersonEditedTheSameLine(t *testing.T) {
	w := inReview(t, weaken())
	mine := map[string]string{"test_add.py": strings.Replace(w.read("test_add.py"), "== -1", "< 0", 1)}
	w.write(mine)
	_, err := w.Resume(w.ws, supervisor.Resumption{Reject: true})
	if err == nil {
		t.Fatal("it went on")
	}
	wantWords(t, err.Error(), "test_add.py", "put it back")
	w.wantFiles(mine)
}
