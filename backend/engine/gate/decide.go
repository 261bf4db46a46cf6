package gate

import (
	"cmp"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/policy"
	"loopagent/backend/tool"
)

// denial is why an action may not start, with what the model should do about it.
type denial struct {
	class  tool.Class
	why    phrase.Phrase
	advice string
}

func (d *denial) of(action event.Action) (seen event.Action, refusal, err error) {
	action.Decision, action.Diff, action.Rule, action.Why = policy.Deny, "", d.why.Text, d.why
	return action, tool.Errorf(d.class, "not allowed: %s. %s", d.why, d.advice), nil
}

func (g *Gate) judge(action *tool.Action) policy.Verdict {
	settings := g.settings()
	if !settings.Sandbox {
		action.Effects.Unconfined = false
	}
	action.Effects.Sandboxed = g.sandboxed(action.Effects) && (!action.Effects.Input || action.Guarded)
	verdict := g.Policy().Decide(settings.Approve, action.Effects)
	verdict.ReadOnly = verdict.ReadOnly || (verdict.Inspects && !settings.Writes())
	if action.Effects.Host != "" && g.Terms.Offline() {
		why := phrase.New("gate.offline", "the network is set to off")
		return policy.Verdict{Decision: policy.Deny, Rule: why.Text, Why: why}
	}
	return verdict
}

func describe(action *tool.Action, verdict policy.Verdict) event.Action {
	return event.Action{
		Kind: kindOf(action.Effects), Target: action.Target, Diff: action.Diff, Details: action.Details,
		Decision: verdict.Decision, Rule: verdict.Rule, Why: verdict.Why,
	}
}

// decide follows the policy's verdict, and asks the person if it must. A refusal is for the model to read.
func (g *Gate) decide(c call, action *tool.Action, verdict policy.Verdict) (seen event.Action, refusal, err error) {
	seen = describe(action, verdict)
	if denied := g.deny(c, verdict); denied != nil {
		return denied.of(seen)
	}
	if verdict.Decision == policy.Allow {
		return seen, nil, nil
	}
	isEdit := len(action.Effects.Writes) > 0 && g.Policy().Decide(policy.ModeEdits, action.Effects).Decision == policy.Allow
	seen.Decision, refusal, err = g.approve(event.ApprovalRequested{
		Call: c.ID, Tool: c.Name, Action: seen, Prefixes: verdict.Prefixes, Edit: isEdit,
	})
	if seen.Decision == event.Approved { // a rule may have come while it waited
		if denied := g.deny(c, g.judge(action)); denied != nil && err == nil {
			return denied.of(seen)
		}
	}
	return seen, refusal, err
}

// deny adds to the policy what the run's own state forbids.
func (g *Gate) deny(c call, verdict policy.Verdict) *denial {
	state := g.Ledger.Run()
	switch {
	case verdict.Decision == policy.Deny:
		return &denial{tool.PermissionError, verdict.Why, "Do not look for a way round this rule."}
	case state.Settings.Plan && !verdict.ReadOnly:
		return &denial{tool.PermissionError, phrase.New("gate.plan", "plan mode is read-only"), "Put it in the plan instead."}
	case state.Settings.ReadOnly && !verdict.ReadOnly:
		return &denial{tool.PermissionError, phrase.New("gate.readOnly", "this run is read-only"), "Answer from what you can read."}
	case state.Origin.IsChild() && verdict.Decision == policy.Ask:
		why := phrase.New("gate.cannotAsk", "%s, and this agent cannot ask for approval", verdict.Why)
		return &denial{tool.PermissionError, why, "Go on without it, and say so at the end."}
	case !c.isCheck() && state.Blocker != "" && !verdict.ReadOnly:
		return &denial{tool.Other, phrase.New("gate.halted", "the plan is halted"), prompt.Halted(state.Blocker)}
	case verdict.Unparsed == "" || c.isCheck() || !g.unwatched():
		return nil
	case g.Terms.Shell.POSIX():
		// Nobody watches such a run, and a slip in quoting is the model's to mend.
		why := phrase.New("gate.syntax", "the command has a syntax error at %s", verdict.Unparsed)
		return &denial{tool.SyntaxError, why, "Mend it, or put it in a script."}
	default:
		why := phrase.New("gate.grammar", "the rules cannot be checked against this shell's own grammar")
		return &denial{tool.SyntaxError, why, "Run plain commands, one to a call, or put it in a script."}
	}
}

func (g *Gate) unwatched() bool {
	mode := g.settings().Approve
	return mode == policy.ModeAll || (mode == policy.ModeAuto && g.sandboxed(policy.Effects{}))
}

func (g *Gate) approve(request event.ApprovalRequested) (decision policy.Decision, refusal, err error) {
	why := phrase.New("end.approval", "%s %q needs approval, because %s. Resume the run to answer.",
		request.Tool, tool.Clip(request.Action.Target, 200), request.Action.Why)
	answer, err := g.Control.Ask(request, run.Await(event.AwaitsApproval, why))
	if err == nil {
		err = g.Ledger.Append(event.ApprovalAnswered{Call: request.Call, Answer: answer.Choice, Reason: answer.Text})
	}
	if err != nil {
		return policy.Ask, nil, err
	}
	if answer.Choice == event.No {
		advice := cmp.Or(answer.Text, "Find another way, or ask what they want.")
		return event.Refused, tool.Errorf(tool.PermissionError, "the person refused this. %s", advice), nil
	}
	if answer.Choice == event.Always && len(request.Prefixes) > 0 {
		if cause := g.Terms.Remember(request.Prefixes); cause != nil {
			err = g.Ledger.Warn(phrase.New("warn.once", "The approval holds for this once only: %v", cause))
		}
	}
	return event.Approved, nil, err
}

func kindOf(effects policy.Effects) string {
	switch {
	case effects.Server != "":
		return event.KindMCP
	case effects.Host != "":
		return event.KindWeb
	case effects.Command != "":
		return event.KindCommand
	case len(effects.Reads)+len(effects.Writes) > 0:
		return event.KindFile
	default:
		return event.KindAgent
	}
}
