package supervisor

import (
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
	"loopagent/backend/tool/mcp"
)

// LentServer is an MCP server of another program, such as an editor. It has a Command or a URL.
type LentServer struct {
	Name, Transport string
	Command         string
	Args            []string
	URL             string
	Env, Headers    map[string]string
}

// LendServers adds servers until the workspace is closed. They count as those of --mcp-config do: nothing is saved,
// and another opening of the same folder does not have them.
func (s *Supervisor) LendServers(w *host.Workspace, servers []LentServer) {
	for _, lent := range servers {
		server := config.MCPServer{Name: lent.Name, Transport: lent.Transport, Command: lent.Command, Args: lent.Args, URL: lent.URL}
		w.Main.MCP.Lend(mcp.Definition{Server: server, Env: lent.Env, Headers: lent.Headers})
	}
}
