package builtin

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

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
	// lastWords is how much of the end of an output is searched for a failure that the status hides.
	lastWords = 1000
	liveEvery = 100 * time.Millisecond
)

var sleeps = regexp.MustCompile(`(?i)\bsleep\s`)

type commandArgs struct {
	Command        string  `json:"command"`
	Cwd            string  `json:"cwd"`
	WaitFor        string  `json:"waitFor"`
	TimeoutSeconds float64 `json:"timeoutSeconds"`
	Background     bool    `json:"background"`
	OutsideSandbox bool    `json:"outsideSandbox"`

	// dir and awaited are Cwd and WaitFor, checked.
	dir     string
	awaited *regexp.Regexp
}

func (s *Source) commandExecute(env tool.Env, args commandArgs) (*tool.Action, error) {
	if strings.TrimSpace(args.Command) == "" || strings.ContainsRune(args.Command, 0) {
		return nil, tool.Errorf(tool.TypeError, "the command is empty, or holds a NUL character")
	}
	if len(args.Command) >= policy.MaxCommand {
		return nil, fmt.Errorf("a command holds less than %d kB; write long text to a file with file_write", policy.MaxCommand>>10)
	}
	target, err := args.locate(env)
	if err == nil {
		args.awaited, err = awaited(args.WaitFor)
	}
	if err != nil {
		return nil, err
	}
	args.Background = args.Background || args.awaited != nil
	shell, err := s.Shell()
	if err == nil && args.Background {
		err = s.jobs.admit()
	}
	if err != nil {
		return nil, err
	}
	return &tool.Action{
		Effects: policy.Effects{Command: args.Command, Dir: args.dir, Unconfined: args.OutsideSandbox},
		Target:  target,
		Run: func(ctx context.Context, gate tool.Gate) (tool.Result, error) {
			return s.execute(ctx, gate, env, shell, args)
		},
	}, nil
}

// locate finds the command's folder, and returns a line that does the same from the workspace.
func (a *commandArgs) locate(env tool.Env) (line string, err error) {
	path, err := locate(env, a.Cwd)
	if a.dir = path.Resolved; err != nil || a.dir == env.Files.Root() {
		return a.Command, err
	}
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return "", tool.Errorf(tool.FileError, "cwd: %s is not a folder. Paths start at the workspace", env.Files.Rel(a.dir))
	}
	quoted, err := syntax.Quote(env.Files.Rel(a.dir), syntax.LangBash)
	return "cd " + quoted + " && " + a.Command, err
}

func (s *Source) execute(ctx context.Context, gate tool.Gate, env tool.Env, shell proc.Shell, args commandArgs) (tool.Result, error) {
	output := s.capture(env)
	spec := proc.Spec{
		Kind: "command", Label: args.Command, Argv: shell.Argv(args.Command),
		Dir: args.dir, Unattended: true, Stdout: output,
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
		return s.jobs.adopt(ctx, gate, running{job, output}, args), nil
	}
	began := time.Now()
	finished := running{job, output}.wait(ctx, gate, timeout, nil)
	if !finished {
		job.Stop()
	}
	detach()
	switch {
	case finished:
		result := running{job, output}.ended()
		result.Waiting = sleeps.MatchString(args.Command) && time.Since(began) >= time.Second && s.Jobs() > 0
		return result, nil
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

func (r running) ended() tool.Result {
	exit := r.Exit()
	output := r.output.Take()
	result := tool.Result{
		Exit: &exit, Text: lines(output, fmt.Sprintf("[exit status %d]", exit)),
		Data: func() (string, error) { return output, nil },
	}
	if exit != 0 {
		result.Class = tool.Classify(exit, output)
		result.Obstacle = r.Obstacle(output, result.Class == tool.NetworkError)
	} else { // after a pipe, the status is that of the last program alone
		result.Obstacle = r.Obstacle(output[max(0, len(output)-lastWords):], false)
	}
	if refused := r.Refused(); len(refused) > 0 {
		result.Obstacle = "changing git's hooks and settings, and put back " + strings.Join(refused, ", ")
	}
	return result
}

func lines(output, status string) string {
	return strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+status, "\n")
}
