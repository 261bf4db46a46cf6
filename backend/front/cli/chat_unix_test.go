//go:build unix

package cli

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"loopagent/backend/model/llm/scripted"
)

// screen is the program on a pseudo-terminal.
type screen struct {
	console
	cmd    *exec.Cmd
	device *os.File
	pieces chan string
	// shown is all that was printed, and seen how much of it a test has waited for.
	shown string
	seen  int
}

func (c console) chat(model *scripted.Server, flags string) *screen {
	program, _ := os.Executable()
	cmd := exec.CommandContext(c.Context(), program, strings.Fields("chat --sandbox off "+flags+modelFlags(model))...)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "TERM=xterm", "NO_COLOR=1")
	device, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() { _ = device.Close() })
	s := &screen{console: c, cmd: cmd, device: device, pieces: make(chan string, 1<<16)}
	go func() {
		defer close(s.pieces)
		for buffer := make([]byte, 4096); ; {
			n, err := device.Read(buffer)
			if err != nil {
				return
			}
			s.pieces <- string(buffer[:n])
		}
	}()
	s.press("", "Ctrl+D leaves")
	return s
}

// press types some keys, and waits for each text in turn.
func (s *screen) press(keys string, texts ...string) {
	s.Helper()
	_, _ = io.WriteString(s.device, keys)
	for _, text := range texts {
		for !strings.Contains(s.shown[s.seen:], text) {
			select {
			case piece, more := <-s.pieces:
				if !more {
					s.Fatalf("the program ended before %q:\n%s", text, s.shown)
				}
				s.shown += piece
			case <-time.After(time.Minute):
				s.Fatalf("%q never came:\n%q", text, s.shown[s.seen:])
			}
		}
		s.seen += strings.Index(s.shown[s.seen:], text) + len(text)
	}
}

func (s *screen) leave() {
	s.Helper()
	s.press("\x04", "\x1b[?2004l")
	if err := s.cmd.Wait(); err != nil {
		s.Fatal(err)
	}
}

