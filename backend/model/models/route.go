package models

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/anthropic"
	"loopagent/backend/model/llm/completions"
	"loopagent/backend/model/llm/markup"
	"loopagent/backend/model/llm/ollama"
	"loopagent/backend/model/llm/responses"
	"loopagent/backend/system/config"
)

const (
	// DefaultWindow is the context window of a model that nobody can tell us about.
	DefaultWindow = 128000
	// ollamaWindow bounds the context that we ask Ollama for unbidden, since it reserves memory for all of it.
	ollamaWindow = 65536
	// maxDefaultOutput bounds the output limit that we set unbidden, since servers count it against the window.
	maxDefaultOutput = 32000

	refusedImageNote = "[An image was left out: the server refused it, or one sent with it, as too large or unreadable.]"
)

// route is one model, ready to be asked, with all that has been learnt about it.
type route struct {
	service *Service
	model   config.Model
	// base is the target before any lesson is applied.
	base      llm.Target
	catalogue Facts
	nearby    bool
	// standsIn is set for a model that a run failed over to.
	standsIn bool

	askOnce sync.Once
	asked   chan struct{}
	askedAt time.Time

	mu     sync.Mutex
	server Facts
	learnt traits
	// affordable is the output limit that a small balance covers. It is not remembered, since credit may be added.
	affordable int
	// answered is set once a request has succeeded.
	answered bool
	// refused holds the opaque data, the images and the names of the tools, that the server would not take.
	refused map[string]bool
	schemas map[string]json.RawMessage
	wire    llm.Wire
	target  llm.Target
}

// open makes the route of a model. Only the first model of a run may take the key in KeyVariable.
func (s *Service) open(model config.Model, first bool) (*route, error) {
	key, headers, err := s.savedSecrets(model)
	if err != nil {
		return nil, err
	}
	if key == "" && first {
		key = s.variable(KeyVariable)
	}
	return s.openWith(model, key, headers)
}

func (s *Service) openWith(model config.Model, key string, headers map[string]string) (*route, error) {
	preset, base := presetOf(model), address(model)
	ownServer := hostOf(base) == hostOf(preset.BaseURL)
	if key == "" && (ownServer || model.Provider != Custom) {
		key = s.variable(preset.KeyVariable)
	}
	key, err := cleanKey(key)
	if err != nil {
		return nil, err
	}
	if key == "" && len(headers) == 0 && preset.KeyVariable != "" && (ownServer || model.Provider != Custom) {
		return nil, phrase.Errorf("model.needsKey",
			"model %q needs a key: set %s or %s, or save one with the model",
			cmp.Or(model.Name, model.Model), preset.KeyVariable, KeyVariable)
	}
	s.secrets.Remember(key)
	for name, value := range headers {
		s.secrets.RememberIn(name, value)
	}
	r := &route{
		service: s, model: model, catalogue: lookUp(model), nearby: isNearby(base), asked: make(chan struct{}),
		refused: map[string]bool{}, schemas: map[string]json.RawMessage{},
		base: llm.Target{
			Model: model.Model, Identity: identity(model), BaseURL: base, Key: key, Headers: headers, Client: s.client,
			Temperature: model.Temperature, Effort: model.Effort,
			CachesIfAsked:       isAt(model, openRouter) && strings.Contains(model.Model, "anthropic/"),
			StreamsCallsIfAsked: isAt(model, glm),
		},
	}
	r.learnt = s.recall(model, r.expectedQuirks()).traits
	return r, nil
}

func identity(model config.Model) string {
	return model.Provider + " " + address(model) + " " + model.Model
}

func (r *route) name() string { return cmp.Or(r.model.Name, r.model.Model) }

// expectedQuirks spares a well-known server the refusals that would teach us the same.
func (r *route) expectedQuirks() llm.Quirks {
	gemini := hostOf(r.base.BaseURL) == "generativelanguage.googleapis.com"
	plain := r.model.Provider == OpenAI && r.catalogue.ID != "" && !strings.Contains(r.catalogue.traits, "reasons")
	return llm.Quirks{
		DemandsReasoning: r.model.Provider == DeepSeek,
		NoImages:         r.model.Provider == DeepSeek && !strings.Contains(r.model.Model, "flash"),
		PlainSchemas:     gemini || r.model.Provider == Ollama, DemandsSignature: gemini,
		AdaptiveThinking: r.model.Provider == Anthropic &&
			(r.catalogue.ID == "" || strings.Contains(r.catalogue.traits, "adaptive")),
		NoReasoningSummary: plain, NoSealedReasoning: plain,
	}
}

// awaitFacts asks the server about the model, once and in the background, and gives it a moment to answer. Anthropic and local
// servers are worth a real wait, because their answer shapes the request: its limits, or how tools are offered.
func (r *route) awaitFacts(ctx context.Context) {
	r.askOnce.Do(func() {
		r.askedAt = time.Now()
		needed := r.model.Provider == Custom || r.model.Provider == Ollama || r.model.Provider == Anthropic && r.catalogue.ID == ""
		if !needed || r.model.ContextWindow > 0 && r.model.Provider == Ollama {
			close(r.asked)
			return
		}
		go func() {
			defer close(r.asked)
			r.learnFacts(context.WithoutCancel(ctx))
		}()
	})
	moment := 10 * time.Millisecond
	if r.model.Provider == Ollama {
		moment = 3 * time.Second
	} else if r.nearby || r.model.Provider == Anthropic {
		moment = time.Second
	}
	select {
	case <-r.asked:
	case <-ctx.Done():
	case <-time.After(time.Until(r.askedAt.Add(moment))):
	}
}

