package mcp

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/form"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/secret"
	"loopagent/backend/tool"
)

// serveVariable makes the test program an MCP server, with this many extra tools.
const serveVariable = "MCP_TEST_SERVER"

// stateless, in place of that number, makes it a server that knows only the stateless protocol.
const stateless = -1

func TestMain(m *testing.M) {
	if extra, err := strconv.Atoi(os.Getenv(serveVariable)); extra == stateless {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			reply, _ := statelessly(gjson.Parse(lines.Text()))
			fmt.Println(reply)
		}
		return
	} else if err == nil {
		serveUntidily(extra)
	}
	os.Exit(m.Run())
}

// serveUntidily prints a banner, floods its log, lists awkward tools in pages, and does not end with its input.
func serveUntidily(extra int) {
	tools := []llm.Object{
		{"name": "echo"}, {"name": "a.b", "inputSchema": "nonsense"}, {"name": "a_b", "annotations": 7}, {"name": "查询"}, {"name": "删除"},
		{"name": strings.Repeat("x", 70)}, {"description": "nameless"}, {"name": "crash"}, {"name": "hang"}, {"name": "grow"}, {"name": "odd"}, {"name": "env"},
	}
	for i := range extra {
		tools = append(tools, llm.Object{"name": fmt.Sprint("extra", i), "description": "One of many."})
	}
	fmt.Print("starting\n{\"level\":\"info\"}\nready> ")
	fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 50000))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := gjson.Parse(lines.Text())
		name := request.Get("params.name").Str
		said := name + " " + request.Get("params.arguments").Raw
		result := llm.Object{}
		switch request.Get("method").Str + " " + name {
		case "initialize ":
			result = llm.Object{"protocolVersion": "2025-06-18", "capabilities": llm.Object{"tools": llm.Object{}}, "serverInfo": llm.Object{"name": "untidy"}}
		case "tools/list ":
			start := int(request.Get("params.cursor").Int())
			result = llm.Object{"tools": tools[start:min(start+5, len(tools))], "nextCursor": strconv.Itoa(min(start+5, len(tools)))}
		case "notifications/cancelled ":
			fmt.Fprintln(os.Stderr, "was cancelled")
		case "tools/call crash":
			fmt.Fprintln(os.Stderr, "crashing now")
			os.Exit(3)
		case "tools/call hang":
			continue
		case "tools/call echo":
			for range request.Get("params.arguments.ticks").Int() {
				time.Sleep(100 * time.Millisecond)
				fmt.Printf(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":1,"progressToken":%s}}`+"\n",
					request.Get("params._meta.progressToken").Raw)
			}
			result["content"] = []llm.Object{{"type": "text", "text": said}}
		case "tools/call grow":
			tools = append(tools, llm.Object{"name": "grown"})
			fmt.Println(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
		case "tools/call odd":
			result = llm.Object{"isError": true, "content": []llm.Object{{"type": "hologram"}, {"type": "image", "data": "bm90"}, {"text": "it failed"}}}
		case "tools/call env":
			said = "model key " + os.Getenv("MODEL_KEY") + ", token " + os.Getenv("API_TOKEN") + ", plain " + os.Getenv("PLAIN")
			fallthrough
		default:
			result["content"] = []llm.Object{{"type": "text", "text": said}}
		}
		if id := request.Get("id"); id.Exists() {
			fmt.Printf("%s\n", llm.JSON(llm.Object{"jsonrpc": "2.0", "id": id.Value(), "result": result}))
		}
	}
	time.Sleep(time.Minute)
}

func untidy(name string, extra int) Definition {
	program, _ := os.Executable()
	return Definition{Server: config.MCPServer{Name: name, Command: program}, Env: map[string]string{serveVariable: strconv.Itoa(extra)}}
}

func newHub(t *testing.T, servers ...Definition) *Hub {
	t.Helper()
	home := t.TempDir()
	h := &Hub{
		Config: config.Open(home), Secrets: secret.Open(home), Processes: proc.NewRegistry([]string{"MODEL_KEY"}, home),
		Workspace: "project", Root: t.TempDir(), Backoff: 10 * time.Millisecond,
	}
	t.Cleanup(h.Processes.Close)
	t.Cleanup(h.Close)
	for _, d := range servers {
		must(t, h.Save(d, ""))
	}
	return h
}

type unattended struct{ tool.Gate }

func (unattended) Fill(context.Context, form.Form) form.Reply {
	return form.Reply{Action: form.Decline}
}

// call uses a tool as a run does, and words a failure as the model would read it.
func call(t *testing.T, offer tool.Offer, name, arguments string) tool.Result {
	t.Helper()
	found := offer.Lookup(name)
	for _, listed := range offer.Tools {
		if listed.Spec().Name == name {
			found = listed
		}
	}
	if found == nil {
		t.Fatalf("no tool is named %s; warnings: %v", name, offer.Warnings)
	}
	action, err := found.Prepare(t.Context(), tool.Env{}, []byte(arguments))
	if err != nil {
		return tool.Failure(err)
	}
	result, err := action.Run(t.Context(), unattended{})
	if err != nil {
		return tool.Failure(err)
	}
	return result
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw " + what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func holds(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is missing from %.1000v", part, got)
		}
	}
}
