package mcp

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

const (
	resourceDocument = "/.well-known/oauth-protected-resource"
	issuerDocument   = "/.well-known/oauth-authorization-server"
	oauthTime        = 30 * time.Second
)

// discovery carries the library's OAuth requests for one server. The library looks for the server's documents only
// under the server's path, and then guesses where to register; the protocol has them at the top of the host as well.
// It also keeps the documents, of which the library passes on only a part.
type discovery struct {
	web    http.RoundTripper
	server *url.URL

	mu               sync.Mutex
	resource, issuer gjson.Result
}

func newDiscovery(server string) *discovery {
	address, _ := url.Parse(server)
	return &discovery{web: llm.NewClient().Transport, server: address}
}

// client follows a redirect to another host only for a document, since the other requests hold secrets.
func (d *discovery) client() *http.Client {
	return &http.Client{Transport: d, Timeout: oauthTime, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		first := earlier[0]
		elsewhere := next.URL.Host != first.URL.Host && first.Method != http.MethodGet
		if len(earlier) > 5 || elsewhere || first.URL.Scheme == "https" && next.URL.Scheme != "https" {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

func (d *discovery) handler(config transport.OAuthConfig) *transport.OAuthHandler {
	config.HTTPClient = d.client()
	handler := transport.NewOAuthHandler(config)
	base, _, _ := strings.Cut(d.server.String(), "?")
	handler.SetBaseURL(base)
	return handler
}

func (d *discovery) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Close = true // these are few, and nothing would close an idle connection
	response, err := d.web.RoundTrip(request)
	if err != nil || request.Method != http.MethodGet {
		return response, err
	}
	if top := d.topFor(request.URL); top != "" && response.StatusCode >= http.StatusBadRequest {
		_ = response.Body.Close()
		request = request.Clone(request.Context())
		request.URL.Path, request.URL.RawPath = top, ""
		if response, err = d.web.RoundTrip(request); err != nil {
			return nil, err
		}
	}
	if response.StatusCode != http.StatusOK {
		return response, nil
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, MaxConfig))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(data))
	d.keep(data)
	return response, nil
}

// topFor returns where else a document may be, or "". A server that names its issuer has said where that one's is.
func (d *discovery) topFor(asked *url.URL) string {
	own := strings.TrimSuffix(d.server.Path, "/")
	resource, _ := d.documents()
	switch {
	case own == "" || asked.Host != d.server.Host:
		return ""
	case asked.Path == resourceDocument+own:
		return resourceDocument
	case asked.Path == issuerDocument+own && !resource.Exists():
		return issuerDocument
	}
	return ""
}

func (d *discovery) keep(data []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if document := gjson.ParseBytes(data); document.Get("token_endpoint").Exists() {
		d.issuer = document
	} else if document.Get("resource").Exists() || document.Get("authorization_servers").Exists() {
		d.resource = document
	}
}

// documents returns what the server and its issuer say of themselves, as far as that was read.
func (d *discovery) documents() (resource, issuer gjson.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.resource, d.issuer
}
