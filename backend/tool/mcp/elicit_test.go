package mcp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/form"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

func TestAFormIsAskedInItsOwnOrderAndItsTimeIsNotTheCalls(t *testing.T) {
	script := reference(t, "server-everything")
	for _, kind := range []string{Stdio, HTTP} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server := config.MCPServer{Name: "all", Command: "node", Args: []string{script}, TimeoutSeconds: 2}
			if kind == HTTP {
				server.Command, server.Args, server.URL = "", nil, listen(t, script, "streamableHttp")+"/mcp"
			}
			h := newHub(t, Definition{Server: server})
			ask := func(name, arguments string, ask Asker) string {
				result, err := h.Call(t.Context(), "all", name, []byte(arguments), ask)
				return fmt.Sprint(result.Text, err)
			}
			holds(t, ask("trigger-elicitation-request", "{}", func(ctx context.Context, asked form.Form) form.Reply {
				equal(t, asked.Server+" "+asked.Fields[0].Name+" "+asked.Fields[1].Kind, "all name boolean")
				holds(t, asked.Fields, "{hero-2 Green Lantern}", "{pet-2 Dogs}", "{fish-2 Salmon}")
				select { // outlast the call's timeout
				case <-ctx.Done():
				case <-time.After(2200 * time.Millisecond):
				}
				return form.Reply{Action: form.Accept, Values: form.Values{"name": {"Bo"}, "check": {"true"}}}
			}), `"name": "Bo"`, `"check": true`, `"integer": 42`, `"Guitar"`)
			holds(t, ask("trigger-elicitation-request", "{}", nil), "declined")

			visits := 0
			visit := func(_ context.Context, asked form.Form) form.Reply {
				visits++
				equal(t, asked.Host, "xn--bcher-kva.example")
				return form.Reply{Action: form.Accept}
			}
			holds(t, ask("trigger-url-elicitation", `{"url":"https://bücher.example/key"}`, visit), `"accept"`)
			holds(t, ask("trigger-url-elicitation", `{"url":"file:///notes.txt"}`, visit), "must start with http")
			equal(t, visits, 1)
			holds(t, ask("trigger-url-elicitation", `{"url":"https://example.com/key","errorPath":true}`,
				func(context.Context, form.Form) form.Reply { return form.Reply{Action: form.Accept} }), `"accept"`)
		})
	}
}

func TestAFormIsWithdrawnWhenItsServerEnds(t *testing.T) {
	h := newHub(t, Definition{Server: config.MCPServer{Name: "all", Command: "node", Args: []string{reference(t, "server-everything")}}})
	_, err := h.Call(t.Context(), "all", "trigger-elicitation-request", []byte("{}"), func(ctx context.Context, _ form.Form) form.Reply {
		h.Rest()
		<-ctx.Done()
		return form.Reply{Action: form.Cancel}
	})
	holds(t, err, "disconnected")
}

func TestAFormThatCannotBeShownIsRefused(t *testing.T) {
	many := llm.Object{}
	for i := range maxFields + 1 {
		many[fmt.Sprint(i)] = llm.Object{"type": "string"}
	}
	for want, schema := range map[string]llm.Object{
		"at most 100 fields": {"properties": many},
		`"deep" has a type`:  {"properties": llm.Object{"deep": llm.Object{"type": "object"}}, "required": []string{"deep"}},
	} {
		_, err := readForm("s", protocol.ElicitationParams{RequestedSchema: schema}, &fieldOrder{})
		holds(t, err, want)
	}
}

// statelessly answers as a server that knows only the stateless protocol. Its tool asks for a form and the roots.
func statelessly(request gjson.Result) (reply string, known bool) {
	params, result := request.Get("params"), ""
	switch method := request.Get("method").Str; {
	case !params.Get(`_meta.io\.modelcontextprotocol/protocolVersion`).Exists():
		return `{"jsonrpc":"2.0","id":` + request.Get("id").Raw + `,"error":{"code":-32000,"message":"stateless only"}}`, false
	case method == "server/discover":
		result = `"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}`
	case method == "tools/list" && !params.Get("cursor").Exists():
		result = `"resultType":"complete","tools":[],"nextCursor":""`
	case method == "tools/list":
		result = `"resultType":"complete","tools":[{"name":"greet","inputSchema":{"type":"object"}}]`
	case method == "tools/call" && !params.Get("inputResponses").Exists():
		result = `"resultType":"input_required","requestState":"kept","inputRequests":{"where":{"method":"roots/list"},` +
			`"who":{"method":"elicitation/create","params":{"message":"Who?","requestedSchema":{"type":"object",` +
			`"properties":{"z":{"type":"string"},"a":{"type":"integer","default":7}}}}}}`
	case method == "tools/call":
		result = `"resultType":"complete","content":[{"type":"text","text":` + string(llm.JSON(params.Raw)) + `}]`
	default:
		result = `"resultType":"complete"`
	}
	return `{"jsonrpc":"2.0","id":` + request.Get("id").Raw + `,"result":{` + result + `}}`, true
}

