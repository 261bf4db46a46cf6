package supervisor

import (
	"reflect"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/watch"
)

// WatchSettings announces each topic whose part of config.json changes, whoever wrote it, until stop is called.
func (s *Supervisor) WatchSettings() (stop func()) {
	last := s.settingsByTopic()
	watcher := watch.New(func([]string) {
		now := s.settingsByTopic()
		for topic := range now {
			if !reflect.DeepEqual(now[topic], last[topic]) {
				s.publish(Update{Changed: topic})
			}
		}
		last = now
	})
	watcher.Set([]string{s.Home.Config.Path()})
	return watcher.Close
}

// settingsByTopic returns what the views of each topic are drawn from.
func (s *Supervisor) settingsByTopic() map[Topic][]any {
	c, damage := s.Home.Config.Get(), phrase.Of(s.Home.Config.Damage())
	return map[Topic][]any{
		Settings: {damage, c.Window, c.Agent, c.Languages},
		Models:   {damage, c.Models},
		Security: {damage, c.Security, c.Workspaces, s.Home.Config.Strays()},
		Servers:  {damage, c.MCP, c.Workspaces},
	}
}
