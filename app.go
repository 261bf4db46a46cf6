package main

import (
	"context"
	"embed"
	"encoding/json"
	"html"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	goruntime "runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	"github.com/wailsapp/wails/v2/pkg/options/windows"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"loopagent/backend/base/phrase"
	"loopagent/backend/front/window/api"
	"loopagent/backend/front/window/desktop"
	"loopagent/backend/front/window/tray"
	"loopagent/backend/front/window/viewstate"
	"loopagent/backend/system/config"
)

//go:embed all:frontend/dist
var assets embed.FS

//go:embed build/appicon.png
var appIcon []byte

// closeTimeout is how long a page that does not answer can keep the window from closing.
const closeTimeout = 3 * time.Second

// startUpTime is how long after a page has loaded the garbage of loading it goes back to the system. An idle Go
// program would keep it for minutes.
const startUpTime = 3 * time.Second

// minimisePoll is how often the window is asked whether it is minimised.
const minimisePoll = 500 * time.Millisecond

// window is the native window. It is the api.Desktop of the session.
type window struct {
	ctx     context.Context
	session *api.Session
	views   *viewstate.Store
	tray    tray.Icon

	quitting      atomic.Bool
	closeTimer    atomic.Pointer[time.Timer]
	notifications func() error
}

// openWindow shows the window on dir, or on the last workspace, and returns when it has closed.
func openWindow(dir string) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	if err := desktop.Prepare(); err != nil {
		return err
	}
	instance := desktop.InstanceID(home)
	if desktop.HandOver(instance) {
		return nil
	}
	desktop.DetachConsole()
	w := &window{views: viewstate.Open(home)}
	w.session = api.NewSession(w)
	w.notifications = sync.OnceValue(w.startNotifications)
	shutdown := sync.OnceFunc(w.shutdown) // a signal makes Wails call it twice
	frame, gate := w.views.Frame(), &desktop.ForkGate{}
	shown := sync.OnceFunc(func() { // GTK has no window to ask before the page loads
		go w.fitScreen(frame)
		go w.hideWhenMinimised()
	})
	app := &options.App{
		Title: "Loop Agent", Width: frame.Width, Height: frame.Height, MinWidth: 860, MinHeight: 560,
		AssetServer: &assetserver.Options{
			Assets: assets, Middleware: assetserver.ChainMiddleware(gate.Middleware, desktop.BlankWindow),
		},
		Bind:           api.Bindings(w.session),
		ErrorFormatter: formatError,
		OnStartup: func(ctx context.Context) {
			w.ctx = ctx
			go w.quitOnSignal()
			w.session.Start(dir)
		},
		OnDomReady: func(context.Context) {
			gate.PageLoaded()
			shown()
			time.AfterFunc(startUpTime, debug.FreeOSMemory)
		},
		OnBeforeClose:            w.beforeClose,
		OnShutdown:               func(context.Context) { shutdown() },
		EnableDefaultContextMenu: true,
		SingleInstanceLock:       &options.SingleInstanceLock{UniqueId: instance, OnSecondInstanceLaunch: w.secondLaunch},
		Linux: &linux.Options{
			Icon: appIcon, ProgramName: "loopagent", WebviewGpuPolicy: linux.WebviewGpuPolicyNever,
		},
		Windows: &windows.Options{WebviewUserDataPath: filepath.Join(home, "webview")},
		Mac:     &mac.Options{About: &mac.AboutInfo{Title: "Loop Agent", Icon: appIcon}},
	}
	dress(app, config.Open(home).Get().Window.Theme)
	if frame.Maximised {
		app.WindowStartState = options.Maximised
	}
	if goruntime.GOOS == "darwin" {
		app.Menu = w.macMenu()
	}
	return wails.Run(app)
}

// dress gives the frame, and what shows before the page does, the colours of the theme. On macOS the frame's look is also
// what the page takes for the system's, so there it is never forced.
func dress(app *options.App, theme string) {
	app.BackgroundColour = options.NewRGB(0x1a, 0x1b, 0x26)
	switch theme {
	case "dark":
		app.Windows.Theme = windows.Dark
	case "light":
		app.Windows.Theme, app.BackgroundColour = windows.Light, options.NewRGB(0xfb, 0xfb, 0xfd)
	}
}

// fitScreen maximises a window that would not fit. Only the desktop knows how much room its own bars leave.
func (w *window) fitScreen(frame viewstate.Frame) {
	const bars = 60
	screens, _ := runtime.ScreenGetAll(w.ctx)
	for _, screen := range screens {
		if screen.IsCurrent && (frame.Width > screen.Size.Width || frame.Height+bars > screen.Size.Height) {
			runtime.WindowMaximise(w.ctx)
		}
	}
}

// formatError sends a failed call's phrase as a string, since Wails makes an Error's message of whatever it gets.
func formatError(err error) any {
	data, _ := json.Marshal(phrase.Of(err)) // it holds only strings
	return string(data)
}

// macMenu has no shortcuts of its own beyond the system's, since the person can rebind those of the page.
func (w *window) macMenu() *menu.Menu {
	bar := menu.NewMenuFromItems(menu.AppMenu())
	add := func(to *menu.Menu, label, command string) {
		to.AddText(label, nil, func(*menu.CallbackData) { w.Emit("window:command", command) })
	}
	file := bar.AddSubmenu("File")
	add(file, "Open Folder…", "workspace.open")
	add(file, "Save", "editor.save")
	add(file, "Close Tab", "editor.close")
	add(file, "Settings…", "settings.open")
	bar.Append(menu.EditMenu())
	view := bar.AddSubmenu("View")
	add(view, "Command Palette…", "palette.commands")
	add(view, "Explorer", "view.explorer")
	add(view, "Terminal", "view.terminal")
	add(view, "Chat", "view.chat")
	bar.Append(menu.WindowMenu())
	return bar
}

