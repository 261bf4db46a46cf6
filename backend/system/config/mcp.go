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
	ClientID string `json:"clientId,omitempty"`
	// ClientMetadataURL is a document that describes the client, and is its ID wherever such documents are taken.
	ClientMetadataURL string `json:"clientMetadataUrl,omitempty"`
	// Grant is client_credentials for a client that signs in as itself. Empty signs the person in, in the browser.
	Grant string `json:"grant,omitempty" validate:"omitempty,oneof=client_credentials"`
	// Scope replaces the scopes that the server lists. Spaces part them.
	Scope string `json:"scope,omitempty"`
	// Sandbox confines a server with a Command.
	Sandbox bool `json:"sandbox,omitempty"`
	// Roots says whether the server is told of the checkout. If nil, it is, unless its arguments name a folder.
	Roots          *bool      `json:"roots,omitempty"`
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
	Sandbox bool       `json:"sandbox,omitempty"`
	Choices MCPChoices `json:"choices,omitzero"`
}
