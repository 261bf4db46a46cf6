package engine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/gate"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// thinker talks to a run's model, and keeps its context inside the window.
type thinker struct {
	ledger  *ledger.Ledger
	control *control.Control
	tools   *gate.Toolbox
	rounds  Rounds
	find    func(event.Model) (Model, error)
	mask    func(string) string
	// asked is called when a request has gone out.
	asked func()
	// A compaction saves what it has no room to repeat, and tells the situation anew.
	save      func(text string) (path string, err error)
	situation func(event.Settings) string

	// model is nil in a run of one given call, until that needs one.
	model Model
	// window is the model's context in tokens; ceiling lowers it after a server refused a request without naming its size.
	window, ceiling, overflows int
	// measured is the window for the prelude, which runs on another goroutine.
	measured atomic.Int64
}

func (t *thinker) choose(model event.Model) (err error) {
	t.model, err = t.find(model)
	return err
}

// budgetWarnings tells of a cost budget that the model in use cannot keep.
func (t *thinker) budgetWarnings() []phrase.Phrase {
	if t.ledger.Run().Settings.MaxCost <= 0 || t.model == nil || t.model.Priced() {
		return nil
	}
	return []phrase.Phrase{phrase.New("warn.noPrice",
		"This model's price is unknown, so the cost budget cannot be kept. Set its price in the model's settings.")}
}

// think makes one step.
func (t *thinker) think() error {
	if err := t.makeRoom(); err != nil {
		return err
	}
	history := &t.ledger.Conversation().Context
	answer, err := t.complete(llm.Request{
		System: history.System, Messages: history.Messages, Tools: t.tools.Specs,
		Callable: func(name string) bool { return t.tools.Find(name) != nil },
	}, true)
	if refusal, ok := errors.AsType[*llm.Error](err); ok && refusal.Kind == llm.TooLong {
		return t.overflowed(refusal)
	}
	if err != nil {
		return t.noAnswer(err)
	}
	t.overflows = 0
	return t.ledger.Append(event.ModelReplied{
		Spent: spent(answer), Message: answer.Message, Truncated: answer.Truncated, Window: t.window,
	})
}

func (t *thinker) noAnswer(err error) error {
	if cause := context.Cause(t.control.Idle); cause != nil {
		return cause
	}
	return run.End(event.Failed, phrase.New("end.noModel", "No model could answer: %v", err))
}

// complete puts a request to the model, and records its retries and failovers as they happen.
func (t *thinker) complete(request llm.Request, shown bool) (models.Completion, error) {
	if t.model == nil {
		if err := t.choose(t.ledger.Run().Settings.Model); err != nil {
			return models.Completion{}, err
		}
	}
	record := func(body event.Body) {
		if err := t.ledger.Append(body); err != nil {
			t.control.Stop(err)
		}
	}
	began := time.Now()
	observer := models.Observer{
		Asking: func(read, total int) {
			asking := event.Asking{Since: began.UnixMilli()}
			if 0 <= read && read < total {
				asking.Read = new(100 * read / total)
			}
			t.ledger.Show(event.Delta{Asking: &asking})
		},
		Held: func(model string, wait time.Duration, why phrase.Phrase) {
			record(event.Warning(phrase.New("warn.sharedLimit",
				"Waiting %d s for %s, since another request with the same key met a rate limit: %s",
				int(math.Ceil(wait.Seconds())), model, why)))
		},
		Failed: func(model string, why phrase.Phrase) {
			record(event.ModelFailed{Model: model, Reason: why.Text, Why: why})
		},
		Retry: func(retry models.Retry) {
			record(event.ModelRetrying{
				Model: retry.Model, Attempt: retry.Attempt, Wait: retry.Wait.Milliseconds(),
				Reason: retry.Reason.Text, Why: retry.Reason,
			})
		},
		Failover: func(from, to string, why phrase.Phrase) {
			record(event.ModelSwitched{From: from, To: to, Reason: why.Text, Why: why})
			for _, warning := range t.budgetWarnings() {
				record(event.Warning(warning))
			}
		},
		Adapted: func(model string, why phrase.Phrase) {
			record(event.Warning(phrase.New("warn.adapted",
				"%s refused a request, and answered once it was changed to suit. The refusal: %s", model, why)))
		},
	}
	if shown {
		observer.Delta = func(delta llm.Delta) { t.ledger.Show(event.Delta{Text: delta.Text, Reasoning: delta.Reasoning}) }
	}
	ctx := httptrace.WithClientTrace(t.control.Idle, &httptrace.ClientTrace{
		WroteRequest: func(httptrace.WroteRequestInfo) { t.asked() },
	})
	return t.model.Complete(ctx, t.masked(request), observer)
}

// masked hides keys in all that is sent, also those that became known after the text was stored.
func (t *thinker) masked(request llm.Request) llm.Request {
	request.System = t.mask(request.System)
	request.Messages = slices.Clone(request.Messages)
	for i := range request.Messages {
		message := &request.Messages[i]
		message.Text, message.Reasoning = t.mask(message.Text), t.mask(message.Reasoning)
		message.Calls = slices.Clone(message.Calls)
		for j, call := range message.Calls {
			message.Calls[j].Arguments = t.mask(call.Arguments)
		}
	}
	return request
}

// Consult makes a request that is no step.
func (t *thinker) Consult(request llm.Request) (string, error) {
	answer, err := t.complete(request, false)
	if err != nil {
		return "", cmp.Or(context.Cause(t.control.Idle), err)
	}
	if err := t.ledger.Append(event.ModelConsulted{Spent: spent(answer)}); err != nil {
		return "", endingOf(err)
	}
	return strings.TrimSpace(answer.Message.Text), nil
}

func spent(answer models.Completion) event.Spent {
	return event.Spent{
		Model: answer.Model, Usage: answer.Usage, Cost: answer.Cost,
		FirstToken: answer.FirstToken.Milliseconds(), Latency: answer.Latency.Milliseconds(),
	}
}
