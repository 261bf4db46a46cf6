package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/completions"
)

const testTime = 3 * time.Minute

// Verdict is the outcome of a connection test.
type Verdict string

// The verdicts. Only the first two are of a model that can do the work.
const (
	Works       Verdict = "works"
	WorksAsText Verdict = "works_as_text"
	NoToolCall  Verdict = "no_tool_call"
	Unreachable Verdict = "unreachable"
	BadKey      Verdict = "bad_key"
	NoCredit    Verdict = "no_credit"
	Busy        Verdict = "busy"
	NotFound    Verdict = "not_found"
	Refused     Verdict = "refused"
)

// Explain says what a verdict means and what to do about it.
func (v Verdict) Explain() string {
	return map[Verdict]string{
		Works:       "The model answered and called a tool.",
		WorksAsText: "The model answered and called a tool through the text protocol.",
		NoToolCall:  "The model answered but called no tool. Try text tool calls, or a model that is trained for tools.",
		Unreachable: "The server cannot be reached. Check that it is running, its address, and any proxy.",
		BadKey:      "The server refused the key. Check that it is whole and belongs to this provider.",
		NoCredit:    "The account has no credit or quota left.",
		Busy:        "The server is busy or failing. Try again in a moment.",
		NotFound:    "The server knows no such model or path. Check the model's name, and whether the address needs /v1.",
		Refused:     "The server refused the request.",
	}[v]
}

// Diagnosis is the result of a connection test. Detail holds the server's or the model's own words.
type Diagnosis struct {
	Verdict Verdict `json:"verdict"`
	Usable  bool    `json:"usable"`
	Detail  string  `json:"detail"`
	// Why is Detail as a phrase.
	Why       phrase.Phrase `json:"why"`
	LatencyMs int64         `json:"latencyMs"`
	Window    int           `json:"window"`
}

func (s *Service) openDraft(draft Draft) (*route, error) {
	model := trimmed(draft.Model)
	if err := checkUsable(model); err != nil {
		return nil, err
	}
	key, headers, err := s.draftSecrets(draft, s.Saved())
	if err != nil {
		return nil, err
	}
	return s.openWith(model, cmp.Or(key, s.variable(KeyVariable)), headers)
}

// ServerModels lists the models at a draft's server. The draft need not name one yet.
func (s *Service) ServerModels(ctx context.Context, draft Draft) ([]Facts, error) {
	draft.Model.Model = cmp.Or(draft.Model.Model, "any")
	r, err := s.openDraft(draft)
	if err != nil {
		return nil, err
	}
	return r.list(ctx)
}

// Online reports whether the server of a saved model, or of the current one, answers and takes its key. It costs no tokens.
func (s *Service) Online(ctx context.Context, name string) bool {
	selection, err := s.Select(Choice{Name: name})
	if err != nil {
		return false
	}
	_, err = selection.route().entries(ctx)
	failure, failed := errors.AsType[*llm.Error](err)
	return !failed || failure.Status == http.StatusNotFound || failure.Status == http.StatusMethodNotAllowed ||
		failure.Kind == llm.RateLimit
}

// Test asks a draft's model for one tool call. The error is for a draft that cannot even be tried.
func (s *Service) Test(ctx context.Context, draft Draft) (Diagnosis, error) {
	r, err := s.openDraft(draft)
	if err == nil {
		err = s.ensureServing(ctx, r.model)
	}
	if err != nil {
		return Diagnosis{}, err
	}
	timeout := ownFault(llm.Retryable, phrase.New("model.noAnswer", "no answer in %s", testTime))
	ctx, cancel := context.WithTimeoutCause(ctx, testTime, timeout)
	defer cancel()
	r.learnt = traits{Quirks: r.expectedQuirks()}
	r.awaitFacts(ctx)
	request := llm.Request{
		Messages: []llm.Message{{Role: llm.User, Text: `Call the tool "echo" with the text "hello".`}}, MaxOutput: 2048,
		Tools: []llm.ToolSpec{{
			Name: "echo", Description: "Repeats a text.",
			Schema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`),
		}},
	}
	answer, sent, failure := r.attempt(ctx, request, nil, false)
	for i := 0; failure != nil && i < maxAdaptations && r.adapt(failure, sent, failure.Message == completions.Unlabelled); i++ {
		answer, sent, failure = r.attempt(ctx, request, nil, false)
	}
	result := Diagnosis{Verdict: Works, LatencyMs: answer.Latency.Milliseconds(), Window: r.window()}
	switch {
	case failure != nil && errors.Is(context.Cause(ctx), timeout):
		result.Verdict, result.Why = verdictOf(failure), timeout.Phrase()
	case failure != nil:
		result.Verdict, result.Why = verdictOf(failure), faultOf(failure).Phrase()
	case !slices.ContainsFunc(answer.Message.Calls, func(call llm.Call) bool { return call.Name == "echo" }):
		result.Verdict, result.Why = NoToolCall, phrase.Plain(llm.Clip(s.secrets.Mask(answer.Message.Text), 300))
	case len(sent.Tools) == 0:
		result.Verdict = WorksAsText
	}
	result.Usable = result.Verdict == Works || result.Verdict == WorksAsText
	result.Detail = result.Why.Text
	return result, nil
}

func verdictOf(failure *llm.Error) Verdict {
	switch {
	case failure.Kind == llm.Auth:
		return BadKey
	case failure.Kind == llm.Quota:
		return NoCredit
	case failure.Status == 0:
		return Unreachable
	case failure.Status == http.StatusNotFound:
		return NotFound
	case failure.Kind == llm.RateLimit || failure.Kind == llm.Retryable:
		return Busy
	}
	return Refused
}
