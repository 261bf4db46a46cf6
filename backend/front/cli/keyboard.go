package cli

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/record/event"
)

// keyboard reads the person's lines during a run. A line answers the open request, or else steers.
// It writes to standard error, so that standard output can be JSON Lines.
type keyboard struct {
	*app
	run string

	mu   sync.Mutex
	open event.Event
}

func (k *keyboard) say(format string, args ...any) {
	_, _ = fmt.Fprint(k.err, visible(fmt.Sprintf(format, args...)))
}

func (k *keyboard) observe(e event.Event) {
	switch body := e.Body.(type) {
	case event.ApprovalRequested:
		k.await(e)
		k.say("\n%s needs your approval, because %s:\n%s\n", body.Tool, body.Action.Rule, indent(body.Action.Target))
		if preview := body.Action.Diff + body.Action.Details; preview != "" {
			k.say("%s\n", indent(preview))
		}
		k.offer(body)
	case event.QuestionAsked:
		k.await(e)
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
	k.say("Allow? [y]es, %s[n]o (a reason may follow): ", always)
}

// await sets the open request, and returns the one that was open.
func (k *keyboard) await(request event.Event) event.Event {
	k.mu.Lock()
	defer k.mu.Unlock()
	request, k.open = k.open, request
	return request
}

func (k *keyboard) serve() {
	lines := bufio.NewScanner(k.in)
	lines.Buffer(nil, control.MaxText)
	for lines.Scan() {
		if err := k.take(strings.TrimSpace(lines.Text())); err != nil {
			k.say("%v\n", err)
		}
	}
	_ = k.supervisor.Pause(k.run) // the keyboard is gone, so nobody could answer
}

func (k *keyboard) take(line string) error {
	switch line {
	case "/pause":
		return k.supervisor.Pause(k.run)
	case "/skip":
		return k.supervisor.SkipBaseline(k.run)
	case "":
		return nil
	}
	request := k.await(event.Event{})
	switch open := request.Body.(type) {
	case event.QuestionAsked:
		if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(open.Options) {
			line = open.Options[n-1]
		}
		return k.supervisor.Answer(k.run, request.Seq, control.Answer{Text: line})
	case event.ApprovalRequested:
		word, reason, _ := strings.Cut(line, " ")
		word = strings.ToLower(strings.TrimRight(word, ",:."))
		switch {
		case reason == "" && (word == "y" || word == "yes"):
			return k.supervisor.Answer(k.run, request.Seq, control.Answer{Choice: event.Once})
		case reason == "" && (word == "a" || word == "always") && len(open.Prefixes) > 0:
			return k.supervisor.Answer(k.run, request.Seq, control.Answer{Choice: event.Always})
		case word == "n" || word == "no":
			return k.supervisor.Answer(k.run, request.Seq, control.Answer{Choice: event.No, Text: strings.TrimSpace(reason)})
		}
		k.await(request)
		k.offer(open)
		return nil
	default:
		return k.supervisor.Steer(k.run, engine.Message{Text: line})
	}
}
