package mcp

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/mark3labs/mcp-go/client/transport"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

// ClientCredentials is the grant by which the program signs in as itself, with no browser.
const ClientCredentials = "client_credentials"

// assertionTime is how long a signed assertion is good for.
const assertionTime = 5 * time.Minute

// credentials puts a client's own token on each request. It gets one whenever the server refuses a request, which has
// then had no effect, and is sent again. Tokens are kept only in memory.
type credentials struct {
	http.RoundTripper
	server *server
	client Definition

	mu     sync.Mutex
	token  string
	scopes []string
}

func (c *credentials) RoundTrip(request *http.Request) (*http.Response, error) {
	c.mu.Lock()
	token := c.token
	c.mu.Unlock()
	response, err := c.send(request, token)
	if err != nil || !isChallenge(response) {
		return response, err
	}
	_ = response.Body.Close()
	if token, err = c.renew(request.Context(), token, response.Header); err != nil {
		return nil, err
	}
	response, err = c.send(request, token)
	if err == nil && isChallenge(response) {
		_ = response.Body.Close()
		return nil, lasting{phrase.Errorf("mcp.tokenRefused",
			"the server refused the client's token (%s); check the client's rights and scopes", response.Status)}
	}
	return response, err
}

func (c *credentials) send(request *http.Request, token string) (response *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return c.RoundTripper.RoundTrip(request)
}

func (c *credentials) CloseIdleConnections() {
	(&http.Client{Transport: c.RoundTripper}).CloseIdleConnections()
}

// renew returns another token than the refused one.
func (c *credentials) renew(ctx context.Context, refused string, challenge http.Header) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token != refused {
		return c.token, nil
	}
	token, err := c.obtain(ctx, challenge)
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok && answer.Response.StatusCode < http.StatusInternalServerError {
		said := strings.TrimSpace(cmp.Or(answer.ErrorCode, answer.Response.Status) + " " + answer.ErrorDescription)
		return "", lasting{phrase.Errorf("mcp.credentialsRefused",
			"the client's credentials were refused (%s); check its ID and its secret or key", llm.Clip(said, 250))}
	} else if err != nil {
		return "", err
	}
	c.token = token.AccessToken
	c.server.hub.Secrets.Remember(c.token)
	return c.token, nil
}

func (c *credentials) obtain(ctx context.Context, challenge http.Header) (*oauth2.Token, error) {
	client := c.client.Server
	found := newDiscovery(client.URL)
	described := transport.OAuthConfig{ProtectedResourceMetadataURL: metadataURL(challenge, client.URL)}
	issuer, err := found.handler(described).GetServerMetadata(ctx)
	if err != nil {
		return nil, err
	}
	bound := signIn{secrets: c.server.hub.Secrets, name: signInName(client.Name)}
	bound, _ = bound.reload() // at first there is none
	known := bound.URL == client.URL && bound.ClientID == client.ClientID && bound.Issuer != ""
	if known && bound.Issuer != issuer.Issuer {
		return nil, lasting{phrase.Errorf("mcp.otherIssuer",
			"the server now wants the client's credentials sent to %s, and they belong to %s; "+
				"if that is right, remove the server and add it again", issuer.Issuer, bound.Issuer)}
	}
	resource, _ := found.documents()
	c.scopes = scopesFor(c.client, c.scopes, challenge, resource)
	grant := clientcredentials.Config{
		ClientID: client.ClientID, ClientSecret: c.client.ClientSecret, TokenURL: issuer.TokenEndpoint, Scopes: c.scopes,
		AuthStyle: oauth2.AuthStyleInHeader, EndpointParams: url.Values{"resource": {cmp.Or(resource.Get("resource").Str, client.URL)}},
	}
	if methods := issuer.TokenEndpointAuthMethodsSupported; slices.Contains(methods, "client_secret_post") &&
		!slices.Contains(methods, "client_secret_basic") {
		grant.AuthStyle = oauth2.AuthStyleInParams
	}
	if c.client.PrivateKey != "" {
		signed, err := assertion(c.client, issuer)
		if err != nil {
			return nil, lasting{err}
		}
		grant.ClientSecret, grant.AuthStyle = "", oauth2.AuthStyleInParams
		grant.EndpointParams.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		grant.EndpointParams.Set("client_assertion", signed)
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, found.client()))
	if err == nil && !known {
		bound = signIn{URL: client.URL, ClientID: client.ClientID, Issuer: issuer.Issuer, secrets: bound.secrets, name: bound.name}
		err = bound.SaveToken(ctx, nil)
	}
	return token, err
}

// assertion proves to an issuer that we hold the client's key.
func assertion(d Definition, issuer *transport.AuthServerMetadata) (string, error) {
	key, methods, err := readKey(d.PrivateKey)
	if err != nil {
		return "", err
	}
	method := methods[max(slices.IndexFunc(methods, func(method string) bool {
		return slices.Contains(issuer.TokenEndpointAuthSigningAlgValuesSupported, method)
	}), 0)]
	now := time.Now()
	return jwt.NewWithClaims(jwt.GetSigningMethod(method), jwt.MapClaims{
		"iss": d.Server.ClientID, "sub": d.Server.ClientID, "aud": issuer.Issuer, "jti": rand.Text(),
		"iat": now.Unix(), "exp": now.Add(assertionTime).Unix(),
	}).SignedString(key)
}

// readKey returns a key in PEM, and the methods that can sign with it.
func readKey(text string) (crypto.PrivateKey, []string, error) {
	if key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(text)); err == nil {
		return key, []string{"RS256", "PS256", "RS384", "PS384", "RS512", "PS512"}, nil
	}
	if key, err := jwt.ParseEdPrivateKeyFromPEM([]byte(text)); err == nil {
		return key, []string{"EdDSA"}, nil
	}
	if key, err := jwt.ParseECPrivateKeyFromPEM([]byte(text)); err == nil {
		if method := map[int]string{256: "ES256", 384: "ES384", 521: "ES512"}[key.Params().BitSize]; method != "" {
			return key, []string{method}, nil
		}
	}
	return nil, nil, phrase.Errorf("mcp.badKey", "the private key must be an RSA, ECDSA or Ed25519 key in PEM, with no passphrase")
}

// checkClient says what is wrong with the way that a definition signs in.
func (d Definition) checkClient() error {
	s := d.Server
	document, err := url.Parse(s.ClientMetadataURL)
	switch {
	case s.ClientMetadataURL != "" && (err != nil || document.Scheme != "https" || document.Host == "" || len(document.Path) < 2):
		return phrase.Errorf("mcp.badDocument",
			"the client's metadata document needs an https:// address with a path, such as https://example.com/client.json")
	case s.Grant == ClientCredentials && (s.URL == "" || s.ClientID == "" || d.ClientSecret == "" && d.PrivateKey == ""):
		return phrase.Errorf("mcp.noCredentials", "client credentials need a URL, a client ID, and a secret or a private key")
	case d.PrivateKey != "" && s.Grant != ClientCredentials:
		return phrase.Errorf("mcp.keyWithoutGrant", "a private key goes with the grant client_credentials")
	case d.PrivateKey != "" && d.PrivateKey != Kept && !strings.Contains(d.PrivateKey, "${"):
		_, _, err := readKey(d.PrivateKey)
		return err
	}
	return nil
}
