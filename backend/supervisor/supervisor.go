// Package supervisor holds every use case. It owns the runs, takes commands for them by run, and gives their events
// to whoever subscribes. The person's other actions go through it too, and audit themselves. A front end only reads
// input and prints output.
package supervisor

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"loopagent/backend/engine"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/supervisor/notify"
)

// Supervisor is safe for concurrent use. A front end may read from Home directly; what changes it is a method here.
type Supervisor struct {
	Home *host.Home

	notifications notify.Center

	// judging is held while the attempts of a contest are started or compared.
	judging sync.Mutex
	// loopsIn holds the workspaces that were opened for their loops, by their folder.
	looping sync.Mutex
	loopsIn map[string]*host.Workspace

	mu            sync.Mutex
	subscriptions map[*Subscription]bool
	// driven holds the runs that are going in this program, by ID.
	driven map[string]*driven
	// busy holds, for those and for the runs whose ending is still being acted on, a channel that is closed after that.
	busy map[string]chan struct{}
	// open holds each open workspace, with the work that its closing waits for.
	open map[*host.Workspace]*sync.WaitGroup
}

// Open opens the data folder that the environment names.
func Open() (*Supervisor, error) {
	home, err := host.Open()
	if err != nil {
		return nil, err
	}
	return New(home), nil
}

// New returns the supervisor of a data folder, which it will close.
func New(home *host.Home) *Supervisor {
	return &Supervisor{
		Home: home, subscriptions: map[*Subscription]bool{},
		driven: map[string]*driven{}, busy: map[string]chan struct{}{},
		loopsIn: map[string]*host.Workspace{}, open: map[*host.Workspace]*sync.WaitGroup{},
	}
}

// OpenWorkspace opens a folder. It creates nothing in it, and starts nothing.
func (s *Supervisor) OpenWorkspace(dir string) (*host.Workspace, error) {
	w, err := s.Home.OpenWorkspace(dir, func(root string) ledger.Observer { return observer{s, root} })
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[w] = &sync.WaitGroup{}
	return w, nil
}

// CloseWorkspace pauses the workspace's runs, waits for them, and ends its servers.
func (s *Supervisor) CloseWorkspace(w *host.Workspace) {
	s.mu.Lock()
	work := s.open[w]
	delete(s.open, w)
	for _, d := range s.driven {
		if d.workspace == w {
			d.runner.Suspend()
		}
	}
	s.mu.Unlock()
	if work != nil {
		work.Wait()
		w.Close()
	}
}

// Close closes every workspace, and then the data folder.
func (s *Supervisor) Close() error {
	s.mu.Lock()
	open := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	for _, w := range open {
		s.CloseWorkspace(w)
	}
	return s.Home.Close()
}

// observer hears the ledgers of one workspace.
type observer struct {
	supervisor *Supervisor
	workspace  string
}

func (o observer) Event(e event.Event, summary run.Summary) {
	s := o.supervisor
	s.mu.Lock()
	d := s.driven[e.Run]
	if d != nil {
		d.summary = summary
	}
	if _, ends := e.Body.(event.RunFinished); ends {
		delete(s.driven, e.Run)
	}
	s.mu.Unlock()
	s.publish(Update{Workspace: o.workspace, Event: &e, Summary: &summary})
	if notification, ok := notify.For(e, summary); ok && d != nil && summary.Parent == "" && summary.Why.Code != engine.Green {
		s.Notify(notification)
	}
}

func (o observer) Delta(delta event.Delta) {
	o.supervisor.publish(Update{Workspace: o.workspace, Delta: &delta})
}

// Notify adds a notification to the history, and tells the subscribers.
func (s *Supervisor) Notify(notification notify.Notification) {
	posted := s.notifications.Post(notification)
	s.publish(Update{Changed: Notifications, Notification: &posted})
}

// KeepNotifications makes their history outlast the program.
func (s *Supervisor) KeepNotifications() {
	s.notifications.KeepIn(filepath.Join(s.Home.Dir, "notifications.json"))
}

// SeeNotifications marks them as seen.
func (s *Supervisor) SeeNotifications() {
	s.notifications.See()
	s.publish(Update{Changed: Notifications})
}

// Notifications returns the latest, newest first.
func (s *Supervisor) Notifications() []notify.Notification { return s.notifications.History() }

// ClearNotifications forgets them.
func (s *Supervisor) ClearNotifications() {
	s.notifications.Clear()
	s.publish(Update{Changed: Notifications})
}
