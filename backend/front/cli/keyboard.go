package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"loopagent/backend/base/form"
	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/record/event"
)

// keyboard reads the person's lines during some runs. A line answers the oldest open request if it can, or else steers them all.
// It writes to standard error, so that standard output can be JSON Lines.
type keyboard struct {
	*app
	runs []string

	mu   sync.Mutex
	open []event.Event
	// interview belongs to the first open request, if that is a form.
	interview *interview
	// gone is set once the input has ended, as under `script` or `ssh -t` with none of their own, or nobody reads
	// the prompts.
	gone atomic.Bool
}

// backgroundPatience is how long a request waits for `fg`. Under a wrapper such as `timeout`, that can never come.
const backgroundPatience = 15 * time.Second

func (k *keyboard) say(format string, args ...any) {
	if _, err := fmt.Fprint(k.err, visible(fmt.Sprintf(format, args...))); err != nil {
		k.gone.Store(true)
	}
}

// observe puts a request to the person once the earlier ones are answered. Any later event of its run withdraws it.
func (k *keyboard) observe(e event.Event) {
	if event.Interjects(e.Body) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	shown := k.first()
	k.open = slices.DeleteFunc(k.open, func(open event.Event) bool { return open.Run == e.Run })
	switch e.Body.(type) {
	case event.ApprovalRequested, event.QuestionAsked, event.FormAsked:
		k.open = append(k.open, e)
	}
	if next := k.first(); next.Header != shown.Header {
		k.ask(next)
		if next.Run != "" {
			go k.pauseIfAlone(next.Header)
		}
	}
}

// pauseIfAlone watches a request while it is open, and pauses its run if nobody can answer. A form is declined.
func (k *keyboard) pauseIfAlone(request event.Header) {
	var away time.Duration
	for ; ; time.Sleep(glance) {
		k.mu.Lock()
		open, isForm := k.first().Header == request, k.interview != nil
		k.mu.Unlock()
		switch {
		case !open:
			return
		case isForm && (k.gone.Load() || away >= backgroundPatience):
			k.say("\nNobody is at the terminal.\n")
			_ = k.supervisor.Answer(request.Run, request.Seq, control.Answer{Choice: form.Decline})
			return
		case k.gone.Load() || away >= backgroundPatience:
			_ = k.supervisor.PauseUnanswered(request.Run)
			return
		case !inBackground(k.in):
			away = 0
		default:
			if away == 0 {
				k.say("\nThe run is in the background. Answer after `fg`, or in %s it pauses.\n", backgroundPatience)
			}
			away += glance
		}
	}
}

func (k *keyboard) first() event.Event {
	if len(k.open) == 0 {
		return event.Event{}
	}
	return k.open[0]
}

// waiting returns the number of the request that is being asked, or 0.
func (k *keyboard) waiting() int64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.first().Seq
}

func (k *keyboard) ask(e event.Event) {
	if len(k.runs) > 1 && e.Run != "" {
		k.say("\nAttempt %d:", slices.Index(k.runs, e.Run)+1)
	}
	k.interview = nil
	switch body := e.Body.(type) {
	case event.FormAsked:
		k.interview = newInterview(body.Form)
		k.say("%s%s", k.interview.opening(), k.interview.prompt())
	case event.ApprovalRequested:
		k.say("\n%s needs your approval, because %s:\n%s\n", body.Tool, body.Action.Rule, indent(body.Action.Target))
		(&progress{out: k.err, colour: k.colour}).diff("    ", body.Action.Diff)
		if body.Action.Details != "" {
			k.say("%s\n", indent(body.Action.Details))
		}
		k.offer(body)
	case event.QuestionAsked:
		k.say("\n%s\n", body.Question)
		for i, option := range body.Options {
			k.say("  %d. %s\n", i+1, option)
		}
		k.say("Your answer: ")
	}
}

func (k *keyboard) offer(request event.ApprovalRequested) {
	always := ""
	if len(request.Prefixes) > 0 {
		always = fmt.Sprintf("[a]lways for `%s`, ", strings.Join(request.Prefixes, "`, `"))
	}
	if request.Edit {
		always = "[e]dits for this run, "
	}
	k.say("Allow? [y]es, %s[n]o (a reason may follow): ", always)
}

// each does something to every run, and fails only if none took it.
func (k *keyboard) each(do func(id string) error) (err error) {
	taken := false
	for _, id := range k.runs {
		err = do(id)
		taken = taken || err == nil
	}
	if taken {
		return nil
	}
	return err
}

func (k *keyboard) serve() {
	lines := bufio.NewScanner(typed{k.in})
	lines.Buffer(nil, control.MaxText)
	for lines.Scan() {
		if err := k.take(strings.TrimSpace(lines.Text())); err != nil {
			k.say("%v\n", err)
		}
	}
	k.gone.Store(true)
}

func (k *keyboard) fill(request event.Header, asking *interview, line string) error {
	reply, err := asking.take(line)
	if reply != nil {
		return k.supervisor.Answer(request.Run, request.Seq, control.Answer{Choice: reply.Action, Values: reply.Values})
	}
	if err != nil {
		k.say("  %v\n", err)
	}
	k.say("%s", asking.prompt())
	return nil
}

func (k *keyboard) take(line string) error {
	switch line {
	case "/pause":
		return k.each(k.supervisor.Pause)
	case "/skip":
		return k.each(k.supervisor.SkipBaseline)
	}
	k.mu.Lock()
	request, asking := k.first(), k.interview
	k.mu.Unlock()
	if asking != nil {
		return k.fill(request.Header, asking, line)
	}
	if line == "" {
		return nil
	}
	switch open := request.Body.(type) {
	case event.QuestionAsked:
		return k.supervisor.Answer(request.Run, request.Seq, control.Answer{Text: open.Meant(line)})
	case event.ApprovalRequested:
		word, reason, _ := strings.Cut(line, " ")
		word = strings.ToLower(strings.TrimRight(word, ",:."))
		switch {
		case reason == "" && (word == "y" || word == "yes"):
			return k.supervisor.Answer(request.Run, request.Seq, control.Answer{Choice: event.Once})
		case reason == "" && (word == "a" || word == "always") && len(open.Prefixes) > 0:
			return k.supervisor.Answer(request.Run, request.Seq, control.Answer{Choice: event.Always})
		case reason == "" && (word == "e" || word == "edits") && open.Edit:
			return k.supervisor.Answer(request.Run, request.Seq, control.Answer{Choice: event.Edits})
		case word == "n" || word == "no":
			if strings.HasPrefix(strings.ToLower(line), "no ") { // as in "no need for that"
				reason = line
			}
			return k.supervisor.Answer(request.Run, request.Seq, control.Answer{Choice: event.No, Text: strings.TrimSpace(reason)})
		}
		defer k.offer(open)
		if reason == "" && len(word) <= len("always") { // a mistyped answer
			return nil
		}
	}
	return k.each(func(id string) error { return k.supervisor.Steer(id, engine.Message{Text: line}) })
}
