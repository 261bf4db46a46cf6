package acp

import (
	"cmp"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"loopagent/backend/base/finding"
	"loopagent/backend/base/plan"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
)

// narrator turns a run's events and deltas into the protocol's updates.
type narrator struct {
	*session
	// replaying adds the person's own messages, which an editor has already while the run goes.
	replaying bool
	// root is the folder that the run's paths are relative to.
	root string
	// seq is that of the latest event.
	seq int64
	// pieces counts what has streamed since the last event, of which text and thought were sent.
	pieces        int
	text, thought string
	// calls holds the calls that have no result yet, by the run's ID for them.
	calls map[string]*call
	// asked is set while a question is open.
	asked bool
}

func newNarrator(s *session) *narrator {
	n := &narrator{session: s, root: s.dir, calls: map[string]*call{}}
	if last, err := s.dialogue.Last(); err == nil {
		n.root = cmp.Or(last.Checkout, s.dir)
	}
	return n
}

func (n *narrator) delta(delta event.Delta) {
	if delta.Output != "" {
		n.output(delta)
	}
	if delta.From != n.pieces { // the reply's event brings what was missed
		return
	}
	n.pieces = delta.To
	n.speak(delta.Reasoning, delta.Text)
}

func (n *narrator) speak(thought, text string) {
	if thought != "" {
		n.send(sdk.UpdateAgentThoughtText(thought))
	}
	if text != "" {
		n.send(sdk.UpdateAgentMessageText(text))
	}
	n.thought, n.text = n.thought+thought, n.text+text
}

// unsent returns the part of a whole text that its stream has not brought.
func unsent(whole, streamed string) string {
	if rest, ok := strings.CutPrefix(whole, strings.TrimLeft(streamed, " \n")); ok {
		return rest
	}
	if strings.Contains(streamed, strings.TrimSpace(whole)) {
		return ""
	}
	return "\n\n" + whole
}

func (n *narrator) event(e event.Event) {
	n.seq = e.Seq
	switch body := event.AsCheck(e.Body).(type) {
	case event.RunStarted:
		n.root = cmp.Or(body.Checkout, n.dir)
		n.heard(body.Goal, body.Images)
	case event.Steered:
		n.heard(body.Text, body.Images)
	case event.ModelReplied:
		n.speak(unsent(body.Message.Reasoning, n.thought), unsent(body.Message.Text, n.text))
		for _, made := range body.Message.Calls {
			n.announce(made)
		}
	case event.ToolStarted:
		n.started(body.Call, body.Tool, body.Action)
	case event.ToolFinished:
		n.finished(body)
	case event.CheckStarted:
		n.checking(body)
	case event.CheckFinished:
		n.checked(body)
	case event.PlanUpdated:
		n.send(sdk.UpdatePlan(entriesOf(body.Tasks)...))
	case event.QuestionAsked:
		question := body.Question + "\n"
		for i, option := range body.Options {
			question += fmt.Sprintf("\n%d. %s", i+1, option)
		}
		n.say(strings.TrimSpace(question))
		if !n.replaying {
			n.say("Your next message is the answer. /stop ends the run.")
		}
	case event.RunFinished:
		n.abandonCalls()
	default:
		if note := noteOf(body); note != "" {
			n.say(run.Fenced("text", note))
		}
	}
	if !event.Interjects(e.Body) {
		_, n.asked = e.Body.(event.QuestionAsked)
		n.pieces, n.text, n.thought = 0, "", ""
	}
}

func (n *narrator) heard(text string, images []llm.Image) {
	if !n.replaying {
		return
	}
	n.send(sdk.UpdateUserMessageText(text))
	for _, image := range images {
		n.send(sdk.UpdateUserMessage(sdk.ImageBlock(image.Data, image.MediaType)))
	}
}

// noteOf words an event that the person should know of, and that the protocol has no update for.
func noteOf(body event.Body) string {
	switch body := body.(type) {
	case event.Warned:
		return body.Text
	case event.ModelRetrying:
		return fmt.Sprintf("%s: %s. Trying again.", body.Model, body.Reason)
	case event.ModelSwitched:
		return body.Phrase().Text
	case event.FormAsked:
		return fmt.Sprintf("The MCP server %q has a form, which the window and `loopagent chat` can show:\n%s",
			body.Form.Server, body.Form.Message)
	case event.FormAnswered:
		return body.Phrase().Text
	case event.RunQueued:
		return "Queued until fewer runs are at work."
	case event.Compacted:
		return fmt.Sprintf("%d earlier messages became a summary.", body.Cut)
	case event.Reviewed:
		return finding.Format(body.Findings) + body.Trouble.Text
	default:
		return ""
	}
}

// entriesOf spells out the statuses that the protocol lacks.
func entriesOf(tasks []plan.Task) []sdk.PlanEntry {
	entries := make([]sdk.PlanEntry, len(tasks))
	for i, task := range tasks {
		entry := sdk.PlanEntry{Content: task.Task, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusPending}
		switch task.Status {
		case plan.Running:
			entry.Status = sdk.PlanEntryStatusInProgress
		case plan.Done:
			entry.Status = sdk.PlanEntryStatusCompleted
		case plan.Skipped:
			entry.Status, entry.Content = sdk.PlanEntryStatusCompleted, task.Task+" (skipped)"
		case plan.Failed:
			entry.Content += " (failed)"
		}
		entries[i] = entry
	}
	return entries
}
