package models

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
)

// Draft is a model as a form holds it: its settings, and what is to change among its secrets.
type Draft struct {
	Model config.Model `json:"model"`
	// Replaces names the saved model that this edits. It is empty for a new one.
	Replaces string `json:"replaces,omitempty"`
	// Key and Headers are kept as they are when nil, and removed when empty. Headers has one "Name: value" a line.
	Key     *string `json:"key,omitempty"`
	Headers *string `json:"headers,omitempty"`
}

func keyName(model string) string     { return "model/key/" + model }
func headersName(model string) string { return "model/headers/" + model }

// Saved returns the saved models and which is current.
func (s *Service) Saved() config.Models {
	saved := s.cfg.Get().Models
	if position(saved, saved.Current) < 0 {
		saved.Current = ""
		if len(saved.Saved) > 0 {
			saved.Current = saved.Saved[0].Name
		}
	}
	return saved
}

func position(saved config.Models, name string) int {
	return slices.IndexFunc(saved.Saved, func(m config.Model) bool { return m.Name == name })
}

func unknownModel(saved config.Models, name string) error {
	var names []string
	for _, model := range saved.Saved {
		names = append(names, model.Name)
	}
	if names == nil {
		return phrase.Errorf("model.noneSaved", "no saved model is named %q (saved: none)", name)
	}
	return phrase.Errorf("model.unknown", "no saved model is named %q (saved: %s)", name, strings.Join(names, ", "))
}

// Save adds a model or replaces one. The first becomes current.
func (s *Service) Save(draft Draft) error {
	model := trimmed(draft.Model)
	if err := check(model); err != nil {
		return err
	}
	return s.cfg.Update(func(c *config.Config) error {
		at := position(c.Models, draft.Replaces)
		if at < 0 && draft.Replaces != "" {
			return unknownModel(c.Models, draft.Replaces)
		}
		if other := position(c.Models, model.Name); other >= 0 && other != at {
			return phrase.Errorf("model.nameTaken",
				"a model named %q is saved already; choose another name, or replace or remove that one", model.Name)
		}
		if err := s.saveSecrets(&model, draft, c.Models); err != nil {
			return err
		}
		if at < 0 {
			c.Models.Saved = append(c.Models.Saved, model)
		} else {
			c.Models.Saved[at] = model
		}
		if position(c.Models, c.Models.Current) < 0 && (at >= 0 || len(c.Models.Saved) == 1) {
			c.Models.Current = model.Name
		}
		if at >= 0 && draft.Replaces != model.Name {
			s.storeTally()
			s.db.Exec("UPDATE model_calls SET model = ? WHERE model = ?", model.Name, draft.Replaces)
			_ = s.deleteSecrets(draft.Replaces) // they are saved under the new name; a leftover does no harm
		}
		s.forget(model)
		return nil
	})
}

func (s *Service) saveSecrets(model *config.Model, draft Draft, saved config.Models) error {
	key, headers, err := s.draftSecrets(draft, saved)
	if err != nil {
		return err
	}
	put := func(name, value string, has bool) error {
		if has {
			return s.secrets.Set(name, value)
		}
		return s.secrets.Delete(name)
	}
	encoded, err := json.Marshal(headers)
	model.HasKey, model.HasHeaders = key != "", len(headers) > 0
	return errors.Join(err, put(keyName(model.Name), key, model.HasKey),
		put(headersName(model.Name), string(encoded), model.HasHeaders))
}

// draftSecrets returns the key and headers that a draft stands for: the ones typed, else the ones saved.
func (s *Service) draftSecrets(draft Draft, saved config.Models) (key string, headers map[string]string, err error) {
	var old config.Model
	if at := position(saved, draft.Replaces); at >= 0 {
		old = saved.Saved[at]
	}
	old.HasKey, old.HasHeaders = old.HasKey && draft.Key == nil, old.HasHeaders && draft.Headers == nil
	if (old.HasKey || old.HasHeaders) && hostOf(address(old)) != hostOf(address(draft.Model)) {
		return "", nil, phrase.Errorf("model.otherAddress",
			"the saved key and headers belong to %s; enter them again for the new address, or remove them",
			hostOf(address(old)))
	}
	if key, headers, err = s.savedSecrets(old); err != nil {
		return "", nil, err
	}
	if draft.Key != nil {
		if key, err = cleanKey(*draft.Key); err != nil {
			return "", nil, err
		}
	}
	if draft.Headers != nil {
		headers, err = ParseHeaders(*draft.Headers)
	}
	return key, headers, err
}

