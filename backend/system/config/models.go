package config

// Models holds the saved models, in the order that the person gave them.
type Models struct {
	// Current names the model that a run uses unless it is told otherwise.
	Current string  `json:"current,omitempty"`
	Saved   []Model `json:"saved,omitempty" validate:"max=500,unique=Name,dive"`
}

// Model is a model at a server. A zero or absent setting leaves the choice to the server or the catalogue.
type Model struct {
	Name     string `json:"name" validate:"required,max=100"`
	Provider string `json:"provider" validate:"oneof=openai anthropic deepseek ollama custom"`
	// Preset names the service behind a custom provider, such as "openrouter".
	Preset  string `json:"preset,omitempty"`
	BaseURL string `json:"baseUrl,omitempty" validate:"omitempty,http_url"`
	Model   string `json:"model" validate:"required,max=500"`
	// Priority lets a run fail over to this model, lowest first. Without one, it never does.
	Priority *int `json:"priority,omitempty" validate:"omitempty,min=0,max=1000000"`

	Temperature   *float64 `json:"temperature,omitempty" validate:"omitempty,min=0,max=2"`
	MaxOutput     int      `json:"maxOutput,omitempty" validate:"min=0,max=10000000"`
	Effort        string   `json:"effort,omitempty" validate:"omitempty,oneof=none minimal low medium high xhigh max"`
	ContextWindow int      `json:"contextWindow,omitempty" validate:"min=0,max=100000000"`
	// TextTools asks for calls as fenced text, for a model that has no function calling.
	TextTools bool   `json:"textTools,omitempty"`
	NoImages  bool   `json:"noImages,omitempty"`
	Price     *Price `json:"price,omitempty"`
	// SilenceSeconds is how long the server may send nothing before the request is tried again.
	SilenceSeconds int `json:"silenceSeconds,omitempty" validate:"min=0,max=86400"`

	// Serve has us run llama-server for this model, which is then a Hugging Face repository.
	Serve bool `json:"serve,omitempty"`

	// HasKey and HasHeaders say what package secret holds for this model.
	HasKey     bool `json:"hasKey,omitempty"`
	HasHeaders bool `json:"hasHeaders,omitempty"`
}

// Price is in US dollars for a million tokens. Cached and CacheWrite fall back to Input.
type Price struct {
	Input  float64 `json:"input" validate:"min=0"`
	Output float64 `json:"output" validate:"min=0"`
	// Cached is nil if such tokens cost as much as Input. Zero is free.
	Cached     *float64 `json:"cached,omitempty" validate:"omitempty,min=0"`
	CacheWrite float64  `json:"cacheWrite,omitempty" validate:"min=0"`
}
