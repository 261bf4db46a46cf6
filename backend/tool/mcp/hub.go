package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/secret"
)

// WorkspaceFile is where a workspace names its own servers.
const WorkspaceFile = ".mcp.json"

// Origin says where a server is defined. Of two with one name, the earlier origin wins.
type Origin string

// The origins.
const (
	FromFlag      Origin = "flag"
	FromSettings  Origin = "settings"
	FromWorkspace Origin = "workspace"
)

// Hub holds the servers of one checkout. Set its fields before use; it starts nothing until Sync.
type Hub struct {
	Config    *config.Store
	Secrets   *secret.Store
	Processes *proc.Registry
	// Workspace names its own servers, and keeps trust and approvals. Root is the checkout, where servers start.
	Workspace, Root string
	// Sandbox is nil on a system that has none.
	Sandbox Sandbox
	// Backoff is the pause before the first restart; each later one doubles it.
	Backoff time.Duration

	mu       sync.Mutex
	extra    Parsed
	servers  []*server
	faults   []phrase.Phrase
	onChange func()
	closed   bool
	closing  sync.WaitGroup
}

// entry is a server as it is defined now. Wanted is false for one that is switched off or not yet approved.
type entry struct {
	definition Definition
	origin     Origin
	approved   bool
	wanted     bool
	// offline is set for a server in a sandbox with no network. It starts again when that changes.
	offline bool
}

// OnChange sets what is called, from any goroutine, when a server's status or lists change.
func (h *Hub) OnChange(changed func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.onChange = changed
}

func (h *Hub) changed() {
	h.mu.Lock()
	changed := h.onChange
	h.mu.Unlock()
	if changed != nil {
		changed()
	}
}

// AddFile adds the servers of a file that the person named, for as long as the hub lives.
func (h *Hub) AddFile(file string) error {
	parsed, err := ParseFile(file)
	h.add(parsed)
	return err
}

// Lend adds another program's server, in memory alone and for as long as the hub lives. That program has filled in its
// own variables, so the values are taken as they are. A server at fault is named in Faults.
func (h *Hub) Lend(d Definition) {
	d.literal = true
	if err := d.check(); err != nil {
		h.add(Parsed{Faults: []phrase.Phrase{phrase.Of(ofServer(d.Server.Name, err))}})
		return
	}
	h.add(Parsed{Servers: []Definition{d}})
}

func (h *Hub) add(more Parsed) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.extra = Parsed{slices.Concat(h.extra.Servers, more.Servers), slices.Concat(h.extra.Faults, more.Faults)}
}

// Inherit gives a new hub the servers that were added or lent to another.
func (h *Hub) Inherit(other *Hub) {
	other.mu.Lock()
	defer other.mu.Unlock()
	h.extra = other.extra
}

// Sync makes the running servers match the settings and the files. It connects in the background.
func (h *Hub) Sync() {
	for _, s := range h.load() {
		s.mu.Lock()
		fresh := s.began.IsZero()
		s.mu.Unlock()
		if fresh {
			s.start()
		}
	}
}

// Prune ends the servers that the settings no longer allow, and starts none.
func (h *Hub) Prune() { h.load() }

// load makes the list of servers match the settings and the files, and starts none.
func (h *Hub) load() []*server {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil
	}
	old := h.servers
	h.servers = nil
	for _, e := range h.entries() {
		at := slices.IndexFunc(old, func(s *server) bool {
			return s.origin == e.origin && s.wanted == e.wanted && s.approved == e.approved && s.offline == e.offline &&
				s.definition.digest() == e.definition.digest()
		})
		var s *server
		if at >= 0 {
			s, old = old[at], slices.Delete(slices.Clone(old), at, at+1)
		} else {
			filled, _ := e.definition.expanded(h.variable) // what is missing is reported when it starts
			h.hide(filled)
			s = &server{hub: h, entry: e}
			s.life, s.end = context.WithCancel(context.Background())
		}
		s.mu.Lock()
		s.choices = e.definition.Server.Choices
		s.mu.Unlock()
		h.servers = append(h.servers, s)
	}
	for _, s := range old {
		h.closing.Go(s.close)
	}
	return h.servers
}

