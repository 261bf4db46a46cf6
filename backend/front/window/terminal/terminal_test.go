//go:build !windows

package terminal

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func shell(t *testing.T, script string) (*Terminal, <-chan []byte) {
	t.Helper()
	output := make(chan []byte, 10_000)
	term, err := Start(Spec{Argv: []string{"sh", "-c", script}, Dir: t.TempDir(), Env: os.Environ(), Cols: 80, Rows: 24, Output: func(data []byte) { output <- data }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(term.Close)
	return term, output
}

// readUntil acknowledges output until it holds mark, and returns it all.
func readUntil(t *testing.T, term *Terminal, output <-chan []byte, mark string) (seen []byte) {
	t.Helper()
	for !bytes.Contains(seen, []byte(mark)) {
		select {
		case data := <-output:
			seen = append(seen, data...)
			term.Ack(len(data))
		case <-time.After(time.Minute):
			t.Fatalf("no %q in %d bytes of output", mark, len(seen))
		}
	}
	return seen
}

func TestInputSizeAndExitCodePassThrough(t *testing.T) {
	term, output := shell(t, `read word; echo "$word $TERM $(stty size)"; exit 3`)
	if err := term.Resize(100, 30); err != nil {
		t.Fatal(err)
	}
	if err := term.Write([]byte("订单\n")); err != nil {
		t.Fatal(err)
	}
	readUntil(t, term, output, "订单 xterm-256color 30 100")
	if code := term.Wait(); code != 3 {
		t.Errorf("the exit code is %d", code)
	}
}

func TestOutputWaitsForTheScreenAndNoneIsLost(t *testing.T) {
	const size = 4 * window
	term, output := shell(t, "head -c 2097152 /dev/zero; echo END")
	held := 0
	for held < window {
		held += len(<-output)
	}
	if ahead := term.unacked.Load(); ahead > window+2*batchSize {
		t.Errorf("%d bytes were sent without an acknowledgement", ahead)
	}
	term.Ack(held)
	if got := held + bytes.Count(readUntil(t, term, output, "END"), []byte{0}); got != size {
		t.Errorf("%d of %d bytes arrived", got, size)
	}
}

func TestCloseEndsAProgramThatIgnoresTheHangUp(t *testing.T) {
	term, output := shell(t, `trap "" HUP; echo ready; sleep 1000`)
	readUntil(t, term, output, "ready")
	if term.Close(); term.Wait() != -1 {
		t.Errorf("it ended with %d, not by a signal", term.Wait())
	}
}

func TestCloseFreesThePortOfAServerThatOutlivesItsShell(t *testing.T) {
	const server = `python3 -c 'import signal, socket, time
for name in signal.SIGHUP, signal.SIGTERM: signal.signal(name, signal.SIG_IGN)
s = socket.create_server(("127.0.0.1", 0)); print("%s:%d ready" % s.getsockname(), flush=True); time.sleep(100)'`
	for name, script := range map[string]string{
		"as a job":  "set -m; " + server + " & wait",
		"an orphan": "set -m; (" + server + " &); sleep 100",
	} {
		t.Run(name, func(t *testing.T) {
			term, output := shell(t, script)
			address := regexp.MustCompile(`127\S+`).Find(readUntil(t, term, output, "ready"))
			term.Close()
			listener, err := net.Listen("tcp", string(address))
			if err != nil {
				t.Fatal(err)
			}
			_ = listener.Close()
		})
	}
}

func TestProfilesStartWithTheUsersShell(t *testing.T) {
	t.Setenv("SHELL", "/bin/sh")
	if profiles := Profiles(exec.LookPath); profiles[0].Path != "/bin/sh" {
		t.Errorf("got %v", profiles)
	}
	if _, err := Find(exec.LookPath, "no-such-shell"); err == nil || !strings.Contains(err.Error(), "Settings") {
		t.Errorf("got %v", err)
	}
}
