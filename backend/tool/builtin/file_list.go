package builtin

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"loopagent/backend/system/folder"
	"loopagent/backend/tool"
)

// maxListed is how many entries a listing aims at. It shows as many whole levels as fit.
const maxListed = 300

type listArgs struct {
	DirPath   string `json:"dirPath"`
	Recursive *bool  `json:"recursive"`
}

func fileList(env tool.Env, args listArgs) (*tool.Action, error) {
	return reading(env, args.DirPath, func(ctx context.Context, abs string) (tool.Result, error) {
		if info, err := os.Stat(abs); err != nil {
			return tool.Result{}, err
		} else if !info.IsDir() {
			return tool.Result{}, tool.Errorf(tool.FileError, "%s is a file; use file_read", env.Files.Rel(abs))
		}
		var all, top []string
		note := ""
		for level := []string{abs}; len(level) > 0; {
			names, folders, err := listLevel(ctx, env, level)
			if err != nil {
				return tool.Result{}, err
			}
			if top == nil {
				top = names
			} else if len(all)+len(names) > maxListed {
				note = "\n[Deeper entries are not shown; list a folder to see them.]"
				break
			}
			all, level = append(all, names...), folders
			if args.Recursive != nil && !*args.Recursive {
				break
			}
		}
		slices.Sort(all)
		return tool.Result{
			Text: cmp.Or(strings.Join(all, "\n"), "(the folder is empty, or all in it is ignored)") + note,
			Data: func() (string, error) { return strings.Join(top, "\n"), nil },
		}, nil
	})
}

// listLevel returns the names directly in some folders, and the folders among them to go into next.
func listLevel(ctx context.Context, env tool.Env, level []string) (names, folders []string, err error) {
	for _, dir := range level {
		if len(names) > maxListed {
			break
		}
		err := env.Files.Walk(ctx, dir, folder.WalkOptions{}, func(entry folder.Entry) error {
			if !entry.IsDir {
				names = append(names, env.Files.Rel(entry.Path))
				return nil
			}
			names = append(names, env.Files.Rel(entry.Path)+"/")
			if !env.Hidden(entry.Path) {
				folders = append(folders, entry.Path)
			}
			return fs.SkipDir
		})
		if err != nil && len(level) == 1 {
			return nil, nil, err
		}
	}
	return names, folders, ctx.Err()
}
