package gate

import (
	"context"
	"encoding/json"
	"errors"

	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

// call is one request for an action.
type call struct {
	llm.Call
	purpose purpose
}

// purpose is why a call is made: as a step of the model's, nested in a skill, or as a check. It says how the call is
// prepared and recorded. The rest of the gate is the same for all.
type purpose interface {
	prepare(context.Context, tool.Tool, json.RawMessage, tool.Env) (*tool.Action, error)
	started(llm.Call, event.Action, event.Intent) event.Body
	finished(llm.Call, outcome) (event.Body, error)
}

// isCheck reports whether the engine made the call, and isEarly whether it did so beside the model's own.
func (c call) isCheck() bool {
	_, ok := c.purpose.(*checking)
	return ok
}

func (c call) isEarly() bool {
	check, ok := c.purpose.(*checking)
	return ok && check.Pass == event.PassEarly
}

// step is the purpose of the model's own calls.
type step struct{}

func (step) prepare(ctx context.Context, t tool.Tool, args json.RawMessage, env tool.Env) (*tool.Action, error) {
	return t.Prepare(ctx, env, args)
}

func (step) started(c llm.Call, action event.Action, intent event.Intent) event.Body {
	return event.ToolStarted{Call: c.ID, Tool: c.Name, Action: action, Intent: intent}
}

func (step) finished(c llm.Call, done outcome) (event.Body, error) {
	return toolFinished(c, "", done), nil
}

func toolFinished(c llm.Call, parent string, done outcome) event.ToolFinished {
	return event.ToolFinished{
		Call: c.ID, Parent: parent, Tool: c.Name, Target: done.named,
		OK: done.OK(), ErrorClass: string(done.Class), Output: done.Text, Exit: done.Exit, Images: done.Images,
		Blocked: done.blocked, Unknown: done.unknown, Changes: done.changes, Unsaved: done.unsaved,
		Seen: done.Seen, Whole: done.Whole, Waiting: done.Waiting, Hindered: done.Obstacle != "", Pin: done.Pin, GiveUp: done.GiveUp,
		Report: done.Report,
	}
}

const (
	maxNesting = 5
	// A nested call gives data to a skill, which can take much. Only the person reads what is recorded of it.
	maxNestedOutput, maxNestedRecord = 4 << 20, 2000
)

// nested is the purpose of a call that another call makes, such as a skill's.
type nested struct {
	parent string
	depth  int
}

func (n nested) prepare(ctx context.Context, t tool.Tool, args json.RawMessage, env tool.Env) (*tool.Action, error) {
	if n.depth > maxNesting {
		return nil, errors.New("skills are nested too deeply")
	}
	env.Limit, env.Nested = maxNestedOutput, true
	return t.Prepare(ctx, env, args)
}

func (n nested) started(c llm.Call, action event.Action, intent event.Intent) event.Body {
	return event.ToolStarted{Call: c.ID, Parent: n.parent, Tool: c.Name, Action: action, Intent: intent}
}

func (n nested) finished(c llm.Call, done outcome) (event.Body, error) {
	done.Text = tool.Clip(done.Text, maxNestedRecord)
	return toolFinished(c, n.parent, done), nil
}
