package cli

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/base/form"
	"loopagent/backend/engine/control"
)

// formAnswers answers the forms of `mcp call`: from its flags, else at the terminal, else with a no.
type formAnswers struct {
	*app
	accept bool
	pairs  []string
	lines  chan string
}

func (f *formAnswers) say(text string) { _, _ = fmt.Fprint(f.err, visible(text)) }

func (f *formAnswers) ask(ctx context.Context, asked form.Form) form.Reply {
	asking := newInterview(asked)
	switch {
	case (f.accept || len(f.pairs) > 0) && asked.URL == "":
		reply := form.Reply{Action: form.Accept, Values: f.valuesFor(asked)}
		err := asked.Check(reply)
		if err == nil {
			return reply
		}
		f.say(fmt.Sprintf("%sDeclined. %v\n", asking.opening(), err))
	case f.attended:
		f.say(asking.opening())
		return f.converse(ctx, asking)
	default:
		f.say(asking.opening() + "Declined, since nobody is at the terminal. See --accept and --answer.\n")
	}
	return form.Reply{Action: form.Decline}
}

// valuesFor leaves out the values that are meant for another form of the call.
func (f *formAnswers) valuesFor(asked form.Form) form.Values {
	values := form.Values{}
	for _, pair := range f.pairs {
		name, value, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(asked.Fields, func(field form.Field) bool { return field.Name == name }) {
			values[name] = append(values[name], value)
		}
	}
	return values
}

func (f *formAnswers) converse(ctx context.Context, asking *interview) form.Reply {
	if f.lines == nil {
		f.lines = make(chan string)
		go f.read()
	}
	for {
		f.say(asking.prompt())
		select {
		case <-ctx.Done():
			return form.Reply{Action: form.Cancel}
		case line, open := <-f.lines:
			if !open {
				return form.Reply{Action: form.Decline}
			}
			if reply, err := asking.take(line); reply != nil {
				return *reply
			} else if err != nil {
				f.say(fmt.Sprintf("  %v\n", err))
			}
		}
	}
}

func (f *formAnswers) read() {
	defer close(f.lines)
	lines := bufio.NewScanner(typed{f.in})
	lines.Buffer(nil, control.MaxText)
	for lines.Scan() {
		f.lines <- strings.TrimSpace(lines.Text())
	}
}
