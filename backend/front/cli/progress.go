package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"loopagent/backend/base/finding"
	"loopagent/backend/base/plan"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
)

// The colours of progress, as terminal codes.
const (
	plain  = ""
	dim    = "2"
	green  = "32"
	red    = "31"
	yellow = "33"
)

// progress prints a run for a person.
type progress struct {
	out    io.Writer
	colour bool
	// chatting makes the advice at the end name the commands of `chat`.
	chatting bool

	// mu is held while an update is shown, since a wait is mentioned from a timer.
	mu      sync.Mutex
	asking  *event.Asking
	mention *time.Timer

	// pieces counts what has streamed of the model's text, and partial is its unfinished line.
	pieces  int
	partial string
	// printed is set while the stream has text and no gap. Otherwise the reply is printed whole.
	printed bool
	// started is set between a call's start and its result.
	started bool
}

func (p *progress) show(update supervisor.Update) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if update.Delta != nil {
		p.delta(*update.Delta)
		return
	}
	p.event(*update.Event, *update.Summary)
	if !event.Interjects(update.Event.Body) {
		p.pieces, p.partial, p.printed = 0, "", false
		p.await(nil)
	}
}

func (p *progress) line(colour, format string, args ...any) {
	text := visible(fmt.Sprintf(format, args...))
	if p.colour && colour != plain {
		text = "\x1b[" + colour + "m" + text + "\x1b[0m"
	}
	_, _ = fmt.Fprintln(p.out, text)
}

