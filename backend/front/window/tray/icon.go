//go:build linux || windows

package tray

import (
	"runtime"
	"sync"

	"fyne.io/systray"
)

// Icon is the tray icon. A program has at most one; the zero value is not yet shown.
type Icon struct {
	mu                        sync.Mutex
	started                   bool
	menu                      Menu
	waiting, show, hide, quit *systray.MenuItem
}

// Show puts the icon in the tray, if there is one, or changes the words of an icon that is there.
func (i *Icon) Show(png []byte, menu Menu, actions Actions) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.menu = menu
	i.relabel()
	if i.started || !hasHost() {
		return
	}
	i.started = true
	go func() {
		runtime.LockOSThread() // Windows sends an icon's messages to the thread that made it
		systray.Run(func() { i.build(png, actions) }, nil)
	}()
}

// Visible reports whether the person can reach the icon now, so that hiding the window would not lose it.
func (i *Icon) Visible() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.started && hasHost()
}

// Remove takes the icon away.
func (i *Icon) Remove() {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.quit != nil {
		systray.Quit()
	}
}

func (i *Icon) build(png []byte, actions Actions) {
	i.mu.Lock()
	systray.SetIcon(iconFile(png))
	systray.SetTitle("Loop Agent")
	systray.SetOnTapped(actions.Show)
	i.waiting = systray.AddMenuItem("", "")
	i.show, i.hide = systray.AddMenuItem(i.menu.Show, ""), systray.AddMenuItem(i.menu.Hide, "")
	systray.AddSeparator()
	i.quit = systray.AddMenuItem(i.menu.Quit, "")
	i.relabel()
	i.mu.Unlock()
	for item, action := range map[*systray.MenuItem]func(){
		i.waiting: actions.Waiting, i.show: actions.Show, i.hide: actions.Hide, i.quit: actions.Quit,
	} {
		go func() {
			for range item.ClickedCh {
				action()
			}
		}()
	}
}

func (i *Icon) relabel() {
	if i.quit == nil {
		return
	}
	i.show.SetTitle(i.menu.Show)
	i.hide.SetTitle(i.menu.Hide)
	i.quit.SetTitle(i.menu.Quit)
	i.waiting.SetTitle(i.menu.Waiting)
	if i.menu.Waiting == "" {
		i.waiting.Hide()
		systray.SetTooltip("Loop Agent")
	} else {
		i.waiting.Show()
		systray.SetTooltip("Loop Agent: " + i.menu.Waiting)
	}
}
