package results

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestACommandWithNoKnownRunnerHasAnEmptyReport(t *testing.T) {
	for command, want := range map[string]string{
		"true":                         "",
		"node -e 0":                    "",
		"python3 -c 'import unittest'": "",
		"printf 'ok\\nok 1\\nPASS\\n1 passed\\nrunning 1 test'": "ok\nok 1\nPASS\n1 passed\nrunning 1 test",
	} {
		report, readable := trial{command: command}.play(t, t.TempDir())
		if !reflect.DeepEqual(report, Report{}) || readable != want {
			t.Errorf("%s: %+v, %q", command, report, readable)
		}
	}
}

func TestThePersonsOwnSettingsStillApply(t *testing.T) {
	root := t.TempDir()
	write(t, filepath.Join(root, "site", "sitecustomize.py"), "print('their site')")
	write(t, filepath.Join(root, "first.js"), "console.log('their preload')")
	t.Setenv("PYTHONPATH", filepath.Join(root, "site"))
	t.Setenv("NODE_OPTIONS", "--require ./first.js")
	t.Setenv("GOFLAGS", "-tags=theirs")
	_, readable := trial{command: "python3 -c 0; node -e 0; go env GOFLAGS"}.play(t, root)
	if !strings.HasPrefix(readable, "their site\ntheir preload\n") || !strings.HasSuffix(readable, " -tags=theirs\n") {
		t.Error(readable)
	}
}

func TestHooksLoadFromATemporaryFolderWithASpaceAndLeaveNothing(t *testing.T) {
	root, temporary := t.TempDir(), filepath.Join(t.TempDir(), "my files")
	write(t, filepath.Join(root, "a.test.js"), "require('node:test')('runs', () => {})")
	if err := os.Mkdir(temporary, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temporary)
	report, _ := trial{command: "node --test"}.play(t, root)
	if left, _ := os.ReadDir(temporary); outline(report) != "passed a.test.js > runs\nrunner node" || len(left) > 0 {
		t.Error(outline(report), left)
	}
}

func feed(t testing.TB, output []byte) Report {
	t.Helper()
	probe, err := Attach(Spec{Root: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	w := probe.Writer(io.Discard)
	_, _ = w.Write(output)
	_ = w.Close()
	return probe.Report()
}

func TestAFloodOfOutputKeepsItsStartAndEnd(t *testing.T) {
	flood := strings.Repeat("é", 100_000) + strings.Repeat("\nmore", 10_000)
	report := feed(t, []byte("\x16=== RUN   TestLoud\nfirst\n"+flood+"\nlast\n\x16--- FAIL: TestLoud (0.00s)\n\x16FAIL\nFAIL\tloud\t0.1s\n"))
	if output := report.Tests[0].Output; len(output) > MaxOutput || !strings.HasPrefix(output, "first") || !strings.HasSuffix(output, "last") {
		t.Error(output)
	}
}

func TestRunnersThatInterleaveStillGiveUniqueNames(t *testing.T) {
	var lines [][]byte
	recordings, _ := filepath.Glob("testdata/recorded/*.txt")
	for _, file := range recordings {
		data, _ := os.ReadFile(file)
		lines = slices.AppendSeq(lines, bytes.Lines(data))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var output []byte
		for range 30 {
			at := random.IntN(len(lines) - 10)
			output = append(output, bytes.Join(lines[at:at+random.IntN(10)], nil)...)
		}
		seen := map[string]bool{}
		for _, test := range feed(t, output).Tests {
			if seen[test.Name] {
				t.Fatalf("%q twice in\n%s", test.Name, output)
			}
			seen[test.Name] = true
		}
	}
}

func TestADigestPutsFaultsFirstAndKeepsToItsLimit(t *testing.T) {
	report := Report{Tests: []Test{{Name: "fine", Outcome: Passed}}}
	if digest := Digest(report, 1000); digest != "" {
		t.Error(digest)
	}
	report.Faults = []Fault{{Unit: "calc", Output: "does not build"}}
	report.Tests = append(report.Tests, Test{Name: "TestAdd", File: "a_test.go", Line: 3, Outcome: Failed, Output: "five is not six"})
	if digest := Digest(report, 1000); digest != "ERROR calc\ndoes not build\n\nFAILED TestAdd (a_test.go:3)\nfive is not six" {
		t.Error(digest)
	}
	for i := range 500 {
		report.Tests = append(report.Tests, Test{Name: fmt.Sprint("TestMore", i), Outcome: Failed, Output: strings.Repeat("wrong\n", 600)})
	}
	digest := Digest(report, 4000)
	if len(digest) > 4100 || !strings.Contains(digest, "FAILED TestMore30\n") || !strings.HasSuffix(digest, " more") {
		t.Error(len(digest), digest)
	}
}

func BenchmarkOutputThatIsNoResult(b *testing.B) {
	output := bytes.Repeat([]byte("    2026-01-01 12:00:00 INFO the server answered a request in good time\n"), 100_000)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		feed(b, output)
	}
}
