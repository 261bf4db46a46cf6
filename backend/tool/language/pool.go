package language

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/proc"
)

// Pool holds the servers of one checkout. Each starts when it is first needed, and ends when it has long been idle.
type Pool struct {
	Files *folder.Folder
	// Source returns the files by which to tell what is installed: until a worktree is copied, the workspace's own.
	Source   func() *folder.Folder
	Procs    *proc.Registry
	Settings func() []config.LanguageServer
	Trusted  func() bool
	// Confine puts a server in the sandbox.
	Confine func(*proc.Spec)

	closed   atomic.Bool
	versions atomic.Int64
	running  sync.WaitGroup
	onChange atomic.Pointer[func()]

	mu      sync.Mutex
	servers map[string]*server
	// buffers holds what the editor has open, by absolute path.
	buffers map[string]buffer
	// stirred is closed and replaced when the servers have something to do for the editor.
	stirMu  sync.Mutex
	stirred chan struct{}
}

// OnChange sets what is called, from any goroutine, when a server's state or its diagnostics change.
func (p *Pool) OnChange(changed func()) { p.onChange.Store(&changed) }

func (p *Pool) changed() {
	if changed := p.onChange.Load(); changed != nil {
		(*changed)()
	}
}

func (p *Pool) stir() {
	p.stirMu.Lock()
	defer p.stirMu.Unlock()
	if p.stirred != nil {
		close(p.stirred)
		p.stirred = nil
	}
}

func (p *Pool) nextStir() <-chan struct{} {
	p.stirMu.Lock()
	defer p.stirMu.Unlock()
	if p.stirred == nil {
		p.stirred = make(chan struct{})
	}
	return p.stirred
}

// serverFor returns the server of a file's language, or nil if it has none.
func (p *Pool) serverFor(path string) *server {
	kinds := kindsOf(p.Settings())
	at := slices.IndexFunc(kinds, func(k kind) bool { return k.serves(path) })
	if at < 0 {
		return nil
	}
	k := kinds[at]
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.servers[k.name]; known != nil && reflect.DeepEqual(known.kind, k) {
		return known
	} else if known != nil {
		known.stop()
	}
	if p.servers == nil {
		p.servers = map[string]*server{}
	}
	p.servers[k.name] = &server{pool: p, kind: k, turn: make(chan struct{}, 1)}
	return p.servers[k.name]
}

func (p *Pool) all() []*server {
	p.mu.Lock()
	defer p.mu.Unlock()
	servers := make([]*server, 0, len(p.servers))
	for _, name := range slices.Sorted(maps.Keys(p.servers)) {
		servers = append(servers, p.servers[name])
	}
	return servers
}

func (p *Pool) named(language string) (*server, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.servers[language]; s != nil {
		return s, nil
	}
	return nil, phrase.Errorf("language.unknown", "no file of the language %q has been opened", language)
}

// Statuses describes the server of each language that has been needed.
func (p *Pool) Statuses() []Status {
	statuses := []Status{}
	for _, s := range p.all() {
		statuses = append(statuses, s.status())
	}
	return statuses
}

// Log returns the end of what a language's server has said of itself.
func (p *Pool) Log(language string) (string, error) {
	s, err := p.named(language)
	if err != nil {
		return "", err
	}
	return s.log.Tail(proc.MaxLog), nil
}

// Restart gives a language a new server, also after it has failed.
func (p *Pool) Restart(language string) error {
	s, err := p.named(language)
	if err != nil {
		return err
	}
	s.stop()
	s.mu.Lock()
	s.crashes, s.slow = nil, false
	s.mu.Unlock()
	defer p.changed()
	_, err = s.session()
	return err
}

// Follow has the servers follow the settings: it ends those that they no longer allow, and starts those that the
// editor's files need.
func (p *Pool) Follow() {
	kinds := kindsOf(p.Settings())
	for _, s := range p.all() {
		kept := slices.ContainsFunc(kinds, func(k kind) bool { return reflect.DeepEqual(k, s.kind) })
		if !kept || !p.Trusted() {
			s.stop()
		}
		if !kept {
			p.mu.Lock()
			delete(p.servers, s.kind.name)
			p.mu.Unlock()
		}
	}
	p.warmForEditor()
	p.changed()
}

func (p *Pool) warmForEditor() {
	for path := range p.openBuffers() {
		p.Warm(path)
	}
}

// Warm starts the server for a file of the checkout, so that it is ready by the time that it is needed.
func (p *Pool) Warm(path string) {
	if s := p.serverFor(path); s != nil && p.Files.Contains(path) {
		_, _ = s.session() // its status says why not
	}
}

// Rest ends every server until one is next needed.
func (p *Pool) Rest() {
	for _, s := range p.all() {
		s.stop()
	}
}

// Close ends every server for good, and returns when they are gone.
func (p *Pool) Close() {
	p.closed.Store(true)
	p.Rest()
	p.running.Wait()
}
