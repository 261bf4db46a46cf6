package builtin

import (
	"fmt"
	"io/fs"
	"strings"

	"loopagent/backend/system/secret"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
)

type editArgs struct {
	FilePath   string `json:"filePath"`
	OldText    string `json:"oldText"`
	NewText    string `json:"newText"`
	ReplaceAll bool   `json:"replaceAll"`
}

func fileEdit(env tool.Env, args editArgs) (*tool.Action, error) {
	return writing(env, args.FilePath, false, func(name string, old *textfile.Document) ([]byte, string, error) {
		if old == nil {
			return nil, "", fs.ErrNotExist
		}
		if strings.Contains(args.OldText, secret.Masked) && !strings.Contains(old.Text, secret.Masked) {
			return nil, "", tool.Errorf(tool.FileError, "%s stands for a key that you are not shown, so oldText cannot match it. "+
				"Edit the text before it or after it", secret.Masked)
		}
		raw, count, err := old.Edit(args.OldText, args.NewText, args.ReplaceAll)
		if count > 1 {
			return raw, fmt.Sprintf("Edited %s in %d places.", name, count), err
		}
		return raw, "Edited " + name + ".", err
	})
}
