package config

// Skills holds the person's choices about skills.
type Skills struct {
	// Disabled names the skills that are switched off, in every workspace.
	Disabled []string `json:"disabled,omitempty"`
}
