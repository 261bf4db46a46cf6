// Package terminal runs the person's own shells on pseudo-terminals, and passes their output on no faster than the
// screen can take it.
package terminal

import (
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/proc"
)

const (
	batchDelay = 8 * time.Millisecond
	batchSize  = 128 << 10
	// window is how much output may wait for Ack. Past it the program blocks, so nothing is lost and Ctrl+C is prompt.
	window = 512 << 10
	// linger is how long output may pause after the program's end, when something it started still holds the terminal.
	linger = 200 * time.Millisecond
	// grace is how long a program has to end after the hang-up.
	grace = time.Second
)

// Spec says what to run.
type Spec struct {
	Argv       []string
	Dir        string
	Env        []string
	Cols, Rows int
	// Output receives the program's bytes in order, from one goroutine.
	Output func(data []byte)
}

// device is the system's pseudo-terminal with a program running on it.
type device interface {
	io.ReadWriteCloser
	resize(cols, rows int) error
	wait() int
	kill()
}

// Terminal is one running program.
type Terminal struct {
	PID int

	device  device
	family  *proc.Family
	unacked atomic.Int64
	acked   chan struct{}
	hangUp  func()
	hungUp  chan struct{}
	exited  chan struct{}
	done    chan struct{}
	code    int
}

// Start runs a program on a new terminal.
func Start(spec Spec) (*Terminal, error) {
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = environment(spec.Env)
	dev, err := startDevice(cmd, bound(spec.Cols), bound(spec.Rows))
	if err != nil {
		return nil, phrase.Errorf("terminal.starting", "starting %s: %w", spec.Argv[0], err)
	}
	t := &Terminal{
		PID: cmd.Process.Pid, device: dev,
		acked: make(chan struct{}, 1), hungUp: make(chan struct{}), exited: make(chan struct{}), done: make(chan struct{}),
	}
	t.hangUp = sync.OnceFunc(func() {
		t.family = proc.FamilyOf(t.PID)
		close(t.hungUp)
		_ = dev.Close()
	})
	chunks := make(chan []byte, 4)
	go t.read(chunks)
	go func() {
		t.code = dev.wait()
		close(t.exited)
	}()
	go func() {
		t.pump(chunks, spec.Output)
		t.end()
		close(t.done)
	}()
	return t, nil
}

// Write sends what the person typed.
func (t *Terminal) Write(data []byte) error {
	_, err := t.device.Write(data)
	return err
}

// Resize tells the program the size of the screen.
func (t *Terminal) Resize(cols, rows int) error { return t.device.resize(bound(cols), bound(rows)) }

// Ack says that the screen has taken n more bytes of output.
func (t *Terminal) Ack(n int) {
	t.unacked.Add(-int64(n))
	select {
	case t.acked <- struct{}{}:
	default:
	}
}

// Wait returns the exit code, once the program has ended and all its output was passed on.
func (t *Terminal) Wait() int {
	<-t.done
	return t.code
}

// Close hangs up, as closing any terminal does, and ends every program on it that takes no notice.
func (t *Terminal) Close() {
	t.hangUp()
	<-t.done
}

func (t *Terminal) end() {
	t.hangUp()
	select {
	case <-t.exited:
	case <-time.After(grace):
		t.device.kill()
		<-t.exited
	}
	t.family.End(grace)
}

func (t *Terminal) read(chunks chan<- []byte) {
	defer close(chunks)
	buffer := make([]byte, 32<<10)
	for {
		n, err := t.device.Read(buffer)
		select {
		case chunks <- append([]byte(nil), buffer[:n]...):
		case <-t.hungUp: // keep reading: ConPTY cannot close while it has output to give
		}
		if err != nil {
			return
		}
	}
}

// pump sends output that follows a pause at once, so that typing echoes without delay, and batches the rest.
func (t *Terminal) pump(chunks <-chan []byte, output func([]byte)) {
	var batch []byte
	var due, quiet <-chan time.Time
	exited := t.exited
	flush := func() {
		due = nil
		if len(batch) > 0 {
			t.unacked.Add(int64(len(batch)))
			output(batch)
			batch, due = nil, time.After(batchDelay)
		}
	}
	defer flush()
	for {
		source := chunks
		if t.unacked.Load() >= window {
			source, quiet = nil, nil
		} else if exited == nil {
			quiet = time.After(linger)
		}
		select {
		case chunk, open := <-source:
			if !open {
				return
			}
			if batch = append(batch, chunk...); due == nil || len(batch) >= batchSize {
				flush()
			}
		case <-due:
			flush()
		case <-t.acked:
		case <-exited:
			exited = nil
		case <-quiet:
			return
		case <-t.hungUp:
			return
		}
	}
}

func bound(cells int) int { return min(max(cells, 2), 2000) }
