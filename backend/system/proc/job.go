package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"loopagent/backend/base/phrase"
)

const (
	// markName is the environment variable by which a job's descendants are recognised.
	markName = "LOOPAGENT_JOB"
	// drainGrace is how long output is awaited after the process exits while a child of its own keeps the pipe open.
	drainGrace = 100 * time.Millisecond
	// termGrace is how long a tree gets between being asked to end and being killed.
	termGrace = time.Second
)

// Spec says what to start. The process gets no controlling terminal.
type Spec struct {
	Kind, Label string
	// Argv[0] is looked up on the PATH that the child will get.
	Argv []string
	Dir  string
	// Env is added to Registry.Environ, less the variables that Unset names.
	Env, Unset []string
	// Unattended keeps pagers, editors and password prompts from waiting for a keyboard.
	Unattended bool
	// Stdout gets the output, and standard error too if Stderr is nil.
	Stdout, Stderr io.Writer
	// Input opens Job.Input. Without it the process reads the null device.
	Input   bool
	Sandbox *Sandbox
	// Owner, such as a run's ID, lets EndOrphans find the job after a crash.
	Owner string
}

// OwnerOf returns the Owner of the job that an environment descends from, if any.
func OwnerOf(env []string) string {
	mark := lookup(env, markName)
	return mark[strings.LastIndexByte(mark, ':')+1:]
}

// Job is a started process and all that it starts.
type Job struct {
	ID, PID int
	// Input is the process's standard input, if Spec.Input asked for it.
	Input *os.File

	mark   string
	tree   tree
	exited chan struct{}
	done   chan struct{}
	gone   chan struct{}
	exit   int
	stop   sync.Once
	// walls is nil outside a sandbox.
	walls   *walls
	refused []string
	// over is set once the group is empty, after which its number may be someone else's.
	over atomic.Bool
}

// Start starts a job.
func (r *Registry) Start(spec Spec) (*Job, error) {
	job := &Job{ID: r.reserve(), exited: make(chan struct{}), done: make(chan struct{}), gone: make(chan struct{})}
	job.mark = fmt.Sprintf("%s:%d:", r.mark, job.ID)
	env := Without(r.Environ(), spec.Unset)
	if spec.Unattended {
		env = append(env, unattended(env, spec.Input)...)
	}
	env = append(append(env, spec.Env...), markName+"="+job.mark+spec.Owner)
	program, err := lookPath(spec.Argv[0], spec.Dir, env)
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: program, Args: spec.Argv, Dir: spec.Dir, Env: env}
	if spec.Dir != "" {
		cmd.Env = append(cmd.Env, "PWD="+spec.Dir)
	}
	isolate(cmd)

	var pipes plumbing
	defer pipes.closeChildEnds()
	if job.Input, err = pipes.connect(cmd, spec); err == nil {
		err = job.launch(cmd, spec.Sandbox)
	}
	if err != nil {
		job.closeInput()
		return nil, phrase.Errorf("process.starting", "starting %s: %w", spec.Argv[0], err)
	}
	job.PID, job.tree = cmd.Process.Pid, adopt(cmd.Process.Pid)
	err = r.add(Info{ID: job.ID, Kind: spec.Kind, Label: spec.Label, PID: job.PID, owner: spec.Owner}, job.Stop)
	go func() {
		job.follow(cmd, &pipes)
		r.remove(job.ID)
	}()
	if err != nil {
		pipes.closeChildEnds()
		job.Stop()
		return nil, err
	}
	return job, nil
}

func (j *Job) launch(cmd *exec.Cmd, sandbox *Sandbox) (err error) {
	if sandbox == nil || SandboxName() == "" {
		return cmd.Start()
	}
	j.walls, err = confine(cmd, *sandbox)
	return err
}

