package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"loopagent/backend/engine/check"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/engine/results"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

// checkTimeout bounds one check.
const checkTimeout = 30 * time.Minute

// Check asks for one of the run's checks.
type Check struct {
	Command string
	Pass    event.Pass
	// Tree is the checkpoint of the files on which the pass began.
	Tree string
	// Only narrows it to these tests, where the runner allows.
	Only []results.Test
}

// Check runs a check, and returns its result as it was recorded. It may run beside the model's reads.
func (g *Gate) Check(ctx context.Context, asked Check) (event.CheckFinished, error) {
	arguments := llm.JSON(llm.Object{"command": asked.Command})
	made := llm.Call{ID: event.CheckCall, Name: commandTool, Arguments: string(arguments)}
	purpose := &checking{Check: asked, reader: g.readerOf(asked.Command, asked.Only), keep: g.Ledger.Keep}
	_, err := g.invoke(ctx, call{made, purpose})
	return purpose.result, err
}

const commandTool = "command_execute"

// reader makes a command run as a check does, and reads its tests' results.
type reader struct {
	spec    results.Spec
	environ func() []string
	report  results.Report
}

func (g *Gate) readerOf(command string, only []results.Test) *reader {
	return &reader{spec: results.Spec{Root: g.Files.Root(), Command: command, Only: only}, environ: g.Procs.Environ}
}

func (r *reader) prepare(ctx context.Context, t tool.Tool, args json.RawMessage, env tool.Env) (*tool.Action, error) {
	env.Check = &tool.Check{Timeout: checkTimeout, Attach: r.attach}
	action, err := t.Prepare(ctx, env, args)
	if err == nil {
		action.Effects.Granted = true
	}
	return action, err
}

func (r *reader) attach(process *proc.Spec) (detach func(), err error) {
	r.spec.Getenv = func(name string) string { return proc.Lookup(r.environ(), name) }
	probe, err := results.Attach(r.spec)
	if err != nil {
		return nil, err
	}
	// A package's test script may watch unless CI is set. Other checks go without, since some builds fail under it.
	if check.RunsPackageTest(r.spec.Command) && r.spec.Getenv("CI") == "" {
		process.Env = append(process.Env, "CI=true")
	}
	output := probe.Writer(process.Stdout)
	process.Env, process.Stdout = append(process.Env, probe.Env()...), output
	return sync.OnceFunc(func() {
		_ = output.Close() // it writes to memory
		r.report = probe.Report()
	}), nil
}

// counts is nil unless a known runner spoke.
func (r *reader) counts() *event.Counts {
	if len(r.report.Runners) == 0 {
		return nil
	}
	by := map[results.Outcome]int{results.Passed: r.report.Unnamed.Passed, results.Skipped: r.report.Unnamed.Skipped}
	for _, test := range r.report.Tests {
		by[test.Outcome]++
	}
	return &event.Counts{Passed: by[results.Passed], Failed: by[results.Failed], Skipped: by[results.Skipped]}
}

// failed reports whether a test or a build failed, which a script may have kept out of the exit code.
func (r *reader) failed() bool {
	counts := r.counts()
	return counts != nil && counts.Failed+len(r.report.Faults) > 0
}

// checking is the purpose of a command that the engine runs for its verdict.
type checking struct {
	Check
	*reader
	keep   func(any) (string, error)
	result event.CheckFinished
}

func (c *checking) started(_ llm.Call, action event.Action, intent event.Intent) event.Body {
	return event.CheckStarted{Command: c.Command, Pass: c.Pass, Action: action, Intent: intent}.Event()
}

func (c *checking) finished(_ llm.Call, done outcome) (body event.Body, err error) {
	c.result = event.CheckFinished{
		Command: c.Command, Pass: c.Pass, Tree: c.Tree, OK: done.OK() && !c.failed(), Exit: done.Exit,
		Unfinished: done.unknown, Output: done.Text, Changes: done.changes, Counts: c.counts(),
	}
	if c.result.Counts != nil {
		c.result.Results, err = c.keep(c.report)
	}
	return c.result.Event(), err
}

// rehearsal is the purpose of a step whose command is exactly one of the run's checks.
type rehearsal struct {
	*reader
	limit int
}

// purposeOf tells a rehearsal from the model's other calls.
func (g *Gate) purposeOf(made llm.Call) purpose {
	var args struct {
		Command        string `json:"command"`
		Cwd            string `json:"cwd"`
		Background     bool   `json:"background"`
		OutsideSandbox bool   `json:"outsideSandbox"`
	}
	settings := g.Ledger.Run().Settings
	if made.Name != commandTool || !settings.Writes() || tool.Decode([]byte(made.Arguments), &args) != nil {
		return step{}
	}
	command := strings.TrimSpace(args.Command)
	if dir, err := g.Files.Resolve(cmp.Or(args.Cwd, ".")); err != nil || dir != g.Files.Root() {
		return step{}
	}
	if args.Background || args.OutsideSandbox || !slices.Contains(settings.Checks, command) {
		return step{}
	}
	return rehearsal{g.readerOf(command, nil), g.Model.ResultLimit()}
}

func (rehearsal) started(c llm.Call, action event.Action, intent event.Intent) event.Body {
	return step{}.started(c, action, intent)
}

func (r rehearsal) finished(c llm.Call, done outcome) (event.Body, error) {
	if r.failed() {
		done.Class, done.Text = cmp.Or(done.Class, tool.Other), prompt.Failure(r.report, done.Text, r.limit)
	}
	return step{}.finished(c, done)
}
