package config

// Window holds the preferences of the window.
type Window struct{}

func defaultWindow() Window { return Window{} }
