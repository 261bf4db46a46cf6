package host

import (
	"errors"
	"sync"

	"loopagent/backend/engine"
	"loopagent/backend/model/models"
	"loopagent/backend/record/event"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
	"loopagent/backend/tool/builtin"
	"loopagent/backend/tool/mcp"
)

// Workspace holds the services of one open folder.
type Workspace struct {
	Home   *Home
	Files  *folder.Folder
	Engine *engine.Engine
	MCP    *mcp.Hub

	mu      sync.Mutex
	active  *engine.Runner
	closed  bool
	running sync.WaitGroup
	closers []func() error
}

// OpenWorkspace opens a folder. It creates nothing in it.
func (h *Home) OpenWorkspace(dir string) (*Workspace, error) {
	files, err := folder.Open(dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Home: h, Files: files, MCP: h.NewMCP(files.Root())}
	w.closers = append(w.closers, w.closeMCP)
	w.Engine = &engine.Engine{
		Files: files, Journal: h.Journal, Checkpoints: h.Checkpoints, Procs: h.Procs, Data: h.Dir,
		Terms: w.Terms, Remember: w.remember, Select: h.selectModel,
		Sources: []tool.Source{&builtin.Source{Shell: h.shell, Outputs: h.outputs(), Mask: h.Secrets.Mask}, w.skillSource(), w.MCP},
	}
	return w, nil
}

func (h *Home) shell() (proc.Shell, error) { return h.Procs.Shell(h.Config.Get().Agent.Shell) }

func (h *Home) selectModel(model event.Model) (engine.Model, error) {
	selection, err := h.Models.Select(models.Choice{
		Name: model.Name, Provider: model.Provider, BaseURL: model.BaseURL, Model: model.Model, ContextWindow: model.ContextWindow,
	})
	if err != nil {
		return nil, err
	}
	return selection, nil
}

// Go runs a runner in the background, as the workspace's active run.
func (w *Workspace) Go(runner *engine.Runner) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.active = runner; w.closed {
		runner.Suspend()
	}
	w.running.Go(func() {
		runner.Run()
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.active == runner {
			w.active = nil
		}
	})
}

// Active returns the run that Go started, while it lasts, or nil.
func (w *Workspace) Active() *engine.Runner {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.active
}

// Busy reports whether a run is active.
func (w *Workspace) Busy() bool { return w.Active() != nil }

// Close pauses the active run, and closes the workspace's services.
func (w *Workspace) Close() error {
	w.mu.Lock()
	if w.closed = true; w.active != nil {
		w.active.Suspend()
	}
	w.mu.Unlock()
	w.running.Wait()
	var errs []error
	for _, closer := range w.closers {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}
