package results

import (
	"fmt"
	"io"
	"os"
	"time"
)

// Spec describes the command that a probe watches.
type Spec struct {
	// Root is the checkout, in which Command starts.
	Root, Command string
	// Getenv reads the environment that the command would have without the probe.
	Getenv func(string) string
	// Only narrows the run to these tests, where the runner allows. Others may still run.
	Only []Test
}

// Probe watches one run of one command.
//
// Python and Node runners report to hooks that the environment loads into them. Every runner's ordinary output is read
// as well, since a script may replace that environment. Report counts each run once, from its best source.
type Probe struct {
	scratch string
	began   time.Time
	env     []string
	sheet   *sheet
	gradle  *gradle
}

// Attach prepares to watch a command. Call Report even if the command never starts.
func Attach(spec Spec) (*Probe, error) {
	if spec.Getenv == nil {
		spec.Getenv = os.Getenv
	}
	scratch, err := os.MkdirTemp("", "loopagent-results-")
	if err != nil {
		return nil, fmt.Errorf("making a folder for test results: %w", err)
	}
	p := &Probe{scratch: scratch, sheet: &sheet{checkout: newCheckout(spec.Root, spec.Command)}, gradle: &gradle{}}
	if err := p.install(spec); err != nil {
		_ = os.RemoveAll(scratch)
		return nil, fmt.Errorf("preparing to read test results in %s: %w", scratch, err)
	}
	return p, nil
}

// Env returns the variables to add to the command's environment. Each includes the value that it had.
func (p *Probe) Env() []string { return p.env }

// Writer takes the command's merged output, and passes on what a person should read.
func (p *Probe) Writer(readable io.Writer) io.WriteCloser {
	s := &stream{readable: readable}
	s.readers = []reader{
		&goTest{sheet: p.sheet, show: s.show},
		&cargo{sheet: p.sheet},
		&pytest{sheet: p.sheet},
		&unittest{sheet: p.sheet},
	}
	return s
}

// Report returns the results, once the command has ended and the writer is closed. It reads the checkout to find where
// tests are declared, so call it before the files change.
func (p *Probe) Report() Report {
	p.readJournals()
	_ = os.RemoveAll(p.scratch)
	return p.sheet.report()
}

type gradle struct{}
