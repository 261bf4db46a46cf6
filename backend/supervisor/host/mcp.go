package host

import (
	"time"

	"loopagent/backend/tool/mcp"
)

// NewMCP returns a hub of the MCP servers for the workspace at root, or with no root of the saved ones. The caller closes it.
func (h *Home) NewMCP(root string) *mcp.Hub {
	return &mcp.Hub{Config: h.Config, Secrets: h.Secrets, Processes: h.Procs, Root: root, Backoff: time.Second}
}

func (w *Workspace) closeMCP() error {
	w.MCP.Close()
	return nil
}
