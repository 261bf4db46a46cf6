package mcp

import (
	"io"
	"net/http"
	"strings"
	"sync"
)

// webWatch notes how a server refused us, which the library does not pass on.
type webWatch struct {
	mu        sync.Mutex
	status    string
	challenge http.Header
}

// watch also puts the headers on every request, since the library leaves them off the one that ends a session.
func (w *webWatch) watch(web *http.Client, headers map[string]string, order *fieldOrder) {
	w.clear()
	web.Transport = watchedTransport{web.Transport, w, headers, order}
}

func (w *webWatch) clear() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.status, w.challenge = "", nil
}

type watchedTransport struct {
	http.RoundTripper
	watch   *webWatch
	headers map[string]string
	order   *fieldOrder
}

func (t watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range t.headers {
		if request.Header.Get(name) == "" {
			request.Header.Set(name, value)
		}
	}
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, &orderWatch{order: t.order}), response.Body}
	}
	if err == nil && response.StatusCode >= 300 {
		t.watch.mu.Lock()
		defer t.watch.mu.Unlock()
		t.watch.status = response.Status
		if isChallenge(response) {
			t.watch.challenge = response.Header.Clone()
		}
	}
	return response, err
}

func isChallenge(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized ||
		response.StatusCode >= 300 && challengeField(response.Header, "error") == "insufficient_scope"
}

func (t watchedTransport) CloseIdleConnections() {
	(&http.Client{Transport: t.RoundTripper}).CloseIdleConnections()
}

func (w *webWatch) lastChallenge() http.Header {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.challenge
}

func (w *webWatch) wantsSignIn() bool { return w.lastChallenge() != nil }

func (w *webWatch) lastRefusal() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.status
}
