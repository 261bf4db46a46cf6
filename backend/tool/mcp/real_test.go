package mcp

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// reference returns the script of one of the protocol's reference servers.
func reference(t *testing.T, name string) string {
	t.Helper()
	script, err := filepath.Abs("../../../frontend/node_modules/@modelcontextprotocol/" + name + "/dist/index.js")
	must(t, err)
	if _, err := os.Stat(script); err != nil {
		t.Skip("run `npm ci` in frontend/ to install " + name)
	}
	return script
}

func listen(t *testing.T, script, mode string) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), "node", "--require", "./testdata/loopback.cjs", script, mode)
	output, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "PORT="); ok {
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatal("the server never listened")
	return ""
}

func TestTheEverythingServerWorksOverEachTransport(t *testing.T) {
	script := reference(t, "server-everything")
	for _, kind := range []string{Stdio, HTTP, SSE} {
		t.Run(kind, func(t *testing.T) {
			server := config.MCPServer{Name: "all"}
			switch kind {
			case Stdio:
				server.Command, server.Args = "node", []string{script}
			case HTTP:
				server.URL = listen(t, script, "streamableHttp") + "/mcp"
			case SSE:
				server.URL = listen(t, script, "sse") + "/sse"
			}
			h := newHub(t, Definition{Server: server})
			offer := h.Open(t.Context(), "")
			holds(t, call(t, offer, "mcp__all__echo", `{"message":"你好"}`).Text, "你好")
			equal(t, h.Statuses()[0].Transport, kind)
			equal(t, call(t, offer, "mcp__all__get-tiny-image", "").Images[0].MediaType, "image/png")
			equal(t, strings.Count(call(t, offer, "mcp__all__get-structured-content", `{"location":"Chicago"}`).Text, "humidity"), 1)
			equal(t, call(t, offer, "mcp__all__get-sum", `{"a":"x"}`).OK(), false)

			name, arguments, err := h.Resolve(t.Context(), "all", "get-sum", llm.Object{"a": "40", "b": "2"})
			must(t, err)
			holds(t, call(t, offer, name, string(arguments)).Text, "42")

			holds(t, h.Prompts(), "args-prompt")
			prompt, err := h.PromptText(t.Context(), "all", "args-prompt", map[string]string{"city": "Oslo"})
			must(t, err)
			holds(t, prompt, "Oslo")
			resource, err := h.ResourceText(t.Context(), "all", h.Resources()[0].URI)
			must(t, err)
			holds(t, resource, "# ")
		})
	}
}

func TestTheFilesystemServerWorksInTheWorkspace(t *testing.T) {
	h := newHub(t, Definition{Server: config.MCPServer{Name: "files", Command: "node", Args: []string{reference(t, "server-filesystem"), "${workspaceFolder}"}}})
	offer := h.Open(t.Context(), "")
	call(t, offer, "mcp__files__write_file", `{"path":"note.txt","content":"hello"}`)
	equal(t, call(t, offer, "mcp__files__read_text_file", `{"path":"note.txt"}`).Text, "hello")
	_, err := os.Stat(filepath.Join(h.Root, "note.txt"))
	must(t, err)
	equal(t, call(t, offer, "mcp__files__read_text_file", `{"path":"absent.txt"}`).OK(), false)
}
