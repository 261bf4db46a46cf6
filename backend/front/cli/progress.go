package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"loopagent/backend/base/plan"
	"loopagent/backend/record/event"
)

// The colours of progress, as terminal codes.
const (
	plain  = ""
	dim    = "2"
	green  = "32"
	red    = "31"
	yellow = "33"
)

// progress prints a run for a person. The engine calls it for one thing at a time.
type progress struct {
	out    io.Writer
	colour bool
	mask   func(string) string

	// partial is the unfinished line of the model's text. Whole lines are printed, so that a key is never split past the mask.
	partial  string
	streamed bool
	// started is set between a call's start and its result.
	started bool
	steps   int
	tokens  int
	cost    *float64
}

func (p *progress) line(colour, format string, args ...any) {
	text := visible(p.mask(fmt.Sprintf(format, args...)))
	if p.colour && colour != plain {
		text = "\x1b[" + colour + "m" + text + "\x1b[0m"
	}
	_, _ = fmt.Fprintln(p.out, text)
}

func (p *progress) delta(delta event.Delta) {
	p.partial += delta.Text
	p.streamed = p.streamed || delta.Text != ""
	if end := strings.LastIndexByte(p.partial, '\n'); end >= 0 {
		p.line(plain, "%s", p.partial[:end])
		p.partial = p.partial[end+1:]
	}
}

func (p *progress) event(e event.Event) {
	switch body := e.Body.(type) {
	case event.RunStarted:
		p.line(dim, "Run %s", e.Run)
	case event.RunResumed:
		p.line(dim, "Resuming run %s", e.Run)
	case event.ModelReplied:
		p.replied(body)
	case event.ModelConsulted:
		p.spend(body.Spent)
	case event.ModelRetrying:
		p.partial, p.streamed = "", false
		p.line(yellow, "! %s: %s. Trying again in %s.", body.Model, oneLine(body.Reason, 300), (time.Duration(body.Wait) * time.Millisecond).Round(100*time.Millisecond))
	case event.ModelSwitched:
		p.partial, p.streamed = "", false
		p.line(yellow, "! Switching from %s to %s: %s", body.From, body.To, oneLine(body.Reason, 300))
	case event.ToolStarted:
		p.started = true
		p.line(dim, "→ %s %s", body.Tool, oneLine(body.Action.Target, 120))
	case event.ToolFinished:
		p.finished(body)
	case event.PlanUpdated:
		p.line(plain, "%s", indent(plan.Format(body.Tasks)))
	case event.CheckStarted:
		p.line(dim, "→ check: %s", body.Command)
	case event.CheckFinished:
		if body.OK {
			p.line(green, "✓ %s", body.Command)
		} else {
			p.line(red, "✗ %s\n%s", body.Command, indent(lastLines(body.Output, 12)))
		}
	case event.OriginalsPlaced:
		p.line(yellow, "! Tests changed, so the checks run again with them as they were.")
	case event.Noted:
		if body.Kind == event.NoteCircling || body.Kind == event.NotePlanHalted {
			p.line(yellow, "! %s", body.Text)
		}
	case event.Warned:
		p.line(yellow, "! %s", body.Text)
	case event.Compacted:
		p.line(dim, "· %d earlier messages became a summary.", body.Cut)
	case event.Steered:
		p.line(dim, "· The model gets your message at its next step.")
	case event.RunFinished:
		p.ended(e.Run, body)
	}
}

func (p *progress) replied(reply event.ModelReplied) {
	if !p.streamed {
		p.partial = reply.Message.Text
	}
	if strings.TrimSpace(p.partial) != "" {
		p.line(plain, "%s", p.partial)
	}
	p.partial, p.streamed = "", false
	p.steps++
	p.spend(reply.Spent)
}

func (p *progress) spend(spent event.Spent) {
	p.tokens += spent.Usage.Input + spent.Usage.Output
	if spent.Cost != nil {
		total := *spent.Cost
		if p.cost != nil {
			total += *p.cost
		}
		p.cost = &total
	}
}

func (p *progress) finished(result event.ToolFinished) {
	if !p.started && result.Blocked != nil {
		p.line(dim, "→ %s %s", result.Tool, oneLine(result.Blocked.Target, 120))
	}
	if p.started = false; !result.OK {
		p.line(red, "✗ %s: %s\n%s", result.Tool, result.ErrorClass, indent(lastLines(result.Output, 6)))
	}
}

func (p *progress) ended(run string, result event.RunFinished) {
	p.line(plain, "")
	for i, file := range result.Files {
		if i == 30 {
			p.line(plain, "  and %d more", len(result.Files)-i)
			break
		}
		p.line(plain, "  %-8s %s", file.Verb, file.Path)
	}
	colour := yellow
	switch result.Status {
	case event.Verified:
		colour = green
	case event.Failed:
		colour = red
	}
	p.line(colour, "%s%s. %s", strings.ToUpper(string(result.Status[:1])), result.Status[1:], result.Reason)
	cost := "cost unknown"
	if p.cost != nil {
		cost = fmt.Sprintf("$%.4f", *p.cost)
	}
	p.line(dim, "Steps: %d. Tokens: %d (%s).", p.steps, p.tokens, cost)
	if result.Status != event.Verified && result.Status != event.Done {
		p.line(dim, "To go on: loopagent resume %s", run)
	}
	if len(result.Files) > 0 {
		p.line(dim, "To take it back: loopagent undo %s", run)
	}
}