func (h *Hub) entries() (entries []entry) {
	add := func(d Definition, origin Origin, approved bool) {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.definition.Server.Name == d.Server.Name }) {
			offline := h.confinement(d) == Confined && h.Sandbox.Offline()
			entries = append(entries, entry{d, origin, approved, approved && !d.Server.Choices.Off, offline})
		}
	}
	settings := h.Config.Get()
	h.faults = slices.Clone(h.extra.Faults)
	for _, d := range h.extra.Servers {
		add(d, FromFlag, true)
	}
	for _, saved := range settings.MCP.Servers {
		add(Definition{Server: saved}, FromSettings, true)
	}
	if h.Root == "" || !settings.Workspaces[h.Workspace].Trusted {
		return entries
	}
	own, err := ParseFile(filepath.Join(h.Workspace, WorkspaceFile))
	h.faults = append(h.faults, own.Faults...)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.faults = append(h.faults, phrase.Of(err))
	}
	for _, d := range own.Servers {
		approval := settings.MCP.Approved[h.Workspace][d.Server.Name]
		approved := approval.Digest == d.digest()
		if approved {
			d.Server.Choices, d.Server.Sandbox = approval.Choices, d.Server.Sandbox || approval.Sandbox
		}
		add(d, FromWorkspace, approved)
	}
	return entries
}

func (h *Hub) find(name string) (*server, error) {
	var names []string
	for _, s := range h.load() {
		if s.name() == name {
			return s, nil
		}
		names = append(names, s.name())
	}
	if names == nil {
		return nil, phrase.Errorf("mcp.noServers", "no MCP server is named %q; none is set up", name)
	}
	return nil, phrase.Errorf("mcp.unknownServer",
		"no MCP server is named %q; there are: %s", name, strings.Join(names, ", "))
}

// forget drops a server, so that the next Sync starts it afresh.
func (h *Hub) forget(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.servers = slices.DeleteFunc(slices.Clone(h.servers), func(s *server) bool {
		if s.name() == name {
			h.closing.Go(s.close)
		}
		return s.name() == name
	})
}

// Close ends every server for good, and returns when they are gone.
func (h *Hub) Close() {
	h.end(true)
	h.closing.Wait()
}

// Rest ends every server until one is next needed.
func (h *Hub) Rest() { h.end(false) }

func (h *Hub) end(forGood bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.servers {
		h.closing.Go(s.close)
	}
	h.servers, h.closed = nil, h.closed || forGood
}

func secretName(server string) string { return "mcp/values/" + server }

// withSecrets adds the values that the secret store holds for a saved server.
func (h *Hub) withSecrets(saved config.MCPServer) (Definition, error) {
	var d Definition
	if len(saved.EnvNames)+len(saved.HeaderNames) > 0 || saved.ClientID != "" {
		text, err := h.Secrets.Get(secretName(saved.Name))
		if err == nil {
			err = json.Unmarshal([]byte(text), &d)
		}
		if err != nil {
			return d, phrase.Errorf("mcp.secretsUnreadable",
				"its saved variables and headers cannot be read (%w); enter them again", err)
		}
	}
	d.Server = saved
	return d, nil
}

// complete returns a definition as it is run: with its secrets, and its variables filled in.
func (h *Hub) complete(e entry) (d Definition, err error) {
	d = e.definition
	if e.origin == FromSettings {
		if d, err = h.withSecrets(d.Server); err != nil {
			return d, err
		}
	}
	d, err = d.expanded(h.variable)
	h.hide(d)
	return d, err
}

// hide has every secret of a definition masked, wherever in it that stands.
func (h *Hub) hide(d Definition) {
	for _, values := range []map[string]string{d.Env, d.Headers, {"secret": d.ClientSecret, "private_key": d.PrivateKey, "url": d.Server.URL}} {
		for name, value := range values {
			h.Secrets.RememberIn(name, value)
		}
	}
	flag := ""
	for _, arg := range d.Server.Args {
		if strings.HasPrefix(arg, "-") {
			flag = ""
		} else if name, value, ok := strings.Cut(arg, ": "); ok { // a header, as mcp-remote takes it
			flag, arg = name, value
		}
		h.Secrets.RememberIn(flag, arg)
		flag = ""
		if strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			flag = arg
		}
	}
}

func (h *Hub) variable(name string) (string, bool) {
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return h.Root, true
	case "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	}
	for _, entry := range h.Processes.Environ() {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return os.LookupEnv(name) // a model key reaches a server only when its definition names it
}
