package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os/exec"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/proc"
)

const (
	maxMessage = 32 << 20
	// exitGrace is how long a server has to end by itself once its input is closed.
	exitGrace = 200 * time.Millisecond
	// logSearched is how much of a log's end may hold the error that ended its server.
	logSearched = 16 << 10
)

// startProcess runs a stdio server through our own process package, so that it gets no model keys and ends with all that it started.
func (s *server) startProcess(c *connection, d Definition) (transport.Interface, error) {
	output, outputEnd := io.Pipe()
	spec := proc.Spec{
		Kind: "mcp", Label: d.Server.Name, Argv: append([]string{d.Server.Command}, d.Server.Args...),
		Dir: within(s.hub.Root, d.Server.Dir), Input: true, Stdout: outputEnd, Stderr: &s.log,
	}
	for name, value := range d.Env {
		spec.Env = append(spec.Env, name+"="+value)
	}
	if s.hub.confinement(d) == Confined {
		s.hub.Sandbox.Confine(&spec)
	}
	job, err := s.hub.Processes.Start(spec)
	if words, _ := SplitCommand(d.Server.Command); err != nil && len(words) > 1 { // the whole line was put under "command"
		spec.Argv = append(words, d.Server.Args...)
		job, err = s.hub.Processes.Start(spec)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return nil, lasting{phrase.Errorf("mcp.noProgram",
			"the program %q was not found; install it, or give its full path", spec.Argv[0])}
	} else if err != nil {
		return nil, lasting{err}
	}
	c.stop = func() {
		_ = job.Input.Close()
		select {
		case <-job.Done():
		case <-time.After(exitGrace):
		}
		job.Stop()
	}
	messages, messagesEnd := io.Pipe()
	go func() {
		<-job.Done()
		_ = outputEnd.Close()
	}()
	go func() {
		err := s.sortOutput(output, io.MultiWriter(&orderWatch{order: &c.order}, messagesEnd))
		if err == nil {
			ended := phrase.New("mcp.ended", "the server ended with status %d", job.Exit())
			err = phrase.Join(": ", ended, phrase.Plain(proc.LastWords(s.log.Tail(logSearched)))).Err()
		}
		c.lose(err)
		_, _ = output.Close(), messagesEnd.Close()
	}()
	return tappedStdio{transport.NewIO(messages, job.Input, closer{messagesEnd}), &c.incoming}, nil
}

// sortOutput passes messages on, and logs whatever else a server prints. It returns nil when the output ends.
func (s *server) sortOutput(output io.Reader, messages io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		line := lines.Bytes()
		start := bytes.IndexByte(line, '{') // a banner may lack its line end
		if start < 0 || !gjson.ValidBytes(line[start:]) ||
			!llm.ContainsAny(gjson.GetBytes(line[start:], "@keys").Raw, `"jsonrpc"`, `"result"`) {
			s.log.Note("%s", line)
			continue
		}
		_, _ = messages.Write(append(bytes.Clone(line[start:]), '\n')) // after a close, the rest is only drained
	}
	if lines.Err() != nil {
		return phrase.Errorf("mcp.messageTooLarge", "the server sent a message of over %d MB", maxMessage>>20)
	}
	return nil
}

// closer stands where the library expects standard error, so that closing the transport also closes the pipe to it.
type closer struct{ io.Closer }

func (closer) Read([]byte) (int, error) { return 0, io.EOF }
