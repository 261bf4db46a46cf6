package config

// MCP holds the saved MCP servers.
type MCP struct {
	Servers []MCPServer `json:"servers,omitempty" validate:"max=200,unique=Name,dive"`
	// Approved holds, by workspace and then by name, the servers of a workspace's .mcp.json that the person approved.
	Approved map[string]map[string]MCPApproval `json:"approved,omitempty"`
}

// MCPServer says how to reach a server: by Command or by URL.
type MCPServer struct {
	Name string `json:"name" validate:"required,max=100"`
	// Transport is stdio, http or sse. Empty tries Streamable HTTP and then SSE for a URL.
	Transport string   `json:"transport,omitempty" validate:"omitempty,oneof=stdio http sse"`
	Command   string   `json:"command,omitempty"`
	Args      []string `json:"args,omitempty"`
	Dir       string   `json:"dir,omitempty"`
	URL       string   `json:"url,omitempty"`
	// EnvNames and HeaderNames list what package secret holds for this server.
	EnvNames    []string `json:"envNames,omitempty"`
	HeaderNames []string `json:"headerNames,omitempty"`
	// ClientID is an OAuth client registered beforehand, for a server that does not register clients itself.
	ClientID       string     `json:"clientId,omitempty"`
	TimeoutSeconds int        `json:"timeoutSeconds,omitempty" validate:"min=0,max=86400"`
	Choices        MCPChoices `json:"choices,omitzero"`
}

// MCPChoices are the person's switches for one server.
type MCPChoices struct {
	Off           bool     `json:"off,omitempty"`
	DisabledTools []string `json:"disabledTools,omitempty"`
	// AllowedTools are called without asking.
	AllowedTools []string `json:"allowedTools,omitempty"`
}

// MCPApproval holds for as long as the server's definition has this Digest.
type MCPApproval struct {
	Digest  string     `json:"digest"`
	Choices MCPChoices `json:"choices,omitzero"`
}
