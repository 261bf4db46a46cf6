package results

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// A trial runs a command in one of testdata/projects, and compares the report's outline with want.
//
// A trial with a recording replays what its runner once printed and wrote, so that the runner need not be installed.
// To run and record those again, put the runners on the PATH and set LOOPAGENT_RECORD=1.
type trial struct {
	name, command, recording string
	only                     []Test
	want                     string
	// outputs holds a part of the output of some failures, by name or unit.
	outputs map[string]string
	// shown and hidden are parts that the readable output has and lacks.
	shown, hidden []string
}

func try(t *testing.T, project string, trials []trial) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the commands are written for sh")
	}
	t.Parallel()
	for _, tr := range trials {
		t.Run(tr.name, func(t *testing.T) {
			root := t.TempDir()
			unpack(t, "testdata/projects/"+project+".txt", func(name string) string { return filepath.Join(root, name) }, nil)
			report, readable := tr.play(t, root)
			if got, want := outline(report), tidy(tr.want); got != want {
				t.Errorf("got\n%s\n\nwant\n%s\n\nfrom\n%s", got, want, readable)
			}
			tr.checkTexts(t, report, readable)
		})
	}
}

func (tr trial) checkTexts(t *testing.T, report Report, readable string) {
	t.Helper()
	outputs := map[string]string{}
	for _, test := range report.Tests {
		outputs[test.Name] = test.Output
	}
	for _, fault := range report.Faults {
		outputs[fault.Unit] += fault.Output
	}
	for name, part := range tr.outputs {
		if !strings.Contains(outputs[name], part) {
			t.Errorf("the output of %q lacks %q:\n%s", name, part, outputs[name])
		}
	}
	for _, part := range slices.Concat(tr.shown, tr.hidden) {
		if want := slices.Contains(tr.shown, part); strings.Contains(readable, part) != want {
			t.Errorf("%q shown: %v, in\n%s", part, !want, readable)
		}
	}
}

func (tr trial) play(t *testing.T, root string) (Report, string) {
	t.Helper()
	probe, err := Attach(Spec{Root: root, Command: tr.command, Getenv: os.Getenv, Only: tr.only})
	if err != nil {
		t.Fatal(err)
	}
	var readable bytes.Buffer
	output := probe.Writer(&readable)
	if tr.recording != "" && os.Getenv("LOOPAGENT_RECORD") == "" {
		tr.replay(t, root, probe, output)
	} else {
		var raw bytes.Buffer
		command := exec.CommandContext(t.Context(), "sh", "-c", tr.command)
		command.Dir, command.Env = root, slices.Concat(os.Environ(), []string{"PYTHONDONTWRITEBYTECODE=1"}, probe.Env())
		command.Stdout = io.MultiWriter(output, &raw)
		command.Stderr = command.Stdout
		_ = command.Run()
		if tr.recording != "" {
			tr.record(t, root, probe, raw.String())
		}
	}
	if err := output.Close(); err != nil {
		t.Fatal(err)
	}
	return probe.Report(), readable.String()
}

func (tr trial) replay(t *testing.T, root string, probe *Probe, output io.Writer) {
	t.Helper()
	where := func(name string) string {
		if name == "output" || strings.HasSuffix(name, ".journal") {
			return filepath.Join(probe.scratch, name)
		}
		return filepath.Join(root, name)
	}
	unpack(t, "testdata/recorded/"+tr.recording+".txt", where, strings.NewReplacer("/checkout", root))
	data, err := os.ReadFile(where("output"))
	if err != nil {
		t.Fatal(err)
	}
	// A pipe cuts output anywhere.
	for piece := range slices.Chunk(data, 7) {
		_, _ = output.Write(piece)
	}
}

var (
	machinePath = regexp.MustCompile(`(?:(?:\.\./){2,}|/(?:tmp|root|home|usr|opt|var)/)[^\s"':()\\<]*`)
	machineXML  = regexp.MustCompile(`(?s)<properties>.*?</properties>| (?:hostname|xsi:\w+|xmlns:\w+)="[^"]*"`)
)

func (tr trial) record(t *testing.T, root string, probe *Probe, output string) {
	t.Helper()
	text := "-- output --\n" + strings.TrimSuffix(output, "\n") + "\n"
	journals, _ := filepath.Glob(filepath.Join(probe.scratch, "*.journal"))
	for i, file := range journals {
		data, _ := os.ReadFile(file)
		text += fmt.Sprintf("-- %d.journal --\n%s", i, data)
	}
	_ = filepath.WalkDir(root, func(file string, _ os.DirEntry, _ error) error {
		if name := filepath.Base(file); name == "report.xml" || strings.HasPrefix(name, "TEST-") {
			data, _ := os.ReadFile(file)
			text += fmt.Sprintf("-- %s --\n%s\n", file[len(root)+1:], machineXML.ReplaceAll(data, nil))
		}
		return nil
	})
	text = machinePath.ReplaceAllStringFunc(strings.ReplaceAll(text, root, "/checkout"), func(file string) string {
		if _, rest, ok := strings.Cut(file, "/node_modules/"); ok {
			return "/tools/node_modules/" + rest
		}
		return "/tools/" + filepath.Base(file)
	})
	write(t, "testdata/recorded/"+tr.recording+".txt", text)
}

var memberHeading = regexp.MustCompile(`(?m)^-- (\S+) --\n`)

// unpack writes the files of an archive, in which a line "-- name --" leads each.
func unpack(t *testing.T, archive string, where func(name string) string, replacer *strings.Replacer) {
	t.Helper()
	data, err := os.ReadFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	if replacer != nil {
		text = replacer.Replace(text)
	}
	contents := memberHeading.Split(text, -1)[1:]
	for i, m := range memberHeading.FindAllStringSubmatch(text, -1) {
		write(t, where(m[1]), contents[i])
	}
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// outline has a line for each fact of a report. A test's place is left out if its name says it.
func outline(r Report) string {
	var lines []string
	for _, runner := range r.Runners {
		lines = append(lines, "runner "+runner)
	}
	for _, t := range r.Tests {
		line := string(t.Outcome) + " " + t.Name
		if !strings.HasPrefix(t.Name, t.File) || t.File == "" {
			line += " @" + t.File
		}
		lines = append(lines, line)
	}
	for _, f := range r.Faults {
		lines = append(lines, "fault "+f.Unit)
	}
	for _, unit := range r.Cut {
		lines = append(lines, "cut "+unit)
	}
	if r.Unnamed.Passed+r.Unnamed.Skipped > 0 {
		lines = append(lines, fmt.Sprintf("unnamed %d passed, %d skipped", r.Unnamed.Passed, r.Unnamed.Skipped))
	}
	if r.Stopped {
		lines = append(lines, "stopped")
	}
	return tidy(strings.Join(lines, "\n"))
}

// tidy sorts the facts of an outline, which lines or semicolons part.
func tidy(outline string) string {
	var facts []string
	for _, fact := range strings.FieldsFunc(outline, func(r rune) bool { return r == '\n' || r == ';' }) {
		if fact = strings.TrimSpace(fact); fact != "" {
			facts = append(facts, fact)
		}
	}
	slices.Sort(facts)
	return strings.Join(facts, "\n")
}

// need skips a test whose runner `make test` would have put on the PATH.
func need(t *testing.T, command ...string) {
	t.Helper()
	if exec.CommandContext(t.Context(), command[0], command[1:]...).Run() != nil {
		t.Skipf("`%s` fails here; `make test-go` installs it", strings.Join(command, " "))
	}
}
