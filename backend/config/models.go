package config

// Models holds the saved models.
type Models struct{}
