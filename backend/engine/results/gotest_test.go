package results

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const (
	goFailures = "runner go; failed calc TestAdd @calc/calc_test.go; failed calc TestAdd/wrong @calc/calc_test.go\n"
	goCalc     = goFailures + `passed calc TestAdd/small @calc/calc_test.go
		passed calc TestPrints @calc/calc_test.go; skipped calc TestLater @calc/calc_test.go;`
	goFine = "passed fine TestOne @fine/fine_test.go; passed fine TestTwo @fine/fine_test.go;"
)

func TestGoTestIsRead(t *testing.T) {
	const run = "go test -vet=off "
	outputs := map[string]string{"calc TestAdd/wrong": "five is not six"}
	try(t, "go", []trial{
		{name: "beneath make, beside other go commands", command: "make test", want: goCalc, outputs: outputs,
			shown: []string{"--- FAIL: TestAdd/wrong", "five is not six"}, hidden: []string{"=== ", "--- PASS", "chatter", "\x16"}},
		{name: "with the script's -v", command: run + "-v ./calc ./fine", want: goCalc + goFine, outputs: outputs, shown: []string{"=== RUN", "chatter"}},
		{name: "with the script's -json", command: run + "-json ./calc ./fine ./broken", want: goCalc + goFine + "fault broken", outputs: outputs},
		{name: "where GOFLAGS is replaced", command: "GOFLAGS=-p=1 " + run + "./calc ./fine", want: goFailures + "unnamed 1 passed, 0 skipped", outputs: outputs},
		{name: "from the cache", command: "cd fine && " + run + ". >/dev/null && " + run + ".", want: "runner go;" + goFine, shown: []string{"(cached)"}},
		{name: "narrowed", command: run + "./fine", only: []Test{{File: "fine/fine_test.go", Title: "TestTwo"}},
			want: "runner go; passed fine TestTwo @fine/fine_test.go"},
		{name: "when it finds nothing", command: run + ".", want: "runner go"},
		{name: "when a package does not build", command: run + "./broken", want: "runner go; fault broken", outputs: map[string]string{"broken": "cannot use"}},
		{name: "when tests crash", command: run + "./panics ./fatal",
			want:    "runner go; failed panics TestPanics @panics/panics_test.go; failed fatal TestFatal @fatal/fatal_test.go; stopped",
			outputs: map[string]string{"panics TestPanics": "out of cheese", "fatal TestFatal": "no database"}, shown: []string{"out of cheese", "no database"}},
		{name: "when init exits", command: run + "./dies", want: "runner go; cut dies"},
		{name: "when TestMain hides a failure", command: run + "./hides", want: "runner go; failed hides TestHidden @hides/hides_test.go"},
		{name: "beside another runner", command: run + "./fine; cd spawns && python3 -m unittest",
			want: "runner go; runner unittest; failed spawns test_inner.Inner.test_inner @spawns/test_inner.py;" + goFine},
	})
}

func TestARunnerThatAGoTestStartsIsNotCounted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows a process its ancestors")
	}
	try(t, "go", []trial{{name: "unittest", command: "go test -vet=off ./spawns", want: "runner go; passed spawns TestSpawns @spawns/spawns_test.go"}})
}

func TestFlagsSavedByGoEnvAreKept(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "env")
	write(t, saved, "GOPROXY=off\nGOFLAGS=-tags=slow\n")
	probe, err := Attach(Spec{Root: os.TempDir(), Getenv: func(name string) string { return map[string]string{"GOENV": saved}[name] }})
	if err != nil {
		t.Fatal(err)
	}
	defer probe.Report()
	if env := strings.Join(probe.Env(), "\n"); !strings.Contains(env, "GOFLAGS=-test.v -tags=slow\n") {
		t.Error(env)
	}
}
