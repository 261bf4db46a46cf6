package language

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/proc"
)

// State is where a language's server stands.
type State string

// The states.
const (
	// Idle: it starts when it is next needed.
	Idle      State = "idle"
	Starting  State = "starting"
	Indexing  State = "indexing"
	Ready     State = "ready"
	Silent    State = "silent"
	Failed    State = "failed"
	Missing   State = "missing"
	Untrusted State = "untrusted"
)

const (
	startPatience = 2 * time.Minute
	// maxCrashes within crashWindow leave a server failed until the person restarts it.
	maxCrashes, crashWindow = 3, 5 * time.Minute
)

// server is one language's, over all the processes that it has had.
type server struct {
	pool *Pool
	kind kind
	log  proc.Log
	// turn is held by whoever has the server see other text than the editor's.
	turn chan struct{}

	mu      sync.Mutex
	current *session
	program string
	crashes []time.Time
	why     phrase.Phrase
	// slow is set from an answer that did not come in time until one that does.
	slow bool
}

// session is one process. Its fields are under the server's lock, but for those that are set before ready is closed.
type session struct {
	*link
	// ready is closed once the server has answered the greeting, and over once the process has gone.
	ready, over  chan struct{}
	capabilities gjson.Result
	// pulls is set if diagnostics can be asked for. Otherwise they come when the server has them.
	pulls bool
	// working holds the tokens of the server's work in progress.
	working map[string]bool

	documents map[string]*document
	found     map[string]finding
	checked   map[string]check
	disk      map[string]stamp
	// news is closed and replaced whenever found changes.
	news chan struct{}
	// worked is when a piece of work last began or ended.
	began, used, worked time.Time
}

var errEnded = phrase.Errorf("language.ended", "the language server has ended")

// session returns the one that is going, or starts one. It does not wait for it to be ready.
func (s *server) session() (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		if err := s.start(); err != nil {
			return nil, err
		}
	}
	s.current.used = time.Now()
	return s.current, nil
}

func (s *server) obstacle() (State, error) {
	argv := s.kind.find(s.pool.Source().Root(), s.pool.Procs)
	s.crashes = slices.DeleteFunc(s.crashes, func(at time.Time) bool { return len(s.crashes) < maxCrashes && time.Since(at) > crashWindow })
	switch {
	case argv == nil && s.kind.install == "":
		return Missing, phrase.Errorf("language.noProgram", "the program that the settings name for %s was not found", s.kind.name)
	case argv == nil:
		return Missing, phrase.Errorf("language.missing", "no language server for %s was found; to install one: %s", s.kind.name, s.kind.install)
	case !s.pool.Trusted():
		return Untrusted, phrase.Errorf("language.untrusted", "a language server can run a project's code, so it starts only in a folder that you trust")
	case len(s.crashes) >= maxCrashes:
		return Failed, s.why.Err()
	default:
		return Idle, nil
	}
}

func (s *server) start() error {
	if _, err := s.obstacle(); err != nil {
		return err
	}
	root := s.pool.Files.Root()
	argv := s.kind.find(root, s.pool.Procs)
	if argv == nil || s.pool.closed.Load() {
		return errEnded
	}
	s.program = filepath.Base(argv[0])
	spec := proc.Spec{Kind: "language", Label: s.program, Argv: argv, Dir: root, Stderr: &s.log}
	s.pool.Confine(&spec)
	s.log.Note("%s", startMark(s.program))
	n := &session{
		ready: make(chan struct{}), over: make(chan struct{}), news: make(chan struct{}),
		working: map[string]bool{}, documents: map[string]*document{}, found: map[string]finding{},
		checked: map[string]check{}, began: time.Now(),
	}
	var err error
	hear := func(method string, params json.RawMessage) any { return s.hear(n, method, params) }
	if n.link, err = dial(s.pool.Procs, spec, s.pool.changed, hear); err != nil {
		s.crashed(phrase.Of(err))
		return err
	}
	s.current = n
	s.pool.running.Go(func() { s.live(n) })
	return nil
}

// live sees a process from its greeting to its end.
func (s *server) live(n *session) {
	s.pool.changed()
	err := s.greet(n)
	if err == nil {
		s.attend(n)
	}
	_ = n.conn.Close()
	n.job.Stop()
	s.mu.Lock()
	unasked := s.current == n
	if unasked {
		s.current = nil
		last := s.lastWords()
		if err != nil && last == "" {
			last = err.Error()
		}
		s.crashed(phrase.New("language.crashed", "%s ended: %s", s.program, last))
	}
	s.mu.Unlock()
	if close(n.over); unasked {
		s.pool.warmForEditor()
	}
	s.pool.changed()
}

