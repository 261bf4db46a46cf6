//go:build unix

package proc_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopagent/backend/system/proc"
)

func newRegistry(t *testing.T, secrets ...string) *proc.Registry {
	t.Helper()
	r := proc.NewRegistry(secrets, t.TempDir())
	t.Cleanup(r.Close)
	return r
}

func start(t *testing.T, r *proc.Registry, spec proc.Spec, script string) (*proc.Job, *proc.Capture) {
	t.Helper()
	output := proc.NewCapture(10_000, "", nil)
	spec.Argv, spec.Stdout = []string{"sh", "-c", script}, output
	job, err := r.Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	return job, output
}

func until(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

func gone(pid string) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(pid)).Output()
	return err != nil || strings.HasPrefix(string(state), "Z")
}

func TestAJobIsDoneWhenItsShellExitsAndItsChildEndsWithTheRegistry(t *testing.T) {
	r := newRegistry(t)
	job, output := start(t, r, proc.Spec{Kind: "job"}, "sleep 600 & echo $!; exit 3")
	if job.Exit() != 3 {
		t.Errorf("the exit status is %d", job.Exit())
	}
	child := output.Take()
	if list := r.List(); gone(child) || len(list) != 1 || list[0].Memory == 0 {
		t.Fatalf("the child is not listed as alive: %v", list)
	}
	r.Close()
	until(t, func() bool { return gone(child) })
}

func TestStopEndsWhatIgnoresTermAndWhatLeftTheGroup(t *testing.T) {
	for name, script := range map[string]string{
		"stubborn": `trap "" TERM; sh -c 'echo $$; while :; do sleep 1; done' | cat`,
		"escaped":  `perl -MPOSIX -e '$| = 1; fork and exit; setsid; print "$$\n"; sleep 600'; sleep 600`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRegistry(t)
			job, output := start(t, r, proc.Spec{}, script)
			until(t, func() bool { return output.Len() > 0 })
			child := output.Take()
			if err := r.Stop(job.ID); err != nil {
				t.Fatal(err)
			}
			until(t, func() bool { return gone(child) })
		})
	}
}

func TestOrphansAreKnownByStartTimeOrByMark(t *testing.T) {
	r := newRegistry(t)
	bare, output := start(t, r, proc.Spec{}, "exec env -i sh -c 'echo up; sleep 600'")
	marked, _ := start(t, r, proc.Spec{Owner: "run-" + strconv.Itoa(os.Getpid())}, "sleep 600")
	until(t, func() bool { return output.Len() > 0 })
	stranger := bare.Identity()
	stranger.Created -= 60_000
	proc.EndOrphans("run-"+strconv.Itoa(os.Getpid()), []proc.Identity{stranger})
	if marked.Exit() != 128+9 || gone(strconv.Itoa(bare.PID)) {
		t.Fatal("it must end the marked job, and spare a process whose start time differs")
	}
	proc.EndOrphans("no-such-run", []proc.Identity{bare.Identity()})
	if bare.Exit() != 128+9 {
		t.Errorf("the exit status is %d", bare.Exit())
	}
}

func TestChildrenGetTheUsersEnvironmentLessKeysAndTheAppImage(t *testing.T) {
	for name, value := range map[string]string{
		"MODEL_KEY": "secret", "MINE": "kept", "APPDIR": "/tmp/.mount_x", "PYTHONHOME": "/tmp/.mount_x/usr",
		"LD_LIBRARY_PATH": "/tmp/.mount_x/lib:/opt/lib:/tmp/.mount_xy",
	} {
		t.Setenv(name, value)
	}
	job, output := start(t, newRegistry(t, "MODEL_KEY"), proc.Spec{}, `echo "$MODEL_KEY,$MINE,$APPDIR,$PYTHONHOME"; (: </dev/tty) 2>/dev/null || echo no terminal; cat`)
	if job.Exit(); output.Take() != ",kept,,\nno terminal\n" {
		t.Error("the child saw a key, the AppImage or a terminal")
	}
	if env := newRegistry(t).Environ(); !slices.Contains(env, "LD_LIBRARY_PATH=/opt/lib:/tmp/.mount_xy") {
		t.Errorf("the person's own library path is lost: %v", env)
	}
}