func (s *Service) savedSecrets(model config.Model) (key string, headers map[string]string, err error) {
	if model.HasKey {
		if key, err = s.secrets.Get(keyName(model.Name)); err != nil {
			return "", nil, phrase.Errorf("model.keyUnreadable",
				"the key of model %q cannot be read (%w); enter it again", model.Name, err)
		}
	}
	if model.HasHeaders {
		encoded, err := s.secrets.Get(headersName(model.Name))
		if err == nil {
			err = json.Unmarshal([]byte(encoded), &headers)
		}
		if err != nil {
			return "", nil, phrase.Errorf("model.headersUnreadable",
				"the headers of model %q cannot be read (%w); enter them again", model.Name, err)
		}
	}
	return key, headers, nil
}

func (s *Service) deleteSecrets(name string) error {
	return errors.Join(s.secrets.Delete(keyName(name)), s.secrets.Delete(headersName(name)))
}

// Remove deletes a saved model with its key. Its usage stays on record.
func (s *Service) Remove(name string) error {
	err := s.change(name, func(saved *config.Models, at int) {
		saved.Saved = slices.Delete(saved.Saved, at, at+1)
		if saved.Current == name {
			saved.Current = ""
		}
	})
	if err != nil {
		return err
	}
	return s.deleteSecrets(name)
}

// Use makes a saved model the current one.
func (s *Service) Use(name string) error {
	return s.change(name, func(saved *config.Models, _ int) { saved.Current = name })
}

// Move puts a model at another place in the list. The priorities in use are dealt out again in the new order.
func (s *Service) Move(name string, to int) error {
	return s.change(name, func(saved *config.Models, at int) {
		model := saved.Saved[at]
		rest := slices.Delete(saved.Saved, at, at+1)
		saved.Saved = slices.Insert(rest, max(0, min(to, len(rest))), model)
		ranked := byPriority(saved.Saved)
		for i := range saved.Saved {
			if model.Priority != nil && saved.Saved[i].Priority != nil {
				saved.Saved[i].Priority, ranked = ranked[0].Priority, ranked[1:]
			}
		}
	})
}

func byPriority(all []config.Model) []config.Model {
	ranked := slices.DeleteFunc(slices.Clone(all), func(m config.Model) bool { return m.Priority == nil })
	slices.SortStableFunc(ranked, func(a, b config.Model) int { return *a.Priority - *b.Priority })
	return ranked
}

func (s *Service) change(name string, change func(saved *config.Models, at int)) error {
	return s.cfg.Update(func(c *config.Config) error {
		at := position(c.Models, name)
		if at < 0 {
			return unknownModel(c.Models, name)
		}
		change(&c.Models, at)
		return nil
	})
}

func trimmed(model config.Model) config.Model {
	model.Name, model.Model, model.BaseURL = strings.TrimSpace(model.Name), strings.TrimSpace(model.Model),
		strings.TrimSpace(model.BaseURL)
	model.Provider = strings.ToLower(strings.TrimSpace(model.Provider))
	return model
}

func check(model config.Model) error {
	if err := config.Validate(model); err != nil {
		return phrase.Errorf("model.badSettings", "the model's settings are wrong: %w", err)
	}
	return checkUsable(model)
}

// checkUsable is the part of check that a run needs. It spares the launch the cost of building a validator.
func checkUsable(model config.Model) error {
	base, err := url.Parse(address(model))
	switch {
	case presetOf(model).ID == "":
		return phrase.Errorf("model.badProvider",
			"%q is not a model provider; use openai, anthropic, deepseek, ollama or custom", model.Provider)
	case model.Model == "":
		return phrase.Errorf("model.noName", "the model has no name; give the one its server knows it by, with --model")
	case strings.ContainsFunc(model.Name+model.Model, unicode.IsControl):
		return phrase.Errorf("model.controlInName", "a model's name cannot hold control characters")
	case address(model) == "":
		return phrase.Errorf("model.noAddress",
			"a custom model needs its server's address: --base-url, such as http://127.0.0.1:8080/v1")
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return phrase.Errorf("model.badAddress",
			"the model's base URL %q must be an address that starts with http:// or https://", model.BaseURL)
	case base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return phrase.Errorf("model.secretInAddress",
			"the model's base URL cannot hold a password or a query; give the key, or an extra header, instead")
	case model.ContextWindow < 0:
		return phrase.Errorf("model.badWindow", "the model's context window must be a positive number of tokens")
	}
	return nil
}

// cleanKey forgives what comes along when a key is pasted or read from a file.
func cleanKey(key string) (string, error) {
	key = strings.TrimPrefix(strings.Trim(key, " \t\r\n\"'\ufeff\u200b"), "Bearer ")
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", phrase.Errorf("model.badKey",
			"the model's key holds a line break or a character that no key has; copy it again")
	}
	return key, nil
}

// ParseHeaders reads one "Name: value" a line.
func ParseHeaders(text string) (map[string]string, error) {
	headers := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, phrase.Errorf("model.badHeader", `header %d must have the form "Name: value"`, i+1)
		}
		headers[name] = value
	}
	return headers, nil
}
