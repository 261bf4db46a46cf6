package scripted

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"time"
)

// Summary is the answer to a request that offers no tools.
const Summary = "The earlier steps looked at the project."

// Server plays a script. A request that offers no tools gets Summary and uses no step.
type Server struct {
	// URL has no path: add "/v1" for the providers that want it.
	URL string

	mu        sync.Mutex
	steps     []Step
	then      Step
	summarise Step
	requests  []Request
	summaries []Request
	faults    []string
	routes    map[string]http.HandlerFunc
	holds     map[string]chan struct{}
	turn      int
}

// TB is the part of testing.TB that Start needs.
type TB interface {
	Cleanup(func())
	Errorf(format string, args ...any)
}

// New returns a server that is not listening yet. After steps, it says "Done." for ever.
func New(steps ...Step) *Server {
	return &Server{
		steps: steps, then: Say("Done."), summarise: Say(Summary),
		routes: map[string]http.HandlerFunc{}, holds: map[string]chan struct{}{},
	}
}

// Start serves steps on loopback until the test ends, and fails the test if a malformed transcript was sent.
func Start(t TB, steps ...Step) *Server {
	s := New(steps...)
	listener := httptest.NewServer(s)
	s.URL = listener.URL
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
		for _, fault := range s.Faults() {
			t.Errorf("the model was sent a malformed request: %s", fault)
		}
	})
	return s
}

func (s *Server) locked(do func()) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
	return s
}

// Add appends steps to the script.
func (s *Server) Add(steps ...Step) *Server {
	return s.locked(func() { s.steps = append(s.steps, steps...) })
}

// Then sets the answer once the script has run out.
func (s *Server) Then(step Step) *Server { return s.locked(func() { s.then = step }) }

// Summarise sets the answer to requests that offer no tools.
func (s *Server) Summarise(step Step) *Server { return s.locked(func() { s.summarise = step }) }

// Route answers another path, such as a server's list of models, with handler.
func (s *Server) Route(path string, handler http.HandlerFunc) *Server {
	return s.locked(func() { s.routes[path] = handler })
}

// Serve answers another path with a fixed body.
func (s *Server) Serve(path, body string) *Server {
	return s.Route(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
}

// Requests returns the requests that used a step, oldest first.
func (s *Server) Requests() (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.requests) })
	return requests
}

// Summaries returns the requests that offered no tools.
func (s *Server) Summaries() (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.summaries) })
	return requests
}

// Faults says why requests were refused as malformed.
func (s *Server) Faults() (faults []string) {
	s.locked(func() { faults = slices.Clone(s.faults) })
	return faults
}

// Release lets go of the steps held under name, now and from now on.
func (s *Server) Release(name string) {
	hold := s.hold(name)
	s.locked(func() {
		select {
		case <-hold:
		default:
			close(hold)
		}
	})
}

func (s *Server) hold(name string) (hold chan struct{}) {
	s.locked(func() {
		if s.holds[name] == nil {
			s.holds[name] = make(chan struct{})
		}
		hold = s.holds[name]
	})
	return hold
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var route http.HandlerFunc
	s.locked(func() { route = s.routes[r.URL.Path] })
	if route != nil {
		route(w, r)
		return
	}
	switch r.URL.Path {
	case "/v1/models":
		_, _ = io.WriteString(w, `{"data":[{"id":"scripted"}]}`)
	case "/v1/chat/completions", "/v1/responses", "/v1/messages", "/api/chat":
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		request := Request{Wire: path.Base(r.URL.Path), Header: r.Header, Body: body, At: time.Now()}
		step, turn := s.next(request)
		for step.Decide != nil {
			step = step.Decide(request)
		}
		s.play(w, r, step, step.frames(request, turn))
	default:
		http.NotFound(w, r)
	}
}

func (s *Server) next(request Request) (Step, int) {
	fault := request.fault()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn++
	if fault != nil {
		s.faults = append(s.faults, fault.Error())
		return Refuse(http.StatusBadRequest, fault.Error()), s.turn
	}
	if !request.isStep() {
		s.summaries = append(s.summaries, request)
		return s.summarise, s.turn
	}
	s.requests = append(s.requests, request)
	step := s.then
	if len(s.steps) > 0 {
		step, s.steps = s.steps[0], s.steps[1:]
	}
	return step, s.turn
}

func (s *Server) play(w http.ResponseWriter, r *http.Request, step Step, frames []string) {
	w.Header().Set("Content-Type", "text/event-stream")
	if step.Body != "" || step.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		frames = []string{step.Body}
	}
	for name, value := range step.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(step.Status, http.StatusOK))
	for i, frame := range frames {
		if step.Hold != "" && i == step.HoldAfter {
			select {
			case <-s.hold(step.Hold):
			case <-r.Context().Done():
				return
			}
		}
		if step.DropAfter > 0 && i == step.DropAfter {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, frame)
		_ = http.NewResponseController(w).Flush()
	}
}