func (w *window) beforeClose(context.Context) (prevent bool) {
	if w.quitting.Load() {
		return false
	}
	if w.wantsTray() && w.tray.Visible() {
		w.hide()
	} else {
		w.askToQuit()
	}
	return true
}

// quitOnSignal ends the program at a logout or a kill. Wails takes those for a click on Close, which may only ask or hide.
func (w *window) quitOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	<-signals
	w.Quit()
}

func (w *window) wantsTray() bool {
	home, err := w.session.Home()
	return err == nil && home.Config.Get().Window.CloseToTray
}

// hideWhenMinimised sends a minimised window to the tray, if the person chose that. Wails has no event for it.
func (w *window) hideWhenMinimised() {
	for seen := 0; !w.quitting.Load(); time.Sleep(minimisePoll) {
		if seen++; !w.wantsTray() || !runtime.WindowIsMinimised(w.ctx) {
			seen = 0
		}
		// A window on its way back from the tray is minimised for a moment, so one sighting is not enough.
		if seen == 2 && w.tray.Visible() {
			w.hide()
		}
	}
}

// askToQuit lets the page save its drafts, and ask the person if a run is active.
func (w *window) askToQuit() {
	if w.session.Busy() {
		w.show()
	}
	w.CancelQuit()
	w.closeTimer.Store(time.AfterFunc(closeTimeout, w.Quit))
	w.Emit("window:closing", nil)
}

func (w *window) CancelQuit() {
	if timer := w.closeTimer.Swap(nil); timer != nil {
		timer.Stop()
	}
}

func (w *window) Quit() {
	if w.quitting.Swap(true) {
		return
	}
	err := w.views.UpdateFrame(func(frame *viewstate.Frame) {
		frame.Maximised = runtime.WindowIsMaximised(w.ctx)
		if runtime.WindowIsNormal(w.ctx) {
			frame.Width, frame.Height = runtime.WindowGetSize(w.ctx)
		}
	})
	if err != nil {
		log.Printf("saving the window's size: %v", err)
	}
	runtime.Quit(w.ctx)
}

func (w *window) shutdown() {
	w.quitting.Store(true)
	w.tray.Remove()
	if err := w.session.Close(); err != nil {
		log.Printf("closing: %v", err)
	}
}

func (w *window) secondLaunch(launch options.SecondInstanceData) {
	if _, err := w.session.Home(); err != nil {
		return
	}
	w.show()
	if dir := desktop.FolderArgument(launch.Args, launch.WorkingDirectory); dir != "" {
		w.Emit("window:open", dir)
	}
}

func (w *window) show() {
	runtime.WindowShow(w.ctx)
	runtime.WindowUnminimise(w.ctx)
}

func (w *window) hide() { runtime.WindowHide(w.ctx) }

func (w *window) SetTrayMenu(words tray.Menu) bool {
	showRuns := func() {
		w.show()
		w.Emit("window:command", "runs.open")
	}
	w.tray.Show(appIcon, words, tray.Actions{Show: w.show, Hide: w.hide, Quit: w.askToQuit, Waiting: showRuns})
	return w.tray.Visible()
}

func (w *window) startNotifications() error {
	if err := runtime.InitializeNotifications(w.ctx); err != nil {
		return err
	}
	runtime.OnNotificationResponse(w.ctx, func(result runtime.NotificationResult) {
		if result.Error == nil && result.Response.ActionIdentifier == "DEFAULT_ACTION" {
			w.show()
		}
	})
	_, err := runtime.RequestNotificationAuthorization(w.ctx)
	return err
}

func (w *window) Notify(id, title, body string) error {
	if goruntime.GOOS == "linux" {
		body = html.EscapeString(body) // notification servers read the body as markup
	}
	err := w.notifications()
	if err == nil {
		err = runtime.SendNotification(w.ctx, runtime.NotificationOptions{ID: id, Title: title, Body: body})
	}
	if err != nil {
		return phrase.Errorf("window.notNotified", "the desktop did not take the notification: %w", err)
	}
	return nil
}

func (w *window) Emit(name string, payload any) {
	if !w.quitting.Load() {
		runtime.EventsEmit(w.ctx, name, payload)
	}
}

func (w *window) NextScheme(known string) string { return desktop.NextScheme(w.ctx, known) }
func (w *window) SetTitle(title string)          { runtime.WindowSetTitle(w.ctx, title) }
func (w *window) OpenURL(url string)             { runtime.BrowserOpenURL(w.ctx, url) }
func (w *window) Clipboard() (string, error)     { return runtime.ClipboardGetText(w.ctx) }
func (w *window) SetClipboard(text string) error { return runtime.ClipboardSetText(w.ctx, text) }

func (w *window) PickFolder(title string) (string, error) {
	start, _ := os.UserHomeDir()
	return runtime.OpenDirectoryDialog(w.ctx, runtime.OpenDialogOptions{Title: title, DefaultDirectory: start, CanCreateDirectories: true})
}

func (w *window) PickFile(title, pattern string) (string, error) {
	dialog := runtime.OpenDialogOptions{Title: title}
	if pattern != "" {
		dialog.Filters = []runtime.FileFilter{{DisplayName: pattern, Pattern: pattern}}
	}
	return runtime.OpenFileDialog(w.ctx, dialog)
}

func (w *window) PickSavePath(title, suggestedName string) (string, error) {
	start, _ := os.UserHomeDir()
	return runtime.SaveFileDialog(w.ctx, runtime.SaveDialogOptions{
		Title: title, DefaultDirectory: start, DefaultFilename: suggestedName, CanCreateDirectories: true,
	})
}
