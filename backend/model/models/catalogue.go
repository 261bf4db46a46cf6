package models

import (
	_ "embed"
	"strconv"
	"strings"

	"loopagent/backend/system/config"
)

//go:generate go run ./gencatalogue
//go:embed catalogue.tsv
var catalogue string

// CatalogueDate is the day on which the catalogue was generated, as 2006-01-02.
func CatalogueDate() string {
	first, _, _ := strings.Cut(catalogue, "\n")
	return strings.TrimSpace(strings.TrimPrefix(first, "# Date:"))
}

// Facts are what a server or the catalogue says about a model. Zero is unknown.
type Facts struct {
	ID     string        `json:"id"`
	Window int           `json:"window,omitempty"`
	Price  *config.Price `json:"price,omitempty"`

	preset, traits string
	output         int
	// dropsTools is set if the server would take the tools, or the calls made so far, and never show them to the model.
	dropsTools bool
	// tellsProgress is set if the server can say how much of a request it has read.
	tellsProgress bool
	// notUp is set if the server was down or still loading when it was asked.
	notUp bool
}

func catalogued(keep func(id, preset string) bool) (found []Facts) {
	for line := range strings.Lines(catalogue) {
		id, rest, _ := strings.Cut(line, "\t")
		if preset, _, ok := strings.Cut(rest, "\t"); ok && keep(id, preset) {
			found = append(found, parseFacts(strings.Split(strings.TrimSpace(line), "\t")))
		}
	}
	return found
}

func parseFacts(fields []string) Facts {
	number := func(i int) float64 {
		value, _ := strconv.ParseFloat(fields[i], 64)
		return value
	}
	facts := Facts{ID: fields[0], preset: fields[1], Window: int(number(2)), output: int(number(3)), traits: fields[8]}
	if number(4) > 0 {
		facts.Price = &config.Price{Input: number(4), Output: number(5), CacheWrite: number(7)}
		if number(6) > 0 {
			facts.Price.Cached = new(number(6))
		}
	}
	return facts
}

// lookUp finds a model in the catalogue, with or without the date of its snapshot, and prefers the entry of its own service.
func lookUp(model config.Model) Facts {
	preset := presetOf(model)
	if preset.Local {
		return Facts{} // an open model on this computer shares only its name with the hosted one
	}
	wanted := undated(model.Model)
	var best Facts
	for _, facts := range catalogued(func(id, _ string) bool { return undated(id) == wanted }) {
		if best.ID == "" || facts.preset == preset.ID {
			best = facts
		}
	}
	return best
}

func undated(id string) string {
	if at := strings.LastIndex(id, "-20"); at > 0 && len(id)-at >= len("-20250101") && strings.Trim(id[at:], "-0123456789") == "" {
		return id[:at]
	}
	return id
}
