package supervisor

import (
	"encoding/json"
	"errors"
	"os"

	"loopagent/backend/supervisor/host"
)

// LentServer is an MCP server of another program, such as an editor. It has a Command or a URL.
type LentServer struct {
	Transport string            `json:"type"`
	Command   string            `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
}

// LendServers adds servers, by name, until the workspace is closed. They count as those of --mcp-config do: nothing
// is saved, and another opening of the same folder does not have them.
func (s *Supervisor) LendServers(w *host.Workspace, servers map[string]LentServer) error {
	if len(servers) == 0 {
		return nil
	}
	file, err := os.CreateTemp(s.Home.Dir, "lent-*.json") // only its owner reads it, and no tool reaches this folder
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(json.NewEncoder(file).Encode(map[string]any{"mcpServers": servers}), file.Close()); err != nil {
		return err
	}
	return w.Main.MCP.AddFile(file.Name())
}
