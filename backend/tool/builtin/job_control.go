package builtin

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"loopagent/backend/system/policy"
	"loopagent/backend/tool"
)

const (
	// firstLook is how long a new job is watched, so that a server that cannot start fails at once.
	firstLook   = 500 * time.Millisecond
	defaultWait = 2 * time.Second
	maxWait     = 5 * time.Minute
)

// jobs numbers a checkout's background jobs from 1.
type jobs struct {
	mu   sync.Mutex
	list []running
}

func (j *jobs) adopt(ctx context.Context, gate tool.Gate, job running) tool.Result {
	if job.wait(ctx, gate, firstLook, nil) {
		return ended(job.Exit(), job.output.Take())
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.list = append(j.list, job)
	return tool.Result{Text: lines(job.output.Take(), fmt.Sprintf("[Running in the background as job %d; see job_control.]", len(j.list)))}
}

func (j *jobs) find(number int) (running, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if number < 1 || number > len(j.list) {
		return running{}, fmt.Errorf("there is no job %d. Jobs end with the program; start one with command_execute and background", number)
	}
	return j.list[number-1], nil
}

type jobArgs struct {
	Job         int     `json:"job"`
	Input       string  `json:"input"`
	Stop        bool    `json:"stop"`
	WaitSeconds float64 `json:"waitSeconds"`
}

func (s *Source) jobControl(env tool.Env, args jobArgs) (*tool.Action, error) {
	if env.ReadOnly && args.Stop {
		return nil, tool.Errorf(tool.PermissionError, "this run can only read, and the job may be another run's")
	}
	job, err := s.jobs.find(args.Job)
	if err != nil {
		return nil, err
	}
	action := &tool.Action{Target: fmt.Sprintf("job %d", args.Job)}
	if args.Input != "" {
		action.Effects = policy.Effects{Command: args.Input, Input: true}
		action.Target += " ← " + args.Input
	}
	action.Run = func(ctx context.Context, gate tool.Gate) (tool.Result, error) {
		if args.Input != "" {
			_ = job.Input.SetWriteDeadline(time.Now().Add(5 * time.Second))
			if _, err := io.WriteString(job.Input, strings.TrimSuffix(args.Input, "\n")+"\n"); err != nil {
				return tool.Result{}, fmt.Errorf("job %d takes no input (%w). Its output:\n%s", args.Job, err, job.output.Take())
			}
		}
		if args.Stop {
			job.Stop()
			return tool.Result{Text: lines(job.output.Take(), "[The job was stopped.]")}, nil
		}
		seen := -1
		quiet := func() bool { // some output came, and no more since the last look
			last := seen
			seen = job.output.Len()
			return seen > 0 && seen == last
		}
		if job.wait(ctx, gate, seconds(args.WaitSeconds, defaultWait, maxWait), quiet) {
			return ended(job.Exit(), job.output.Take()), nil
		}
		return tool.Result{Text: lines(job.output.Take(), "[The job is still running.]"), Waiting: args.WaitSeconds > 0}, ctx.Err()
	}
	return action, nil
}
