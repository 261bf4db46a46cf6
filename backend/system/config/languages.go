package config

// LanguageServer is a server that the person names, or a change to a built-in one: go, python, typescript, rust or c.
type LanguageServer struct {
	// Name is also the language's ID in the protocol.
	Name       string   `json:"name" validate:"required,max=100"`
	Command    []string `json:"command,omitempty" validate:"dive,required"`
	Extensions []string `json:"extensions,omitempty"`
	// Options go to the server when it starts, and whenever it asks for its settings.
	Options map[string]any `json:"options,omitempty"`
	Off     bool           `json:"off,omitempty"`
}
