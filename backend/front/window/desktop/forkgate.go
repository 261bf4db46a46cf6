package desktop

import (
	"net/http"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// pageLoadLimit is the longest that a page which never finishes loading can keep programs from starting.
const pageLoadLimit = 5 * time.Second

// ForkGate keeps child processes from starting while the webview is loading a file.
//
// On Linux, Wails hands each file to WebKit through a pipe that children inherit. A shell or server started at that
// moment would hold the pipe open, and the page would wait for the end of that file for as long as the child lives.
type ForkGate struct {
	mu      sync.Mutex
	holders int
	page    func() // ends the hold of the page that is loading
}

// Middleware holds the gate during each request. Wails serves the page and its own scripts past any middleware, so a
// request for the page holds it until PageLoaded.
func (g *ForkGate) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if runtime.GOOS != "linux" || fromBrowser(r) {
			next.ServeHTTP(w, r)
			return
		}
		defer g.hold()()
		if r.URL.Path == "/" {
			release := g.hold()
			time.AfterFunc(pageLoadLimit, release)
			g.mu.Lock()
			g.page = release
			g.mu.Unlock()
		}
		next.ServeHTTP(w, r)
	})
}

// PageLoaded says that the page has all its first files.
func (g *ForkGate) PageLoaded() {
	g.mu.Lock()
	release := g.page
	g.mu.Unlock()
	if release != nil {
		release()
	}
}

// hold takes the runtime's lock once for all holders: a second read lock would queue behind a waiting fork.
func (g *ForkGate) hold() (release func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holders++; g.holders == 1 {
		syscall.ForkLock.RLock()
	}
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.holders--; g.holders == 0 {
			sealPipes() // Wails closes a pipe only after its handler has returned
			syscall.ForkLock.RUnlock()
		}
	})
}
