package api

import (
	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
)

// Settings serves the General, Notifications and Shortcuts pages.
type Settings struct {
	session *Session
}

// NewSettings returns the bound struct.
func NewSettings(s *Session) *Settings { return &Settings{session: s} }

// Preferences is the part of config.json that those pages edit.
type Preferences struct {
	Window config.Window `json:"window"`
	Agent  config.Agent  `json:"agent"`
	Path   string        `json:"path"`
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
	return s.update("window", func(c *config.Config) { c.Window = window })
}

// SetAgent saves the defaults of a run.
func (s *Settings) SetAgent(agent config.Agent) (Preferences, error) {
	home, err := s.session.Home()
	if err == nil && agent.Shell != home.Config.Get().Agent.Shell {
		_, err = home.Procs.Shell(agent.Shell)
	}
	if err != nil {
		return Preferences{}, err
	}
	return s.update("agent", func(c *config.Config) { c.Agent = agent })
}

func (s *Settings) update(section string, change func(*config.Config)) (Preferences, error) {
	home, err := s.session.homeNow()
	if err != nil {
		return Preferences{}, err
	}
	err = home.Config.Update(func(c *config.Config) error {
		change(c)
		return nil
	})
	if err != nil {
		return Preferences{}, err
	}
	home.RecordUserAction("file", home.Config.Path(), "change "+section+" settings")
	return preferences(home), nil
}

func preferences(home *host.Home) Preferences {
	current := home.Config.Get()
	result := Preferences{Window: current.Window, Agent: current.Agent, Path: home.Config.Path()}
	if err := home.Config.Damage(); err != nil {
		result.Damage = phrase.Of(err)
	}
	return result
}
