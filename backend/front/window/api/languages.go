package api

import (
	"sync/atomic"
	"time"

	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/language"
)

// Languages connects the editor with the workspace's language servers.
type Languages struct {
	session *Session
	// announcing is set while a "languages:changed" is about to be sent.
	announcing atomic.Bool
}

// NewLanguages returns the bound struct.
func NewLanguages(s *Session) *Languages {
	l := &Languages{session: s}
	s.OnWorkspace(func(w *host.Workspace) {
		if w != nil {
			w.Main.Languages.OnChange(l.changed)
		}
	})
	return l
}

// changed sends one event for a burst of changes.
func (l *Languages) changed() {
	const burst = 150 * time.Millisecond
	if !l.announcing.Swap(true) {
		time.AfterFunc(burst, func() {
			l.announcing.Store(false)
			l.session.Emit("languages:changed", nil)
		})
	}
}

func (l *Languages) on(path string, work func(pool *language.Pool, abs string) error) error {
	w, err := l.session.Workspace()
	if err != nil {
		return err
	}
	abs, err := w.Main.Files.Resolve(literal(path))
	if err != nil {
		return err
	}
	return work(w.Main.Languages, abs)
}

// Knowledge is the servers' states, and what they have found.
type Knowledge struct {
	Servers  []language.Status   `json:"servers"`
	Problems []language.Problems `json:"problems"`
}

// Knowledge returns them.
func (l *Languages) Knowledge() (known Knowledge, err error) {
	err = l.on("", func(pool *language.Pool, _ string) error {
		known = Knowledge{Servers: pool.Statuses(), Problems: pool.Problems()}
		return nil
	})
	return known, err
}

// Edit gives the servers a file's text, and reports whether it is of a language that has one.
func (l *Languages) Edit(path, text string, edition int) (served bool, err error) {
	err = l.on(path, func(pool *language.Pool, abs string) error {
		served = pool.Edit(abs, text, edition)
		return nil
	})
	return served, err
}

// Leave says that the editor has closed a file, or with no path all of them.
func (l *Languages) Leave(path string) error {
	return l.on(path, func(pool *language.Pool, abs string) error {
		if path == "" {
			abs = ""
		}
		pool.Leave(abs)
		return nil
	})
}

// Saved says that the editor has saved a file.
func (l *Languages) Saved(path string) error {
	return l.on(path, func(pool *language.Pool, abs string) error {
		pool.Saved(l.session.ctx, abs)
		return nil
	})
}

// Ask makes a request of the protocol about a file.
func (l *Languages) Ask(path, method string, params map[string]any) (answer any, err error) {
	err = l.on(path, func(pool *language.Pool, abs string) (err error) {
		answer, err = pool.Ask(l.session.ctx, abs, method, params)
		return err
	})
	return answer, err
}

// Lines returns some lines of a file, counted from 0, to show beside the places that a server names.
func (l *Languages) Lines(path string, wanted []int) (lines []string, err error) {
	err = l.on(path, func(pool *language.Pool, abs string) error {
		lines = pool.Lines(abs, wanted)
		return nil
	})
	return lines, err
}

// Follow has the servers follow a change of the settings or of trust.
func (l *Languages) Follow() error {
	return l.on("", func(pool *language.Pool, _ string) error {
		pool.Follow()
		return nil
	})
}

// Restart gives a language a new server.
func (l *Languages) Restart(name string) error {
	return l.on("", func(pool *language.Pool, _ string) error { return pool.Restart(name) })
}

// Log returns the end of what a language's server has said of itself.
func (l *Languages) Log(name string) (log string, err error) {
	err = l.on("", func(pool *language.Pool, _ string) (err error) {
		log, err = pool.Log(name)
		return err
	})
	return l.session.supervisor.Home.Secrets.Mask(log), err
}
