package results

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	// scratch holds the hooks and their journals. It is called node_modules, which keeps it out of Node's coverage.
	scratch string
	began   time.Time
	env     []string
	sheet   *sheet
	java    *java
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
	s := &sheet{checkout: newCheckout(spec.Root, spec.Command)}
	p := &Probe{scratch: filepath.Join(scratch, "node_modules"), sheet: s, java: &java{sheet: s}}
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
		&jest{sheet: p.sheet},
		&vitest{sheet: p.sheet},
		&mocha{sheet: p.sheet},
		&node{sheet: p.sheet},
		&bun{sheet: p.sheet},
		&tap{sheet: p.sheet},
		p.java,
	}
	return s
}

// Report returns the results, once the command has ended and the writer is closed. It reads the checkout to find where
// tests are declared, so call it before the files change.
func (p *Probe) Report() Report {
	p.readJournals()
	_ = os.RemoveAll(filepath.Dir(p.scratch))
	p.java.readReports(p.began)
	p.sheet.readNamedReports(p.began)
	return p.sheet.report()
}
