package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/tool"
)

const (
	// fullAt is the share of the window at which the context is compacted. The rest is for the reply.
	fullAt       = 0.8
	maxOverflows = 4
	// usualWindow stands in until a model has been asked.
	usualWindow = 128_000
)

// think makes one step.
func (r *Runner) think() error {
	if err := r.makeRoom(); err != nil {
		return err
	}
	r.startBaseline()
	history := &r.state.Context
	answer, err := r.complete(llm.Request{
		System: history.System, Messages: history.Messages, Tools: r.tools.specs,
		Callable: func(name string) bool { return r.tools.find(name) != nil },
	}, true)
	if refusal, ok := errors.AsType[*llm.Error](err); ok && refusal.Kind == llm.TooLong {
		return r.overflowed(refusal)
	}
	if err != nil {
		return r.noAnswer(err)
	}
	r.overflows = 0
	return r.append(event.ModelReplied{Spent: spent(answer), Message: answer.Message, Truncated: answer.Truncated, Window: r.window})
}

func (r *Runner) noAnswer(err error) error {
	if cause := context.Cause(r.idle); cause != nil {
		return cause
	}
	return end(event.Failed, "No model could answer: %v", err)
}

// complete puts a request to the model, and records its retries and failovers as they happen.
func (r *Runner) complete(request llm.Request, shown bool) (models.Completion, error) {
	if r.model == nil {
		var err error
		if r.model, err = r.Select(r.run().Settings.Model); err != nil {
			return models.Completion{}, err
		}
	}
	record := func(body event.Body) {
		if err := r.append(body); err != nil {
			r.stop(err)
		}
	}
	observer := models.Observer{
		Retry: func(retry models.Retry) {
			record(event.ModelRetrying{Model: retry.Model, Attempt: retry.Attempt, Wait: retry.Wait.Milliseconds(), Reason: retry.Reason.Text})
		},
		Failover: func(from, to string, reason phrase.Phrase) {
			record(event.ModelSwitched{From: from, To: to, Reason: reason.Text})
		},
	}
	if shown {
		observer.Delta = func(delta llm.Delta) { r.show(event.Delta{Text: delta.Text, Reasoning: delta.Reasoning}) }
	}
	return r.model.Complete(r.idle, request, observer)
}

// consult makes a request that is no step.
func (r *Runner) consult(request llm.Request) (string, error) {
	answer, err := r.complete(request, false)
	if err != nil {
		return "", cmp.Or(context.Cause(r.idle), err)
	}
	if err := r.append(event.ModelConsulted{Spent: spent(answer)}); err != nil {
		return "", cannotRecord(err)
	}
	return strings.TrimSpace(answer.Message.Text), nil
}

func (r *Runner) show(delta event.Delta) {
	if r.front.Delta == nil || delta == (event.Delta{}) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delta.Conversation, delta.After = r.state.ID, r.state.Seq
	r.front.Delta(delta)
}

func spent(answer models.Completion) event.Spent {
	return event.Spent{Model: answer.Model, Usage: answer.Usage, Cost: answer.Cost, FirstToken: answer.FirstToken.Milliseconds(), Latency: answer.Latency.Milliseconds()}
}

// resultLimit is the most bytes that one result may take: about a quarter of the window.
func (r *Runner) resultLimit() int {
	return min(max(cmp.Or(r.window, usualWindow)*run.BytesPerToken/4, 3000), 48_000)
}

func (r *Runner) measureWindow() {
	if r.window = r.model.Window(r.idle); r.ceiling > 0 {
		r.window = min(r.window, r.ceiling)
	}
}

// makeRoom brings the context up to date for a step, and compacts it if it holds too many runs or tokens.
func (r *Runner) makeRoom() error {
	r.measureWindow()
	history := &r.state.Context
	if text := prompt.Restored(r.state.Restored); text != "" {
		if err := r.append(event.Noted{Kind: event.NoteResumed, Text: text}); err != nil {
			return err
		}
	}
	if r.run().Steps == 0 {
		if cut := prompt.CutForRounds(history, r.id, r.terms.MaxRounds, r.terms.CompressRounds); cut > 0 {
			if err := r.compact("rounds", cut, 0); err != nil {
				return err
			}
		}
	}
	if float64(history.Tokens(r.tools.bytes)) < fullAt*float64(r.window) {
		return nil
	}
	_, err := r.shrink("window", r.window)
	return err
}

func (r *Runner) overflowed(refusal *llm.Error) error {
	r.overflows++
	r.measureWindow()
	tokens := r.state.Context.Tokens(r.tools.bytes)
	if refusal.Window == 0 || r.overflows > 1 {
		r.ceiling = max(tokens*9/10, 4000)
		r.window = min(r.window, r.ceiling)
	}
	shrunk, err := r.shrink("overflow", min(r.window, tokens))
	if err == nil && r.overflows > 1 && (!shrunk || r.overflows > maxOverflows) {
		return end(event.Failed, "The goal, the project's rules and the tools do not fit in the model's context window: %v. "+
			"Give the model a larger window, or use another.", refusal)
	}
	return err
}

// shrink compacts the context to well under a number of tokens, and reports whether there was anything to compact.
func (r *Runner) shrink(cause string, tokens int) (bool, error) {
	history := &r.state.Context
	free := tokens*run.BytesPerToken - len(history.System) - r.tools.bytes - len(r.run().Goal)
	cut, clip := prompt.CutForSize(history, max(free/2, 1000))
	if cut == 0 {
		return false, nil
	}
	return true, r.compact(cause, cut, clip)
}

func (r *Runner) compact(cause string, cut, clip int) error {
	history := &r.state.Context
	summary := history.Summary
	if cut > 1 || history.Owners[0] != "" {
		var err error
		if summary, err = r.consult(prompt.SummaryRequest(history, cut, r.window)); isEnding(err) {
			return err
		}
	}
	longest := min(r.window*run.BytesPerToken/8, 16_000)
	if summary == "" {
		summary = prompt.Transcript(history, cut, longest)
	}
	summary = tool.Clip(summary, longest)
	return r.append(event.Compacted{Cause: cause, Cut: cut, Clip: clip, Summary: summary, Text: prompt.Recap(history, cut, summary, r.run())})
}

func isEnding(err error) bool {
	_, ok := errors.AsType[*ending](err)
	return ok
}
