package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/secret"
)

const (
	signInTime = 5 * time.Minute
	// registeredPort is the port of the redirect address of a client that was registered beforehand.
	registeredPort = "33418"
)

var errSignIn = phrase.Errorf("mcp.wantsSignIn",
	"it wants you to sign in (in Settings, or with `loopagent mcp login`), or its key is wrong")

func signInName(server string) string { return "mcp/sign-in/" + server }

// signIn is what OAuth gave us at one address. It lies in the secret store, and is the library's TokenStore.
type signIn struct {
	URL          string           `json:"url"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	Issuer       string           `json:"issuer,omitempty"`
	AuthMethod   string           `json:"authMethod,omitempty"`
	MetadataURL  string           `json:"metadataUrl,omitempty"`
	Scopes       []string         `json:"scopes,omitempty"`
	Token        *transport.Token `json:"token,omitempty"`

	secrets *secret.Store
	name    string
}

func (s *server) loadSignIn(d Definition) (signIn, bool) {
	saved := signIn{secrets: s.hub.Secrets, name: signInName(s.name())}
	if found, err := saved.reload(); err == nil && found.URL == d.Server.URL && found.Token != nil {
		return found, true
	}
	saved.URL = d.Server.URL
	return saved, false
}

// reload reads the store each time, because another process may have used up the refresh token.
func (s signIn) reload() (signIn, error) {
	found := signIn{secrets: s.secrets, name: s.name}
	text, err := s.secrets.Get(s.name)
	if err == nil {
		err = json.Unmarshal([]byte(text), &found)
	}
	return found, err
}

func (s signIn) GetToken(context.Context) (*transport.Token, error) {
	found, err := s.reload()
	if err != nil || found.Token == nil || found.URL != s.URL {
		return nil, transport.ErrNoToken
	}
	s.secrets.Remember(found.Token.AccessToken)
	return found.Token, nil
}

func (s signIn) SaveToken(_ context.Context, token *transport.Token) error {
	s.Token = token
	return s.secrets.Set(s.name, string(llm.JSON(s)))
}

func (s *server) savedOAuth(d Definition) (transport.OAuthConfig, bool) {
	saved, ok := s.loadSignIn(d)
	return transport.OAuthConfig{
		ClientID: saved.ClientID, ClientSecret: saved.ClientSecret, CredentialsIssuer: saved.Issuer,
		TokenEndpointAuthMethod:      saved.AuthMethod,
		ProtectedResourceMetadataURL: saved.MetadataURL, Scopes: saved.Scopes, TokenStore: saved, PKCEEnabled: true,
		HTTPClient: newDiscovery(d.Server.URL).client(),
	}, ok && d.Server.Grant == ""
}

// IsSignInError reports whether an error would be mended by SignIn.
func IsSignInError(err error) bool { return errors.Is(err, errSignIn) }

// SignIn runs OAuth with PKCE: it has browse open the server's page, and waits on loopback for the browser to come back.
func (h *Hub) SignIn(ctx context.Context, name string, browse func(address string) error) error {
	s, err := h.find(name)
	if err != nil {
		return err
	}
	if s.definition.Server.URL == "" || !s.wanted {
		return phrase.Errorf("mcp.cannotSignIn", "the MCP server %q must have a URL, and be approved and switched on", name)
	}
	abandoned := phrase.Errorf("mcp.signInTimeout", "nobody signed in within %s", signInTime)
	ctx, cancel := context.WithTimeoutCause(ctx, signInTime, abandoned)
	defer cancel()
	if !s.web.wantsSignIn() {
		_, _ = s.connected(ctx) // its refusal says where to sign in
	}
	if err := s.signIn(ctx, browse); err != nil {
		return phrase.Errorf("mcp.signingIn", "signing in to %s: %s", name, h.masked(err))
	}
	h.forget(name)
	return nil
}

func (s *server) signIn(ctx context.Context, browse func(string) error) error {
	d, err := s.hub.complete(s.entry)
	if err != nil {
		return err
	}
	if !isWebAddress(d.Server.URL) {
		return phrase.Errorf("mcp.badURL", "the URL must start with http:// or https://")
	}
	if d.Server.Grant == ClientCredentials {
		return phrase.Errorf("mcp.signsInItself", "it signs in with its client credentials, and needs no browser")
	}
	challenge, tokens, found := s.web.lastChallenge(), transport.NewMemoryTokenStore(), newDiscovery(d.Server.URL)
	saved, _ := s.loadSignIn(d)
	saved.MetadataURL = cmp.Or(metadataURL(challenge, d.Server.URL), saved.MetadataURL)
	client := transport.OAuthConfig{TokenStore: tokens, PKCEEnabled: true, ProtectedResourceMetadataURL: saved.MetadataURL}
	if _, err := found.handler(client).GetServerMetadata(ctx); err != nil {
		return err
	}
	resource, issuer := found.documents()
	saved.Scopes = scopesFor(d, saved.Scopes, challenge, resource)
	client.ClientID, client.ClientSecret, client.Scopes = d.Server.ClientID, d.ClientSecret, saved.Scopes
	if client.ClientID == "" && issuer.Get("client_id_metadata_document_supported").Bool() {
		client.ClientID = d.Server.ClientMetadataURL
	}
	port := "0"
	if client.ClientID != "" {
		port = registeredPort
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	client.RedirectURI = "http://" + listener.Addr().String() + "/callback"
	handler := found.handler(client)
	if client.ClientID == "" {
		if err := handler.RegisterClient(ctx, clientName); err != nil {
			return phrase.Errorf("mcp.notRegistered",
				"%s. If the server registers no clients, give it a client ID, or a key in a header",
				llm.Clip(strings.Join(strings.Fields(err.Error()), " "), 250))
		}
	}
	if err := authorise(ctx, handler, listener, browse); err != nil {
		return err
	}
	token, err := tokens.GetToken(ctx)
	if err != nil {
		return err
	}
	saved.ClientID, saved.ClientSecret = handler.GetClientID(), handler.GetClientSecret()
	saved.Issuer, saved.AuthMethod = handler.GetCredentialsIssuer(), handler.GetTokenEndpointAuthMethod()
	return saved.SaveToken(ctx, token)
}

func authorise(ctx context.Context, handler *transport.OAuthHandler, listener net.Listener, browse func(string) error) error {
	state, verifier := rand.Text(), rand.Text()+rand.Text()
	address, err := handler.GetAuthorizationURL(ctx, state, transport.GenerateCodeChallenge(verifier))
	if err != nil {
		return err
	}
	if !isWebAddress(address) {
		return phrase.Errorf("mcp.badSignInPage", "the server's sign-in page is not a web address")
	}
	answers := make(chan url.Values, 1)
	callback := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, "You can close this page and go back to Loop Agent.\n")
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = callback.Serve(listener) }()
	defer func() { _ = callback.Close() }()
	if err := browse(address); err != nil {
		return phrase.Errorf("mcp.openingBrowser", "opening the browser: %w", err)
	}
	select {
	case answer := <-answers:
		return handler.ProcessAuthorizationCallback(ctx, answer, verifier)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func challengeField(challenge http.Header, name string) string {
	found := regexp.MustCompile(`\b` + name + `=(?:"([^"]*)"|([^\s,]+))`).FindStringSubmatch(strings.Join(challenge.Values("WWW-Authenticate"), ", "))
	if found == nil {
		return ""
	}
	return found[1] + found[2]
}

// metadataURL returns where a challenge says that the server describes itself, if that is on the server.
func metadataURL(challenge http.Header, server string) string {
	named, err := url.Parse(challengeField(challenge, "resource_metadata"))
	own, ownErr := url.Parse(server)
	if err != nil || ownErr != nil || named.Scheme != own.Scheme || named.Host != own.Host {
		return ""
	}
	return named.String()
}

// scopesFor asks for what the challenge names on top of what we had and what the person named, else for what the
// server says that it supports.
func scopesFor(d Definition, had []string, challenge http.Header, resource gjson.Result) []string {
	scopes := slices.Concat(had, strings.Fields(d.Server.Scope), strings.Fields(challengeField(challenge, "scope")))
	if len(scopes) == 0 {
		scopes = texts(resource.Get("scopes_supported"))
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}
