package models

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/completions"
	"loopagent/backend/model/llm/markup"
)

const (
	// failoverTime is how long a model may keep failing while another waits.
	failoverTime = 15 * time.Second
	// maxRetryAfter is the longest wait that a server may ask for.
	maxRetryAfter  = 10 * time.Minute
	maxAdaptations = 8

	attemptsBeforeFailover = 3
	attemptsAlone          = 6
	attemptsRateLimited    = 7
)

// Observer follows a request. Any field may be nil. Text streamed before a Retry or a Failover is void.
type Observer struct {
	Delta func(llm.Delta)
	// Asking hears that a request is under way, and again whenever its server tells how many tokens of it are read.
	Asking func(read, total int)
	// Held hears that a request waits for a rate limit that another one met.
	Held func(model string, wait time.Duration, reason phrase.Phrase)
	// Failed hears of every attempt that fails, whatever is done about it.
	Failed func(model string, reason phrase.Phrase)
	// Adapted hears of each refusal that was got round by asking in another way, once that has worked.
	Adapted  func(model string, reason phrase.Phrase)
	Retry    func(Retry)
	Failover func(from, to string, reason phrase.Phrase)
}

// Retry announces that attempt number Attempt failed, and that the next follows after Wait.
type Retry struct {
	Model   string        `json:"model"`
	Attempt int           `json:"attempt"`
	Wait    time.Duration `json:"wait"`
	Reason  phrase.Phrase `json:"reason"`
}

// Completion is a reply and what it took. Cost is in US dollars, and nil if unknown.
type Completion struct {
	llm.Reply
	Model      string
	Cost       *float64
	FirstToken time.Duration
	Latency    time.Duration
}

// Complete gets the next reply. The error is the context's, or wraps an *llm.Error with every key masked; one of
// kind TooLong comes at once, for the caller to compact.
func (s *Selection) Complete(ctx context.Context, request llm.Request, observer Observer) (Completion, error) {
	current := s.route()
	tried := []string{current.model.Name}
	var earlier []phrase.Phrase
	for {
		completion, failure := current.persist(ctx, request, observer, len(s.fallbacks(tried)) > 0)
		if failure == nil {
			return completion, nil
		}
		if ctx.Err() != nil {
			return Completion{}, ctx.Err()
		}
		// A wrong key or request is the person's to see; but a fallback that turns out to be broken is passed over.
		kind := failure.cause.Kind
		outage := kind == llm.Retryable || kind == llm.RateLimit || kind == llm.Quota
		var next *route
		if kind != llm.TooLong && (outage || len(earlier) > 0) {
			next = s.failOver(&tried, &earlier)
		}
		if next == nil {
			return Completion{}, failure.final(current.name(), earlier)
		}
		if observer.Failover != nil {
			observer.Failover(current.name(), next.name(), failure.Phrase())
		}
		earlier = append(earlier, ofModel(current.name(), failure.Phrase()))
		current = next
	}
}

// failOver makes the next fallback that can be opened the model in use.
func (s *Selection) failOver(tried *[]string, faults *[]phrase.Phrase) *route {
	for _, model := range s.fallbacks(*tried) {
		*tried = append(*tried, model.Name)
		next, err := s.service.open(model, model.Name == s.first.Name)
		if err != nil {
			*faults = append(*faults, phrase.Of(err))
			continue
		}
		next.standsIn = true
		s.mu.Lock()
		s.active = next
		s.mu.Unlock()
		return next
	}
	return nil
}

// persist asks one model until it answers or is not worth asking again.
func (r *route) persist(ctx context.Context, request llm.Request, observer Observer, hasFallback bool) (Completion, *fault) {
	asking := func() {
		if observer.Asking != nil {
			observer.Asking(0, 0)
		}
	}
	request.Reading = observer.Asking
	if r.model.Serve {
		asking() // the model may take minutes to load
	}
	if err := r.service.ensureServing(ctx, r.model); err != nil {
		return Completion{}, ownFault(llm.Retryable, phrase.Of(err))
	}
	if r.model.Provider == Ollama || r.nearby {
		r.awaitFacts(ctx)
	}
	began := time.Now()
	lesson := r.newLesson()
	var adapted []phrase.Phrase
	limited := false
	for attempt, unlabelled := 1, 0; ; attempt++ {
		asking()
		if failure := r.awaitTurn(ctx, observer, hasFallback, limited); failure != nil {
			lesson.abandon(failure)
			return Completion{}, faultOf(failure)
		}
		r.askAgain(ctx)
		completion, sent, failure := r.attempt(ctx, request, observer.Delta, hasFallback)
		if ctx.Err() != nil && failure != nil {
			return Completion{}, faultOf(failure)
		}
		r.service.record(r.name(), completion, failure == nil)
		if failure == nil {
			lesson.keep(adapted...)
			for i := 0; observer.Adapted != nil && i < len(adapted); i++ {
				observer.Adapted(r.name(), adapted[i])
			}
			return completion, nil
		}
		if failure.Message == completions.Unlabelled {
			unlabelled++
		}
		retry := Retry{Model: r.name(), Attempt: attempt, Reason: faultOf(failure).Phrase()}
		if observer.Failed != nil {
			observer.Failed(retry.Model, retry.Reason)
		}
		if len(adapted) < maxAdaptations && r.adapt(failure, sent, unlabelled >= unlabelledStreams) {
			adapted = append(adapted, failure.Said())
		} else {
			retry.Wait = r.backoff(failure, attempt-len(adapted), hasFallback, time.Since(began))
		}
		if limited = failure.Kind == llm.RateLimit; limited {
			r.shareLimit(failure, max(retry.Wait, failure.RetryAfter))
		}
		if retry.Wait < 0 {
			lesson.abandon(failure)
			return Completion{}, faultOf(failure)
		}
		// An adaptation is no retry, unless text has to be taken back.
		if observer.Retry != nil && (retry.Wait > 0 || completion.FirstToken > 0) {
			observer.Retry(retry)
		}
		if !sleep(ctx, retry.Wait) {
			return Completion{}, faultOf(failure)
		}
	}
}

