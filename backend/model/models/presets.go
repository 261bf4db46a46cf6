package models

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"loopagent/backend/system/config"
)

// The providers: each is a wire format and its defaults.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
	DeepSeek  = "deepseek"
	Ollama    = "ollama"
	Custom    = "custom"
)

// The presets that are asked in a way of their own.
const (
	openRouter = "openrouter"
	glm        = "glm"
)

// KeyVariable holds the key for whichever model a run starts with.
const KeyVariable = "LOOPAGENT_API_KEY"

// Preset fills in what is known of a service.
type Preset struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	Provider string `json:"provider"`
	BaseURL  string `json:"baseUrl"`
	// KeyVariable is where the service's key usually is. A service without one needs no key.
	KeyVariable string `json:"keyVariable"`
	Local       bool   `json:"local"`
	// Model is a good first choice, if the catalogue has one.
	Model string `json:"model"`
}

func presets() []Preset {
	return []Preset{
		{ID: OpenAI, Label: "OpenAI", Provider: OpenAI, BaseURL: "https://api.openai.com/v1", KeyVariable: "OPENAI_API_KEY"},
		{ID: Anthropic, Label: "Anthropic", Provider: Anthropic, BaseURL: "https://api.anthropic.com", KeyVariable: "ANTHROPIC_API_KEY"},
		{ID: DeepSeek, Label: "DeepSeek", Provider: DeepSeek, BaseURL: "https://api.deepseek.com/v1", KeyVariable: "DEEPSEEK_API_KEY"},
		{ID: openRouter, Label: "OpenRouter", Provider: Custom, BaseURL: "https://openrouter.ai/api/v1", KeyVariable: "OPENROUTER_API_KEY", Model: "openrouter/auto"},
		{ID: "gemini", Label: "Gemini", Provider: Custom, BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyVariable: "GEMINI_API_KEY"},
		{ID: "qwen", Label: "Qwen", Provider: Custom, BaseURL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", KeyVariable: "DASHSCOPE_API_KEY"},
		{ID: "kimi", Label: "Kimi", Provider: Custom, BaseURL: "https://api.moonshot.ai/v1", KeyVariable: "MOONSHOT_API_KEY"},
		{ID: glm, Label: "GLM", Provider: Custom, BaseURL: "https://api.z.ai/api/paas/v4", KeyVariable: "ZAI_API_KEY"},
		{ID: Ollama, Label: "Ollama", Provider: Ollama, BaseURL: "http://127.0.0.1:11434", Local: true},
		{ID: "llamacpp", Label: "llama.cpp", Provider: Custom, BaseURL: "http://127.0.0.1:8080/v1", Local: true},
		{ID: "lmstudio", Label: "LM Studio", Provider: Custom, BaseURL: "http://127.0.0.1:1234/v1", Local: true},
		{ID: "vllm", Label: "vLLM", Provider: Custom, BaseURL: "http://127.0.0.1:8000/v1", Local: true},
		{ID: Custom, Label: "OpenAI-compatible", Provider: Custom},
	}
}

// Presets lists the services that can be set up by name.
func Presets() []Preset {
	all := presets()
	for i, preset := range all {
		for _, facts := range catalogued(func(_, owner string) bool { return owner == preset.ID }) {
			if all[i].Model == "" || strings.Contains(facts.traits, "default") {
				all[i].Model = facts.ID
			}
		}
	}
	return all
}

// presetOf returns the model's preset, else its provider's.
func presetOf(model config.Model) Preset {
	all := presets()
	for _, id := range []string{model.Preset, model.Provider} {
		if i := slices.IndexFunc(all, func(p Preset) bool { return p.ID == id && p.Provider == model.Provider }); i >= 0 {
			return all[i]
		}
	}
	return Preset{}
}

// isAt reports whether a model is at a preset's service, whether it was set up by that name or by its address.
func isAt(model config.Model, preset string) bool {
	return model.Preset == preset || slices.ContainsFunc(presets(), func(p Preset) bool {
		return p.ID == preset && p.Provider == model.Provider && hostOf(p.BaseURL) == hostOf(address(model))
	})
}

// address returns the model's base URL, less the endpoint that people paste along with it.
func address(model config.Model) string {
	base := strings.TrimSpace(model.BaseURL)
	if base == "" {
		return presetOf(model).BaseURL
	}
	endings := []string{"/chat/completions", "/responses"}
	switch model.Provider {
	case Anthropic:
		endings = []string{"/messages", "/v1"}
	case Ollama:
		endings = []string{"/api/chat", "/api", "/v1"}
	}
	base = strings.TrimRight(base, "/")
	for _, ending := range endings {
		base = strings.TrimSuffix(base, ending)
	}
	return base
}

func hostOf(base string) string {
	parsed, err := url.Parse(base)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

// isNearby reports whether an address is on this computer or its network, where a model may read for minutes in silence.
func isNearby(base string) bool {
	host := hostOf(base)
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return !strings.Contains(host, ".") || slices.ContainsFunc([]string{".local", ".lan", ".internal", ".localhost"}, func(ending string) bool {
		return strings.HasSuffix(host, ending)
	})
}
