package models

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
)

func limitedFor(seconds string) scripted.Step {
	step := scripted.Refuse(429, "Slow down.")
	step.Headers = map[string]string{"Retry-After": seconds}
	return step
}

func TestARateLimitHoldsTheOtherRunsOfItsKeyAndNoOthers(t *testing.T) {
	c := newChat(t, Custom, limitedFor("300"), scripted.Say("Another key."))
	ask := func() (held string, err error) {
		selection, err := c.service.Select(Choice{Name: Custom})
		must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err = selection.Complete(ctx, c.request, Observer{
			Retry: func(Retry) { cancel() },
			Held: func(_ string, _ time.Duration, why phrase.Phrase) {
				held = why.Text
				cancel()
			},
		})
		return held, err
	}
	_, err := ask()
	equal(t, errors.Is(err, context.Canceled), true)
	held, _ := ask()
	holds(t, held, "Slow down.")
	equal(t, len(c.server.Requests()), 1)

	t.Setenv(KeyVariable, "sk-another-0123456789")
	held, err = ask()
	must(t, err)
	equal(t, held, "")
}

func TestAModelOfTheSameKeyStandsInForALimitedOneAtOnce(t *testing.T) {
	c := newChat(t, Custom, limitedFor("300"), scripted.Say("One."), scripted.Say("Two."))
	spare := at(c.server, Custom)
	spare.Name, spare.Model, spare.Priority = "spare", "other", new(1)
	must(t, c.service.Save(Draft{Model: spare, Key: new(testKey)}))
	equal(t, c.step().Model, "spare")
	var err error
	c.Selection, err = c.service.Select(Choice{Name: Custom})
	must(t, err)
	equal(t, c.step().Model, "spare")
	equal(t, len(c.server.Requests()), 3)
}

func TestRunsThatWaitedForARateLimitGoOneByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &route{service: &Service{Backoff: time.Second}}
		r.shareLimit(&llm.Error{Kind: llm.RateLimit}, time.Minute)
		began, went := time.Now(), make(chan time.Duration)
		for range 4 {
			go func() {
				equal(t, r.awaitTurn(t.Context(), Observer{}, false, false), nil)
				went <- time.Since(began)
			}()
		}
		last := <-went
		equal(t, last, time.Minute)
		for range 3 {
			next := <-went
			equal(t, next-last >= time.Second/2, true)
			last = next
		}
	})
}
