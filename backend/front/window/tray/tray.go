// Package tray shows the program's icon in the system tray.
package tray

// Menu is the words of the tray's menu, in the person's language.
type Menu struct {
	Show string `json:"show"`
	Hide string `json:"hide"`
	Quit string `json:"quit"`
}

// Actions is what the menu's items do.
type Actions struct {
	Show, Hide, Quit func()
}
