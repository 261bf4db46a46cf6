package api

import (
	"bytes"

	"loopagent/backend/base/phrase"
	"loopagent/backend/record/journal"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
)

// Security serves the Security page.
type Security struct {
	session *Session
}

// NewSecurity returns the bound struct.
func NewSecurity(s *Session) *Security { return &Security{session: s} }

// Safeguards is all that the page shows but the audit log.
type Safeguards struct {
	Settings config.Security `json:"settings"`
	// Sandbox names the system's sandbox, or is empty if it has none.
	Sandbox string `json:"sandbox"`
	// Keys says where the master key lies: "keyring" or "file".
	Keys string `json:"keys"`
	// Workspace is empty if none is open.
	Workspace config.Remembered `json:"workspace"`
	// Notices say what has no effect in the settings, and Problem what keeps a run from starting.
	Notices []phrase.Phrase `json:"notices"`
	Problem phrase.Phrase   `json:"problem,omitzero"`
}

// Get returns the safeguards in force.
func (s *Security) Get() (Safeguards, error) {
	home, err := s.session.homeNow()
	if err != nil {
		return Safeguards{}, err
	}
	result := Safeguards{Settings: home.Config.Get().Security, Sandbox: proc.SandboxName(), Keys: home.Secrets.Backend()}
	examine := home.Examine
	if w, err := s.session.workspaceNow(); err == nil {
		result.Workspace, examine = w.Remembered(), w.Main.Examine
	}
	notices, problem := examine()
	result.Notices, result.Problem = append([]phrase.Phrase{}, notices...), phrase.Of(problem)
	return result, nil
}

// Set saves the rules, the sandbox's settings and the audit log's retention.
func (s *Security) Set(settings config.Security) error {
	return s.session.do(func(s *supervisor.Supervisor) error { return s.SetSecurity(settings) })
}

// SetTrusted says whether the open folder's own settings may loosen rules and offer servers.
func (s *Security) SetTrusted(trusted bool) error {
	return s.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Trust(w, trusted) })
}

// Accept lets the open folder's settings count as a run left them.
func (s *Security) Accept() error {
	return s.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.AcceptSettings(w) })
}

// Revoke forgets an approval.
func (s *Security) Revoke(prefix string) error {
	return s.session.doIn(func(s *supervisor.Supervisor, w *host.Workspace) error { return s.Revoke(w, prefix) })
}

// Judge says how the gate would judge a command in the open workspace. It runs nothing.
func (s *Security) Judge(mode, command string) (policy.Verdict, error) {
	return withWorkspace(s.session, func(_ *supervisor.Supervisor, w *host.Workspace) (policy.Verdict, error) {
		parsed, err := policy.ParseMode(mode)
		if err != nil {
			return policy.Verdict{}, err
		}
		return w.Main.Judge(parsed, command)
	})
}

// Audit returns the audit entries that pass a filter, newest first.
func (s *Security) Audit(filter journal.Filter) ([]journal.Entry, error) {
	home, err := s.session.homeNow()
	if err != nil {
		return nil, err
	}
	return home.Journal.Audit(filter)
}

// ExportAudit saves those entries as CSV where the person chooses, and returns the path, or "" if they cancel.
func (s *Security) ExportAudit(filter journal.Filter) (string, error) {
	entries, err := s.Audit(filter)
	if err != nil {
		return "", err
	}
	data := bytes.NewBufferString("\uFEFF") // without it, Excel misreads all that is not ASCII
	if err := journal.WriteCSV(data, entries); err != nil {
		return "", err
	}
	return s.session.saveAs("audit.csv", data.Bytes())
}