// follow returns when nothing is left of the tree.
func (j *Job) follow(cmd *exec.Cmd, pipes *plumbing) {
	_ = cmd.Wait()
	j.exit = exitStatus(cmd.ProcessState)
	close(j.exited)
	drained := make(chan struct{})
	go func() {
		pipes.readers.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(drainGrace):
	}
	j.closeInput()
	if j.walls != nil {
		j.refused = j.walls.git.restore()
		defer j.walls.remove()
		if j.tree.alive() {
			defer j.walls.git.restore()
		}
	}
	close(j.done)
	defer j.tree.release()
	defer j.over.Store(true)
	for j.tree.alive() {
		select {
		case <-j.gone:
			return
		case <-time.After(500 * time.Millisecond):
		}
	}
}

func (j *Job) closeInput() {
	if j.Input != nil {
		_ = j.Input.Close()
	}
}

// Done is closed when the process has exited and its output has been read. Children of its own may live on.
func (j *Job) Done() <-chan struct{} { return j.done }

// Exit waits for Done and returns the exit status: 128 plus the number, if a signal ended it.
func (j *Job) Exit() int {
	<-j.done
	return j.exit
}

// Stop asks the whole tree to end, kills what does not, and returns when the job is done.
func (j *Job) Stop() {
	j.stop.Do(func() {
		defer close(j.gone)
		defer killMarked(j.mark)
		if j.over.Load() {
			return
		}
		j.tree.terminate()
		deadline := time.Now().Add(termGrace)
		select {
		case <-j.exited:
			// What the leader leaves behind gets a moment too, but a zombie that nobody reaps must not cost the whole wait.
			deadline = time.Now().Add(termGrace / 5)
		case <-time.After(termGrace):
		}
		for j.tree.alive() && time.Now().Before(deadline) {
			time.Sleep(5 * time.Millisecond)
		}
		j.tree.kill()
	})
	<-j.done
}

// Identity tells a process from a later one with the same ID.
type Identity struct {
	PID     int   `json:"pid"`
	Created int64 `json:"created"`
}

// Identity returns the job's leader, for EndOrphans.
func (j *Job) Identity() Identity {
	created, _ := (&process.Process{Pid: int32(j.PID)}).CreateTime()
	return Identity{PID: j.PID, Created: created}
}

// EndOrphans kills what a dead program left running for owner: the groups of leaders, and all that carries the owner's mark.
func EndOrphans(owner string, leaders []Identity) {
	for _, leader := range leaders {
		if created, err := (&process.Process{Pid: int32(leader.PID)}).CreateTime(); err == nil && created == leader.Created {
			killGroup(leader.PID)
		}
	}
	killMarked(":" + owner)
}

// plumbing holds a job's pipes. They are real files, because exec.Cmd would wait for every holder of a pipe of its own.
type plumbing struct {
	childEnds []*os.File
	readers   sync.WaitGroup
}

func (p *plumbing) connect(cmd *exec.Cmd, spec Spec) (input *os.File, err error) {
	if cmd.Stdout, err = p.drainInto(spec.Stdout); err != nil {
		return nil, err
	}
	cmd.Stderr = cmd.Stdout
	if spec.Stderr != nil {
		if cmd.Stderr, err = p.drainInto(spec.Stderr); err != nil {
			return nil, err
		}
	}
	if !spec.Input {
		return nil, nil
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdin, p.childEnds = read, append(p.childEnds, read)
	return write, nil
}

func (p *plumbing) drainInto(sink io.Writer) (*os.File, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.childEnds = append(p.childEnds, write)
	p.readers.Go(func() {
		defer func() { _ = read.Close() }()
		if sink != nil {
			if _, err := io.Copy(sink, read); err == nil || errors.Is(err, os.ErrClosed) {
				return
			}
		}
		_, _ = io.Copy(io.Discard, read) // a full pipe would block the process
	})
	return write, nil
}

func (p *plumbing) closeChildEnds() {
	for _, end := range p.childEnds {
		_ = end.Close()
	}
	p.childEnds = nil
}
