package builtin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"loopagent/backend/base/finding"
	"loopagent/backend/tool"
)

// ForChild returns the tools of a sub-agent, or of a reviewer. Neither can write, delegate or ask the person.
func (s *Source) ForChild(reviews bool) tool.Source { return childTools{s, reviews} }

type childTools struct {
	all     *Source
	reviews bool
}

func (c childTools) Open(ctx context.Context, goal string) tool.Offer {
	offer := c.all.Open(ctx, goal)
	offer.Tools = slices.DeleteFunc(offer.Tools, func(one tool.Tool) bool {
		return !slices.Contains([]string{readTool, "file_list", "file_search", "code_outline", "code_navigate", "command_execute"}, one.Spec().Name)
	})
	if c.reviews {
		offer.Tools = append(offer.Tools, define("review_report", reviewReport))
	} else {
		offer.Tools = append(offer.Tools, define(fetchTool, c.all.webFetch), define("give_up", giveUp))
	}
	return offer
}

type delegateArgs struct {
	Task string `json:"task"`
}

func delegate(env tool.Env, args delegateArgs) (*tool.Action, error) {
	task := strings.TrimSpace(args.Task)
	if task == "" {
		return nil, errors.New("the task is empty")
	}
	return &tool.Action{Target: task, Concurrent: true, Run: func(ctx context.Context, _ tool.Gate) (tool.Result, error) {
		return env.Delegate(ctx, task)
	}}, nil
}

func reviewReport(env tool.Env, report finding.Report) (*tool.Action, error) {
	if err := report.Validate(); err != nil {
		return nil, tool.Errorf(tool.TypeError, "%w", err)
	}
	for i, one := range report.Findings {
		if path, err := locate(env, one.File); err == nil && one.File != "" {
			report.Findings[i].File = env.Files.Rel(path.Resolved)
		}
		report.Findings[i].Line = max(one.Line, 0)
	}
	action := answering("", tool.Result{Text: "The report is in.", Report: &report})
	action.Details = finding.Format(report.Findings)
	return action, nil
}
