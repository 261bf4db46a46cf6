// Package config holds the person's settings: config.json in the data folder, and a workspace's own settings file.
package config

import (
	"os"
	"path/filepath"

	"loopagent/backend/base/phrase"
)

// Version is the format of config.json that this build reads and writes.
const Version = 1

// Config is the whole of config.json. It holds no keys or tokens; package secret keeps those.
type Config struct {
	Version  int      `json:"version"`
	Models   Models   `json:"models"`
	Agent    Agent    `json:"agent"`
	Security Security `json:"security"`
	MCP      MCP      `json:"mcp"`
	Skills   Skills   `json:"skills"`
	Window   Window   `json:"window"`
	// Languages come before the built-in servers.
	Languages []LanguageServer `json:"languages,omitempty" validate:"unique=Name,dive"`
	// Workspaces is what is remembered of each folder, by its resolved path.
	Workspaces map[string]Remembered `json:"workspaces,omitempty"`
}

// Default returns the settings of a new installation. A field that the file leaves out keeps this value.
func Default() Config {
	return Config{Version: Version, Agent: defaultAgent(), Security: defaultSecurity(), Window: defaultWindow()}
}

// Home returns the folder of all stored data.
func Home() (string, error) {
	if dir := os.Getenv("LOOPAGENT_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	base, err := os.UserConfigDir()
	if err != nil {
		return "", phrase.Errorf("config.noHome", "no folder for stored data (%w); set LOOPAGENT_HOME", err)
	}
	return filepath.Join(base, "loopagent"), nil
}
