package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// service pairs a preset with LiteLLM's name for it, and with the model that a new user is offered.
type service struct{ preset, provider, first string }

// services puts makers before resellers, because a model at an unknown server takes its first row.
func services() []service {
	return []service{
		{"openai", "openai", "gpt-5.6-sol"},
		{"anthropic", "anthropic", "claude-sonnet-4-6"},
		{"deepseek", "deepseek", "deepseek-v4-pro"},
		{"gemini", "gemini", "gemini-3.1-pro-preview-customtools"},
		{"kimi", "moonshot", "kimi-k3"},
		{"glm", "zai", "glm-5.2"},
		{"qwen", "dashscope", "qwen3.6-plus"},
	}
}

// rates are in dollars per token.
type rates struct {
	In         float64 `json:"input_cost_per_token"`
	Out        float64 `json:"output_cost_per_token"`
	CacheRead  float64 `json:"cache_read_input_token_cost"`
	CacheWrite float64 `json:"cache_creation_input_token_cost"`
}

type entry struct {
	rates
	Provider string  `json:"litellm_provider"`
	Mode     string  `json:"mode"`
	Window   int     `json:"max_input_tokens"`
	Output   int     `json:"max_output_tokens"`
	Tiers    []rates `json:"tiered_pricing"`
	LongIn   float64 `json:"input_cost_per_token_above_272k_tokens"`
	Tools    bool    `json:"supports_function_calling"`
	Reasons  bool    `json:"supports_reasoning"`
	Adaptive bool    `json:"supports_adaptive_thinking"`
}

// rows returns the catalogue's lines. A model that the table lacks keeps its previous line, for those who still use it.
func rows(table map[string]json.RawMessage, previous string) (string, error) {
	snapshot := regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`)
	var out strings.Builder
	for _, s := range services() {
		lines := s.lines(table)
		if lines[s.first] == "" {
			return "", fmt.Errorf("the table lacks %s: choose another first model for %s", s.first, s.preset)
		}
		for line := range strings.Lines(previous) {
			if id, rest, _ := strings.Cut(line, "\t"); strings.HasPrefix(rest, s.preset+"\t") && lines[id] == "" {
				lines[id] = strings.Replace(line, ",default", "", 1)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(lines)) {
			if plain := snapshot.ReplaceAllString(id, ""); plain == id || lines[plain] == "" {
				out.WriteString(lines[id])
			}
		}
	}
	return out.String(), nil
}

// lines returns the service's models that can call tools, by name.
func (s service) lines(table map[string]json.RawMessage) map[string]string {
	unfit := regexp.MustCompile(`^ft:|audio|search|computer-use|robotics`)
	lines := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		var e entry
		// The table holds entries that are not models, such as a sample with prose in place of numbers.
		if json.Unmarshal(table[key], &e) != nil || e.Provider != s.provider || unfit.MatchString(key) {
			continue
		}
		if e.Tools && e.Window > 0 && (e.Mode == "chat" || e.Mode == "responses") {
			id := strings.TrimPrefix(key, s.provider+"/")
			lines[id] = s.line(id, e)
		}
	}
	return lines
}

func (s service) line(id string, e entry) string {
	price := e.rates
	if len(e.Tiers) > 0 {
		price = e.Tiers[len(e.Tiers)-1] // the dearest, so that a budget is not overrun
	}
	var traits []string
	for trait, has := range map[string]bool{
		"reasons": e.Reasons, "adaptive": e.Adaptive, "long": e.LongIn > 0, "default": id == s.first,
	} {
		if has {
			traits = append(traits, trait)
		}
	}
	slices.Sort(traits)
	slices.Reverse(traits)
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%.6g\t%.6g\t%.6g\t%.6g\t%s\n", id, s.preset, e.Window, e.Output,
		price.In*1e6, price.Out*1e6, price.CacheRead*1e6, price.CacheWrite*1e6, cmp.Or(strings.Join(traits, ","), "-"))
}
