package cli

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"loopagent/backend/engine"
	"loopagent/backend/record/event"
)

// keyboard reads the person's lines during a run. A line answers the open request, or else steers.
// It writes to standard error, so that standard output can be JSON Lines.
type keyboard struct {
	*app
	mu   sync.Mutex
	open event.Body
}

func newKeyboard(a *app) *keyboard { return &keyboard{app: a} }

func (k *keyboard) say(format string, args ...any) {
	_, _ = fmt.Fprint(k.err, visible(fmt.Sprintf(format, args...)))
}

func (k *keyboard) observe(e event.Event) {
	switch body := e.Body.(type) {
	case event.ApprovalRequested:
		k.await(body)
		k.say("\n%s needs your approval, because %s:\n%s\n", body.Tool, body.Action.Rule, indent(body.Action.Target))
		if preview := body.Action.Diff + body.Action.Details; preview != "" {
			k.say("%s\n", indent(preview))
		}
		k.offer(body)
	case event.QuestionAsked:
		k.await(body)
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
func (k *keyboard) await(request event.Body) event.Body {
	k.mu.Lock()
	defer k.mu.Unlock()
	request, k.open = k.open, request
	return request
}

func (k *keyboard) serve(runner *engine.Runner) {
	lines := bufio.NewScanner(k.in)
	lines.Buffer(nil, engine.MaxMessage)
	for lines.Scan() {
		if err := k.take(runner, strings.TrimSpace(lines.Text())); err != nil {
			k.say("%v\n", err)
		}
	}
	runner.Pause() // the keyboard is gone, so nobody could answer
}

func (k *keyboard) take(runner *engine.Runner, line string) error {
	if line == "/pause" {
		runner.Pause()
	}
	if line == "" || line == "/pause" {
		return nil
	}
	switch open := k.await(nil).(type) {
	case event.QuestionAsked:
		if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(open.Options) {
			line = open.Options[n-1]
		}
		return runner.Answer(open.Call, engine.Answer{Text: line})
	case event.ApprovalRequested:
		word, reason, _ := strings.Cut(line, " ")
		switch word = strings.ToLower(strings.TrimRight(word, ",:.")); {
		case reason == "" && (word == "y" || word == "yes"):
			return runner.Answer(open.Call, engine.Answer{Choice: event.Once})
		case reason == "" && (word == "a" || word == "always") && len(open.Prefixes) > 0:
			return runner.Answer(open.Call, engine.Answer{Choice: event.Always})
		case word == "n" || word == "no":
			return runner.Answer(open.Call, engine.Answer{Choice: event.No, Text: strings.TrimSpace(reason)})
		}
		k.await(open)
		k.offer(open)
		return nil
	default:
		return runner.Steer(engine.Message{Text: line})
	}
}
