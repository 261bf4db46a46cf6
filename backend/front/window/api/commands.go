package api

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"sync"

	"loopagent/backend/base/phrase"
	"loopagent/backend/front/window/terminal"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/proc"
)

// Commands serves the terminals, the list of processes and the versions of tools.
type Commands struct {
	session *Session

	mu        sync.Mutex
	terminals map[string]*terminal.Terminal
}

// NewCommands returns the bound struct.
func NewCommands(s *Session) *Commands {
	c := &Commands{session: s, terminals: map[string]*terminal.Terminal{}}
	s.OnWorkspace(func(ws *host.Workspace) {
		if ws == nil {
			c.CloseTerminals()
		}
	})
	return c
}

// terminalEvent is the payload of "terminal:ID". Events can overtake each other, so they are numbered from 0.
type terminalEvent struct {
	Seq  int    `json:"seq"`
	Data []byte `json:"data,omitempty"`
	Exit *int   `json:"exit,omitempty"`
}

// Profiles lists the shells and REPLs that a terminal can run.
func (c *Commands) Profiles() ([]terminal.Profile, error) {
	home, err := c.session.Home()
	if err != nil {
		return nil, err
	}
	return terminal.Profiles(home.Procs.LookPath), nil
}

// StartTerminal runs program, or the chosen shell, in a folder or a worktree, and returns its name. The caller
// makes up the id, so that it can listen before the first output.
func (c *Commands) StartTerminal(id, program, dir string, cols, rows int) (string, error) {
	ws, err := c.session.Workspace()
	if err != nil {
		return "", err
	}
	home := ws.Home
	if dir, err = ws.Main.Files.Resolve(dir); err != nil {
		return "", err
	}
	if program = cmp.Or(program, home.Config.Get().Window.TerminalShell); program == "" {
		profiles := terminal.Profiles(home.Procs.LookPath)
		if len(profiles) == 0 {
			return "", phrase.Errorf("terminal.noShell", "no shell was found; name one under Settings, General")
		}
		program = profiles[0].Path
	}
	profile, err := terminal.Find(home.Procs.LookPath, program)
	if err != nil {
		return "", err
	}
	env := home.Procs.Environ()
	if checkout, err := ws.Checkout(dir); err == nil {
		env = append(env, checkout.Environment()...)
	}
	seq := 0
	emit := func(event terminalEvent) {
		event.Seq = seq
		seq++
		c.session.Emit("terminal:"+id, event)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.terminals[id] != nil {
		return "", phrase.Errorf("terminal.alreadyOpen", "a terminal with this id is already open")
	}
	term, err := terminal.Start(terminal.Spec{
		Argv: profile.Argv(), Dir: dir, Env: env, Cols: cols, Rows: rows,
		Output: func(data []byte) { emit(terminalEvent{Data: data}) },
	})
	if err != nil {
		return "", err
	}
	c.terminals[id] = term
	untrack := home.Procs.Track("terminal", profile.Name, term.PID, term.Close)
	go func() {
		code := term.Wait()
		untrack()
		c.mu.Lock()
		delete(c.terminals, id)
		c.mu.Unlock()
		emit(terminalEvent{Exit: &code})
	}()
	return profile.Name, nil
}

// WriteTerminal sends input, given in base64 since mouse reports are not text. Calls can overtake each other, so keep
// one in flight. Like the calls below, it does nothing to a terminal that has ended.
func (c *Commands) WriteTerminal(id, input string) error {
	data, err := base64.StdEncoding.DecodeString(input)
	if term := c.terminal(id); err == nil && term != nil {
		return term.Write(data)
	}
	return err
}

// ResizeTerminal tells the program the size of the screen.
func (c *Commands) ResizeTerminal(id string, cols, rows int) error {
	if term := c.terminal(id); term != nil {
		return term.Resize(cols, rows)
	}
	return nil
}

// AckTerminal says that the screen has taken more bytes of output.
func (c *Commands) AckTerminal(id string, bytes int) {
	if term := c.terminal(id); term != nil {
		term.Ack(bytes)
	}
}

// TerminalDir returns the folder that a terminal's shell is in now, or "" if that is not known.
func (c *Commands) TerminalDir(id string) string {
	if term := c.terminal(id); term != nil {
		return proc.DirOf(term.PID)
	}
	return ""
}

// CloseTerminal ends one terminal.
func (c *Commands) CloseTerminal(id string) {
	if term := c.terminal(id); term != nil {
		term.Close()
	}
}

// CloseTerminals ends them all. A page calls it as it loads, since those of the page before have no screen.
func (c *Commands) CloseTerminals() {
	c.mu.Lock()
	open := slices.Collect(maps.Values(c.terminals))
	c.mu.Unlock()
	var closing sync.WaitGroup
	for _, term := range open {
		closing.Go(term.Close)
	}
	closing.Wait()
}

func (c *Commands) terminal(id string) *terminal.Terminal {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.terminals[id]
}

// Processes lists every process tree that the program started.
func (c *Commands) Processes() ([]proc.Info, error) {
	home, err := c.session.homeNow()
	if err != nil {
		return nil, err
	}
	return home.Procs.List(), nil
}

// StopProcess ends one of them.
func (c *Commands) StopProcess(id int) error {
	home, err := c.session.homeNow()
	if err != nil {
		return err
	}
	return home.Procs.Stop(id)
}

// Toolchains finds Python, Node, Go and git.
func (c *Commands) Toolchains() ([]proc.Toolchain, error) {
	home, err := c.session.Home()
	if err != nil {
		return nil, err
	}
	return home.Procs.Toolchains(c.session.Context()), nil
}
