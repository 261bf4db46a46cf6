package builtin

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"loopagent/backend/system/search"
	"loopagent/backend/tool"
)

const (
	maxMatches     = 200
	maxSearchBytes = 16_000
)

type searchArgs struct {
	Pattern string `json:"pattern"`
	DirPath string `json:"dirPath"`
	Glob    string `json:"glob"`
}

func fileSearch(env tool.Env, args searchArgs) (*tool.Action, error) {
	action, err := reading(env, args.DirPath, func(ctx context.Context, abs string) (tool.Result, error) {
		query := search.Query{Pattern: args.Pattern, Regexp: true, CaseSensitive: true, Dir: abs}
		if args.Glob != "" {
			query.Globs = []string{args.Glob}
		}
		var text strings.Builder
		count, last, hidden := 0, "", false
		err := search.Content(ctx, env.Files, query, func(match search.Match) bool {
			if match.Path != last { // only files with a hit are judged, which is far fewer than all
				path := filepath.FromSlash(match.Path)
				if !filepath.IsAbs(path) {
					path = filepath.Join(env.Files.Root(), path)
				}
				last, hidden = match.Path, env.Hidden(path)
			}
			if hidden {
				return true
			}
			if count++; count > maxMatches || text.Len()+len(match.Text) > min(env.Limit, maxSearchBytes)-300 {
				text.WriteString("[There are more matches; narrow the pattern, dirPath or glob.]")
				return false
			}
			fmt.Fprintf(&text, "%s:%d: %s\n", match.Path, match.Line, match.Text)
			return true
		})
		return tool.Result{Text: cmp.Or(text.String(), "No matches. Ignored files are not searched.")}, err
	})
	if err == nil {
		action.Details = args.Pattern
	}
	return action, err
}
