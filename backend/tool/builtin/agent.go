package builtin

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"loopagent/backend/base/plan"
	"loopagent/backend/tool"
)

// These tools act on the run itself, and on nothing outside it.

func answering(target string, result tool.Result) *tool.Action {
	return &tool.Action{Target: target, Run: func(context.Context, tool.Gate) (tool.Result, error) { return result, nil }}
}

type planArgs struct {
	Tasks []plan.Task `json:"tasks"`
}

func planUpdate(_ tool.Env, args planArgs) (*tool.Action, error) {
	tasks, err := plan.Clean(args.Tasks)
	if err != nil {
		return nil, tool.Errorf(tool.TypeError, "%w", err)
	}
	return answering("", tool.Result{Text: "The plan is updated.", Plan: tasks}), nil
}

type giveUpArgs struct {
	Reason string `json:"reason"`
}

func giveUp(_ tool.Env, args giveUpArgs) (*tool.Action, error) {
	reason := cmp.Or(strings.TrimSpace(args.Reason), "it gave no reason")
	return answering(reason, tool.Result{Text: "The run ends as failed.", GiveUp: reason}), nil
}

type askArgs struct {
	Question string   `json:"question"`
	Options  []string `json:"options"`
}

func askUser(_ tool.Env, args askArgs) (*tool.Action, error) {
	if strings.TrimSpace(args.Question) == "" {
		return nil, errors.New("the question is empty")
	}
	return &tool.Action{Target: args.Question, Run: func(ctx context.Context, gate tool.Gate) (tool.Result, error) {
		answer, err := gate.Ask(ctx, args.Question, args.Options)
		return tool.Result{Text: "The person answered: " + answer}, err
	}}, nil
}
