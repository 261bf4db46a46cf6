package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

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
	Delta    func(llm.Delta)
	Retry    func(Retry)
	Failover func(from, to, reason string)
}

// Retry announces that attempt number Attempt failed, and that the next follows after Wait.
type Retry struct {
	Model   string        `json:"model"`
	Attempt int           `json:"attempt"`
	Wait    time.Duration `json:"wait"`
	Reason  string        `json:"reason"`
}

// Answer is a reply and what it took. Cost is in US dollars, and nil if unknown.
type Answer struct {
	llm.Reply
	Model      string
	Cost       *float64
	FirstToken time.Duration
	Latency    time.Duration
}

// Complete gets the next reply. The error is the context's, or an *llm.Error with every key masked; one of kind TooLong
// comes at once, for the caller to compact.
func (s *Selection) Complete(ctx context.Context, request llm.Request, observer Observer) (Answer, error) {
	current := s.route()
	tried := []string{current.model.Name}
	var earlier []string
	for {
		answer, failure := current.persist(ctx, request, observer, len(s.fallbacks(tried)) > 0)
		if failure == nil {
			return answer, nil
		}
		if ctx.Err() != nil {
			return Answer{}, ctx.Err()
		}
		// A wrong key or request is the person's to see; but a fallback that turns out to be broken is passed over.
		outage := failure.Kind == llm.Retryable || failure.Kind == llm.RateLimit || failure.Kind == llm.Quota
		var next *route
		if failure.Kind != llm.TooLong && (outage || len(earlier) > 0) {
			next = s.failOver(&tried, &earlier)
		}
		if next == nil {
			failure.Message = strings.Join(append(earlier, current.name()+": "+failure.Message+advice(failure)), "; ")
			return Answer{}, failure
		}
		if observer.Failover != nil {
			observer.Failover(current.name(), next.name(), failure.Error())
		}
		current, earlier = next, append(earlier, current.name()+": "+failure.Error())
	}
}

// failOver makes the next fallback that can be opened the model in use.
func (s *Selection) failOver(tried, faults *[]string) *route {
	for _, model := range s.fallbacks(*tried) {
		*tried = append(*tried, model.Name)
		next, err := s.service.open(model, model.Name == s.first.Name)
		if err != nil {
			*faults = append(*faults, err.Error())
			continue
		}
		s.mu.Lock()
		s.active = next
		s.mu.Unlock()
		return next
	}
	return nil
}

func advice(failure *llm.Error) string {
	switch {
	case failure.Kind == llm.Auth:
		return " – check the model's API key"
	case failure.Kind == llm.Quota:
		return " – add credit, or give another model a priority to fail over to"
	case failure.RetryAfter > maxRetryAfter:
		return fmt.Sprintf(" – the server asks for a wait of %s", failure.RetryAfter.Round(time.Second))
	case failure.Status == 404:
		return " – check the model's name and its base URL"
	}
	return ""
}

// persist asks one model until it answers or is not worth asking again.
func (r *route) persist(ctx context.Context, request llm.Request, observer Observer, hasFallback bool) (Answer, *llm.Error) {
	if err := r.service.ensureServing(ctx, r.model); err != nil {
		return Answer{}, &llm.Error{Kind: llm.Retryable, Message: err.Error()}
	}
	if r.model.Provider == Ollama || r.nearby {
		r.awaitFacts(ctx)
	}
	began := time.Now()
	lesson := r.newLesson()
	for attempt, adaptations, unlabelled := 1, 0, 0; ; attempt++ {
		r.askAgain(ctx)
		answer, sent, failure := r.attempt(ctx, request, observer.Delta, hasFallback)
		if ctx.Err() != nil && failure != nil {
			return Answer{}, failure
		}
		r.service.record(r.name(), answer, failure == nil)
		if failure == nil {
			lesson.keep()
			return answer, nil
		}
		if failure.Message == completions.Unlabelled {
			unlabelled++
		}
		retry := Retry{Model: r.name(), Attempt: attempt, Reason: failure.Error()}
		if adaptations < maxAdaptations && r.adapt(failure, sent, unlabelled >= unlabelledStreams) {
			adaptations++
		} else if retry.Wait = r.backoff(failure, attempt-adaptations, hasFallback, time.Since(began)); retry.Wait < 0 {
			lesson.abandon(failure)
			return Answer{}, failure
		}
		// An adaptation is not news, unless text has to be taken back.
		if observer.Retry != nil && (retry.Wait > 0 || answer.FirstToken > 0) {
			observer.Retry(retry)
		}
		select {
		case <-time.After(retry.Wait):
		case <-ctx.Done():
			return Answer{}, failure
		}
	}
}

// backoff returns how long to wait after a failed attempt, or less than zero to give up.
func (r *route) backoff(failure *llm.Error, attempt int, hasFallback bool, spent time.Duration) time.Duration {
	attempts := map[llm.ErrorKind]int{llm.Retryable: attemptsAlone, llm.RateLimit: attemptsRateLimited}[failure.Kind]
	wait := r.service.Backoff << (attempt - 1)
	wait = max(wait-time.Duration(rand.Float64()*float64(wait)/4), failure.RetryAfter)
	if attempt >= attempts || wait > maxRetryAfter || hasFallback && (attempt >= attemptsBeforeFailover || spent+wait > failoverTime) {
		return -1
	}
	return wait
}

// attempt asks once. It also returns the request as it was sent.
func (r *route) attempt(ctx context.Context, request llm.Request, show func(llm.Delta), hasFallback bool) (Answer, llm.Request, *llm.Error) {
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
	answer, began := Answer{Model: r.name()}, time.Now()
	reply, err := wire.Stream(ctx, sent, func(delta llm.Delta) {
		if answer.FirstToken == 0 {
			answer.FirstToken = max(time.Since(began), 1)
			watchdog.Started()
		}
		emit(delta)
	})
	answer.Latency = time.Since(began)
	if err != nil {
		return answer, sent, r.service.masked(cmp.Or(context.Cause(ctx), err))
	}
	if filter != nil {
		readText(&reply, request)
		filter.Close(reply.Message.Text)
	}
	reply.Settle()
	answer.Reply, answer.Cost = reply, cost(r.price(), reply.Usage)
	return answer, sent, nil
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
