package builtin

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"loopagent/backend/system/policy"
	"loopagent/backend/tool"
)

const (
	// firstLook is how long a new job is watched, so that a server that cannot start fails at once.
	firstLook = 500 * time.Millisecond
	// A look with no input waits longer, so that a slow build costs few steps.
	defaultWait, idleWait = 2 * time.Second, 10 * time.Second
	maxWait               = 5 * time.Minute
	// maxJobs bounds the jobs that run at once in a checkout, and the ended ones whose output can still be read.
	maxJobs = 20
	// maxJobSpill bounds what is kept of a job's output between two looks.
	maxJobSpill = 1 << 20
)

// jobs numbers a checkout's background jobs from 1.
type jobs struct {
	mu   sync.Mutex
	list []running
}

func (j *jobs) adopt(ctx context.Context, gate tool.Gate, job running, args commandArgs) tool.Result {
	limit := firstLook
	if args.awaited != nil {
		limit = seconds(args.TimeoutSeconds, defaultTimeout, maxTimeout)
	}
	over, missed := job.await(ctx, gate, limit, args.awaited)
	if over {
		return job.ended()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.list = append(j.list, job)
	kept := 0
	for _, earlier := range slices.Backward(j.list) {
		if earlier.over() {
			if kept++; kept > maxJobs {
				earlier.output.Drop()
			}
		}
	}
	status := fmt.Sprintf("[Running in the background as job %d; see job_control.%s]", len(j.list), missed)
	return tool.Result{Text: lines(job.output.Take(), status)}
}

func awaited(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	compiled, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, tool.Errorf(tool.TypeError, "waitFor is not a regular expression (RE2): %v", err)
	}
	return compiled, nil
}

// await waits until the job is over or, if pattern is not nil, has printed it. missed says so if it has not.
func (r running) await(ctx context.Context, gate tool.Gate, limit time.Duration, pattern *regexp.Regexp) (over bool, missed string) {
	if pattern == nil {
		return r.wait(ctx, gate, limit, nil), ""
	}
	seen := r.output.Watch(pattern)
	if over = r.wait(ctx, gate, limit, seen); !seen() {
		missed = fmt.Sprintf(" Nothing matched waitFor in %s.", limit)
	}
	return over, missed
}

// Jobs counts the background jobs that are running.
func (s *Source) Jobs() int { return len(s.jobs.live()) }

// live returns the numbers of the jobs that are running.
func (j *jobs) live() (numbers []int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i, job := range j.list {
		if !job.over() {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// admit refuses one job too many.
func (j *jobs) admit() error {
	if live := j.live(); len(live) >= maxJobs {
		return fmt.Errorf("at most %d background jobs run at once, so this was not started. Stop one with job_control: %v", maxJobs, live)
	}
	return nil
}

func (r running) over() bool {
	select {
	case <-r.Done():
		return true
	default:
		return false
	}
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
	WaitFor     string  `json:"waitFor"`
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
	pattern, err := awaited(args.WaitFor)
	if err != nil {
		return nil, err
	}
	action := &tool.Action{Target: fmt.Sprintf("job %d", args.Job), Guarded: job.Guarded()}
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
		usual, over, missed := defaultWait, false, ""
		if args.Input == "" {
			usual = idleWait
		}
		if pattern != nil {
			over, missed = job.await(ctx, gate, seconds(args.WaitSeconds, defaultTimeout, maxWait), pattern)
		} else {
			over = job.wait(ctx, gate, seconds(args.WaitSeconds, usual, maxWait), quiet)
		}
		if over {
			return job.ended(), nil
		}
		text := lines(job.output.Take(), "[The job is still running."+missed+"]")
		return tool.Result{Text: text, Waiting: args.Input == "" || args.WaitSeconds > 0}, ctx.Err()
	}
	return action, nil
}
