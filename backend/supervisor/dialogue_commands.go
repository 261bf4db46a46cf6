package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
)

// Command is something that a dialogue does itself. It hides a skill of the same name.
type Command struct {
	// Hint shows what may follow the name. A command with none takes nothing.
	Name, Hint  string
	Description phrase.Phrase

	do func(rest string) (Reply, error)
}

// Commands lists a dialogue's own. SlashCommands has those that go to the model.
func (d *Dialogue) Commands() []Command {
	return []Command{
		{"diff", "", phrase.New("command.diff", "Show the last run's changes"), d.diff},
		{"undo", "[force]", phrase.New("command.undo", "Take back the last run's changes; again, those of the one before"), d.undo},
		{"redo", "[force]", phrase.New("command.redo", "Bring back what was undone"), d.redo},
		{"checks", "[COMMAND | add COMMAND | auto | none]", phrase.New("command.checks", "Show or set the checks"), d.checks},
		{"model", "[NAME]", phrase.New("command.model", "Show the models, or use a saved one"), d.model},
		{"mode", "[MODE]", phrase.New("command.mode", "Show or set what goes ahead unasked"), d.mode},
		{"accept", "", phrase.New("command.accept", "Accept the plan or the work under review"), d.onLast(d.accept)},
		{"reject", "", phrase.New("command.reject", "Send the work under review back to the model"), d.onLast(d.reject)},
		{"resume", "", phrase.New("command.resume", "Go on with the last run"), d.onLast(d.goOn)},
		{"stop", "", phrase.New("command.stop", "Stop the run"), d.onLast(d.stop)},
		{"report", "", phrase.New("command.report", "Show the last run's evidence"), d.onLast(d.report)},
	}
}

// IsCommand reports whether Say would take a text as a command.
func (d *Dialogue) IsCommand(text string) bool {
	_, _, ok := d.commandIn(text)
	return ok
}

func (d *Dialogue) commandIn(text string) (command Command, rest string, ok bool) {
	match := slashName.FindStringSubmatch(strings.TrimSpace(text))
	commands := d.Commands()
	at := slices.IndexFunc(commands, func(c Command) bool { return match != nil && c.Name == match[1] })
	if at < 0 {
		return command, "", false
	}
	command, rest = commands[at], match[2]
	if rest != "" && (command.Hint == "" || strings.Contains(rest, "\n") || (command.Hint == "[force]" && rest != "force")) {
		command.do = func(string) (Reply, error) {
			usage := strings.TrimSpace(command.Name + " " + command.Hint)
			return Reply{}, phrase.Errorf("dialogue.usage", "that command is written /%s", usage)
		}
	}
	return command, rest, true
}

// checkSpelling catches a mistyped command, which would cost a run. A path, or a name with more after it, is a goal.
// An answer may be anything.
func (d *Dialogue) checkSpelling(text string) error {
	name, slashed := strings.CutPrefix(strings.TrimSpace(text), "/")
	if !slashed || strings.ContainsAny(name, "/.: \n") {
		return nil
	}
	last, _ := d.Last()
	asked := last.Awaits == event.AwaitsAnswer || last.Request != nil && last.Request.Question != nil
	if asked || slices.ContainsFunc(d.supervisor.SlashCommands(d.Workspace), func(known SlashCommand) bool { return known.Name == name }) {
		return nil
	}
	var names []string
	for _, command := range d.Commands() {
		names = append(names, "/"+command.Name)
	}
	return phrase.Errorf("dialogue.noCommand", "/%s is no command or skill; among the commands are %s", name, strings.Join(names, ", "))
}

