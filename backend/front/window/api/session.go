// Package api is what the window's frontend may call. Its structs check their input and hold no logic of their own.
package api

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"loopagent/backend/base/phrase"
	"loopagent/backend/front/window/tray"
	"loopagent/backend/front/window/viewstate"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// Desktop is the native window. The root package provides it, being the only one that knows Wails.
type Desktop interface {
	Emit(name string, payload any)
	// NextScheme waits until the desktop prefers other colours than known, or returns known if it cannot be asked.
	NextScheme(known string) string
	SetTitle(title string)
	// The dialogs return "" if the person cancels. A pattern is like "*.png;*.jpg", or empty for any file.
	PickFolder(title string) (string, error)
	PickFile(title, pattern string) (string, error)
	PickSavePath(title, suggestedName string) (string, error)
	OpenURL(url string)
	Clipboard() (string, error)
	SetClipboard(text string) error
	Notify(id, title, body string) error
	// SetTrayMenu shows the tray icon, and reports whether the desktop has a tray.
	SetTrayMenu(menu tray.Menu) bool
	// Quit ends the program. CancelQuit holds off the end that a "window:closing" event announced.
	Quit()
	CancelQuit()
}

// ErrNoWorkspace is the answer to a call that needs an open folder.
var ErrNoWorkspace = phrase.Errorf("window.noWorkspace", "no folder is open; open one first")

// Session is what the bound structs share: the data folder, the open workspace and the window. It is not bound itself.
type Session struct {
	Desktop

	ctx        context.Context
	cancel     context.CancelFunc
	started    chan struct{} // home, views and the first workspace are set
	environ    chan struct{} // the login shell has answered, or timed out
	supervisor *supervisor.Supervisor
	views      *viewstate.Store
	startErr   error
	hooks      []func(*host.Workspace)
	words      atomic.Pointer[phrase.Catalog] // of the page's language; never nil

	serving sync.WaitGroup // fires the loops

	away atomic.Bool // the person is in another window

	switching sync.Mutex // held while a workspace opens or closes
	mu        sync.Mutex
	workspace *host.Workspace
	recovery  <-chan Recovery
	openErr   error // why the folder asked for at the start did not open
}

// NewSession opens nothing, since generating the bindings builds a session too.
func NewSession(desktop Desktop) *Session {
	ctx, cancel := context.WithCancel(context.Background())
	s := &Session{Desktop: desktop, ctx: ctx, cancel: cancel, started: make(chan struct{}), environ: make(chan struct{})}
	s.words.Store(&phrase.Catalog{})
	return s
}

// OnWorkspace has hook called with each workspace that opens, and with nil once one has closed and none is open.
// Call it from a constructor, before Start.
func (s *Session) OnWorkspace(hook func(*host.Workspace)) { s.hooks = append(s.hooks, hook) }

// Start opens the data folder, then dir, or with no dir the workspace that was open last.
func (s *Session) Start(dir string) {
	s.supervisor, s.startErr = supervisor.Open()
	if s.startErr != nil {
		close(s.environ)
		close(s.started)
		return
	}
	s.supervisor.Home.Resident = true
	s.views = viewstate.Open(s.supervisor.Home.Dir)
	s.supervisor.KeepNotifications()
	go s.pump(s.supervisor.Subscribe())
	context.AfterFunc(s.ctx, s.supervisor.WatchSettings())
	s.serving.Go(func() {
		s.supervisor.Home.LoadLoginEnvironment(s.ctx)
		close(s.environ)
		s.supervisor.ServeLoops(s.ctx, "", func(err error) { slog.Warn("firing the loops", "error", err) })
	})
	if dir == "" {
		dir = s.views.Frame().Current
	}
	s.switching.Lock()
	defer s.switching.Unlock()
	var first *host.Workspace
	if dir != "" {
		first, s.openErr = s.supervisor.OpenWorkspace(dir)
	}
	s.adopt(first)
	close(s.started)
	if first != nil {
		s.announce(first)
	}
}

