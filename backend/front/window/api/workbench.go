package api

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"loopagent/backend/base/phrase"
	"loopagent/backend/front/window/tray"
	"loopagent/backend/front/window/viewstate"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/notify"
)

// Workbench is the window as a whole: which folder is open, what comes back at the next start, and the desktop.
type Workbench struct {
	session *Session
}

// NewWorkbench returns the bound struct.
func NewWorkbench(s *Session) *Workbench { return &Workbench{session: s} }

// WorkbenchState is all that the page needs before it first draws.
type WorkbenchState struct {
	// Platform is linux, darwin or windows.
	Platform string `json:"platform"`
	UserHome string `json:"userHome"`
	// Root is empty if no folder is open.
	Root   string            `json:"root"`
	Recent []string          `json:"recent"`
	Views  map[string]string `json:"views"`
	// Drafts are the workspace's unsaved edits.
	Drafts []viewstate.Draft `json:"drafts"`
	// Problem says why the folder asked for at the start did not open.
	Problem     phrase.Phrase `json:"problem"`
	Preferences Preferences   `json:"preferences"`
}

// State returns the state of the window.
func (w *Workbench) State() (WorkbenchState, error) {
	s := w.session
	home, err := s.homeNow()
	if err != nil {
		return WorkbenchState{}, err
	}
	state := WorkbenchState{
		Platform: runtime.GOOS, Recent: append([]string{}, s.views.Frame().Recent...),
		Preferences: preferences(home),
	}
	state.UserHome, _ = os.UserHomeDir()
	if ws, err := s.workspaceNow(); err == nil {
		state.Root = ws.Root
	}
	state.Views, state.Drafts = s.views.Views(state.Root), s.views.Drafts(state.Root)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.openErr != nil {
		state.Problem, s.openErr = phrase.Of(s.openErr), nil
	}
	return state, nil
}

// SetLanguage returns the backend's words in the page's language, and keeps them for what the page does not draw.
func (w *Workbench) SetLanguage(language string) (map[string]string, error) {
	words, err := phrase.Load(language)
	if err != nil {
		return nil, err
	}
	w.session.words.Store(&words)
	return words, nil
}

// Drawn says that the page is on screen. The window then takes the workspace's name.
func (w *Workbench) Drawn() {
	title := "Loop Agent"
	if ws, err := w.session.workspaceNow(); err == nil {
		title = filepath.Base(ws.Root) + " - " + title
	}
	w.session.SetTitle(title)
}

// PickFolder asks the person for a folder; "" if they cancel.
func (w *Workbench) PickFolder(title string) (string, error) { return w.session.PickFolder(title) }

// Open makes dir the workspace. An empty dir closes the current one.
func (w *Workbench) Open(dir string) error { return w.session.switchTo(dir) }

// Forget drops a folder from the recent ones.
func (w *Workbench) Forget(root string) error {
	if _, err := w.session.homeNow(); err != nil {
		return err
	}
	return w.session.views.UpdateFrame(func(frame *viewstate.Frame) { frame.Forget(root) })
}

// SaveView keeps a part of the layout for the workspace at root. The caller names the root, here and for drafts, so
// that a late call cannot land in the next workspace.
func (w *Workbench) SaveView(root, key, value string) error {
	if _, err := w.session.homeNow(); err != nil {
		return err
	}
	return w.session.views.SaveView(root, key, value)
}

// SaveDraft keeps unsaved edits, to outlive a crash or a quit.
func (w *Workbench) SaveDraft(root string, draft viewstate.Draft) error {
	if _, err := w.session.homeNow(); err != nil {
		return err
	}
	return w.session.views.SaveDraft(root, draft)
}

// DropDraft forgets the unsaved edits of one file.
func (w *Workbench) DropDraft(root, path string) error {
	if _, err := w.session.homeNow(); err != nil {
		return err
	}
	return w.session.views.DropDraft(root, path)
}

// OpenURL opens a web or mail address in the system's own program.
func (w *Workbench) OpenURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"http", "https", "mailto"}, parsed.Scheme) {
		return phrase.Errorf("window.badLink", "only http, https and mailto links can be opened, not %q", address)
	}
	w.session.OpenURL(parsed.String())
	return nil
}

// Clipboard returns the text on the system's clipboard.
func (w *Workbench) Clipboard() (string, error) { return w.session.Clipboard() }

// SetClipboard puts text on the system's clipboard.
func (w *Workbench) SetClipboard(text string) error { return w.session.SetClipboard(text) }

// SetAway says whether the person is in another window. Only then do notifications reach the desktop.
func (w *Workbench) SetAway(away bool) { w.session.away.Store(away) }

// NextScheme waits until the desktop prefers other colours than known. It returns known if the desktop cannot be asked.
func (w *Workbench) NextScheme(known string) string { return w.session.NextScheme(known) }

// TestNotification adds one to the history, and shows it on the desktop although the person is here.
func (w *Workbench) TestNotification(title, body string) error {
	return w.session.do(func(s *supervisor.Supervisor) error {
		s.Notify(notify.Notification{Kind: notify.Finished, Title: phrase.Plain(title), Body: phrase.Plain(body)})
		return w.session.Notify("test", title, body)
	})
}

// Notifications returns the history, newest first.
func (w *Workbench) Notifications() ([]notify.Notification, error) {
	if _, err := w.session.homeNow(); err != nil {
		return nil, err
	}
	return w.session.supervisor.Notifications(), nil
}

// SeeNotifications marks the history as seen.
func (w *Workbench) SeeNotifications() error {
	return w.session.do(func(s *supervisor.Supervisor) error {
		s.SeeNotifications()
		return nil
	})
}

// ClearNotifications empties the history.
func (w *Workbench) ClearNotifications() error {
	return w.session.do(func(s *supervisor.Supervisor) error {
		s.ClearNotifications()
		return nil
	})
}

// SetTrayMenu words the tray's menu, and reports whether the desktop has a tray.
func (w *Workbench) SetTrayMenu(menu tray.Menu) bool { return w.session.SetTrayMenu(menu) }

// Busy reports whether a run is active.
func (w *Workbench) Busy() bool { return w.session.Busy() }

// Quit ends the program.
func (w *Workbench) Quit() { w.session.Quit() }

// CancelQuit says that the page has heard "window:closing", and will call Quit if the person agrees.
func (w *Workbench) CancelQuit() { w.session.CancelQuit() }
