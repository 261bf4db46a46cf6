package mcp

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// guarded is a counting server at /mcp with its issuer, which describe themselves only at the top of their host.
type guarded struct {
	// old leaves out the server's own document, as the protocol first did.
	old, takesDocuments bool
	admits              func(*http.Request) bool

	mu           sync.Mutex
	tenant       string
	issued       int
	token, asked string
}

func (g *guarded) change(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
}

func (g *guarded) start(t *testing.T) string {
	server := counting(new(atomic.Int32))
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		var valid bool
		g.change(func() { valid = g.token != "" && r.Header.Get("Authorization") == "Bearer "+g.token })
		if r.URL.Path == "/mcp" && valid {
			server.ServeHTTP(w, r)
			return
		}
		g.change(func() {
			status, answer := g.answer(w, r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = w.Write(llm.JSON(answer))
		})
	}) + "/mcp"
}

func (g *guarded) answer(w http.ResponseWriter, r *http.Request) (int, llm.Object) {
	own := "http://" + r.Host
	switch path := r.URL.Path; {
	case path == "/mcp":
		return http.StatusUnauthorized, nil
	case path == resourceDocument && !g.old:
		return http.StatusOK, llm.Object{"resource": own, "authorization_servers": []string{own + g.tenant}, "scopes_supported": []string{"tools"}}
	case path == issuerDocument+g.tenant:
		return http.StatusOK, llm.Object{
			"issuer": own + g.tenant, "authorization_endpoint": own + "/oauth/authorize", "token_endpoint": own + "/oauth/token",
			"registration_endpoint": own + "/oauth/register", "client_id_metadata_document_supported": g.takesDocuments,
		}
	case path == "/oauth/register":
		return http.StatusCreated, llm.Object{"client_id": "registered"}
	case path == "/oauth/authorize":
		g.asked = r.FormValue("client_id")
		w.Header().Set("Location", r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")))
		return http.StatusFound, nil
	case path == "/oauth/token" && g.admits != nil && !g.admits(r):
		return http.StatusUnauthorized, llm.Object{"error": "invalid_client"}
	case path == "/oauth/token":
		g.issued++
		g.token = fmt.Sprint("issued-token-", g.issued)
		return http.StatusOK, llm.Object{"access_token": g.token, "token_type": "bearer"}
	}
	return http.StatusNotFound, nil
}

func TestAClientUsesItsDocumentWhereItCanAndElseRegistersWhereTheIssuerSays(t *testing.T) {
	const document = "https://example.com/client.json"
	for g, want := range map[*guarded]string{{tenant: "/tenant"}: "registered", {old: true}: "registered", {takesDocuments: true}: document} {
		h := newHub(t, Definition{Server: config.MCPServer{Name: "web", URL: g.start(t), ClientMetadataURL: document}})
		must(t, h.SignIn(t.Context(), "web", func(page string) error {
			if response, err := http.Get(page); err == nil {
				_ = response.Body.Close()
			}
			return nil
		}))
		equal(t, call(t, h.Open(t.Context(), ""), "mcp__web__count", "").Text, "1")
		g.change(func() { equal(t, g.asked, want) })
	}
}

func machine(address string) Definition {
	return Definition{Server: config.MCPServer{Name: "web", URL: address, ClientID: "robot", Grant: ClientCredentials}}
}

func TestAClientSecretGetsTokensWithNoBrowserAndGoesToOneIssuerOnly(t *testing.T) {
	g := &guarded{admits: func(r *http.Request) bool {
		id, secret, _ := r.BasicAuth()
		return id == "robot" && secret == "the-right-secret" && r.FormValue("scope") == "tools" && r.FormValue("resource") == "http://"+r.Host
	}}
	d := machine(g.start(t))
	d.ClientSecret = "the-wrong-secret"
	h := newHub(t, d)
	_, err := h.Tools(t.Context(), "web")
	holds(t, err, "credentials were refused (invalid_client)")

	d.ClientSecret = "the-right-secret"
	must(t, h.Save(d, "web"))
	offer := h.Open(t.Context(), "")
	equal(t, call(t, offer, "mcp__web__count", "").Text, "1")
	g.change(func() { g.token = "" })
	equal(t, call(t, offer, "mcp__web__count", "").Text, "2")
	g.change(func() { g.token, g.tenant = "", "/other" })
	holds(t, call(t, offer, "mcp__web__count", "").Text, "they belong to")
}

func TestAPrivateKeySignsForTheClientAndStaysInTheKeyStore(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	g := &guarded{admits: func(r *http.Request) bool {
		_, err := jwt.Parse(r.FormValue("client_assertion"), func(*jwt.Token) (any, error) { return &key.PublicKey, nil },
			jwt.WithAudience("http://"+r.Host), jwt.WithIssuer("robot"), jwt.WithSubject("robot"), jwt.WithExpirationRequired())
		return err == nil
	}}
	d := machine(g.start(t))
	h := newHub(t)
	holds(t, h.Save(d, ""), "a secret or a private key")
	d.PrivateKey = "not a key"
	holds(t, h.Save(d, ""), "in PEM")
	d.PrivateKey = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	must(t, h.Save(d, ""))

	shown, err := h.Editable("web")
	must(t, err)
	equal(t, shown.PrivateKey, Kept)
	edited, err := shown.Form().Definition()
	must(t, err)
	must(t, h.Save(edited, "web"))
	equal(t, call(t, h.Open(t.Context(), ""), "mcp__web__count", "").Text, "1")
	settings, err := os.ReadFile(h.Config.Path())
	must(t, err)
	equal(t, strings.Contains(string(settings), "PRIVATE"), false)
}
