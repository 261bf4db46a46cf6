package scripted

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The wire formats, named by the end of their path.
const (
	Completions = "completions"
	Responses   = "responses"
	Messages    = "messages"
	Ollama      = "chat"
)

// Request is what the server was asked.
type Request struct {
	Wire   string          `json:"wire"`
	Header http.Header     `json:"header"`
	Body   json.RawMessage `json:"body"`
	At     time.Time       `json:"at"`
}

// Get returns a part of the body by its gjson path, such as "messages.0.role".
func (r Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Key returns the API key that was sent.
func (r Request) Key() string {
	if key := r.Header.Get("X-Api-Key"); key != "" {
		return key
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// Messages returns the items of the conversation.
func (r Request) Messages() []gjson.Result {
	if r.Wire == Responses {
		return r.Get("input").Array()
	}
	return r.Get("messages").Array()
}

// Tools returns the names of the offered tools.
func (r Request) Tools() []string {
	var names []string
	for _, tool := range r.Get("tools").Array() {
		if nested := tool.Get("function"); nested.Exists() {
			tool = nested
		}
		names = append(names, tool.Get("name").String())
	}
	return names
}

// Text returns everything that the model can read.
func (r Request) Text() string {
	return joinStrings(append([]gjson.Result{r.Get("system"), r.Get("instructions"), r.Get("tools")}, r.Messages()...))
}

// News returns what came after the model's last message.
func (r Request) News() string {
	var news []gjson.Result
	for _, item := range r.Messages() {
		if item.Get("role").Str == "assistant" || item.Get("type").Str == "function_call" {
			news = nil
			continue
		}
		news = append(news, item.Get("content"), item.Get("output"))
	}
	return joinStrings(news)
}

// isStep tells a turn of the loop, in native or fenced calls, from a request for a summary.
func (r Request) isStep() bool {
	return r.Get("tools.#").Int() > 0 || strings.Contains(r.Get("messages.0.content").Str+r.Get("instructions").Str+r.Get("system").Raw, "```tool_call")
}

func joinStrings(values []gjson.Result) string {
	var found []string
	var walk func(_, value gjson.Result) bool
	walk = func(_, value gjson.Result) bool {
		switch value.Type {
		case gjson.JSON:
			value.ForEach(walk)
		case gjson.String:
			found = append(found, value.Str)
		}
		return true
	}
	for _, value := range values {
		walk(value, value)
	}
	return strings.Join(found, "\n")
}
