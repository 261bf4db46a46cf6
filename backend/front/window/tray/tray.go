// Package tray shows the program's icon in the system tray.
package tray

// Menu is the words of the tray's menu, in the person's language.
type Menu struct {
	Show string `json:"show"`
	Hide string `json:"hide"`
	Quit string `json:"quit"`
	// Waiting says how many runs need the person, and is empty if none does.
	Waiting string `json:"waiting"`
}

// Actions is what the menu's items do.
type Actions struct {
	Show, Hide, Quit, Waiting func()
}
