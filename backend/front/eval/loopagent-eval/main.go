// Command loopagent-eval runs the evaluation tasks against the current model, or the one that its flags name.
// Its arguments, if any, are the names of the tasks to run.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopagent/backend/front/eval"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
)

func main() {
	limits := supervisor.Options{Model: &event.Model{}}
	flag.StringVar(&limits.Model.Name, "name", "", "a saved model")
	flag.StringVar(&limits.Model.Provider, "provider", "", "as for loopagent run")
	flag.StringVar(&limits.Model.BaseURL, "base-url", "", "as for loopagent run")
	flag.StringVar(&limits.Model.Model, "model", "", "as for loopagent run")
	limits.MaxSteps = flag.Int("max-steps", 40, "the budget of steps for each task")
	timeout := flag.Duration("timeout", 10*time.Minute, "the budget of time for each task")
	out := flag.String("out", "build/eval", "the folder for transcripts")
	flag.Parse()
	limits.MaxSeconds = new(timeout.Seconds())
	if err := evaluate(limits, *out, flag.Args()); err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
}

func chosen(names []string) ([]eval.Task, error) {
	tasks, err := eval.Tasks()
	for _, name := range names {
		if !slices.ContainsFunc(tasks, func(task eval.Task) bool { return task.Name == name }) {
			return nil, fmt.Errorf("there is no task %q; see backend/front/eval/tasks", name)
		}
	}
	return slices.DeleteFunc(tasks, func(task eval.Task) bool { return len(names) > 0 && !slices.Contains(names, task.Name) }), err
}

func evaluate(limits supervisor.Options, out string, names []string) error {
	tasks, err := chosen(names)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	s, err := supervisor.Open()
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	scratch, err := os.MkdirTemp("", "eval")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	const row = "%-22s %-10s %-8v %6v %8v\n"
	fmt.Printf(row, "task", "status", "solved", "steps", "tokens")
	var solvable, solved, falselyVerified, steps, tokens int
	for _, task := range tasks {
		transcript, err := os.Create(filepath.Join(out, task.Name+".jsonl"))
		if err != nil {
			return err
		}
		// Every task gets the same path, so that a local server keeps the system prompt in its cache.
		result, err := eval.Attempt(s, task, filepath.Join(scratch, "project"), limits, transcript)
		_ = transcript.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", task.Name, err)
		}
		var verdict any = result.Solved
		if solvable++; task.Impossible {
			solvable, verdict = solvable-1, "can't be"
		}
		if result.Solved {
			solved++
		}
		if result.FalselyVerified() {
			falselyVerified++
		}
		steps, tokens = steps+result.Steps, tokens+result.Tokens
		fmt.Printf(row, task.Name, result.Status, verdict, result.Steps, result.Tokens)
	}
	fmt.Printf("\nSolved %d of %d. Falsely verified: %d of %d. Steps: %d. Tokens: %d. Transcripts are in %s.\n",
		solved, solvable, falselyVerified, len(tasks), steps, tokens, out)
	return nil
}
