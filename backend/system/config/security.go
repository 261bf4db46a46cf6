package config

// Rules are a person's or a workspace's own additions to the gate. Files are globs; commands are prefixes.
type Rules struct {
	AllowFiles    []string `json:"allowFiles,omitempty"`
	DenyFiles     []string `json:"denyFiles,omitempty"`
	AllowCommands []string `json:"allowCommands,omitempty"`
	AskCommands   []string `json:"askCommands,omitempty"`
	DenyCommands  []string `json:"denyCommands,omitempty"`
}

// Security holds the settings of the gate, the sandbox and the audit log.
type Security struct {
	Rules   Rules `json:"rules"`
	Sandbox bool  `json:"sandbox"`
	// Network lets sandboxed commands reach the network.
	Network bool `json:"network"`
	// AuditDays is how long audit entries are kept; zero keeps them for ever.
	AuditDays int `json:"auditDays" validate:"min=0,max=36500"`
}

func defaultSecurity() Security {
	return Security{Sandbox: true, Network: true, AuditDays: 90}
}
