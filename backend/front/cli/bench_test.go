//go:build linux

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/model/llm/scripted"
)

// BenchmarkEightRuns compares the program's peak memory for eight runs at once with that for one. Each works in a
// worktree of 1,000 files, and makes 24 steps.
func BenchmarkEightRuns(b *testing.B) {
	program := filetest.New(b, nil).At("loopagent-cli")
	filetest.Must(b, exec.Command("go", "build", "-gcflags=github.com/openai/openai-go/...=-l -dwarf=false", "-o", program, "./loopagent-cli").Run())
	files := map[string]string{}
	for n := range 1000 {
		files[fmt.Sprintf("pkg%d/file%d.txt", n/20, n)] = fmt.Sprintf("%04000d\n", n)
	}
	dir, model := filetest.New(b, files), scripted.Start(b)
	model.Then(scripted.Func(func(request scripted.Request) scripted.Step {
		switch step := len(request.Get(`messages.#(role=="assistant")#`).Array()); {
		case step == 24:
			return scripted.Say("Done.")
		case step%2 == 0:
			return scripted.Call("file_read", map[string]any{"filePath": fmt.Sprintf("pkg%d/file%d.txt", step/20, step)})
		default:
			return scripted.Shell(fmt.Sprint("sleep 0.05; echo 1 > made", step))
		}
	}))
	peak := func(attempts string) (kilobytes float64) {
		cmd := exec.Command(program, "run", "--attempts", attempts, "--dir", dir.At(""), "--approve", "all", "--check", "true",
			"--provider", "custom", "--base-url", model.URL+"/v1", "--model", "scripted", "Do it.")
		cmd.Env = append(os.Environ(), "LOOPAGENT_HOME="+b.TempDir(), "LOOPAGENT_KEYRING=off")
		filetest.Must(b, cmd.Start())
		for highest := regexp.MustCompile(`VmHWM:\s*(\d+)`); ; time.Sleep(5 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			found := highest.FindSubmatch(status)
			if found == nil { // it has ended
				filetest.Must(b, cmd.Wait())
				return kilobytes
			}
			kilobytes, _ = strconv.ParseFloat(string(found[1]), 64)
		}
	}
	var ratios []float64
	for b.Loop() {
		one := peak("1")
		b.ReportMetric(one/1024, "MiB/one")
		ratios = append(ratios, peak("8")/one)
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "eight/one")
}