func (c console) holds(name, want string) {
	c.Helper()
	if got, _ := os.ReadFile(filepath.Join(c.dir, name)); string(got) != want {
		c.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func wasSent(t *testing.T, model *scripted.Server, text string) {
	t.Helper()
	requests := model.Requests()
	if sent := requests[len(requests)-1].Text(); !strings.Contains(sent, text) {
		t.Errorf("%q is missing from %s", text, sent)
	}
}

// idle is the prompt while no run is going.
const idle = "\x1b[J\r> "

func TestAChatApprovesWithADiffVerifiesAndUndoes(t *testing.T) {
	c := newConsole(t)
	c.put("a.txt", "old\x1b[31m\n")
	edit := scripted.Call("file_edit", map[string]any{"filePath": "a.txt", "oldText": "old", "newText": "new"})
	model := scripted.Start(t, edit, scripted.Say("Changed \x1b]0;title\a it."), scripted.Say("Afresh."))
	s := c.chat(model, "")
	s.press("/checks grep -q new a.txt\r", "when these pass")
	s.press("/checks add true\r", "grep -q new a.txt\r\n  true")
	s.press("/udno\r", "is no command")
	s.press("/model nope\r", "no saved model")
	s.press("/model\r", "* scripted")
	s.press("改错t\x1b[D\x7f\x05 it\x01please \r", `-old\u001b[31m`, `+new\u001b[31m`, "Allow?", "answer> ")
	s.press("y\r", `Changed \u001b]0;title\u0007 it.`, "Verified.", "/undo takes", idle)
	wasSent(t, model, "please 改t it")
	s.press("/di\t\r", "+++ b/a.txt", "+new")
	s.press("/undo\r", "restored a.txt")
	c.holds("a.txt", "old\x1b[31m\n")
	s.press("/redo\r", "restored a.txt")
	c.holds("a.txt", "new\x1b[31m\n")
	s.press("/new\r/diff\r", "A new conversation", "leaves a file changed")
	s.press("hello\r", "Afresh.", "Verified.", idle)
	if sent := model.Requests()[2].Text(); strings.Contains(sent, "please 改t") {
		t.Errorf("the new conversation has the old one: %s", sent)
	}
	s.leave()
	if strings.Contains(s.shown, "\x1b[31m") || strings.Contains(s.shown, "\a") {
		t.Errorf("control characters reached the terminal: %q", s.shown)
	}
}

func TestAChatSteersStopsResumesAndAnswers(t *testing.T) {
	c := newConsole(t)
	ask := scripted.Call("ask_user", map[string]any{"question": "Which one?", "options": []string{"left", "right"}})
	model := scripted.Start(t, scripted.Shell("until [ -e never ]; do sleep 0.05; done"), ask.Held("ask"), scripted.Say("Fine."))
	s := c.chat(model, "--approve all")
	s.press("wait\r", "→ command_execute")
	s.press("\x03", "Cancelled.", "/resume goes on", idle)
	s.press("\x03", "No run is going")
	s.press("/resume\r", "Resuming", "steer> ")
	s.press("be brief\r", "gets your message")
	s.press("half a th", "half a th")
	model.Release("ask")
	s.press("", "Which one?", "2. right", "answer> ")
	s.press("2\r", "Fine.", "Done.", idle+"half a th")
	wasSent(t, model, "be brief")
	if sent := model.Requests()[2].Text(); strings.Contains(sent, "half a th") || strings.Count(sent, "right") < 1 {
		t.Errorf("the answer is not the option: %s", sent)
	}
	s.press("\x03")
	s.leave()
}

func TestAChatCarriesOutAPlanOnceItIsAccepted(t *testing.T) {
	c := newConsole(t)
	tasks := func(status string) scripted.Step {
		return scripted.Call("plan_update", map[string]any{"tasks": []any{map[string]any{"task": "Write a", "status": status}}})
	}
	s := c.chat(scripted.Start(t, tasks("pending"), scripted.Say("That is my plan."), writes("a"), tasks("done")), "--plan --approve edits")
	s.press("plan it\r", "[pending] Write a", "/accept carries out", idle)
	c.holds("a", "")
	s.press("/accept\r", "Done.", idle)
	c.holds("a", "x")
	s.press("/mode\r", "* edits")
	s.leave()
}

func TestAPasteIsOneMessageAndHistoryKeepsNoSecret(t *testing.T) {
	c := newConsole(t)
	t.Setenv("OPENAI_API_KEY", "a-key-of-plain-words")
	model := scripted.Start(t)
	s := c.chat(model, "")
	block := strings.Repeat("a line\r", 30) + "/undo\rthe end"
	s.press("read: \x1b[200~"+block+"\x1b[201~", "read: [paste 1: 32 lines]")
	s.press("\r", "Done.", idle)
	wasSent(t, model, "read: "+strings.ReplaceAll(block, "\r", "\n"))
	for _, secret := range []string{"use a-key-of-plain-words", "set DB_PASSWORD=correct-horse", " begun with a space"} {
		s.press(secret+"\r", "Steps:", idle)
	}
	s.press("\x1b[200~"+strings.Repeat("x", 300<<10)+"\x1b[201~", "at most 256 kB")
	s.leave()
	kept, _ := os.ReadFile(filepath.Join(os.Getenv("LOOPAGENT_HOME"), historyFile))
	if bytes.Count(kept, []byte("\n")) != 1 {
		t.Errorf("the history should hold the paste alone: %s", kept)
	}

	s = c.chat(model, "")
	s.press("\x1b[A\r", "Done.", idle)
	wasSent(t, model, "/undo\nthe end")
	s.leave()
}

func TestWithNoTerminalEachLineWaitsForTheRunBefore(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t, writes("a"), scripted.Say("Wrote it."), scripted.Shell("touch b"))
	var out bytes.Buffer
	program := &app{in: strings.NewReader("write it\n\n/diff\nrun it\n"), out: &out, err: &out}
	code := program.execute(strings.Fields("chat --approve edits --dir "+c.dir+modelFlags(model)), nil)
	if code != exitStopped || !strings.Contains(out.String(), "+++ b/a") || strings.Contains(out.String(), "\x1b") {
		t.Errorf("exit %d: %s", code, &out)
	}
	wasSent(t, model, "Wrote it.")
}

func TestWhatIsNoAnswerToAnApprovalSteersAndTheApprovalWaits(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t, writes("a"), writes("b"), scripted.Say("Fine."))
	s := c.chat(model, "")
	s.press("write\r", "Allow?", "answer> ")
	s.press("yse\r", "Allow?")
	s.press("yes but keep it short\r", "gets your message")
	c.holds("a", "")
	s.press("y\r", "→ file_write a", "Allow?", "answer> ")
	s.press("no need for that one\r", "Fine.", "Done.", idle)
	wasSent(t, model, "yes but keep it short")
	wasSent(t, model, "no need for that one")
	if strings.Contains(model.Requests()[2].Text(), "yse") {
		t.Error("a mistyped answer reached the model")
	}
	s.leave()
}

func TestHalfAnAnswerGoesWithItsRequest(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t, scripted.Call("ask_user", map[string]any{"question": "Which one?"}))
	s := c.chat(model, "")
	s.press("ask\r", "Which one?", "answer> ")
	s.press("half", "half")
	_ = s.cmd.Process.Signal(os.Interrupt)
	s.press("", "Cancelled.", idle)
	s.press("/mode\r", "* ask")
	s.leave()
}

func TestCtrlZGivesTheTerminalBackAndBackspaceTakesAWholePaste(t *testing.T) {
	c := newConsole(t)
	model := scripted.Start(t)
	s := c.chat(model, "")
	s.press("keep\x1b[200~"+strings.Repeat("a line\r", 30)+"\x1b[201~", "keep[paste 1: 30 lines]")
	s.press("\x1a", "\x1b[?2004l")
	_ = s.cmd.Process.Signal(syscall.SIGCONT)
	s.press("", "\x1b[?2004h", "keep[paste 1: 30 lines]")
	s.press("\x7f\x7f it\r", "Done.", idle)
	wasSent(t, model, "kee it")
	s.leave()
}
