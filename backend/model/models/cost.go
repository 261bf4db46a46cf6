package models

import (
	"strings"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// Past longInput tokens, OpenAI's reasoning models with a window of longWindow charge more for the whole request.
const (
	longInput  = 272_000
	longWindow = 1_000_000
)

// cost returns what a reply took in US dollars, or nil if that is unknown.
func (r *route) cost(reply llm.Reply) *float64 {
	if reply.Billed != nil && r.model.Price == nil && isAt(r.model, openRouter) {
		return reply.Billed
	}
	price := r.price()
	listed := price != nil && price == r.catalogue.Price
	if listed && r.catalogue.preset == OpenAI && r.catalogue.Window >= longWindow && reply.Usage.Input > longInput &&
		strings.Contains(r.catalogue.traits, "reasons") {
		price = &config.Price{
			Input: 2 * price.Input, Cached: 2 * price.Cached, CacheWrite: 2 * price.CacheWrite, Output: 1.5 * price.Output,
		}
	}
	return cost(price, reply.Usage)
}

func cost(price *config.Price, usage llm.Usage) *float64 {
	if price == nil || usage == (llm.Usage{}) {
		return nil
	}
	or := func(rate float64) float64 {
		if rate == 0 {
			return price.Input
		}
		return rate
	}
	fresh := max(usage.Input-usage.Cached-usage.CacheWritten, 0)
	dollars := (float64(fresh)*price.Input + float64(usage.Cached)*or(price.Cached) +
		float64(usage.CacheWritten)*or(price.CacheWrite) + float64(usage.Output)*price.Output) / 1e6
	return &dollars
}
