package gate

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/form"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

// maxTogether bounds the calls that run at once.
const maxTogether = 8

// member is a call that runs beside others.
type member struct {
	call
	action *tool.Action
	seen   event.Action
	// first is set once every earlier result is on record.
	first atomic.Bool

	over chan struct{}
	done outcome
	cut  error
}

// ActOn runs the first of a step's calls that have no result. If that only reads, so do the like ones that follow it.
func (g *Gate) ActOn(pending []llm.Call) error {
	if len(pending) == 1 {
		return g.Act(pending[0])
	}
	if err := g.awaitFiles(); err != nil {
		return err
	}
	g.Terms.LearnKeys(true)
	var group []*member
	for _, made := range pending[:min(len(pending), maxTogether)] {
		next := g.admit(made)
		if next == nil {
			break
		}
		group = append(group, next)
	}
	if len(group) < 2 {
		return g.Act(pending[0])
	}
	return g.passTogether(group)
}

// admit prepares a call, and returns nil unless it can start now with no question, refusal or checkpoint.
func (g *Gate) admit(made llm.Call) *member {
	c := call{made, step{}}
	action, err := g.prepare(g.Control.Alive, c)
	if err != nil || !action.Concurrent || g.Ledger.Run().Exhausted(made) {
		return nil
	}
	effects, verdict := action.Effects, g.judge(action)
	changes := effects.Command != "" || effects.Server != "" || len(effects.Writes) > 0
	if changes || verdict.Decision != policy.Allow || g.deny(c, verdict) != nil {
		return nil
	}
	return &member{call: c, action: action, seen: describe(action, verdict), over: make(chan struct{})}
}

// passTogether records the results in the order of the calls. A call that is cut short stays pending with all after
// it, and they are made again on resume.
func (g *Gate) passTogether(group []*member) error {
	ctx, cancel := context.WithCancel(g.Control.Alive)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	for _, m := range group {
		if err := g.Ledger.Append(m.purpose.started(m.Call, m.seen, event.Intent{})); err != nil {
			return err
		}
	}
	group[0].first.Store(true)
	for _, m := range group {
		running.Go(func() {
			defer close(m.over)
			m.cut = fault.Contain(func() (cut error) {
				m.done, cut = g.run(ctx, m.action, beside{gate: g, member: m})
				return cut
			})
		})
	}
	for _, m := range group {
		m.first.Store(true)
		if <-m.over; m.cut != nil {
			return m.cut
		}
		g.advise(m.call, m.action.Effects, &m.done)
		if _, err := g.record(m.call, m.done); err != nil {
			return err
		}
	}
	return nil
}

// beside is the tool.Gate of a member. The run's state belongs to the goroutine that records, so it lends only Output.
type beside struct {
	gate   *Gate
	member *member
}

var errBeside = errors.New("a call that runs beside others can only read")

func (beside) Call(context.Context, string, any) (tool.Result, error) {
	return tool.Failure(errBeside), nil
}

func (beside) Pass(string, *tool.Action) (tool.Result, error) { return tool.Failure(errBeside), nil }

func (beside) Complete(context.Context, string) (string, error)      { return "", errBeside }
func (beside) Ask(context.Context, string, []string) (string, error) { return "", errBeside }
func (beside) Start(proc.Spec) (*proc.Job, error)                    { return nil, errBeside }

func (beside) Fill(context.Context, form.Form) form.Reply { return form.Reply{Action: form.Decline} }

// Output shows only the earliest call that is still open, since a run has one stream.
func (b beside) Output(text string) {
	if b.member.first.Load() {
		b.gate.Ledger.Show(event.Delta{Call: b.member.ID, Output: text})
	}
}
