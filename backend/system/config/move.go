package config

import (
	"maps"
	"slices"
)

// MoveWorkspace gives a workspace what was decided about it under its old path; what was decided since wins. Without
// trust only the checks move, and the rest stays under the old path.
func (c *Config) MoveWorkspace(old, now string, trust bool) {
	if was, found := c.Workspaces[old]; found {
		is := c.Workspaces[now]
		if len(is.Checks) == 0 && !is.NoChecks {
			is.Checks, is.NoChecks = was.Checks, was.NoChecks
		}
		delete(c.Workspaces, old)
		if trust {
			is.Trusted = is.Trusted || was.Trusted
			is.Approved = slices.Compact(slices.Sorted(slices.Values(slices.Concat(is.Approved, was.Approved))))
		} else if was.Trusted || len(was.Approved) > 0 {
			c.Workspaces[old] = Remembered{Trusted: was.Trusted, Approved: was.Approved}
		}
		c.Workspaces[now] = is
	}
	if servers := maps.Clone(c.MCP.Approved[old]); trust && servers != nil {
		maps.Copy(servers, c.MCP.Approved[now])
		c.MCP.Approved[now] = servers
		delete(c.MCP.Approved, old)
	}
}
