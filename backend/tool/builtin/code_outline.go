package builtin

import (
	"context"
	"fmt"
	"strings"

	"loopagent/backend/tool"
	"loopagent/backend/tool/outline"
)

const maxOutlined = 200

type outlineArgs struct {
	Path string `json:"path"`
}

func codeOutline(env tool.Env, args outlineArgs) (*tool.Action, error) {
	return reading(env, args.Path, func(ctx context.Context, abs string) (tool.Result, error) {
		files, total, err := outline.Explore(ctx, env.Files, abs, maxOutlined, env.Hidden)
		if err != nil {
			return tool.Result{}, err
		}
		var text strings.Builder
		shown := 0
		for _, file := range files {
			entry := file.String()
			if text.Len()+len(entry) > env.Limit-100 && shown > 0 {
				break
			}
			text.WriteString(entry)
			shown++
		}
		if shown < total || total == 0 {
			fmt.Fprintf(&text, "[%d of %d files; give a narrower path for others.]", shown, total)
		}
		return tool.Result{Text: text.String()}, nil
	})
}
