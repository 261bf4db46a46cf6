package config

// MCP holds the saved MCP servers.
type MCP struct{}
