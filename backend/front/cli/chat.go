package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopagent/backend/base/form"
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

func (a *app) chatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "chat [flags]", Short: "Hold a conversation on the terminal", Args: cobra.NoArgs,
		Long: "Hold a conversation on the terminal. /help lists its commands.\nWith no terminal, each line of input is a goal or a command.",
	}
	flags := addRunFlags(cmd)
	flags.addModes()
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, _ []string) error {
		options, err := flags.options(a.attended)
		if err != nil {
			return err
		}
		dialogue, err := a.supervisor.NewDialogue(w, options)
		if err != nil {
			return err
		}
		defer dialogue.Close()
		if flags.continued {
			for _, warning := range dialogue.Discontinuities() {
				a.warn(warning.Text)
			}
			if _, err := dialogue.Join(""); err != nil {
				return err
			}
		}
		c, err := newChat(a, dialogue)
		if err != nil {
			return failure(err)
		}
		defer c.close()
		return c.converse()
	})
	return cmd
}

// chat is a conversation on the terminal. All its methods are called from the loop in converse.
type chat struct {
	// app writes above the line that is being edited.
	*app
	*chatInput
	dialogue *supervisor.Dialogue
	// notes prints what is no part of a run.
	notes *progress

	// These are set while a run is going.
	updates <-chan supervisor.Update
	show    func(supervisor.Update)
	keys    *keyboard
	// request is the number of the one that is open, and draft what was being typed when it came.
	request int64
	draft   string

	// exit is how the last line went.
	exit error
}

// converse ends with the input. A script's next line is read only once its run has ended.
func (c *chat) converse() error {
	if c.attended {
		c.greet()
	}
	for {
		c.setPrompt()
		lines := c.lines
		if !c.attended && c.updates != nil {
			lines = nil
		}
		select {
		case update, going := <-c.updates:
			c.hear(update, going)
		case line, more := <-lines:
			if !more || !c.take(line) {
				return c.leave(c.unread(more))
			}
		case hadText := <-c.interrupts:
			c.interrupt(hadText)
		case signal := <-c.signals:
			if signal != os.Interrupt || !c.attended {
				return c.leave(exitError{code: exitCancelled})
			}
			c.interrupt(false)
		}
	}
}

// leave stops the run that is going, which can be resumed.
func (c *chat) leave(err error) error {
	c.supervisor.CancelAll()
	for c.updates != nil {
		update, going := <-c.updates
		c.hear(update, going)
	}
	c.mentionJobs()
	if err != nil || c.attended {
		return err
	}
	return c.exit
}

func (c *chat) greet() {
	terms := c.dialogue.Terms()
	c.notes.line(dim, "Loop Agent in %s\nModel: %s. Mode: %s. Checks: %s.", c.dialogue.Workspace.Root,
		cmp.Or(terms.Model, "none"), terms.Mode, cmp.Or(strings.Join(terms.Checks, "; "), "none"))
	if terms.Unusable != nil {
		c.notes.line(yellow, "! %v", terms.Unusable)
	}
	if last, _ := c.dialogue.Last(); last.Run != "" {
		c.notes.line(dim, "After %q: %s. %s", oneLine(last.Goal, 60), last.Caption(), supervisor.Advice(last).Text)
	}
	c.notes.line(dim, "Say what should be done. /help lists the commands, and Ctrl+D leaves.")
}

func (c *chat) setPrompt() {
	switch {
	case c.editor == nil:
	case c.request != 0:
		c.editor.SetPrompt("answer> ")
	case c.updates != nil:
		c.editor.SetPrompt("steer> ")
	default:
		c.editor.SetPrompt("> ")
	}
}

func (c *chat) hear(update supervisor.Update, going bool) {
	if !going {
		c.updates = nil
		return
	}
	c.show(update)
	if update.Event == nil {
		return
	}
	if _, ends := update.Event.Body.(event.RunFinished); ends {
		c.exit = exitFor(update.Summary.Status)
	}
	if c.attended {
		c.keys.observe(*update.Event)
		c.await(c.keys.waiting(), withdraws(update.Event.Body))
		if c.request == 0 {
			c.dialogue.Decline(update)
		}
	}
}