func TestTheLoginShellsEnvironmentIsTakenWhenThereIsNoTerminal(t *testing.T) {
	shell := filepath.Join(t.TempDir(), "shell")
	if err := os.WriteFile(shell, []byte("#!/bin/sh\necho a banner; export MODEL_KEY=k FROM_LOGIN='two\nlines'; sh -c \"$4\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SHELL", shell)
	t.Setenv("TERM", "")
	r := newRegistry(t, "MODEL_KEY")
	if r.LoadLoginEnvironment(context.Background()); !slices.Contains(r.Environ(), "FROM_LOGIN=two\nlines") || r.LoginVariable("MODEL_KEY") != "k" {
		t.Errorf("got %v", r.Environ())
	}
}

func TestEachInstalledShellRunsACommandAndToolchainsHaveVersions(t *testing.T) {
	r := newRegistry(t)
	for _, name := range []string{"", "sh", "bash", "zsh"} {
		shell, err := r.Shell(name)
		if err != nil && name == "zsh" {
			continue
		}
		job, err := r.Start(proc.Spec{Argv: shell.Argv("exit $((6*7))")})
		if err != nil || job.Exit() != 42 {
			t.Errorf("the shell %q: %v", name, err)
		}
	}
	if _, err := r.Shell("no-such-shell"); err == nil {
		t.Error("a missing shell was found")
	}
	if found := r.Toolchains(context.Background()); !slices.ContainsFunc(found, func(tool proc.Toolchain) bool { return tool.Name == "go" && strings.HasPrefix(tool.Version, "1.") }) {
		t.Errorf("Go is not among %v", found)
	}
}

func TestTheSandboxConfinesWritesOfTheChildAndNotOurs(t *testing.T) {
	if proc.SandboxName() == "" {
		t.Skip("this system has no sandbox")
	}
	base, err := os.MkdirTemp("/var/tmp", "loopagent-") // outside the temporary folder, which stays writable
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(base) })
	inside := filepath.Join(base, "inside")
	if err := os.Mkdir(inside, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", filepath.Join(base, "home"))
	t.Setenv("XDG_CACHE_HOME", "")
	r := newRegistry(t)
	for script, allowed := range map[string]bool{
		"mkdir -p a/b && touch a/f && ln a/f a/b/f && mv a/b c": true,
		`rm "$(mktemp)" >/dev/null && echo x >/dev/stderr`:      true,
		"mkdir ~/.cache/tool":                                   true,
		"touch ../out":                                          false,
		"ln -s .. door && touch door/out":                       false,
		"touch ~/.profile":                                      false,
		"rm ../ours":                                            false,
		": > ../ours":                                           false,
	} {
		if err := os.WriteFile(filepath.Join(base, "ours"), []byte("x"), 0o644); err != nil {
			t.Fatalf("the program itself was confined: %v", err)
		}
		job, output := start(t, r, proc.Spec{Dir: inside, Sandbox: &proc.Sandbox{Checkout: inside}}, script)
		if (job.Exit() == 0) != allowed {
			t.Errorf("%s: exit status %d: %s", script, job.Exit(), output.Take())
		}
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	for _, offline := range []bool{false, true} {
		connect := fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port)
		job, err := r.Start(proc.Spec{Argv: []string{"bash", "-c", connect}, Sandbox: &proc.Sandbox{Offline: offline}})
		if connected := err == nil && job.Exit() == 0; connected == offline {
			t.Errorf("offline %t: connected %t (%v)", offline, connected, err)
		}
	}
}

func TestOutputBecomesCleanText(t *testing.T) {
	t.Setenv("LC_ALL", "C.UTF-8")
	for raw, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m \x1b]0;title\aplain\x1b(B\r\n": "red plain\n",
		"10%\r50%\r100%\ndone":                               "100%\ndone",
		"中\xff\x00\x1b[":                                     "中\uFFFD",
	} {
		if got := proc.Clean([]byte(raw)); got != want {
			t.Errorf("%q became %q, want %q", raw, got, want)
		}
	}
	t.Setenv("LC_ALL", "zh_CN.GBK")
	if got := proc.Clean([]byte("\xd6\xd0\xce\xc4\n中文\n")); got != "中文\n中文\n" {
		t.Errorf("GBK became %q", got)
	}
}

func TestALiveViewNeverSplitsACharacter(t *testing.T) {
	output := proc.NewCapture(1000, "", nil)
	seen := ""
	for _, b := range []byte("第一行\n第二行\n") {
		_, _ = output.Write([]byte{b})
		seen += output.Fresh()
	}
	if seen != "第一行\n第二行\n" || output.Take() != seen {
		t.Errorf("it showed %q", seen)
	}
}

func TestColoursTakeNoRoomAndAnAwaitedLineIsSeenInAFlood(t *testing.T) {
	output := proc.NewCapture(20, "", nil)
	seen := output.Watch(regexp.MustCompile(`ready \d`))
	for _, b := range []byte(strings.Repeat("\x1b[32m\x1b[0m", 50) + "\x1b[1mplain\n") {
		_, _ = output.Write([]byte{b})
	}
	if got := output.Take(); got != "plain\n" || seen() {
		t.Errorf("got %q", got)
	}
	flood := strings.Repeat("noise\n", 5000)
	if _, _ = output.Write([]byte(flood + "ready \x1b[1m1\n" + flood)); !seen() {
		t.Error("the line was missed")
	}
}
