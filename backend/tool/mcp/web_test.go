package mcp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
	sdk "github.com/mark3labs/mcp-go/server"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// counting returns a Streamable HTTP server whose one tool counts its calls.
func counting(calls *atomic.Int32) http.Handler {
	server := sdk.NewMCPServer("counter", "2.0")
	server.AddTool(protocol.NewTool("count"), func(context.Context, protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		return protocol.NewToolResultText(fmt.Sprint(calls.Add(1))), nil
	})
	return sdk.NewStreamableHTTPServer(server)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAForgottenSessionIsRenewedButABrokenCallIsNeverReplayed(t *testing.T) {
	var calls, next atomic.Int32
	server := counting(&calls)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("X-Team"), "blue")
		status := 0
		if r.Method == http.MethodPost {
			status = int(next.Swap(0))
		}
		switch status {
		case 0:
			server.ServeHTTP(w, r)
		case http.StatusBadGateway:
			server.ServeHTTP(httptest.NewRecorder(), r)
			fallthrough
		default:
			http.Error(w, "no valid session", status)
		}
	})
	offer := newHub(t, Definition{Server: config.MCPServer{Name: "web", URL: address}, Headers: map[string]string{"X-Team": "blue"}}).Open(t.Context(), "")
	for i, status := range []int32{http.StatusNotFound, http.StatusBadRequest} {
		next.Store(status)
		equal(t, call(t, offer, "mcp__web__count", "").Text, fmt.Sprint(i+1))
	}
	next.Store(http.StatusBadGateway)
	holds(t, call(t, offer, "mcp__web__count", "").Text, "not repeated")
	equal(t, call(t, offer, "mcp__web__count", "").Text, "4")
}

func TestAnAddressThatIsNoServerSaysSo(t *testing.T) {
	h := newHub(t, Definition{Server: config.MCPServer{Name: "web", URL: serve(t, http.NotFound)}})
	_, err := h.Tools(t.Context(), "web")
	holds(t, err, "neither", "404")
}

func TestSigningInUsesPKCEAndItsTokensAreKeptAndRefreshed(t *testing.T) {
	var calls atomic.Int32
	var challenge atomic.Value
	server := counting(&calls)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		own := "http://" + r.Host
		answer := func(value llm.Object) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(llm.JSON(value))
		}
		switch r.URL.Path {
		case "/about":
			answer(llm.Object{"resource": own + "/mcp", "authorization_servers": []string{own}, "scopes_supported": []string{"tools"}})
		case "/.well-known/oauth-authorization-server":
			answer(llm.Object{
				"issuer": own, "authorization_endpoint": own + "/authorize", "token_endpoint": own + "/token", "registration_endpoint": own + "/register",
				"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
			})
		case "/register":
			answer(llm.Object{"client_id": "client"})
		case "/authorize":
			equal(t, r.FormValue("scope"), "tools")
			challenge.Store(r.FormValue("code_challenge"))
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
		case "/token":
			if r.FormValue("refresh_token") == "refresh" {
				answer(llm.Object{"access_token": "second-token", "token_type": "bearer", "expires_in": 3600})
				return
			}
			equal(t, any(transport.GenerateCodeChallenge(r.FormValue("code_verifier"))), challenge.Load())
			answer(llm.Object{"access_token": "first-token", "token_type": "bearer", "refresh_token": "refresh", "expires_in": 3600})
		case "/mcp":
			if r.Header.Get("Authorization") == "Bearer second-token" {
				server.ServeHTTP(w, r)
				return
			}
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+own+`/about"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			http.NotFound(w, r)
		}
	})
	h := newHub(t, Definition{Server: config.MCPServer{Name: "web", URL: address + "/mcp"}})
	h.Settle(t.Context())
	equal(t, h.Statuses()[0].State, NeedsSignIn)
	must(t, h.SignIn(t.Context(), "web", func(page string) error {
		response, err := http.Get(page)
		if err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			err = response.Body.Close()
		}
		return err
	}))

	saved, err := signIn{secrets: h.Secrets, name: signInName("web")}.reload()
	must(t, err)
	saved.Token.ExpiresAt = saved.Token.ExpiresAt.AddDate(0, 0, -1)
	must(t, saved.SaveToken(t.Context(), saved.Token))
	equal(t, call(t, h.Open(t.Context(), ""), "mcp__web__count", "").Text, "1")
}
