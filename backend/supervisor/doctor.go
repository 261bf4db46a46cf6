package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopagent/backend/model/models"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/secret"
	"loopagent/backend/tool/mcp"
)

// The grades of a finding.
const (
	Fine    = "ok"
	Warning = "warning"
	Problem = "problem"
)

// Finding is one line of a health check.
type Finding struct {
	Area   string `json:"area"`
	Grade  string `json:"grade"`
	Detail string `json:"detail"`
}

// Examine checks the settings, the sandbox, the keyring, each saved model and each MCP server, and reports as it goes.
// It asks each model for one tool call.
func (s *Supervisor) Examine(ctx context.Context, w *host.Workspace, report func(Finding)) {
	terms, _, err := w.Main.Terms()
	if err != nil {
		report(Finding{"settings", Problem, err.Error()})
	} else {
		report(Finding{"settings", Fine, fmt.Sprintf("%s; the log is %s", s.Home.Config.Path(), s.Home.LogPath())})
		for _, notice := range terms.Notices {
			report(Finding{"settings", Warning, notice.Text})
		}
		report(s.examineSandbox(terms.Shell))
	}
	if s.Home.Secrets.Backend() == secret.Keyring {
		report(Finding{"keyring", Fine, "the master key is in the system's keyring"})
	} else {
		report(Finding{"keyring", Warning, "there is no keyring, so the master key is in a file that only you can read"})
	}
	var tools []string
	for _, tool := range s.Home.Procs.Toolchains(ctx) {
		tools = append(tools, tool.Name+" "+tool.Version)
	}
	report(Finding{"tools", Fine, cmp.Or(strings.Join(tools, ", "), "none of Python, Node, Go and git is on the PATH")})
	report(Finding{"catalogue", Fine, "windows and prices are from LiteLLM's table, as of " + models.CatalogueDate()})
	s.examineModels(ctx, report)
	examineServers(ctx, w.Main.MCP, report)
}

// examineSandbox has a confined shell try to write where it must not: in a scratch folder beside the stored data.
func (s *Supervisor) examineSandbox(shell proc.Shell) Finding {
	name := proc.SandboxName()
	if name == "" {
		return Finding{"sandbox", Warning, "this system has none, so commands run with all your rights"}
	}
	if !s.Home.DefaultSettings().Sandbox {
		return Finding{"sandbox", Warning, name + " is there, but the settings turn it off"}
	}
	probe := filepath.Join(s.Home.Dir, "sandbox-probe")
	defer func() { _ = os.Remove(probe) }()
	job, err := s.Home.Procs.Start(proc.Spec{
		Argv: shell.Argv(`(: > "$PROBE"); exit 0`), Env: []string{"PROBE=" + probe}, Sandbox: &proc.Sandbox{},
	})
	if err == nil && job.Exit() != 0 {
		err = errors.New("the shell did not run")
	}
	if err != nil {
		return Finding{"sandbox", Problem, fmt.Sprintf("%s: %v", name, err)}
	}
	if _, err := os.Stat(probe); err == nil {
		return Finding{
			"sandbox", Warning,
			name + " lets commands write to the data folder, which lies in a temporary folder or a cache; move LOOPAGENT_HOME",
		}
	}
	return Finding{"sandbox", Fine, name + " stopped a write outside the workspace"}
}

func (s *Supervisor) examineModels(ctx context.Context, report func(Finding)) {
	saved := s.Home.Models.Saved().Saved
	if len(saved) == 0 {
		report(Finding{"models", Problem, "none is saved; add one in the window, or with `loopagent models add`"})
	}
	for _, model := range saved {
		finding := Finding{Area: "model " + model.Name, Grade: Problem}
		result, err := s.TestModel(ctx, models.Draft{Model: model, Replaces: model.Name})
		finding.Detail = strings.TrimSpace(result.Verdict.Explain() + " " + result.Detail)
		if err != nil {
			finding.Detail = err.Error()
		} else if result.Usable {
			finding.Grade = Fine
		}
		report(finding)
	}
}

func examineServers(ctx context.Context, hub *mcp.Hub, report func(Finding)) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	hub.Settle(ctx)
	for _, fault := range hub.Faults() {
		report(Finding{"mcp", Problem, fault.Text})
	}
	for _, server := range hub.Statuses() {
		finding := Finding{"mcp " + server.Name, Warning, cmp.Or(server.Error, strings.ReplaceAll(string(server.State), "_", " "))}
		switch server.State {
		case mcp.Connected:
			finding.Grade, finding.Detail = Fine, fmt.Sprintf("connected, with %d tools", len(server.Tools))
		case mcp.Failed, mcp.Connecting:
			finding.Grade = Problem
		}
		report(finding)
	}
}
