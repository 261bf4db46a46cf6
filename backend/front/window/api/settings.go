package api

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
)

// Settings serves the General, Languages, Notifications and Shortcuts pages.
type Settings struct {
	session *Session
}

// NewSettings returns the bound struct.
func NewSettings(s *Session) *Settings { return &Settings{session: s} }

// Preferences is the part of config.json that those pages edit.
type Preferences struct {
	Window    config.Window           `json:"window"`
	Agent     config.Agent            `json:"agent"`
	Languages []config.LanguageServer `json:"languages"`
	Path      string                  `json:"path"`
	// Damage says why the file cannot be used. Nothing can be saved until it is mended.
	Damage phrase.Phrase `json:"damage"`
}

// Get returns the preferences as they are on disk.
func (s *Settings) Get() (Preferences, error) {
	home, err := s.session.homeNow()
	if err != nil {
		return Preferences{}, err
	}
	return preferences(home), nil
}

// SetWindow saves the window's preferences.
func (s *Settings) SetWindow(window config.Window) (Preferences, error) {
	return s.after(s.session.do(func(s *supervisor.Supervisor) error { return s.SetWindow(window) }))
}

// SetAgent saves the defaults of a run.
func (s *Settings) SetAgent(agent config.Agent) (Preferences, error) {
	return s.after(s.session.doAny(func(s *supervisor.Supervisor, _ *host.Workspace) error { return s.SetAgent(agent) }))
}

// SetLanguages saves the person's language servers.
func (s *Settings) SetLanguages(servers []config.LanguageServer) (Preferences, error) {
	return s.after(s.session.do(func(s *supervisor.Supervisor) error { return s.SetLanguages(servers) }))
}

func (s *Settings) after(err error) (Preferences, error) {
	if err != nil {
		return Preferences{}, err
	}
	return s.Get()
}

func preferences(home *host.Home) Preferences {
	current := home.Config.Get()
	result := Preferences{Window: current.Window, Agent: current.Agent, Languages: current.Languages, Path: home.Config.Path()}
	if err := home.Config.Damage(); err != nil {
		result.Damage = phrase.Of(err)
	}
	return result
}
