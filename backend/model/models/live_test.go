//go:build live

package models

import (
	"cmp"
	"os"
	"testing"
	"time"

	"loopagent/backend/system/config"
)

func TestLiveProvidersHoldAConversation(t *testing.T) {
	for _, preset := range Presets() {
		model := config.Model{
			Name: preset.ID, Preset: preset.ID, Provider: preset.Provider, BaseURL: preset.BaseURL, Model: preset.Model,
		}
		needed, key := preset.KeyVariable, os.Getenv(preset.KeyVariable)
		if preset.ID == Custom {
			needed, key = "LOOPAGENT_LIVE_URL", os.Getenv(KeyVariable)
			model.BaseURL, model.Model = os.Getenv(needed), cmp.Or(os.Getenv("LOOPAGENT_LIVE_MODEL"), "default")
		}
		if needed == "" {
			continue
		}
		t.Run(preset.ID, func(t *testing.T) {
			if os.Getenv(needed) == "" {
				t.Skipf("skipped %s: %s is not set", preset.Label, needed)
			}
			s := newService(t)
			s.Backoff = time.Second
			t.Setenv(KeyVariable, key)
			converse(t, chatWith(t, s, nil, model))
		})
	}
}
