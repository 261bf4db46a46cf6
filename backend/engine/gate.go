package engine

import (
	"cmp"
	"context"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/record/event"
	"loopagent/backend/system/policy"
	"loopagent/backend/tool"
)

// outcome is a result with what the gate knows of it.
type outcome struct {
	tool.Result
	blocked *event.Action
	changes []change.Change
	unknown bool
}

// pass is the gate. Every action goes through it: decide, ask if needed, checkpoint, record the start, run, record the result.
func (r *Runner) pass(c call, action *tool.Action) (tool.Result, error) {
	seen, refusal, err := r.decide(c, action)
	if err != nil {
		return tool.Result{}, err
	}
	if refusal != nil {
		return r.record(c, outcome{Result: tool.Failure(refusal), blocked: &seen})
	}
	intent, err := r.checkpoint(action)
	if err != nil {
		return tool.Result{}, err
	}
	var started event.Body = event.ToolStarted{Call: c.ID, Parent: c.parent, Tool: c.Name, Action: seen, Intent: intent}
	if c.check != nil {
		started = event.CheckStarted{Command: c.check.Command, Originals: c.check.Originals, Action: seen, Intent: intent}
	}
	if err := r.append(started); err != nil {
		return tool.Result{}, err
	}

	result, err := action.Run(r.alive, &loan{runner: r, call: c, effects: action.Effects})
	done := outcome{Result: result}
	var cut error // why the run ends in the middle of this action
	if err != nil {
		if cut = context.Cause(r.alive); cut == nil && isEnding(err) {
			cut = err
		}
	}
	switch {
	case cut != nil && r.run().Repeatable(c.ID):
		return result, cut // it stays pending, and is made again on resume
	case cut != nil:
		done.unknown, done.Class = true, tool.Other
		done.Text = prompt.Join(result.Text, "[Ended before it finished, so its outcome is unknown. "+cut.Error()+"]")
	case err != nil:
		done.Result = tool.Failure(err)
	case !result.OK() && action.Effects.Command != "":
		done.Text = strings.TrimSpace(tool.Clip(result.Text, r.resultLimit()-500) + "\n" + r.hint(result, action.Effects))
	}
	if done.changes, err = r.changesSince(intent); err != nil {
		return result, err
	}
	result, err = r.record(c, done)
	return result, cmp.Or(err, cut)
}

// decide judges an action, and asks the person if it must. A refusal is for the model to read.
func (r *Runner) decide(c call, action *tool.Action) (seen event.Action, refusal, err error) {
	state := r.run()
	if !state.Settings.Sandbox {
		action.Effects.Unconfined = false
	}
	verdict := r.policy().Decide(state.Settings.Approve, action.Effects)
	seen = event.Action{Kind: kindOf(action.Effects), Target: action.Target, Diff: action.Diff, Details: action.Details, Decision: verdict.Decision, Rule: verdict.Rule}
	refuse := func(class tool.Class, rule, advice string) (event.Action, error, error) {
		seen.Decision, seen.Rule, seen.Diff = policy.Deny, rule, ""
		return seen, tool.Errorf(class, "not allowed: %s. %s", rule, advice), nil
	}
	switch {
	case verdict.Decision == policy.Deny:
		return refuse(tool.PermissionError, verdict.Rule, "Do not look for a way round this rule.")
	case state.Settings.Plan && !verdict.ReadOnly:
		return refuse(tool.PermissionError, "plan mode is read-only", "Put it in the plan instead.")
	case state.Blocker != "" && !verdict.ReadOnly && c.check == nil:
		return refuse(tool.Other, "the plan is halted", prompt.Halted(state.Blocker))
	case verdict.Unparsed != "" && state.Settings.Approve == policy.ModeAll && r.terms.Shell.POSIX():
		// Nobody watches such a run, and a slip in quoting is the model's to mend.
		return refuse(tool.SyntaxError, "the command has a syntax error at "+verdict.Unparsed, "Mend it, or put it in a script.")
	case verdict.Decision == policy.Allow:
		return seen, nil, nil
	}

	answer, err := r.ask(c.ID, event.ApprovalRequested{Call: c.ID, Tool: c.Name, Action: seen, Prefixes: verdict.Prefixes},
		awaiting(event.AwaitsApproval, "%s %q needs approval, because %s. Resume on a terminal, or with another --approve mode.", c.Name, tool.Clip(action.Target, 200), verdict.Rule))
	if err != nil {
		return seen, nil, err
	}
	if err := r.append(event.ApprovalAnswered{Call: c.ID, Answer: answer.Choice, Reason: answer.Text}); err != nil {
		return seen, nil, err
	}
	if answer.Choice == event.No {
		seen.Decision = event.Refused
		return seen, tool.Errorf(tool.PermissionError, "the person refused this. %s", cmp.Or(answer.Text, "Find another way, or ask what they want.")), nil
	}
	if seen.Decision = event.Approved; answer.Choice == event.Always && len(verdict.Prefixes) > 0 {
		if err := r.Remember(verdict.Prefixes); err != nil {
			return seen, nil, r.append(event.Warned{Text: "The approval holds for this once only: " + err.Error()})
		}
	}
	return seen, nil, nil
}

func kindOf(effects policy.Effects) string {
	switch {
	case effects.Server != "":
		return event.KindMCP
	case effects.Command != "":
		return event.KindCommand
	case len(effects.Reads)+len(effects.Writes) > 0:
		return event.KindFile
	default:
		return event.KindAgent
	}
}

func (r *Runner) hint(result tool.Result, effects policy.Effects) string {
	const outside = " If the command must do that, call it with outsideSandbox, and the person is asked."
	switch {
	case r.sandboxed(effects) && r.terms.Offline && (result.Class == tool.PermissionError || result.Class == tool.NetworkError):
		return "Hint: the sandbox has no network, and lets commands write only in the workspace, temporary folders and package caches." + outside
	case r.sandboxed(effects) && result.Class == tool.PermissionError:
		return "Hint: this call will not be retried. The sandbox lets commands write only in the workspace, temporary folders and package caches." + outside
	case result.Class.Hint() != "":
		return "Hint: " + result.Class.Hint()
	default:
		return ""
	}
}

// record commits a call's result.
func (r *Runner) record(c call, done outcome) (tool.Result, error) {
	limit := r.resultLimit()
	if c.parent != "" {
		limit = 2000 // only the person reads it
	}
	output := tool.Clip(cmp.Or(done.Text, "(no output)"), limit)
	if c.check != nil {
		return done.Result, r.append(event.CheckFinished{
			Command: c.check.Command, Originals: c.check.Originals, OK: done.OK(), Exit: done.Exit, Output: output, Changes: done.changes,
		})
	}
	if done.Plan != nil {
		if err := r.append(event.PlanUpdated{Tasks: done.Plan}); err != nil {
			return done.Result, err
		}
		if blocker := r.run().Blocker; blocker != "" {
			output = prompt.Halted(blocker)
		}
	}
	return done.Result, r.append(event.ToolFinished{
		Call: c.ID, Parent: c.parent, Tool: c.Name, OK: done.OK(), ErrorClass: string(done.Class), Output: output,
		Blocked: done.blocked, Unknown: done.unknown, Exit: done.Exit, Images: done.Images, Changes: done.changes,
		Seen: done.Seen, Waiting: done.Waiting, Pin: done.Pin, GiveUp: done.GiveUp,
	})
}