func TestAStatelessServerIsUsedHoweverItRefusesTheHandshake(t *testing.T) {
	for _, status := range []int{0, http.StatusOK, http.StatusBadRequest, http.StatusInternalServerError} {
		d := untidy("s", stateless)
		if status != 0 {
			d = Definition{Server: config.MCPServer{Name: "s", URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				reply, known := statelessly(gjson.ParseBytes(body))
				w.Header().Set("Content-Type", "application/json")
				if !known {
					w.WriteHeader(status)
				}
				_, _ = io.WriteString(w, reply)
			})}}
		}
		h := newHub(t, d)
		tools, err := h.Tools(t.Context(), "s")
		must(t, err)
		holds(t, tools, "greet")
		result, err := h.Call(t.Context(), "s", "greet", []byte("{}"), func(_ context.Context, asked form.Form) form.Reply {
			return form.Reply{Action: form.Accept, Values: form.Values{asked.Fields[0].Name: {"Bo"}}}
		})
		must(t, err)
		holds(t, result.Text, `{"a":7,"z":"Bo"}`, `"requestState":"kept"`, `"uri":"file://`+h.Root)
	}
}

func TestRootsDoNotReplaceTheFoldersThatACommandNames(t *testing.T) {
	h := newHub(t)
	for _, c := range []struct {
		args  []string
		roots *bool
		want  bool
	}{
		{[]string{"-y", "some-server"}, nil, true},
		{[]string{"some-server", "."}, nil, false},
		{[]string{"--dir=" + t.TempDir()}, nil, false},
		{[]string{"."}, new(true), true},
		{nil, new(false), false},
	} {
		equal(t, h.offersRoots(Definition{Server: config.MCPServer{Args: c.args, Roots: c.roots}}), c.want)
	}
}

func TestWithNoSandboxAServerRunsAndSaysSo(t *testing.T) {
	h := newHub(t, untidy("plain", 0))
	equal(t, h.Statuses()[0].Sandbox, Unconfined)
	must(t, h.SetSandbox("plain", true))
	holds(t, h.Open(t.Context(), "").Warnings, "has no sandbox")
	equal(t, h.Statuses()[0].Sandbox, NoSandbox)
	holds(t, h.Save(Definition{Server: config.MCPServer{Name: "web", URL: "https://example.com", Sandbox: true}}, ""), "with a command")
}

func TestAFormClosesWhenItsServerWithdrawsItAndTheCallGoesOn(t *testing.T) {
	reference(t, "server-everything") // it brings the SDK
	script, err := filepath.Abs("testdata/withdraws.mjs")
	must(t, err)
	for _, kind := range []string{Stdio, HTTP} {
		t.Run(kind, func(t *testing.T) {
			server := config.MCPServer{Name: "s", Command: "node", Args: []string{script}}
			if kind == HTTP {
				server.Command, server.Args, server.URL = "", nil, listen(t, script, "http")
			}
			h := newHub(t, Definition{Server: server})
			result, err := h.Call(t.Context(), "s", "ask", []byte("{}"), func(ctx context.Context, asked form.Form) form.Reply {
				if asked.Message == "second" {
					return form.Reply{Action: form.Accept}
				}
				_, err := h.Call(t.Context(), "s", "withdraw", []byte("{}"), nil)
				must(t, err)
				<-ctx.Done()
				return form.Reply{Action: form.Cancel}
			})
			must(t, err)
			equal(t, result.Text, "withdrawn, accept")
		})
	}
}

func TestAWithdrawalThatOvertakesItsRequestStillCounts(t *testing.T) {
	var in incoming
	in.withdraw(7.0)
	equal(t, in.begin(protocol.NewRequestId(int64(7)).String(), func() {}), false)
}
