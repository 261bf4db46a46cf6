package builtin

import (
	"context"
	"os"
	"slices"

	"loopagent/backend/tool"
	"loopagent/backend/tool/language"
)

type navigateArgs struct {
	Action   string `json:"action"`
	FilePath string `json:"filePath"`
	Symbol   string `json:"symbol"`
	Line     int    `json:"line"`
}

func (s *Source) codeNavigate(env tool.Env, args navigateArgs) (*tool.Action, error) {
	if !slices.Contains([]string{"definition", "references", "hover", "symbols"}, args.Action) {
		return nil, tool.Errorf(tool.TypeError, "the action is definition, references, hover or symbols")
	}
	action, err := reading(env, args.FilePath, func(ctx context.Context, abs string) (tool.Result, error) {
		if _, err := os.Stat(abs); err != nil {
			return tool.Result{}, err
		}
		question := language.Question{Action: args.Action, Path: abs, Symbol: args.Symbol, Line: args.Line}
		answer, err := s.Languages.Navigate(ctx, question, env.Hidden)
		return tool.Result{Text: answer}, err
	})
	if err == nil {
		action.Details = args.Action + " " + args.Symbol
	}
	return action, err
}
