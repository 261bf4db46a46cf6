package config

// Skills holds the person's choices about skills.
type Skills struct{}
