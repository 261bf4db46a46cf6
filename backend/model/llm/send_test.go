package llm_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/anthropic"
	"loopagent/backend/model/llm/completions"
	"loopagent/backend/model/llm/responses"
)

func TestAStreamWithNoFinishReasonFailsInTheWordsThatTheCallerLooksFor(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`data: {"choices":[{"delta":{"content":"Hi"}}]}` + "\n\ndata: [DONE]\n\n"))
	}))
	defer server.Close()
	wire := completions.New(llm.Target{BaseURL: server.URL, Client: llm.NewClient()})
	_, err := wire.Stream(t.Context(), llm.Request{}, func(llm.Delta) {})
	if err == nil || err.Error() != completions.Unlabelled {
		t.Errorf("the stream ended in %v", err)
	}
}

func TestEachWirePostsOnceBelowTheBaseURLWithItsHeaders(t *testing.T) {
	const either = "text/event-stream, application/json"
	for _, want := range []struct {
		wire                  func(llm.Target) llm.Wire
		path, accept, version string
	}{
		{func(to llm.Target) llm.Wire { return anthropic.New(to) }, "/gate/v1/messages", "application/json", "2026-10-21"},
		{func(to llm.Target) llm.Wire { return completions.New(to) }, "/gate/chat/completions", either, ""},
		{func(to llm.Target) llm.Wire { return responses.New(to) }, "/gate/responses", either, ""},
	} {
		t.Run(want.path, func(t *testing.T) {
			requests := make(chan *http.Request, 8)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests <- r
				http.Error(w, `{"error":{"message":"down"}}`, http.StatusServiceUnavailable)
			}))
			defer server.Close()
			target := llm.Target{
				BaseURL: server.URL + "/gate", Key: "key", Client: llm.NewClient(),
				Headers: map[string]string{"user-agent": "mine"},
			}
			_, err := want.wire(target).Stream(t.Context(), llm.Request{}, func(llm.Delta) {})
			if err == nil || err.Error() != "down (HTTP 503)" || len(requests) != 1 {
				t.Fatalf("%d requests ended in %v", len(requests), err)
			}
			got := <-requests
			if got.Method != http.MethodPost || got.RequestURI != want.path || got.ContentLength <= 0 {
				t.Errorf("sent %s %s with a length of %d", got.Method, got.RequestURI, got.ContentLength)
			}
			for name, value := range map[string]string{
				"Accept": want.accept, "Anthropic-Version": want.version,
				"Authorization": "Bearer key", "Content-Type": "application/json", "User-Agent": "mine",
			} {
				if got.Header.Get(name) != value {
					t.Errorf("%s is %q, want %q", name, got.Header.Get(name), value)
				}
			}
		})
	}
}
