package desktop

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestAChildStartedDuringALoadDoesNotInheritItsPipe(t *testing.T) {
	var gate ForkGate
	var pipe [2]int
	child, started := exec.Command("sleep", "1000"), make(chan error, 1)
	gate.Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		go func() { started <- child.Start() }()
		if err := syscall.Pipe2(pipe[:], 0); err != nil {
			t.Error(err)
		}
	})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	gate.PageLoaded()
	if err := <-started; err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = errors.Join(child.Process.Kill(), child.Wait(), syscall.Close(pipe[0]), syscall.Close(pipe[1]))
	}()
	target, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", child.Process.Pid, pipe[1]))
	if !errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(target, "pipe:") {
		t.Errorf("the child holds %s", target)
	}
}

func TestWithNoDisplayTheErrorNamesTheWayOut(t *testing.T) {
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	if err := Prepare(); err == nil || !strings.Contains(err.Error(), "loopagent run") {
		t.Errorf("got %v", err)
	}
}

func TestASecondLaunchNamesAFolderFromItsOwnPlace(t *testing.T) {
	for args, want := range map[string]string{"": "", ".": "/here", "--dir sub": "/here/sub", "--dir=/there": "/there"} {
		if got := FolderArgument(strings.Fields(args), "/here"); got != want {
			t.Errorf("%q: got %q", args, got)
		}
	}
}
