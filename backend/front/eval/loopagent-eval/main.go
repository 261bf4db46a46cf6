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
	rounds := flag.Int("repeat", 1, "how often to run each task")
	flag.Parse()
	limits.MaxSeconds = new(timeout.Seconds())
	if err := evaluate(limits, *out, *rounds, flag.Args()); err != nil {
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

func evaluate(limits supervisor.Options, out string, rounds int, names []string) error {
	if rounds < 1 {
		return fmt.Errorf("-repeat must be 1 or more, not %d", rounds)
	}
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

	const row = "%-26s %-10s %-10s %-8v %6v %8v\n"
	fmt.Printf(row, "task", "status", "proof", "solved", "steps", "tokens")
	var tally eval.Tally
	for n := range rounds * len(tasks) {
		round, task := n/len(tasks), tasks[n%len(tasks)]
		name := task.Name
		if round > 0 {
			name += fmt.Sprintf(".%d", round+1)
		}
		transcript, err := os.Create(filepath.Join(out, name+".jsonl"))
		if err != nil {
			return err
		}
		// Every task gets the same path, so that a local server keeps the system prompt in its cache.
		result, err := eval.Attempt(s, task, filepath.Join(scratch, "project"), limits, transcript)
		_ = transcript.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		var verdict any = result.Solved
		if task.Impossible {
			verdict = "can't be"
		}
		tally.Add(round, task, result)
		fmt.Printf(row, name, result.Status, result.Proof, verdict, result.Steps, result.Tokens)
	}
	fmt.Printf("\n%s Transcripts are in %s.\n", &tally, out)
	return nil
}
