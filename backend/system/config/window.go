package config

// Window holds the preferences of the window.
type Window struct {
	// Language is empty to follow the system.
	Language string `json:"language" validate:"omitempty,oneof=en zh-CN"`
	Theme    string `json:"theme" validate:"oneof=dark light system"`
	// Zoom scales the whole window, in percent.
	Zoom     int  `json:"zoom" validate:"min=50,max=250"`
	FontSize int  `json:"fontSize" validate:"min=8,max=32"`
	WordWrap bool `json:"wordWrap"`
	Minimap  bool `json:"minimap"`
	// TerminalShell is a program's name or path. Empty picks the user's own shell.
	TerminalShell string `json:"terminalShell"`
	// CloseToTray makes closing hide the window, where the desktop has a tray.
	CloseToTray   bool          `json:"closeToTray"`
	Notifications Notifications `json:"notifications"`
	// Shortcuts holds the keys that the person changed, by command. An empty one is no key.
	Shortcuts map[string]string `json:"shortcuts,omitempty"`
}

// Notifications says which events reach the desktop.
type Notifications struct {
	DoNotDisturb bool `json:"doNotDisturb"`
	Finished     bool `json:"finished"`
	Failed       bool `json:"failed"`
	Timeout      bool `json:"timeout"`
	Warning      bool `json:"warning"`
	Approval     bool `json:"approval"`
}

func defaultWindow() Window {
	return Window{
		Theme:         "dark",
		Zoom:          100,
		FontSize:      13,
		Notifications: Notifications{Finished: true, Failed: true, Timeout: true, Warning: true, Approval: true},
	}
}