// backoff returns how long to wait after a failed attempt, or less than zero to give up.
func (r *route) backoff(failure *llm.Error, attempt int, hasFallback bool, spent time.Duration) time.Duration {
	attempts := map[llm.ErrorKind]int{llm.Retryable: attemptsAlone, llm.RateLimit: attemptsRateLimited}[failure.Kind]
	wait := r.service.Backoff << (attempt - 1)
	wait = max(wait-time.Duration(rand.Float64()*float64(wait)/4), failure.RetryAfter)
	if attempt >= attempts || wait > maxRetryAfter ||
		hasFallback && (attempt >= attemptsBeforeFailover || spent+wait > failoverTime) {
		return -1
	}
	return wait
}

// attempt asks once. It also returns the request as it was sent.
func (r *route) attempt(ctx context.Context, request llm.Request, show func(llm.Delta), hasFallback bool) (Completion, llm.Request, *llm.Error) {
	wire, sent := r.prepare(request)
	ctx, watchdog := llm.Watch(ctx, r.patience(hasFallback))
	defer watchdog.Stop()

	emit := func(delta llm.Delta) {
		if show != nil && delta != (llm.Delta{}) {
			show(delta)
		}
	}
	var filter *markup.Filter
	if r.readsText() {
		filter = markup.NewFilter(emit)
		emit = filter.Write
	}
	completion, began, written := Completion{Model: r.name()}, time.Now(), 0
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	// A reply that is ended early names no usage, so only one that costs nothing is.
	leash, leashed := markup.Leash{Request: request}, len(sent.Tools) == 0 && r.nearby && r.price() == nil
	reply, err := wire.Stream(ctx, sent, func(delta llm.Delta) {
		if completion.FirstToken == 0 {
			completion.FirstToken = max(time.Since(began), 1)
			watchdog.Started()
		}
		if written += len(delta.Text) + len(delta.Reasoning); written > llm.MaxText {
			refuse(llm.TooMuchText())
			return
		}
		if leashed && leash.Write(delta.Text) {
			refuse(nil)
			return
		}
		emit(delta)
	})
	completion.Latency = time.Since(began)
	if kept := leash.Kept(); kept != "" {
		reply, err = llm.Reply{Message: llm.Message{Role: llm.Assistant, Text: kept}}, nil
	}
	if written > llm.MaxText {
		err = llm.TooMuchText()
	}
	if err != nil {
		return completion, sent, r.service.masked(cmp.Or(context.Cause(ctx), err))
	}
	if filter != nil {
		readText(&reply, request)
		filter.Close(reply.Message.Text)
	}
	if failure := reply.OverLimit(); failure != nil {
		return completion, sent, failure
	}
	reply.Settle()
	completion.Reply, completion.Cost = reply, r.cost(reply)
	return completion, sent, nil
}

// readText moves tagged reasoning and written calls out of a reply's text.
func readText(reply *llm.Reply, request llm.Request) {
	message := &reply.Message
	reasoning, text := markup.SplitReasoning(message.Text)
	message.Reasoning, message.Text = message.Reasoning+reasoning, text
	if len(message.Calls) == 0 && len(request.Tools) > 0 {
		message.Text, message.Calls = markup.Recover(text, request)
	}
}

func (s *Service) masked(err error) *llm.Error {
	failure := llm.Error{Kind: llm.Fatal, Message: err.Error()}
	if known, ok := errors.AsType[*llm.Error](err); ok {
		failure = *known
	}
	failure.Message = s.secrets.Mask(failure.Message)
	return &failure
}
