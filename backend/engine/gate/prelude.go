package gate

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/event"
)

// ErrSkipped ends the pass on the starting code, because the person will not wait for it.
var ErrSkipped = errors.New("skipped by you")

// headStart is the longest that the prelude holds back for the first request, from which a scan would take the processor.
const headStart = 200 * time.Millisecond

// Prelude is what must happen before a run's first change. It runs while the model thinks.
type Prelude struct {
	// Baseline saves the checkout as it is. It gives nil if the run's own baseline still holds.
	Baseline func(context.Context) (*event.BaselineTaken, error)
	// Checks, if not nil, runs the checks on the starting code once the baseline is on record.
	Checks func(context.Context) error
}

// prelude is one under way. Until it is done, only it touches the run's baseline, checks and spans.
type prelude struct {
	done   chan struct{}
	cancel context.CancelCauseFunc
	// release ends the head start.
	release func()
	// taken waits here, in a run with no checks, for the first change. Many such runs make none.
	taken *event.BaselineTaken
	err   error
}

// Begin starts the prelude, unless it has begun already or the run can change nothing.
func (g *Gate) Begin() {
	state := g.Ledger.Run()
	if g.prelude.Load() != nil || !state.Settings.Writes() {
		return
	}
	ctx, cancel := context.WithCancelCause(g.Control.Idle)
	released := make(chan struct{})
	p := &prelude{done: make(chan struct{}), cancel: cancel, release: sync.OnceFunc(func() { close(released) })}
	steps := g.Prelude()
	g.prelude.Store(p)
	go func() {
		defer close(p.done)
		select {
		case <-released:
		case <-ctx.Done():
		case <-time.After(headStart):
		}
		p.err = fault.Contain(func() error { return g.play(ctx, p, steps) })
	}()
}

// Asked says that a request has gone out to the model. It is for any goroutine.
func (g *Gate) Asked() {
	if p := g.prelude.Load(); p != nil {
		p.release()
	}
}

func (g *Gate) play(ctx context.Context, p *prelude, steps Prelude) (err error) {
	if err := g.AwaitCheckout(); err != nil {
		return err
	}
	p.taken, err = steps.Baseline(g.Control.Idle)
	if err != nil || steps.Checks == nil {
		return err
	}
	err = g.recordBaseline(p)
	if err == nil {
		err = steps.Checks(ctx)
	}
	if errors.Is(err, ErrSkipped) {
		return g.Ledger.Append(event.BaselineSkipped{})
	}
	return err
}

func (g *Gate) recordBaseline(p *prelude) error {
	taken := p.taken
	if taken == nil {
		return nil
	}
	p.taken = nil
	if taken.Limit != "" {
		if err := g.Ledger.Warn(phrase.New("warn.unbounded", "Commands are not checkpointed: %s.", taken.Why)); err != nil {
			return err
		}
	}
	return g.Ledger.Append(*taken)
}

// InPrelude reports whether the prelude is still under way.
func (g *Gate) InPrelude() bool {
	p := g.prelude.Load()
	if p == nil {
		return false
	}
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// AwaitPrelude returns once the checkout as it was, and what the checks gave on it, are on record.
func (g *Gate) AwaitPrelude() error {
	g.Begin()
	p := g.prelude.Load()
	if p == nil {
		return nil
	}
	p.release()
	<-p.done
	if err := cmp.Or(context.Cause(g.Control.Alive), p.err); err != nil {
		return err
	}
	return g.recordBaseline(p)
}

// Skip ends the pass on the starting code. It is for any goroutine.
func (g *Gate) Skip() {
	if p := g.prelude.Load(); p != nil {
		p.cancel(ErrSkipped)
	}
}

// EndPrelude cuts the prelude short for a cause, and waits for it. If the run goes on after all, it begins anew.
func (g *Gate) EndPrelude(cause error) {
	if p := g.prelude.Swap(nil); p != nil {
		p.cancel(cause)
		<-p.done
	}
}
