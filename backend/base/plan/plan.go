// Package plan holds the list of tasks into which a model breaks a goal.
package plan

import (
	"fmt"
	"slices"
	"strings"
)

// The statuses of a task.
const (
	Pending = "pending"
	Running = "running"
	Done    = "done"
	Failed  = "failed"
	Skipped = "skipped"
)

// MaxTasks bounds a plan.
const MaxTasks = 100

// Task is one item of a plan.
type Task struct {
	Task   string `json:"task"`
	Status string `json:"status"`
}

// Clean validates tasks, and accepts the status words that models learnt from other agents.
func Clean(tasks []Task) ([]Task, error) {
	if len(tasks) > MaxTasks {
		return nil, fmt.Errorf("a plan holds at most %d tasks", MaxTasks)
	}
	cleaned := make([]Task, len(tasks))
	for i, task := range tasks {
		text := strings.TrimSpace(task.Task)
		if text == "" {
			return nil, fmt.Errorf(`task %d has no text in "task"`, i+1)
		}
		status := strings.ToLower(task.Status)
		switch status {
		case Pending, Running, Done, Failed, Skipped:
		case "", "todo":
			status = Pending
		case "in_progress", "in progress":
			status = Running
		case "completed", "complete":
			status = Done
		default:
			return nil, fmt.Errorf("task %d has the status %q; use pending, running, done, failed or skipped", i+1, task.Status)
		}
		cleaned[i] = Task{Task: text, Status: status}
	}
	return cleaned, nil
}

// Blocker returns the failed task that halts the plan after an update, or "". Adding a task is replanning, and lifts it.
func Blocker(before, after []Task, wasBlocked string) string {
	isNew := func(task Task) bool {
		return task.Status != Failed && !slices.ContainsFunc(before, func(old Task) bool { return old.Task == task.Task })
	}
	if len(before) > 0 && slices.ContainsFunc(after, isNew) {
		return ""
	}
	for _, task := range after {
		if task.Status == Failed && (task.Task == wasBlocked || !slices.Contains(before, task)) {
			return task.Task
		}
	}
	return ""
}

// Format writes a plan as a numbered list.
func Format(tasks []Task) string {
	lines := make([]string, len(tasks))
	for i, task := range tasks {
		lines[i] = fmt.Sprintf("%d. [%s] %s", i+1, task.Status, task.Task)
	}
	return strings.Join(lines, "\n")
}

// Open returns the tasks that are pending or running.
func Open(tasks []Task) (open []string) {
	for _, task := range tasks {
		if task.Status == Pending || task.Status == Running {
			open = append(open, task.Task)
		}
	}
	return open
}