// startMark is the line that begins each process's part of the log.
func startMark(program string) string { return "--- " + program + " ---" }

func (s *server) lastWords() string {
	parts := strings.Split(s.log.Tail(proc.MaxLog), startMark(s.program))
	return proc.LastWords(parts[len(parts)-1])
}

func (s *server) crashed(why phrase.Phrase) { s.crashes, s.why = append(s.crashes, time.Now()), why }

func (s *server) greet(n *session) error {
	ctx, cancel := context.WithTimeout(context.Background(), startPatience)
	defer cancel()
	disk := s.survey(ctx)
	var answer json.RawMessage
	if err := n.call(ctx, "initialize", greeting(s.pool.Files.Root(), s.kind.options), &answer); err != nil {
		return err
	}
	n.tell("initialized", object{})
	n.tell("workspace/didChangeConfiguration", object{"settings": object{}}) // some wait for it
	s.mu.Lock()
	n.capabilities, n.disk = gjson.GetBytes(answer, "capabilities"), disk
	n.pulls = n.pulls || n.capabilities.Get("diagnosticProvider").IsObject()
	s.mu.Unlock()
	close(n.ready)
	s.pool.changed()
	return nil
}

// await returns a session that is ready.
func (s *server) await(ctx context.Context) (*session, error) {
	n, err := s.session()
	if err != nil {
		return nil, err
	}
	select {
	case <-n.ready:
		return n, nil
	case <-n.over:
		s.mu.Lock()
		defer s.mu.Unlock()
		return nil, errors.Join(s.why.Or(errEnded.Error()).Err())
	case <-ctx.Done():
		return nil, phrase.Errorf("language.starting", "the language server is still starting; try again later")
	}
}

// stop ends the process, if there is one, and does not wait for that.
func (s *server) stop() {
	s.mu.Lock()
	n := s.current
	s.current = nil
	s.mu.Unlock()
	if n != nil {
		_ = n.conn.Close()
	}
}

// hear answers a server's requests and takes its notifications.
func (s *server) hear(n *session, method string, raw json.RawMessage) any {
	params := gjson.ParseBytes(raw)
	switch method {
	case "textDocument/publishDiagnostics":
		s.published(n, params)
	case "workspace/diagnostic/refresh":
		s.outdate(n)
	case "workspace/configuration":
		settings := []any{}
		for _, item := range params.Get("items").Array() {
			settings = append(settings, s.kind.settings(s.pool.Files.Root(), item.Get("section").Str))
		}
		return settings
	case "workspace/workspaceFolders":
		return greeting(s.pool.Files.Root(), nil)["workspaceFolders"]
	case "workspace/applyEdit":
		return object{"applied": false}
	case "client/registerCapability":
		s.mu.Lock()
		n.pulls = n.pulls || params.Get(`registrations.#(method=="textDocument/diagnostic")`).Exists()
		s.mu.Unlock()
	case "$/progress":
		s.progressed(n, params.Get("token").Raw, params.Get("value.kind").Str)
	case "experimental/serverStatus": // it covers the gaps between rust-analyzer's reports of progress
		s.progressed(n, method, map[bool]string{false: "begin", true: "end"}[params.Get("quiescent").Bool()])
	case "window/logMessage", "window/showMessage":
		_, _ = fmt.Fprintln(&s.log, params.Get("message").Str)
	}
	return nil
}

func (s *server) progressed(n *session, token, step string) {
	if step == "report" {
		return
	}
	s.mu.Lock()
	n.worked = time.Now()
	if n.working[token] = true; step != "begin" {
		delete(n.working, token)
	}
	s.mu.Unlock()
	s.pool.changed()
}

// Status is a language's server, as the status bar shows it.
type Status struct {
	Language string        `json:"language"`
	Program  string        `json:"program"`
	State    State         `json:"state"`
	Why      phrase.Phrase `json:"why,omitzero"`
}

func (s *server) status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{Language: s.kind.name, Program: s.program, State: Ready}
	switch n := s.current; {
	case n == nil:
		state, err := s.obstacle()
		status.State, status.Why = state, phrase.Of(err)
	case !n.capabilities.Exists():
		status.State = Starting
	case n.stream.silent():
		status.State = Silent
	case len(n.working) > 0:
		status.State = Indexing
	}
	return status
}
