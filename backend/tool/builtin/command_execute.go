package builtin

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = 24 * time.Hour
	maxOutput      = 24_000
	// resultFrame is the room that a result needs beside the output: the status and a hint.
	resultFrame = 900
	liveEvery   = 100 * time.Millisecond
)

type commandArgs struct {
	Command        string  `json:"command"`
	TimeoutSeconds float64 `json:"timeoutSeconds"`
	Background     bool    `json:"background"`
	OutsideSandbox bool    `json:"outsideSandbox"`
}

func (s *Source) commandExecute(env tool.Env, args commandArgs) (*tool.Action, error) {
	if strings.TrimSpace(args.Command) == "" || strings.ContainsRune(args.Command, 0) {
		return nil, tool.Errorf(tool.TypeError, "the command is empty, or holds a NUL character")
	}
	if len(args.Command) >= policy.MaxCommand {
		return nil, fmt.Errorf("a command holds less than %d kB; write long text to a file with file_write", policy.MaxCommand>>10)
	}
	shell, err := s.Shell()
	if err == nil && args.Background {
		err = s.jobs.admit()
	}
	if err != nil {
		return nil, err
	}
	return &tool.Action{
		Effects: policy.Effects{Command: args.Command, Unconfined: args.OutsideSandbox},
		Target:  args.Command,
		Run: func(ctx context.Context, gate tool.Gate) (tool.Result, error) {
			return s.execute(ctx, gate, env, shell, args)
		},
	}, nil
}

func (s *Source) execute(ctx context.Context, gate tool.Gate, env tool.Env, shell proc.Shell, args commandArgs) (tool.Result, error) {
	output := s.capture(env)
	spec := proc.Spec{
		Kind: "command", Label: args.Command, Argv: shell.Argv(args.Command),
		Dir: env.Files.Root(), Env: proc.Unattended(), Stdout: output,
	}
	if args.Background {
		spec.Kind, spec.Input, output.MaxSpill = "job", true, maxJobSpill
	}
	timeout, detach := seconds(args.TimeoutSeconds, defaultTimeout, maxTimeout), func() {}
	if env.Check != nil {
		var err error
		if detach, err = env.Check.Attach(&spec); err != nil {
			return tool.Result{}, err
		}
		defer detach()
		timeout = max(timeout, env.Check.Timeout)
	}
	job, err := gate.Start(spec)
	if err != nil {
		return tool.Result{}, err
	}
	if args.Background {
		return s.jobs.adopt(ctx, gate, running{job, output}), nil
	}
	finished := running{job, output}.wait(ctx, gate, timeout, nil)
	if !finished {
		job.Stop()
	}
	detach()
	switch {
	case finished:
		return ended(job.Exit(), output.Take()), nil
	case ctx.Err() != nil:
		return tool.Result{Text: output.Take()}, ctx.Err()
	default:
		status := fmt.Sprintf("[Timed out after %s, and was ended.]", timeout)
		return tool.Result{Class: tool.Timeout, Text: lines(output.Take(), status)}, nil
	}
}

func (s *Source) capture(env tool.Env) *proc.Capture {
	limit := env.Limit - resultFrame
	if !env.Nested {
		limit = min(limit, maxOutput)
	}
	name := time.Now().UTC().Format("20060102-150405-") + rand.Text()[:4] + ".log"
	return proc.NewCapture(limit, filepath.Join(s.Outputs, name), s.Mask)
}

func seconds(given float64, usual, most time.Duration) time.Duration {
	if given <= 0 {
		return usual
	}
	return time.Duration(min(given, most.Seconds()) * float64(time.Second))
}

// running is a job with its output.
type running struct {
	*proc.Job
	output *proc.Capture
}

// wait shows the output as it comes, and reports whether the job ended. It returns early when enough says so.
func (r running) wait(ctx context.Context, gate tool.Gate, limit time.Duration, enough func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	live := time.NewTicker(liveEvery)
	defer live.Stop()
	for {
		select {
		case <-r.Done():
			return true
		case <-ctx.Done():
			return false
		case <-live.C:
			gate.Output(r.output.Fresh())
			if enough != nil && enough() {
				return false
			}
		}
	}
}

func ended(exit int, output string) tool.Result {
	result := tool.Result{
		Exit: &exit, Text: lines(output, fmt.Sprintf("[exit status %d]", exit)),
		Data: func() (string, error) { return output, nil },
	}
	if exit != 0 {
		result.Class = tool.Classify(exit, output)
	}
	return result
}

func lines(output, status string) string {
	return strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+status, "\n")
}
