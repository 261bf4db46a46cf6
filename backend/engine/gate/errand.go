package gate

import (
	"context"
	"encoding/json"

	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

// Errand runs a command that prepares the checkout. Like a check, it needs no approval, and a rule can deny it.
func (g *Gate) Errand(asked event.Errand) (tool.Result, error) {
	arguments := llm.Object{"command": asked.Command, "timeoutSeconds": checkTimeout.Seconds()}
	if asked.Dir != "" && asked.Dir != "." {
		arguments["cwd"] = asked.Dir
	}
	made := llm.Call{ID: event.ErrandCall + "/1", Name: commandTool, Arguments: string(llm.JSON(arguments))}
	return g.invoke(g.Control.Alive, call{made, errand{nested{parent: event.ErrandCall}}})
}

// errand is the purpose of such a command. What it does before the run's baseline is part of the starting code.
type errand struct{ nested }

func (errand) prepare(ctx context.Context, t tool.Tool, args json.RawMessage, env tool.Env) (*tool.Action, error) {
	action, err := t.Prepare(ctx, env, args)
	if err == nil {
		action.Effects.Granted = true
	}
	return action, err
}
