package models

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/anthropic"
	"loopagent/backend/system/config"
)

const (
	askTime   = 10 * time.Second
	maxAnswer = 16 << 20
)

// ask fetches a JSON document from the model's server: with a body by POST, else by GET.
func (r *route) ask(ctx context.Context, address string, body []byte) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	target, method := r.base, http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	if r.model.Provider == Anthropic {
		target.Key, target.Headers = "", map[string]string{"X-Api-Key": target.Key, "Anthropic-Version": anthropic.Version}
		maps.Copy(target.Headers, r.base.Headers)
	}
	answer, err := target.Send(ctx, method, address, body)
	if err != nil {
		return gjson.Result{}, faultOf(r.service.masked(err))
	}
	defer func() { _ = answer.Close() }()
	data, err := io.ReadAll(io.LimitReader(answer, maxAnswer))
	if err != nil || !gjson.ValidBytes(data) {
		said := phrase.New("model.notAServer", "the server's answer is not that of a model server; check the base URL")
		return gjson.Result{}, ownFault(llm.Fatal, said)
	}
	return gjson.ParseBytes(data), nil
}

func (r *route) entries(ctx context.Context) ([]gjson.Result, error) {
	path := cmp.Or(map[string]string{Anthropic: "/v1/models?limit=1000", Ollama: "/api/tags"}[r.model.Provider], "/models")
	list, err := r.ask(ctx, r.base.BaseURL+path, nil)
	for _, found := range []gjson.Result{list.Get("data"), list.Get("models"), list} {
		if found.IsArray() {
			return found.Array(), nil
		}
	}
	return nil, err
}

// list returns the models that the server offers, by name.
func (r *route) list(ctx context.Context) ([]Facts, error) {
	entries, err := r.entries(ctx)
	all := []Facts{}
	for _, entry := range entries {
		if facts := entryFacts(entry); facts.ID != "" {
			all = append(all, facts)
		}
	}
	slices.SortFunc(all, func(a, b Facts) int { return strings.Compare(a.ID, b.ID) })
	return all, err
}

func entryFacts(entry gjson.Result) Facts {
	facts := Facts{ID: strings.TrimPrefix(cmp.Or(entry.Get("id").Str, entry.Get("name").Str), "models/")}
	for _, field := range []string{"loaded_context_length", "meta.n_ctx", "max_model_len", "context_length", "context_window", "max_input_tokens", "max_context_length"} {
		facts.Window = cmp.Or(facts.Window, max(int(entry.Get(field).Int()), 0))
	}
	facts.output = max(int(entry.Get("max_tokens").Int()), 0)
	if pricing := entry.Get("pricing"); pricing.Get("prompt").Exists() && pricing.Get("prompt").Float() >= 0 {
		perMillion := func(field string) float64 { return pricing.Get(field).Float() * 1e6 }
		facts.Price = &config.Price{
			Input: perMillion("prompt"), Output: perMillion("completion"), CacheWrite: perMillion("input_cache_write"),
		}
		if pricing.Get("input_cache_read").Type != gjson.Null {
			facts.Price.Cached = new(perMillion("input_cache_read"))
		}
	}
	return facts
}

// describe returns what the server says about the route's model. Silence is no fault: the catalogue comes next.
func (r *route) describe(ctx context.Context) Facts {
	if r.model.Provider == Ollama {
		shown, err := r.ask(ctx, r.base.BaseURL+"/api/show", llm.JSON(llm.Object{"model": r.model.Model}))
		return Facts{Window: ollamaContext(shown), notUp: isOutage(err)}
	}
	entries, err := r.entries(ctx)
	if isOutage(err) {
		return Facts{notUp: true}
	}
	entry := r.ownEntry(entries)
	facts, root := entryFacts(entry), strings.TrimSuffix(r.base.BaseURL, "/v1")
	switch owner := entry.Get("owned_by").Str; {
	case owner == "llamacpp":
		properties, _ := r.ask(ctx, root+"/props", nil)
		facts.Window = cmp.Or(facts.Window, int(properties.Get("default_generation_settings.n_ctx").Int()))
		facts.tellsProgress = true
		can := properties.Get("chat_template_caps")
		facts.dropsTools = can.Get("supports_tools").Type == gjson.False || can.Get("supports_tool_calls").Type == gjson.False
	case facts.Window > 0:
	case owner == "organization_owner" && r.nearby: // LM Studio
		detailed, _ := r.ask(ctx, root+"/api/v0/models", nil)
		facts.Window = int(r.ownEntry(detailed.Get("data").Array()).Get("loaded_context_length").Int())
	}
	return facts
}

func isOutage(err error) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	return ok && failure.Kind == llm.Retryable
}

// ownEntry finds the route's model in a list. A server with a single model answers to any name.
func (r *route) ownEntry(entries []gjson.Result) gjson.Result {
	for _, entry := range entries {
		if len(entries) == 1 || strings.TrimPrefix(entry.Get("id").Str, "models/") == r.model.Model {
			return entry
		}
	}
	return gjson.Result{}
}

// ollamaContext returns the context to ask for: the one that the model's author set, else as much as is reasonable.
func ollamaContext(shown gjson.Result) int {
	trained := 0
	for name, value := range shown.Get("model_info").Map() {
		if strings.HasSuffix(name, ".context_length") {
			trained = max(trained, int(value.Int()))
		}
	}
	for line := range strings.Lines(shown.Get("parameters").Str) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[0] == "num_ctx" {
			if set, err := strconv.Atoi(fields[1]); err == nil && set >= minOllamaWindow {
				return min(set, cmp.Or(trained, set))
			}
		}
	}
	return min(trained, ollamaWindow)
}
