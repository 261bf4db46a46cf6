package models

import (
	"cmp"
	"strings"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// Past longInput tokens, OpenAI's models with the trait "long" charge more for the whole request.
const longInput = 272_000

// cost returns what a reply took in US dollars, or nil if that is unknown.
func (r *route) cost(reply llm.Reply) *float64 {
	if reply.Billed != nil && r.model.Price == nil && isAt(r.model, openRouter) {
		return reply.Billed
	}
	price := r.price()
	listed := price != nil && price == r.catalogue.Price
	if listed && r.catalogue.preset == OpenAI && reply.Usage.Input > longInput &&
		strings.Contains(r.catalogue.traits, "long") {
		price = &config.Price{
			Input: 2 * price.Input, Cached: new(2 * cachedRate(price)), CacheWrite: 2 * price.CacheWrite,
			Output: 1.5 * price.Output,
		}
	}
	return cost(price, reply.Usage)
}

func cost(price *config.Price, usage llm.Usage) *float64 {
	if price == nil || usage == (llm.Usage{}) {
		return nil
	}
	fresh := max(usage.Input-usage.Cached-usage.CacheWritten, 0)
	dollars := (float64(fresh)*price.Input + float64(usage.Cached)*cachedRate(price) +
		float64(usage.CacheWritten)*cmp.Or(price.CacheWrite, price.Input) + float64(usage.Output)*price.Output) / 1e6
	return &dollars
}

func cachedRate(price *config.Price) float64 { return *cmp.Or(price.Cached, &price.Input) }
