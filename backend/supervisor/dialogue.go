package supervisor

import (
	"context"
	"errors"
	"sync"

	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor/host"
)

// Dialogue is a conversation for a front end that has only a line of input. It keeps its options from one goal to the
// next, and takes commands such as /undo. It is safe for concurrent use.
type Dialogue struct {
	Workspace *host.Workspace

	supervisor *Supervisor
	life       context.Context
	end        context.CancelFunc

	// saying is held while a message is acted on, so that two cannot both begin the conversation.
	saying sync.Mutex

	mu           sync.Mutex
	conversation string
	options      Options
}

// Reply is what a message led to.
type Reply struct {
	// Text is plain text, and Diff a unified diff.
	Text, Diff, Markdown string
	// Run is set if the message started or resumed one. Updates then brings all of it, and is closed after its end.
	Run     string
	Updates <-chan Update
}

// NewDialogue begins a conversation, which is stored from its first run on. Unless the options name checks, those that
// are in use in the workspace hold.
func (s *Supervisor) NewDialogue(w *host.Workspace, options Options) (*Dialogue, error) {
	options.FromSettings = len(options.Checks) == 0
	d := &Dialogue{Workspace: w, supervisor: s, conversation: journal.NewID(), options: options}
	if _, err := d.settingsOf(options); err != nil {
		return nil, err
	}
	d.life, d.end = context.WithCancel(context.Background())
	return d, nil
}

// Join goes on with a stored conversation; with the workspace's latest if id is empty.
func (d *Dialogue) Join(id string) (run.Summary, error) {
	last, err := d.supervisor.predecessor(d.Workspace, Spec{Conversation: id, Continue: true})
	if err == nil && last.Run != "" {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.conversation = last.Conversation
	}
	return last, err
}

// Discontinuities words what joining the workspace's latest conversation does not carry on.
func (d *Dialogue) Discontinuities() []phrase.Phrase {
	return d.supervisor.Discontinuities(d.Workspace, Spec{Continue: true, Options: d.chosen()})
}

// Close ends the updates of its runs. The runs go on until the workspace is closed.
func (d *Dialogue) Close() { d.end() }

// Conversation returns the conversation's ID.
func (d *Dialogue) Conversation() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.conversation
}

// Last returns the conversation's latest run. Its Run is empty if there is none.
func (d *Dialogue) Last() (run.Summary, error) {
	if going, ok := d.going(); ok {
		return going, nil
	}
	last, err := d.supervisor.Home.Journal.LastRun(d.Workspace.Root, d.Conversation())
	if errors.Is(err, journal.ErrNoRun) {
		err = nil
	}
	return last, err
}

func (d *Dialogue) going() (run.Summary, bool) {
	for _, going := range d.supervisor.Driven(d.Workspace) {
		if going.Conversation == d.Conversation() {
			return going, true
		}
	}
	return run.Summary{}, false
}

// Say does what a message asks. It is a command, or answers the question that is open, or steers the run that is going,
// or else is a new goal.
func (d *Dialogue) Say(message engine.Message) (Reply, error) {
	d.saying.Lock()
	defer d.saying.Unlock()
	if command, rest, ok := d.commandIn(message.Text); ok {
		return command.do(rest)
	}
	if err := d.checkSpelling(message.Text); err != nil {
		return Reply{}, err
	}
	s := d.supervisor
	if going, ok := d.going(); ok {
		if err := d.tell(going, message); !errors.Is(err, ledger.ErrEnded) {
			return Reply{}, err
		}
	}
	last, err := d.Last()
	if err != nil {
		return Reply{}, err
	}
	spec := Spec{Message: message, Options: d.chosen(), Conversation: last.Conversation, begins: d.Conversation()}
	if last.Awaits == event.AwaitsAnswer && last.Resumable && !hasAttachments(message) {
		return d.resume(Resumption{Run: last.Run, Options: spec.Options, Answer: message.Text})
	}
	return d.follow(func() (run.Summary, error) { return s.Start(d.Workspace, spec) })
}

func hasAttachments(m engine.Message) bool { return len(m.Images)+len(m.Mentions)+len(m.Context) > 0 }

func (d *Dialogue) tell(going run.Summary, message engine.Message) error {
	request := going.Request
	if request == nil || request.Question == nil {
		return d.supervisor.Steer(going.Run, message)
	}
	if hasAttachments(message) { // an answer is only text
		if err := d.supervisor.Steer(going.Run, message); err != nil {
			return err
		}
	}
	return d.supervisor.Answer(going.Run, request.Seq, control.Answer{Text: request.Question.Meant(message.Text)})
}

func (d *Dialogue) resume(request Resumption) (Reply, error) {
	request.Options.Plan, request.Options.ReadOnly = false, false // a run keeps its own
	return d.follow(func() (run.Summary, error) { return d.supervisor.Resume(d.Workspace, request) })
}

func (d *Dialogue) follow(open func() (run.Summary, error)) (Reply, error) {
	subscription := d.supervisor.Subscribe()
	opened, err := open()
	if err != nil {
		subscription.Close()
		return Reply{}, err
	}
	updates := make(chan Update)
	go func() {
		defer close(updates)
		defer subscription.Close()
		_, err := subscription.Follow(d.life, opened.Run, func(update Update) {
			select {
			case updates <- update:
			case <-d.life.Done():
			}
		})
		if err == nil {
			d.supervisor.Await(opened.Run)
		}
	}()
	return Reply{Run: opened.Run, Updates: updates}, nil
}

// Decline says no to the request that an update brings, if it brings one, so that no run waits on a front end that cannot
// show it. If the request takes no such answer, the run pauses.
func (d *Dialogue) Decline(update Update) {
	request, id := update.Summary.Request, update.Event.Run
	if request == nil || request.Seq != update.Event.Seq {
		return
	}
	if d.supervisor.Answer(id, request.Seq, control.Answer{Choice: form.Decline}) == nil {
		return
	}
	if going, ok := d.going(); ok && going.Request != nil && going.Request.Seq == request.Seq {
		_ = d.supervisor.PauseUnanswered(id)
	}
}

// Advice says which commands go on from a run's ending, if any do.
func Advice(ended run.Summary) phrase.Phrase {
	switch {
	case ended.Awaits == event.AwaitsPlan:
		return phrase.New("advice.plan", "/accept carries out the plan. Or say what to change in it.")
	case ended.Awaits == event.AwaitsTests:
		return phrase.New("advice.tests", "/diff shows the changes. /accept takes the changed tests, and /reject puts them back.")
	case ended.Awaits == event.AwaitsFailures:
		return phrase.New("advice.failures", "/accept takes the work despite the old failures.")
	case ended.Awaits == event.AwaitsFindings:
		return phrase.New("advice.findings", "/accept takes the work as it is, and /reject sends the findings to the model.")
	case ended.Awaits == event.AwaitsAnswer:
		return phrase.New("advice.answer", "Your next message is the answer.")
	case ended.Resumable:
		return phrase.New("advice.resume", "/resume goes on with it.")
	case ended.Changed > 0:
		return phrase.New("advice.undo", "/diff shows the changes, and /undo takes them back.")
	default:
		return phrase.Phrase{}
	}
}