// await sets aside what is being typed while a request is open, so that half a message cannot become its answer.
// Nor does half an answer become a message, when its request is withdrawn.
func (c *chat) await(request int64, withdrawn bool) {
	switch {
	case c.editor == nil:
	case c.request == 0 && request != 0:
		c.draft = c.editor.Swap("")
	case c.request != 0 && request == 0 && (c.draft != "" || withdrawn):
		c.editor.Swap(c.draft)
	}
	c.request = request
}

func withdraws(body event.Body) bool {
	answered, isForm := body.(event.FormAnswered)
	_, ends := body.(event.RunFinished)
	return ends || isForm && answered.Answer == form.Cancel
}

func (c *chat) interrupt(hadText bool) {
	switch {
	case c.updates != nil:
		c.supervisor.CancelAll()
	case !hadText:
		c.notes.line(dim, "No run is going. Ctrl+D or /exit leaves.")
	}
}

// take acts on a line, and reports whether the chat goes on.
func (c *chat) take(typed string) bool {
	line := strings.TrimSpace(typed)
	if line != "" && c.request == 0 {
		c.remember(typed)
	}
	var err error
	switch {
	case line == "/exit" || line == "/quit":
		return false
	case line == "/help":
		c.help()
	case line == "/new":
		if err = c.dialogue.Restart(); err == nil {
			c.notes.line(dim, "A new conversation begins, with the same settings.")
		}
	case c.dialogue.IsCommand(line):
		err = c.say(line)
	case c.request != 0 || (c.updates != nil && (line == "/pause" || line == "/skip")):
		err = c.keys.take(line)
	case line == "":
	case line == "/pause" || line == "/skip":
		err = errors.New("no run is going")
	default:
		err = c.say(line)
	}
	if err != nil {
		c.exit = exitError{code: exitUsage}
		c.notes.line(red, "✗ %v", err)
	}
	return true
}

func (c *chat) say(line string) error {
	reply, err := c.dialogue.Say(engine.Message{Text: line})
	c.notes.diff("", reply.Diff)
	if text := reply.Text + reply.Markdown; text != "" {
		c.notes.line(plain, "%s", strings.TrimSuffix(text, "\n"))
	}
	if reply.Run == "" {
		return err
	}
	for c.updates != nil { // the run before has ended, and its last lines are still to come
		update, going := <-c.updates
		c.hear(update, going)
	}
	c.updates, c.keys = reply.Updates, &keyboard{app: c.app, runs: []string{reply.Run}}
	c.show = (&progress{out: c.out, colour: c.notes.colour, chatting: true}).show
	if c.json {
		c.show = c.watch()
	}
	return err
}

// commands lists each with its hint and what it does.
func (c *chat) commands() (rows [][]string) {
	for _, command := range c.dialogue.Commands() {
		rows = append(rows, []string{strings.TrimSpace("/" + command.Name + " " + command.Hint), command.Description.Text})
	}
	rows = append(rows,
		[]string{"/pause", "Pause the run after its command"},
		[]string{"/skip", "Skip the checks on the starting code"},
		[]string{"/new", "Begin a new conversation"},
		[]string{"/help", "List the commands"},
		[]string{"/exit", "Leave, as Ctrl+D does"})
	for _, command := range c.supervisor.SlashCommands(c.dialogue.Workspace) {
		rows = append(rows, []string{"/" + command.Name, oneLine(command.Description, 60)})
	}
	return rows
}

func (c *chat) help() {
	for _, row := range c.commands() {
		if len(row[0]) > 18 {
			row[0] += "\n" + strings.Repeat(" ", 18)
		}
		c.notes.line(plain, "%-18s %s", row[0], row[1])
	}
	c.notes.line(dim, "During a run, a line steers it and Ctrl+C stops it. Alt+Enter breaks a line, and Tab completes.")
}

// complete is called while a line is read, and touches nothing of the loop's.
func (c *chat) complete(line string) (words []string) {
	name, _, spaced := strings.Cut(line, " ")
	switch {
	case !strings.HasPrefix(line, "/"):
	case !spaced:
		for _, row := range c.commands() {
			words = append(words, strings.Fields(row[0])[0]+" ")
		}
	case name == "/model":
		for _, model := range c.dialogue.Terms().Models {
			words = append(words, "/model "+model)
		}
	case name == "/mode":
		for _, mode := range supervisor.Modes() {
			words = append(words, "/mode "+mode.ID)
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, line) })
}