// Restart begins a new conversation with the same options.
func (d *Dialogue) Restart() error {
	d.saying.Lock()
	defer d.saying.Unlock()
	if _, ok := d.going(); ok {
		return errGoing
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.conversation = journal.NewID()
	return nil
}

var (
	errGoing     = phrase.Errorf("conversation.going", "a run is going in this conversation; stop it first")
	errUnchanged = phrase.Errorf("dialogue.unchanged", "no run of this conversation leaves a file changed")
	errNoReview  = phrase.Errorf("dialogue.noReview", "nothing waits for that; /report shows where the last run stands")
)

func lines(parts ...string) Reply {
	return Reply{Text: strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")}
}

func (d *Dialogue) onLast(do func(run.Summary) (Reply, error)) func(string) (Reply, error) {
	return func(string) (Reply, error) {
		last, err := d.Last()
		if err == nil && last.Run == "" {
			err = phrase.Errorf("dialogue.noRun", "this conversation has no run yet")
		}
		if err != nil {
			return Reply{}, err
		}
		return do(last)
	}
}

// lastChanging returns the latest run that leaves files changed, and the runs after it.
func (d *Dialogue) lastChanging() (found run.Summary, later []run.Summary, err error) {
	runs, err := d.supervisor.Home.Journal.RunsOf(d.Workspace.Root, d.Conversation())
	for i, one := range slices.Backward(runs) {
		if one.Changed > 0 {
			return one, runs[i+1:], err
		}
	}
	return found, runs, err
}

func (d *Dialogue) diff(string) (Reply, error) {
	found, _, err := d.lastChanging()
	if err != nil || found.Run == "" {
		return Reply{}, cmp.Or(err, errUnchanged)
	}
	diff, leftOut, err := d.supervisor.Diff(d.Workspace, found.Run)
	reply := Reply{Diff: d.supervisor.Home.Secrets.Mask(diff)}
	if len(leftOut) > 0 {
		reply.Text = phrase.New("dialogue.leftOut", "Left out, since no checkpoint holds them: %s", change.Names(leftOut)).Text
	}
	return reply, err
}

func (d *Dialogue) undo(force string) (Reply, error) {
	found, _, err := d.lastChanging()
	if err != nil || found.Run == "" {
		return Reply{}, cmp.Or(err, errUnchanged)
	}
	return d.restore("undo", engine.Restore{Run: found.Run, Force: force != ""})
}

// redo takes the earliest run that is undone, so that it mirrors a row of undos.
func (d *Dialogue) redo(force string) (Reply, error) {
	found, later, err := d.lastChanging()
	later = append(later, found) // it may be undone in part
	at := slices.IndexFunc(later, func(one run.Summary) bool { return one.Redoable })
	if err != nil || at < 0 {
		return Reply{}, cmp.Or(err, phrase.Errorf("dialogue.noUndo", "nothing was undone in this conversation"))
	}
	return d.restore("redo", engine.Restore{Run: later[at].Run, Redo: true, Force: force != ""})
}

func (d *Dialogue) restore(name string, request engine.Restore) (Reply, error) {
	if _, ok := d.going(); ok {
		return Reply{}, errGoing
	}
	result, err := d.supervisor.Restore(d.Workspace, request)
	if result.Run == "" {
		return Reply{}, err
	}
	said := result.Lines(false)
	if len(result.Kept) > 0 {
		said = append(said, phrase.New("dialogue.force", "/%s force replaces the files that were kept.", name).Text)
	}
	return lines(said...), err
}

func (d *Dialogue) checks(given string) (Reply, error) {
	if given != "" {
		err := d.choose(func(o *Options) {
			switch added, adds := strings.CutPrefix(given, "add "); {
			case adds:
				o.Checks = append(slices.Clone(o.Checks), added)
			case given == "none":
				o.Checks, o.FromSettings = nil, false
			default:
				o.Checks, o.FromSettings = []string{given}, false
			}
		})
		if err != nil {
			return Reply{}, err
		}
	}
	said := []string{phrase.New("dialogue.noChecks", "There is no check, so no run can be verified. /checks COMMAND sets one.").Text}
	if checks := d.Terms().Checks; len(checks) > 0 {
		said = []string{phrase.New("dialogue.checks", "A run is verified when these pass:").Text}
		for _, check := range checks {
			said = append(said, "  "+check)
		}
	}
	return d.chose(given, said), nil
}

func (d *Dialogue) model(name string) (Reply, error) {
	if name != "" {
		if err := d.SetModel(name); err != nil {
			return Reply{}, err
		}
	}
	terms := d.Terms()
	var said []string
	for _, model := range terms.Choices() {
		said = append(said, marked(model == terms.Model, model))
	}
	if terms.Unusable != nil {
		said = append(said, terms.Unusable.Error())
	}
	return d.chose(name, said), nil
}

func (d *Dialogue) mode(id string) (Reply, error) {
	if id != "" {
		if err := d.SetMode(id); err != nil {
			return Reply{}, err
		}
	}
	var said []string
	current := d.Terms().Mode
	for _, mode := range Modes() {
		if id == "" || mode.ID == id {
			said = append(said, marked(mode.ID == current, fmt.Sprintf("%-10s %s", mode.ID, mode.Description.Text)))
		}
	}
	return d.chose(id, said), nil
}

func (d *Dialogue) chose(choice string, said []string) Reply {
	if choice != "" {
		said = append(said, d.Belated().Text)
	}
	return lines(said...)
}

func marked(current bool, text string) string {
	if current {
		return "* " + text
	}
	return "  " + text
}

func (d *Dialogue) accept(last run.Summary) (Reply, error) {
	request := Resumption{Run: last.Run, Options: d.chosen()}
	switch last.Awaits {
	case event.AwaitsPlan:
		return d.goOn(last)
	case event.AwaitsTests:
		request.Options.AllowTestEdits = new(true)
	case event.AwaitsFailures:
		request.Options.AllowOldFailures = new(true)
	case event.AwaitsFindings:
		request.AcceptFindings = true
	default:
		return Reply{}, errNoReview
	}
	return d.resume(request)
}

func (d *Dialogue) reject(last run.Summary) (Reply, error) {
	if last.Awaits != event.AwaitsTests && last.Awaits != event.AwaitsFindings {
		return Reply{}, errNoReview
	}
	return d.resume(Resumption{Run: last.Run, Options: d.chosen(), Reject: last.Awaits == event.AwaitsTests})
}

// goOn leaves plan mode if it approves a plan.
func (d *Dialogue) goOn(last run.Summary) (Reply, error) {
	reply, err := d.resume(Resumption{Run: last.Run, Options: d.chosen()})
	if err == nil && last.Awaits == event.AwaitsPlan {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.options.Plan = false
	}
	return reply, err
}

func (d *Dialogue) stop(last run.Summary) (Reply, error) {
	return Reply{}, d.supervisor.Cancel(last.Run)
}

func (d *Dialogue) report(last run.Summary) (Reply, error) {
	report, err := d.supervisor.Report(d.Workspace, last.Run)
	return Reply{Markdown: report.Markdown}, err
}
