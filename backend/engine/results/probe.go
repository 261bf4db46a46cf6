package results

import "io"

// Spec describes the command that a probe watches.
type Spec struct {
	// Root is the checkout, in which Command starts.
	Root, Command string
	// Getenv reads the environment that the command would have without the probe.
	Getenv func(string) string
	// Only narrows the run to these tests, where the runner allows.
	Only []Test
}

// Probe watches one run of one command.
type Probe struct{}

// Attach prepares to watch a command. Call Report even if the command never starts.
func Attach(Spec) (*Probe, error) { return &Probe{}, nil }

// Env returns the variables to add to the command's environment.
func (p *Probe) Env() []string { return nil }

// Writer takes the command's merged output, and passes on what a person should read.
func (p *Probe) Writer(readable io.Writer) io.WriteCloser { return stream{readable} }

type stream struct{ io.Writer }

func (stream) Close() error { return nil }

// Report returns the results, once the command has ended and the writer is closed.
func (p *Probe) Report() Report { return Report{} }
