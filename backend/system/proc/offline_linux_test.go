package proc_test

import (
	"fmt"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"loopagent/backend/system/proc"
)

// The sockets are only opened. Nothing is sent.
func TestOfflineLeavesOnlyLocalSockets(t *testing.T) {
	if _, err := exec.LookPath("perl"); err != nil || proc.SandboxName() == "" {
		t.Skip("this needs Perl and a sandbox")
	}
	r := proc.NewRegistry(nil, t.TempDir())
	defer r.Close()
	opens := func(socket [3]int, offline bool) bool {
		script := fmt.Sprintf("exit !socket(S, %d, %d, %d)", socket[0], socket[1], socket[2])
		job, err := r.Start(proc.Spec{Argv: []string{"perl", "-e", script}, Sandbox: &proc.Sandbox{Offline: offline}})
		if err != nil {
			t.Fatal(err)
		}
		return job.Exit() == 0
	}
	udp := [3]int{unix.AF_INET, unix.SOCK_DGRAM}
	for _, socket := range [][3]int{udp, {unix.AF_INET6, unix.SOCK_STREAM}, {unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP}} {
		if opens(socket, true) {
			t.Errorf("the socket %v opens offline", socket)
		}
	}
	if !opens([3]int{unix.AF_UNIX, unix.SOCK_STREAM}, true) || !opens(udp, false) {
		t.Error("a local socket, or one with the network on, does not open")
	}
}
