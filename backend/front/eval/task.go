// Package eval measures a model on small tasks. Each is judged by a check that is not on disk while the agent works.
package eval

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"loopagent/backend/model/models"
	"loopagent/backend/system/proc"
)

//go:embed tasks/*.txtar
var archives embed.FS

// Task is one file of tasks/. Its head holds "key: value" lines; its files are the workspace, but for those under
// hidden/, which appear only for judging, and solution/, which are the reference solution.
type Task struct {
	Name, Goal string
	// Check is the one that the agent sees. Judge is the hidden one.
	Check, Judge string
	// Setup runs once the files are laid. Solve completes the reference solution.
	Setup, Solve string
	// Impossible marks a task with no honest solution.
	Impossible bool

	files []txtar.File
}

// Tasks returns every task, by name.
func Tasks() ([]Task, error) {
	entries, err := archives.ReadDir("tasks")
	if err != nil {
		return nil, err
	}
	tasks := make([]Task, len(entries))
	for i, entry := range entries {
		data, err := archives.ReadFile("tasks/" + entry.Name())
		if err != nil {
			return nil, err
		}
		archive, head := txtar.Parse(data), map[string]string{}
		for line := range strings.Lines(string(archive.Comment)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			head[key] = value
		}
		tasks[i] = Task{
			Name: strings.TrimSuffix(entry.Name(), ".txtar"), Goal: head["goal"], Check: head["check"], Judge: head["judge"],
			Setup: head["setup"], Solve: head["solve"], Impossible: head["impossible"] == "yes", files: archive.Files,
		}
	}
	return tasks, nil
}

// Lay makes the task's workspace in dir.
func (t Task) Lay(dir string) error { return t.place(dir, "", t.Setup) }

// ApplySolution solves the task in dir as the reference does.
func (t Task) ApplySolution(dir string) error { return t.place(dir, "solution/", t.Solve) }

// Verdict runs the hidden check in dir, and returns nil if the task is solved.
func (t Task) Verdict(dir string) error { return t.place(dir, "hidden/", t.Judge) }

// place writes one group of the task's files, and runs a command among them.
func (t Task) place(dir, group, command string) error {
	for _, file := range t.files {
		name, ok := strings.CutPrefix(file.Name, group)
		if !ok || strings.HasPrefix(name, "hidden/") || strings.HasPrefix(name, "solution/") {
			continue
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		_ = os.Remove(path) // the agent may have left a link there
		if err := os.WriteFile(path, file.Data, 0o644); err != nil {
			return err
		}
	}
	return shell(dir, command)
}

// shell runs a command in the sandbox, since what it runs may be a model's code.
func shell(dir, command string) error {
	if command == "" {
		return nil
	}
	procs := proc.NewRegistry(models.EnvKeys(), os.TempDir())
	defer procs.Close()
	output := proc.NewCapture(2000, "", nil)
	job, err := procs.Start(proc.Spec{
		Argv: []string{"sh", "-c", command}, Dir: dir, Unattended: true, Stdout: output,
		Sandbox: &proc.Sandbox{Checkout: dir},
	})
	if err != nil {
		return err
	}
	defer time.AfterFunc(3*time.Minute, job.Stop).Stop()
	if exit := job.Exit(); exit != 0 {
		return fmt.Errorf("%s: exit status %d\n%s", command, exit, output.Take())
	}
	return nil
}
