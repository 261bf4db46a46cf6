package models

import (
	"math"
	"testing"
	"time"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

func TestTheCatalogueHasADate(t *testing.T) {
	if _, err := time.Parse(time.DateOnly, CatalogueDate()); err != nil {
		t.Fatal(err)
	}
}

func TestEveryCataloguedModelHasAWindowAndNoCachedTokenCostsMoreThanAFreshOne(t *testing.T) {
	for _, facts := range catalogued(func(_, _ string) bool { return true }) {
		if facts.Window == 0 || facts.Price != nil && cachedRate(facts.Price) > facts.Price.Input {
			t.Errorf("%s at %s: window %d, price %+v", facts.ID, facts.preset, facts.Window, facts.Price)
		}
	}
}

func TestLongInputCostsDoubleOnlyWhereTheCatalogueSaysSo(t *testing.T) {
	for name, want := range map[string]float64{"gpt-6.1-sol": 2, "gpt-5.5": 2, "gpt-4.1": 1} {
		model := config.Model{Provider: OpenAI, Model: name}
		r := &route{model: model, catalogue: lookUp(model)}
		rate := func(tokens int) float64 { return *r.cost(llm.Reply{Usage: llm.Usage{Input: tokens}}) / float64(tokens) }
		if got := rate(400_000) / rate(100_000); math.Abs(got-want) > 0.01 {
			t.Errorf("%s: a long token costs %.2f of a short one, want %g", name, got, want)
		}
	}
}
