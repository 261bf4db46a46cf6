package models

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
)

// Choice says which model a run wants. All empty is the current saved model; Name is another saved one; the rest are the
// flags of `run`.
type Choice struct {
	Name          string `json:"name,omitempty"`
	Provider      string `json:"provider,omitempty"`
	BaseURL       string `json:"baseUrl,omitempty"`
	Model         string `json:"model,omitempty"`
	ContextWindow int    `json:"contextWindow,omitempty"`
	// Alone forbids failover.
	Alone bool `json:"alone,omitempty"`
}

// Selection is the model that a run talks to, and those that it may fail over to.
type Selection struct {
	service *Service
	first   config.Model
	alone   bool

	mu     sync.Mutex
	active *route
}

// Select resolves a choice without touching the network. Its errors are the person's to mend.
func (s *Service) Select(choice Choice) (*Selection, error) {
	model, err := s.resolve(choice)
	if err != nil {
		return nil, err
	}
	model.ContextWindow = cmp.Or(choice.ContextWindow, model.ContextWindow)
	if err := checkUsable(model); err != nil {
		return nil, err
	}
	first, err := s.open(model, true)
	if err != nil {
		return nil, err
	}
	return &Selection{service: s, first: model, alone: choice.Alone, active: first}, nil
}

func (s *Service) resolve(choice Choice) (config.Model, error) {
	if choice.Name == "" && (choice.Provider != "" || choice.BaseURL != "") {
		return trimmed(config.Model{Provider: cmp.Or(choice.Provider, Custom), BaseURL: choice.BaseURL, Model: choice.Model}), nil
	}
	if err := s.cfg.Damage(); err != nil {
		return config.Model{}, errors.Join(phrase.Errorf("model.unreadable", "the saved models cannot be read"), err)
	}
	saved := s.Saved()
	// With no server named, --model picks a saved model, by its name or its server's name for it.
	name := cmp.Or(choice.Name, choice.Model, saved.Current)
	at := position(saved, name)
	if at < 0 && choice.Name == "" {
		at = slices.IndexFunc(saved.Saved, func(m config.Model) bool { return m.Model == name })
	}
	switch {
	case at >= 0:
		return saved.Saved[at], nil
	case name == "":
		return config.Model{}, phrase.Errorf("model.notSetUp",
			"no model is set up: add one in Settings or with `loopagent models add`, or pass --provider and --model")
	case choice.Name == "":
		return config.Model{}, errors.Join(unknownModel(saved, name), phrase.Errorf("model.needsProvider",
			"to use a model that is not saved, pass --provider too"))
	}
	return config.Model{}, unknownModel(saved, name)
}

func (s *Selection) route() *route {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.active
}

// Name returns the name of the model in use, which a failover changes.
func (s *Selection) Name() string { return s.route().name() }

// Window returns the context window of the model in use, in tokens. Ask at every step: it changes as more is learnt.
func (s *Selection) Window(ctx context.Context) int {
	r := s.route()
	r.awaitFacts(ctx)
	return r.window()
}

// SureWindow is Window once the server has had all its time to name one. Ask before giving up anything to fit.
func (s *Selection) SureWindow(ctx context.Context) int {
	r := s.route()
	r.awaitFacts(ctx)
	if r.model.ContextWindow == 0 {
		select {
		case <-r.asked:
		case <-ctx.Done():
		}
	}
	return r.window()
}

// Priced reports whether the price of the model in use is known, or will be named with each reply.
func (s *Selection) Priced() bool {
	r := s.route()
	return r.price() != nil || isAt(r.model, openRouter)
}

// fallbacks returns the models that the person gave a priority, lowest first, less those tried already.
func (s *Selection) fallbacks(tried []string) []config.Model {
	if s.alone {
		return nil
	}
	return slices.DeleteFunc(byPriority(s.service.Saved().Saved),
		func(m config.Model) bool { return slices.Contains(tried, m.Name) })
}
