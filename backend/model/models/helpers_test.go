package models

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/system/config"
	"loopagent/backend/system/secret"
	"loopagent/backend/system/store"
)

const testKey = "sk-test-0123456789"

func everyWire() []string { return []string{Custom, DeepSeek, OpenAI, Anthropic, Ollama} }

func newService(t testing.TB) *Service {
	t.Helper()
	for _, name := range EnvKeys() {
		t.Setenv(name, "")
	}
	t.Setenv(KeyVariable, testKey)
	t.Setenv(ServersVariable, "")
	home := t.TempDir()
	db, err := store.Open(home)
	must(t, err)
	s := New(config.Open(home), secret.Open(home), db)
	s.Backoff = time.Millisecond
	t.Cleanup(func() {
		s.Close()
		must(t, store.Close(db))
	})
	return s
}

func at(server *scripted.Server, provider string) config.Model {
	model := config.Model{Name: provider, Provider: provider, BaseURL: server.URL + "/v1", Model: "scripted"}
	if provider == Anthropic || provider == Ollama {
		model.BaseURL = server.URL
	}
	return model
}

// chat is a conversation with a saved model, in which every call gets a result.
type chat struct {
	testing.TB
	*Selection
	server   *scripted.Server
	request  llm.Request
	shown    llm.Delta
	retries  []Retry
	switches []string
}

func newChat(t testing.TB, provider string, steps ...scripted.Step) *chat {
	t.Helper()
	server := scripted.Start(t, steps...)
	return chatWith(t, newService(t), server, at(server, provider))
}

func chatWith(t testing.TB, s *Service, server *scripted.Server, model config.Model) *chat {
	t.Helper()
	must(t, s.Save(Draft{Model: model}))
	selection, err := s.Select(Choice{Name: model.Name})
	must(t, err)
	schema := json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"count":{"type":"integer"}}}`)
	return &chat{TB: t, Selection: selection, server: server, request: llm.Request{
		System: "Be brief.", Messages: []llm.Message{{Role: llm.User, Text: "Do it."}},
		Tools: []llm.ToolSpec{{Name: "write", Schema: schema}, {Name: "list", Schema: schema}},
	}}
}

func (c *chat) try() (Completion, error) {
	c.shown = llm.Delta{}
	return c.Complete(c.Context(), c.request, Observer{
		Delta: func(d llm.Delta) {
			c.shown = llm.Delta{Text: c.shown.Text + d.Text, Reasoning: c.shown.Reasoning + d.Reasoning}
		},
		Retry:    func(r Retry) { c.retries, c.shown = append(c.retries, r), llm.Delta{} },
		Failover: func(from, to string, _ phrase.Phrase) { c.switches = append(c.switches, from+">"+to) },
	})
}

func (c *chat) step() Completion {
	c.Helper()
	answer, err := c.try()
	must(c.TB, err)
	c.request.Messages = append(c.request.Messages, answer.Message)
	for _, call := range answer.Message.Calls {
		c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.Tool, CallID: call.ID, ToolName: call.Name, Text: "result of " + call.Name})
	}
	return answer
}

func (c *chat) fail() *llm.Error {
	c.Helper()
	_, err := c.try()
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok {
		c.Fatalf("got %v, want a model's error", err)
	}
	return failure
}

func (c *chat) last() scripted.Request {
	requests := c.server.Requests()
	return requests[len(requests)-1]
}

// spell words calls as `name{arguments}`, with "!" before one that is cut.
func spell(calls []llm.Call) string {
	var words []string
	for _, call := range calls {
		if call.Truncated {
			words = append(words, "!"+call.Name)
		} else {
			words = append(words, call.Name+call.Arguments)
		}
	}
	return strings.Join(words, " ")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %s", part, text)
		}
	}
}

func lacks(t testing.TB, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q should not be in %s", part, text)
	}
}
