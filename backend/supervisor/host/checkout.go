package host

import (
	"os"
	"time"

	"loopagent/backend/engine"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/system/config"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
	"loopagent/backend/tool/builtin"
	"loopagent/backend/tool/language"
	"loopagent/backend/tool/mcp"
	"loopagent/backend/tool/skill"
	"loopagent/backend/tool/skill/runner"
	"loopagent/skills"
)

// Checkout is one copy of a workspace's files, with the write lock, jobs and servers that belong to it.
// Its skills and settings are always those of the workspace's own folder.
type Checkout struct {
	Workspace *Workspace
	Files     *folder.Folder
	Engine    *engine.Engine
	MCP       *mcp.Hub
	Languages *language.Pool
	Skills    *skill.Library
	Project   *config.ProjectStore

	tools *builtin.Source
	// copier is nil in the workspace's own folder.
	copier *copier
}

func (w *Workspace) newCheckout(files *folder.Folder) *Checkout {
	h := w.Home
	c := &Checkout{Workspace: w, Files: files, MCP: h.newHub(w.Root, files.Root()), Skills: h.newLibrary(w.Root)}
	c.Project = config.OpenProject(h.Dir, w.Root)
	c.Languages, c.MCP.Sandbox = c.newLanguages(), h.serverSandbox(c)
	c.tools = &builtin.Source{Shell: h.shell, Outputs: h.outputs(), Mask: h.Secrets.Mask, Languages: c.Languages}
	c.Engine = &engine.Engine{
		Book: &ledger.Book{
			Workspace: w.Root, Files: files, Journal: h.Journal, Checkpoints: h.Checkpoints, Procs: h.Procs,
			Leases: h.leases, Data: h.Dir, MaskSoFar: h.Secrets.MaskSoFar, Observer: w.observer,
		},
		Sources: []tool.Source{
			c.tools,
			&runner.Source{Library: c.Skills, Shell: h.shell, MCPTool: c.MCP.Resolve},
			servers{c},
		},
		ChildTools: c.tools.ForChild, Terms: c.Terms, Select: h.SelectModel, Mask: h.Secrets.Mask,
	}
	return c
}

func (h *Home) newHub(workspace, root string) *mcp.Hub {
	return &mcp.Hub{
		Config: h.Config, Secrets: h.Secrets, Processes: h.Procs, Workspace: workspace, Root: root, Backoff: time.Second,
	}
}

func (h *Home) newLibrary(root string) *skill.Library {
	userHome, _ := os.UserHomeDir()
	return &skill.Library{Workspace: root, UserHome: userHome, Data: h.Dir, Builtin: skills.Files, Config: h.Config}
}

// Servers returns the MCP servers of a workspace's main checkout, or with no workspace the saved ones.
func (h *Home) Servers(w *Workspace) *mcp.Hub {
	if w != nil {
		return w.Main.MCP
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spare == nil {
		h.spare = h.newHub("", "")
		h.spare.Sandbox = h.serverSandbox(nil)
	}
	return h.spare
}

// CloseSpareServers ends the servers that were started for no workspace.
func (h *Home) CloseSpareServers() {
	h.mu.Lock()
	spare := h.spare
	h.spare = nil
	h.mu.Unlock()
	if spare != nil {
		spare.Close()
	}
}

// Skills returns the skills of a workspace's main checkout, or with no workspace the person's own and the built-in ones.
func (h *Home) Skills(w *Workspace) *skill.Library {
	if w != nil {
		return w.Main.Skills
	}
	return h.newLibrary("")
}

func (h *Home) shell() (proc.Shell, error) { return h.Procs.Shell(h.Config.Get().Agent.Shell) }

// SelectModel finds a model, without using the network.
func (h *Home) SelectModel(model event.Model) (engine.Model, error) {
	selection, err := h.Models.Select(models.Choice(model))
	if err != nil {
		return nil, err
	}
	return selection, nil
}
