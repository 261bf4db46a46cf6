package host

import (
	"loopagent/backend/system/config"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool/language"
)

func (c *Checkout) newLanguages() *language.Pool {
	home := c.Workspace.Home
	return &language.Pool{
		Files: c.Files, Procs: home.Procs, Confine: c.confine,
		Source:   func() *folder.Folder { return c.source().Files },
		Settings: func() []config.LanguageServer { return home.Config.Get().Languages },
		Trusted:  func() bool { return c.Workspace.Remembered().Trusted },
	}
}

// confine puts a process that belongs to no run in the sandbox, if that is on.
func (c *Checkout) confine(spec *proc.Spec) {
	home := c.Workspace.Home
	if home.DefaultSettings().Sandbox {
		spec.Sandbox = &proc.Sandbox{Checkout: c.Files.Root(), Offline: c.offline()}
	}
	if c.copier != nil {
		c.copier.Confine(spec)
	}
}

// Rest ends the checkout's servers until they are next needed.
func (c *Checkout) Rest() {
	c.MCP.Rest()
	c.Languages.Rest()
}

func (c *Checkout) close() {
	c.MCP.Close()
	c.Languages.Close()
}