// Close ends everything that the session started.
func (s *Session) Close() error {
	s.cancel()
	if <-s.started; s.startErr != nil {
		return nil
	}
	s.serving.Wait()
	s.switching.Lock()
	defer s.switching.Unlock()
	if last := s.swap(nil); last != nil {
		s.announce(nil)
	}
	return s.supervisor.Close()
}

// Context ends when the program does.
func (s *Session) Context() context.Context { return s.ctx }

// Home returns the data folder, once programs started through it will get the person's full environment.
func (s *Session) Home() (*host.Home, error) {
	<-s.environ
	return s.homeNow()
}

// Workspace returns the open workspace or ErrNoWorkspace, and waits as Home does.
func (s *Session) Workspace() (*host.Workspace, error) {
	<-s.environ
	return s.workspaceNow()
}

// Busy reports whether a run is active.
func (s *Session) Busy() bool {
	ws, err := s.workspaceNow()
	return err == nil && s.supervisor.Needs(ws)
}

// homeNow and workspaceNow do not wait for a slow login shell. They serve the calls that start no program.
func (s *Session) homeNow() (*host.Home, error) {
	<-s.started
	if s.startErr != nil {
		return nil, s.startErr
	}
	return s.supervisor.Home, nil
}

func (s *Session) workspaceNow() (*host.Workspace, error) {
	if _, err := s.homeNow(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspace == nil {
		return nil, ErrNoWorkspace
	}
	return s.workspace, nil
}

// switchTo opens dir in place of the current workspace, which stays if dir cannot be opened. An empty dir only closes.
func (s *Session) switchTo(dir string) error {
	_, err := s.homeNow()
	if err != nil {
		return err
	}
	s.switching.Lock()
	defer s.switching.Unlock()
	if s.Busy() {
		return phrase.Errorf("window.runActive", "a run is active in this folder; stop it before you leave")
	}
	var next *host.Workspace
	if dir != "" {
		if next, err = s.supervisor.OpenWorkspace(dir); err != nil {
			return err
		}
	}
	last := s.adopt(next)
	s.announce(next)
	if last != nil {
		s.supervisor.CloseWorkspace(last)
	}
	return nil
}

// adopt makes next the current workspace, and returns the one before.
func (s *Session) adopt(next *host.Workspace) *host.Workspace {
	// Failing to remember a folder is no reason not to work in it.
	_ = s.views.UpdateFrame(func(frame *viewstate.Frame) {
		frame.Current = ""
		if next != nil {
			frame.Visit(next.Root)
		}
	})
	return s.swap(next)
}

func (s *Session) swap(next *host.Workspace) *host.Workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.workspace
	s.workspace, s.recovery = next, s.startRecovery(next)
	return last
}

// Recovery is what came of a run that a crash cut short: the conversation in which it goes on, or why it does not.
type Recovery struct {
	Conversation string        `json:"conversation"`
	Problem      phrase.Phrase `json:"problem,omitzero"`
}

// startRecovery has the supervisor go on after a crash, as soon as programs get the person's environment.
func (s *Session) startRecovery(w *host.Workspace) <-chan Recovery {
	outcome := make(chan Recovery, 1)
	go func() {
		defer close(outcome)
		<-s.environ
		if w != nil {
			resumed, err := s.supervisor.Recover(w)
			outcome <- Recovery{Conversation: resumed.Conversation, Problem: phrase.Of(err)}
		}
	}()
	return outcome
}

// recovered waits for the workspace's recovery. Only the first caller hears what came of it.
func (s *Session) recovered() Recovery {
	s.mu.Lock()
	outcome := s.recovery
	s.mu.Unlock()
	return <-outcome
}

func (s *Session) announce(ws *host.Workspace) {
	for _, hook := range s.hooks {
		hook(ws)
	}
}
