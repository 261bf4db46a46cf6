//go:build unix

package cli

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"loopagent/backend/model/llm/scripted"
)

// TestMain lets a shell run the test binary as the program.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(Main(os.Args[1:], nil))
	}
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each such program idles for a second at its end
	os.Exit(m.Run())
}

// onTerminal runs a bash script with job control on a terminal, types some keys, and returns what the screen showed.
// In the script, $RUN starts a run.
func (c console) onTerminal(model *scripted.Server, script, keys string) string {
	ctx, cancel := context.WithTimeout(c.Context(), time.Minute)
	defer cancel()
	program, _ := os.Executable()
	cmd := exec.CommandContext(ctx, "bash", "-c", "set -m; "+script)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "RUN="+program+" run --sandbox off"+modelFlags(model))
	screen, err := pty.Start(cmd)
	if err != nil {
		c.Fatal(err)
	}
	defer func() { _ = screen.Close() }()
	_, _ = io.WriteString(screen, keys)
	shown, _ := io.ReadAll(screen)
	if err := cmd.Wait(); err != nil {
		c.Errorf("%v: %s", err, shown)
	}
	return string(shown)
}

func TestARunFinishesInPipesInTheBackgroundAndUnderWrappers(t *testing.T) {
	const await = `awaitFile() { until [ -e $1 ]; do sleep 0.02; done; }; `
	for name, test := range map[string]struct{ script, keys, want string }{
		"its reader leaves": {
			script: `$RUN --approve all goal | { head -1; exec <&-; touch go; }; exit ${PIPESTATUS[0]}`,
		},
		"a loop keeps its lines": {
			script: `touch go; printf 'a\nb\n' | { read; $RUN --approve all goal; read next; echo "next is $next"; }`,
			want:   "model is not given|next is b",
		},
		"in the background": {script: `stty tostop; touch go; $RUN --approve all goal & wait $!`},
		"answered after fg": {
			script: `touch go; $RUN goal 2>log & until grep -qs fg log; do sleep 0.02; done; fg`, keys: "y\n",
		},
		"stopped, then sent to the background": {
			script: `(awaitFile pid; kill -TSTP $(<pid)) & $RUN --approve all goal; bg; touch go; wait $(<pid)`,
		},
		"hung up on under nohup": {
			script: `nohup $RUN --approve all goal & awaitFile pid; kill -HUP $!; touch go; wait $!`,
		},
		"its input ends":      {script: `touch go; $RUN --approve all goal`, keys: "\x04"},
		"with no environment": {script: `touch go; env -i LOOPAGENT_HOME=$LOOPAGENT_HOME HOME=$HOME $RUN --approve all goal`},
	} {
		t.Run(name, func(t *testing.T) {
			c := newConsole(t)
			model := scripted.Start(t, scripted.Shell("echo $PPID > id; mv id pid; until [ -e go ]; do sleep 0.02; done; touch made"))
			shown := c.onTerminal(model, await+test.script, test.keys)
			if _, err := os.Stat(filepath.Join(c.dir, "made")); err != nil {
				t.Errorf("%v: %s", err, shown)
			}
			for part := range strings.SplitSeq(test.want, "|") {
				if !strings.Contains(shown, part) {
					t.Errorf("%q is missing from %s", part, shown)
				}
			}
			c.expect("history --json", 0, `"status":"done"`)
		})
	}
}

func TestARequestThatNobodyCanAnswerPausesTheRun(t *testing.T) {
	c := newConsole(t)
	c.onTerminal(scripted.Start(t, writes("a")), `$RUN goal; [ $? = 3 ]`, "\x04")
	c.expect("history --json", 0, `"status":"paused"`)
	c.expect("history --json", 0, "nobody is at the terminal")
}

func TestAFormThatNobodyCanAnswerIsDeclinedAndTheRunGoesOn(t *testing.T) {
	c, model := newConsole(t), scripted.Start(t, scripted.Call("mcp__all__trigger-elicitation-request", nil))
	c.addEverything()
	if shown := c.onTerminal(model, `$RUN --approve all goal`, "\x04"); !strings.Contains(shown, `"all" was declined`) {
		t.Errorf("the screen showed %s", shown)
	}
}
