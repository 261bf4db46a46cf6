package acp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/supervisor"
)

// leg is a run from its start or resumption to its end.
type leg struct {
	run      string
	updates  <-chan supervisor.Update
	narrator *narrator
}

// turn does what a prompt asks, and returns when the run ends or has a question.
func (s *session) turn(ctx context.Context, message engine.Message) (sdk.StopReason, error) {
	s.turning.Lock()
	defer s.turning.Unlock()
	for ctx.Err() == nil {
		if err := s.begin(message); err != nil {
			return "", err
		}
		// Only an answer, or /stop, moves a run that waits on a question.
		if s.leg == nil || (s.dialogue.IsCommand(message.Text) && s.waits(message)) {
			break
		}
		switch ended := s.follow(ctx); {
		case ended.Status == event.Cancelled:
			return sdk.StopReasonCancelled, nil
		case ended.Budget == "steps":
			return sdk.StopReasonMaxTurnRequests, nil
		case ended.Awaits != event.AwaitsPlan || !s.acceptsPlan(ctx):
			return sdk.StopReasonEndTurn, nil
		}
		message = engine.Message{Text: "/accept"}
	}
	return sdk.StopReasonEndTurn, nil
}

func (s *session) waits(command engine.Message) bool {
	return s.leg.narrator.asked && command.Text != "/stop"
}

func (s *session) begin(message engine.Message) error {
	defer s.sendChoices(s.dialogue.Terms())
	reply, err := s.dialogue.Say(message)
	if reply.Diff != "" {
		s.say(run.Fenced("diff", strings.TrimSuffix(reply.Diff, "\n")))
	}
	if reply.Text != "" {
		s.say(run.Fenced("text", reply.Text))
	}
	s.say(reply.Markdown)
	if reply.Run != "" {
		if s.leg != nil { // it ended while its question waited
			s.follow(context.Background())
		}
		s.leg = &leg{reply.Run, reply.Updates, newNarrator(s)}
	}
	return err
}

// follow tells the editor of the leg until it ends, or until a question needs the next prompt.
func (s *session) follow(ctx context.Context) (ended event.RunFinished) {
	leg := s.leg
	defer context.AfterFunc(ctx, func() { _ = s.supervisor.Cancel(leg.run) })()
	asking, withdraw := context.WithCancel(ctx)
	defer withdraw()
	for update := range leg.updates {
		if update.Delta != nil {
			leg.narrator.delta(*update.Delta)
			continue
		}
		e := *update.Event
		leg.narrator.event(e)
		switch body := e.Body.(type) {
		case event.ModelReplied:
			s.sendUsage(*update.Summary)
		case event.ApprovalRequested:
			go s.approve(asking, e, body, leg.narrator.permissionFor(body))
		case event.QuestionAsked:
			if ctx.Err() == nil {
				return ended
			}
		case event.RunFinished:
			ended = body
			withdraw()
			s.sendVerdict(*update.Summary, true)
		default:
			s.dialogue.Decline(update)
		}
	}
	s.leg = nil
	return ended
}

func (s *session) sendUsage(summary run.Summary) {
	usage := &sdk.SessionUsageUpdate{Used: int64(summary.Context), Size: int64(summary.Window)}
	s.send(sdk.SessionUpdate{UsageUpdate: usage})
}

func (s *session) sendVerdict(ended run.Summary, advise bool) {
	verdict := "**" + ended.Label.Text + "**\n\n" + run.Fenced("text", ended.Reason) + "\n"
	if report, err := s.supervisor.Report(s.dialogue.Workspace, ended.Run); err == nil && report.Summary.Status == ended.Status {
		verdict = report.Verdict
	}
	if advise {
		verdict += "\n" + supervisor.Advice(ended).Text
	}
	s.say(strings.TrimSpace(verdict))
}

func option(choice, name string, kind sdk.PermissionOptionKind) sdk.PermissionOption {
	return sdk.PermissionOption{OptionId: sdk.PermissionOptionId(choice), Name: name, Kind: kind}
}

// ask returns the person's choice. Anything but a choice that was offered is a no.
func (s *session) ask(ctx context.Context, call sdk.ToolCallUpdate, options ...sdk.PermissionOption) (choice string, cancelled bool) {
	response, err := s.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{SessionId: s.id, ToolCall: call, Options: options})
	chosen := response.Outcome.Selected
	if err != nil || chosen == nil || !slices.ContainsFunc(options, func(o sdk.PermissionOption) bool { return o.OptionId == chosen.OptionId }) {
		return event.No, ctx.Err() != nil || response.Outcome.Cancelled != nil
	}
	return string(chosen.OptionId), false
}

func (s *session) approve(ctx context.Context, e event.Event, request event.ApprovalRequested, call sdk.ToolCallUpdate) {
	options := []sdk.PermissionOption{option(event.Once, "Allow once", sdk.PermissionOptionKindAllowOnce)}
	switch {
	case request.Edit:
		options = append(options, option(event.Edits, "Allow edits for this run", sdk.PermissionOptionKindAllowAlways))
	case len(request.Prefixes) > 0:
		name := "Always allow " + strings.Join(request.Prefixes, ", ")
		options = append(options, option(event.Always, name, sdk.PermissionOptionKindAllowAlways))
	}
	choice, cancelled := s.ask(ctx, call, append(options, option(event.No, "Refuse", sdk.PermissionOptionKindRejectOnce))...)
	switch {
	case ctx.Err() != nil: // the run has ended, or is being stopped
	case cancelled:
		_ = s.supervisor.Cancel(e.Run)
	default:
		_ = s.supervisor.Answer(e.Run, e.Seq, control.Answer{Choice: choice})
	}
}

func (s *session) acceptsPlan(ctx context.Context) bool {
	last, err := s.dialogue.Last()
	if err != nil {
		return false
	}
	id, title := sdk.ToolCallId(fmt.Sprintf("%d-plan", last.Seq)), "Carry out the plan"
	s.send(sdk.StartToolCall(id, title, sdk.WithStartKind(sdk.ToolKindSwitchMode), sdk.WithStartStatus(sdk.ToolCallStatusPending)))
	choice, _ := s.ask(ctx, sdk.ToolCallUpdate{ToolCallId: id, Title: sdk.PatchSet(title), Kind: sdk.PatchSet(sdk.ToolKindSwitchMode)},
		option(event.Once, title, sdk.PermissionOptionKindAllowOnce),
		option(event.No, "Keep planning", sdk.PermissionOptionKindRejectOnce))
	s.send(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(statusOf(choice == event.Once))))
	return choice == event.Once
}

// replay tells the editor of the whole conversation. Of a run that was resumed, only the last ending is a verdict.
func (s *session) replay() error {
	w := s.dialogue.Workspace
	events, err := w.Home.Journal.Read(string(s.id), 0)
	if err != nil {
		return err
	}
	runs, err := w.Home.Journal.RunsOf(w.Root, string(s.id))
	for i, one := range runs {
		narrator := newNarrator(s)
		narrator.replaying = true
		for _, e := range events {
			if e.Run == one.Run {
				narrator.event(e)
			}
		}
		narrator.abandonCalls()
		s.sendVerdict(one, i == len(runs)-1)
	}
	return err
}
