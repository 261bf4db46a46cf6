package supervisor

import (
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
)

// configure audits a change with each setting that it touched.
func (s *Supervisor) configure(topic Topic, verb string, change func(*config.Config)) error {
	err := s.Home.Config.Update(func(c *config.Config) error {
		before := *c
		change(c)
		verb = detailed(verb, config.Differences(before, *c))
		return nil
	})
	return s.did(err, deed{topic, event.KindFile, verb, s.Home.Config.Path()})
}

func detailed(verb string, differences []string) string {
	return strings.TrimSuffix(verb+": "+strings.Join(differences, "; "), ": ")
}

// SetWindow saves the window's preferences.
func (s *Supervisor) SetWindow(window config.Window) error {
	return s.configure("", "change window settings", func(c *config.Config) { c.Window = window })
}

// SetAgent saves the defaults of a run.
func (s *Supervisor) SetAgent(agent config.Agent) error {
	if agent.Shell != s.Home.Config.Get().Agent.Shell {
		if _, err := s.Home.Procs.Shell(agent.Shell); err != nil {
			return err
		}
	}
	return s.configure("", "change agent settings", func(c *config.Config) { c.Agent = agent })
}

// SetLanguages saves the person's language servers.
func (s *Supervisor) SetLanguages(servers []config.LanguageServer) error {
	return s.configure("", "change language servers", func(c *config.Config) { c.Languages = servers })
}

// SetSecurity saves the rules, the sandbox's settings and the audit log's retention.
func (s *Supervisor) SetSecurity(security config.Security) error {
	if err := s.Home.CheckNewRules(security.Rules); err != nil {
		return err
	}
	if err := s.configure(Security, "change security settings", func(c *config.Config) { c.Security = security }); err != nil {
		return err
	}
	return s.Home.Tidy()
}

func (s *Supervisor) remember(w *host.Workspace, verb string, change func(*config.Remembered)) error {
	return s.did(w.Remember(change), deed{Security, event.KindFile, verb, w.Root})
}

// Trust says whether a workspace's own settings may loosen rules and offer servers.
func (s *Supervisor) Trust(w *host.Workspace, trusted bool) error {
	if trusted {
		if err := s.AcceptSettings(w); err != nil {
			return err
		}
	}
	defer w.PruneServers()
	return s.remember(w, fmt.Sprintf("set trust to %t", trusted), func(r *config.Remembered) { r.Trusted = trusted })
}

// AcceptSettings lets the workspace's settings file count as it is, though it changed during a run.
func (s *Supervisor) AcceptSettings(w *host.Workspace) error {
	ignored := w.Main.Project.Read().Ignored
	if err := w.Main.Project.Accept(); err != nil || len(ignored) == 0 {
		return err
	}
	return s.did(nil, deed{Security, event.KindFile, detailed("accept settings", ignored), w.Root})
}

// Revoke forgets an approval.
func (s *Supervisor) Revoke(w *host.Workspace, prefix string) error {
	return s.remember(w, "revoke "+prefix, func(r *config.Remembered) {
		r.Approved = slices.DeleteFunc(r.Approved, func(approved string) bool { return approved == prefix })
	})
}

// SetChecks remembers a workspace's checks, and returns them as they will run.
func (s *Supervisor) SetChecks(w *host.Workspace, given []string) ([]string, error) {
	checks, err := w.Main.ResolveChecks(given)
	if err != nil {
		return nil, err
	}
	return checks, s.remember(w, fmt.Sprintf("set checks to %q", checks), func(r *config.Remembered) {
		r.Checks, r.NoChecks = checks, len(checks) == 0
	})
}