func (r *route) learnFacts(ctx context.Context) {
	facts := r.describe(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.server = facts
}

// askAgain asks a local server that was not up the first time, since a model takes a while to load.
func (r *route) askAgain(ctx context.Context) {
	r.mu.Lock()
	again := r.server.notUp && r.nearby && !r.answered
	r.mu.Unlock()
	if again {
		r.learnFacts(ctx)
	}
}

func (r *route) window() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lockedWindow()
}

func (r *route) lockedWindow() int {
	window := cmp.Or(r.model.ContextWindow, r.learnt.Window, r.server.Window, r.catalogue.Window, DefaultWindow)
	return min(window, cmp.Or(r.learnt.Window, window))
}

func (r *route) price() *config.Price {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.model.Price, r.server.Price, r.catalogue.Price)
}

// prepare returns the wire, and the request as this model takes it.
func (r *route) prepare(request llm.Request) (llm.Wire, llm.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	target := r.base
	target.Window, target.Quirks = r.lockedWindow(), r.learnt.Quirks
	target.Quirks.NoImages = target.Quirks.NoImages || r.model.NoImages
	target.Quirks.NoTools = target.Quirks.NoTools || r.model.TextTools || r.server.dropsTools
	if target.Quirks.NoTemperature {
		target.Temperature = nil
	}
	if target.Quirks.NoEffort {
		target.Effort = ""
	}
	if r.wire == nil || target.Quirks != r.target.Quirks || target.Window != r.target.Window {
		r.wire, r.target, r.schemas = newWire(r.model.Provider, target), target, map[string]json.RawMessage{}
	}

	if !r.server.tellsProgress {
		request.Reading = nil
	}
	request.MaxOutput = r.outputLimit(request.MaxOutput)
	request.Tools = r.adaptTools(request.Tools)
	request.Messages = llm.Tidy(request.Messages, target)
	for i := 0; len(r.refused) > 0 && i < len(request.Messages); i++ {
		r.leaveOutRefused(&request.Messages[i])
	}
	if target.Quirks.NoTools {
		request = markup.AsText(request)
	}
	if target.Quirks.NoSystemRole && request.System != "" {
		request.Messages[0].Text, request.System = request.System+"\n\n"+request.Messages[0].Text, ""
	}
	return r.wire, request
}

// leaveOutRefused changes a message that Tidy has copied.
func (r *route) leaveOutRefused(message *llm.Message) {
	if message.Opaque != nil && r.refused[string(message.Opaque.Data)] {
		message.Opaque = nil
	}
	before := len(message.Images)
	message.Images = slices.DeleteFunc(message.Images, func(image llm.Image) bool { return r.refused[image.Data] })
	if len(message.Images) < before {
		message.Text = strings.TrimLeft(message.Text+"\n"+refusedImageNote, "\n")
	}
}

func newWire(provider string, target llm.Target) llm.Wire {
	switch provider {
	case OpenAI:
		return responses.New(target)
	case Anthropic:
		return anthropic.New(target)
	case Ollama:
		return ollama.New(target)
	}
	return completions.New(target)
}

// outputLimit leaves the limit to the server, except where the format demands one or the default is too small to write a file.
// A limit that is asked for is that of the answer, so thinking gets its room on top.
func (r *route) outputLimit(asked int) int {
	known := r.catalogue.output
	if r.model.Provider == Anthropic {
		known = cmp.Or(r.server.output, known)
	}
	usual := min(cmp.Or(known, anthropic.DefaultOutput), maxDefaultOutput, max(r.lockedWindow()/8, 1024))
	limit := cmp.Or(asked, r.model.MaxOutput)
	switch {
	case asked > 0 && r.mayThink():
		limit = max(asked, min(asked+usual, cmp.Or(r.model.MaxOutput, known, asked+usual)))
	case limit == 0 && (r.model.Provider == Anthropic || r.model.Provider == DeepSeek && known > 0):
		limit = usual
	}
	if r.affordable > 0 {
		limit = min(cmp.Or(limit, r.affordable), r.affordable)
	}
	if most := r.learnt.Quirks.OutputLimit; most != 0 {
		return max(min(limit, most), 0)
	}
	return limit
}

func (r *route) mayThink() bool {
	if effort := r.model.Effort; effort != "" {
		return effort != "none" || r.learnt.Quirks.AlwaysThinks
	}
	return r.learnt.Quirks.AdaptiveThinking || strings.Contains(r.catalogue.traits, "reasons")
}

func (r *route) adaptTools(tools []llm.ToolSpec) []llm.ToolSpec {
	adapted := make([]llm.ToolSpec, 0, len(tools))
	for _, tool := range tools {
		if r.refused[tool.Name] {
			continue
		}
		schema, known := r.schemas[string(tool.Schema)]
		if !known {
			schema = llm.AdaptSchema(tool.Schema, r.target.Quirks.PlainSchemas)
			r.schemas[string(tool.Schema)] = schema
		}
		adapted = append(adapted, llm.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: schema})
	}
	return adapted
}

// readsText reports whether the model's text may hold reasoning and calls.
func (r *route) readsText() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.model.Provider != OpenAI && r.model.Provider != Anthropic || r.target.Quirks.NoTools
}

func (r *route) patience(hasFallback bool) llm.Patience {
	switch limit := time.Duration(r.model.SilenceSeconds) * time.Second; {
	case limit > 0:
		return llm.Patience{Headers: limit, FirstToken: limit, Silence: limit}
	case r.nearby:
		return llm.Patience{Headers: 30 * time.Minute, FirstToken: 30 * time.Minute, Silence: 10 * time.Minute}
	case hasFallback:
		return llm.Patience{Headers: 25 * time.Second, FirstToken: 5 * time.Minute, Silence: 3 * time.Minute}
	}
	return llm.Patience{Headers: 3 * time.Minute, FirstToken: 5 * time.Minute, Silence: 3 * time.Minute}
}
