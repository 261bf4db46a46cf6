package supervisor

import (
	"fmt"
	"slices"

	"loopagent/backend/record/event"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
)

func (s *Supervisor) configure(topic Topic, verb string, change func(*config.Config)) error {
	err := s.Home.Config.Update(func(c *config.Config) error {
		change(c)
		return nil
	})
	return s.did(err, deed{topic, event.KindFile, verb, s.Home.Config.Path()})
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

// SetSecurity saves the rules, the sandbox's settings and the audit log's retention.
func (s *Supervisor) SetSecurity(security config.Security) error {
	for _, glob := range slices.Concat(security.Rules.AllowFiles, security.Rules.DenyFiles) {
		if err := policy.ValidGlob(glob); err != nil {
			return err
		}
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
	return s.remember(w, fmt.Sprintf("set trust to %t", trusted), func(r *config.Remembered) { r.Trusted = trusted })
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