// diff prints a unified diff, each line after a margin.
func (p *progress) diff(margin, text string) {
	for line := range strings.Lines(text) {
		colour := map[byte]string{'+': green, '-': red, '@': dim}[line[0]]
		p.line(colour, "%s%s", margin, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
}

func (p *progress) delta(delta event.Delta) {
	if delta.Asking != nil {
		p.await(delta.Asking)
	}
	if delta.From != p.pieces {
		p.printed = false
		return
	}
	p.pieces = delta.To
	p.partial += delta.Text
	p.printed = p.printed || delta.Text != ""
	if end := strings.LastIndexByte(p.partial, '\n'); end >= 0 {
		p.line(plain, "%s", p.partial[:end])
		p.partial = p.partial[end+1:]
		if p.asking != nil {
			p.mention.Reset(laterMentions)
		}
	}
}

func (p *progress) event(e event.Event, summary run.Summary) {
	switch body := event.AsCheck(e.Body).(type) {
	case event.RunStarted:
		p.began(e.Run, body)
	case event.RunQueued:
		p.line(dim, "· Queued until fewer runs are at work (the setting agent.maxRuns).")
	case event.RunResumed:
		p.line(dim, "Resuming run %s", e.Run)
	case event.PromptSet:
		if len(body.Rules) > 0 {
			p.line(dim, "· %s.", event.RulesPhrase(body.Rules))
		}
	case event.RulesRead:
		p.line(dim, "· %s.", event.RulesPhrase(body.Rules))
	case event.ModelReplied:
		p.replied(body)
	case event.ModelRetrying:
		wait := (time.Duration(body.Wait) * time.Millisecond).Round(100 * time.Millisecond)
		p.line(yellow, "! %s: %s. Trying again in %s.", body.Model, oneLine(body.Reason, 300), wait)
	case event.ModelSwitched:
		p.line(yellow, "! Switching from %s to %s: %s", body.From, body.To, oneLine(body.Reason, 300))
	case event.ToolStarted:
		p.started = true
		p.calling(body.Tool, body.Action.Target)
	case event.ToolFinished:
		p.finished(body)
	case event.ChildStarted, event.ChildProgressed, event.Reviewed:
		p.child(body)
	case event.PlanUpdated:
		p.line(plain, "%s", indent(plan.Format(body.Tasks)))
	case event.CheckStarted:
		p.line(dim, "→ check%s: %s", body.Pass.Where(), body.Command)
	case event.CheckFinished:
		p.checked(body)
	case event.Noted:
		if body.Kind == event.NoteCircling || body.Kind == event.NotePlanHalted {
			p.line(yellow, "! %s", body.Text)
		}
	case event.Warned:
		p.line(yellow, "! %s", body.Text)
	case event.FormAnswered:
		p.line(dim, "· %s", body.Phrase().Text)
	case event.Compacted:
		p.line(dim, "· %d earlier messages became a summary.", body.Cut)
	case event.Steered:
		p.line(dim, "· The model gets your message at its next step.")
	case event.RunFinished:
		p.ended(summary)
	}
}

// child tells of sub-agents and reviewers. A sub-agent's start is its call's.
func (p *progress) child(body event.Body) {
	switch body := body.(type) {
	case event.ChildStarted:
		if body.Role == event.RoleReviewer {
			p.line(dim, "→ review by %s", body.Model)
		}
	case event.ChildProgressed:
		if body.Role == event.RoleDelegate && body.Status != event.Running {
			p.line(dim, "· Sub-agent %s: %s. Steps: %d. Tokens: %d.", body.Child, body.Status, body.Steps, body.Usage.Input+body.Usage.Output)
		}
	case event.Reviewed:
		if body.Passed() {
			p.line(green, "✓ review")
		} else {
			p.line(yellow, "✗ review\n%s", indent(finding.Format(body.Findings)+body.Trouble.Text))
		}
	}
}

func (p *progress) began(id string, started event.RunStarted) {
	switch {
	case started.Role == event.RoleLanding:
		p.line(dim, "Landing run %s", started.Parent)
	case started.Worktree != "":
		p.line(dim, "Run %s, in the worktree %s", id, started.Worktree)
	case started.Afresh:
		p.line(yellow, "Run %s, in the workspace itself, since the conversation's worktree is gone", id)
	default:
		p.line(dim, "Run %s", id)
	}
}

// checked shows the output only of a failure on the final files. In the other passes, failing may be the point.
func (p *progress) checked(result event.CheckFinished) {
	name := result.Command + result.Pass.Where()
	if counts := result.Counts; counts != nil {
		name += fmt.Sprintf(": %d passed, %d failed", counts.Passed, counts.Failed)
	}
	switch {
	case result.OK:
		p.line(green, "✓ %s", name)
	case result.Pass == event.PassFinal:
		p.line(red, "✗ %s\n%s", name, indent(lastLines(result.Output, 12)))
	default:
		p.line(dim, "✗ %s", name)
	}
}

func (p *progress) replied(reply event.ModelReplied) {
	if !p.printed {
		p.partial = reply.Message.Text
	}
	if strings.TrimSpace(p.partial) != "" {
		p.line(plain, "%s", p.partial)
	}
}

// calling names an MCP tool once, though it is its own target.
func (p *progress) calling(tool, target string) {
	if target == tool {
		p.line(dim, "→ %s", tool)
	} else {
		p.line(dim, "→ %s %s", tool, oneLine(target, 120))
	}
}

func (p *progress) finished(result event.ToolFinished) {
	if !p.started && result.Blocked != nil {
		p.calling(result.Tool, result.Blocked.Target)
	}
	p.started = false
	if !result.OK {
		p.line(red, "✗ %s: %s\n%s", result.Tool, result.ErrorClass, indent(lastLines(result.Output, 6)))
	}
}

func (p *progress) ended(result run.Summary) {
	p.line(plain, "")
	more := result.Changed
	for _, file := range result.Files {
		p.line(plain, "  %-8s %s", file.Verb, file.Name())
		more -= max(file.Count, 1)
	}
	if more > 0 {
		p.line(plain, "  and %d more", more)
	}
	colour := yellow
	switch result.Status {
	case event.Verified:
		colour = green
	case event.Failed:
		colour = red
	}
	if result.Role == event.RoleLanding {
		p.landed(colour, result)
		return
	}
	p.line(colour, "%s%s. %s", strings.ToUpper(string(result.Status[:1])), result.Status[1:], result.Reason)
	cost := "cost unknown"
	if result.Cost != nil {
		cost = fmt.Sprintf("$%.4f", *result.Cost)
	}
	p.line(dim, "Steps: %d. Tokens: %d (%s).", result.Steps, result.Usage.Input+result.Usage.Output, cost)
	if p.chatting {
		if advice := supervisor.Advice(result).Text; advice != "" {
			p.line(dim, "%s", advice)
		}
		return
	}
	if result.Awaits == event.AwaitsApproval {
		p.line(dim, "To go on, on a terminal or with another --approve mode: loopagent resume %s", result.Run)
	} else if result.Awaits == event.AwaitsFindings {
		p.line(dim, "To go on: loopagent resume %s\nTo take the work as it is: loopagent resume --accept-findings %[1]s", result.Run)
	} else if result.Resumable {
		p.line(dim, "To go on: loopagent resume %s", result.Run)
	}
	switch {
	case result.Loop != "" && result.Changed == 0:
	case result.Fate.Fate.InWorktree() && result.Status.Succeeded():
		p.line(dim, "To merge it into the workspace: loopagent land %s", result.Run)
	case result.Fate.Fate.InWorktree():
		p.line(dim, "To remove its worktree: loopagent discard %s", result.Run)
	case result.Changed > 0:
		p.line(dim, "To take it back: loopagent undo %s", result.Run)
	}
}

func (p *progress) landed(colour string, landing run.Summary) {
	p.line(colour, "%s", landing.Reason)
	if landing.Status == event.Failed {
		p.line(dim, "To have the run fit its work to the workspace, and land then: loopagent merge %s", landing.Parent)
	} else if landing.Changed > 0 {
		p.line(dim, "To take it back: loopagent undo %s", landing.Parent)
	}
}
