package builtin

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
)

const (
	readTool     = "file_read"
	defaultLines = 2000
	// readFrame is the room for saying how to read on.
	readFrame = 300
)

type readArgs struct {
	FilePath string `json:"filePath"`
	Offset   int    `json:"offset"`
	Limit    int    `json:"limit"`
	Column   int    `json:"column"`
	EndLine  int    `json:"endLine"`
	// ViewRange holds the first line and the last, which is -1 for the end.
	ViewRange []int `json:"viewRange"`
}

func fileRead(env tool.Env, args readArgs) (*tool.Action, error) {
	if len(args.ViewRange) > 0 {
		args.Offset, args.EndLine = args.ViewRange[0], args.ViewRange[len(args.ViewRange)-1]
	}
	if args.Limit <= 0 {
		args.Limit = args.EndLine - max(args.Offset, 1) + 1
	}
	if args.Limit <= 0 {
		args.Limit = defaultLines
	}
	return reading(env, args.FilePath, func(_ context.Context, abs string) (tool.Result, error) {
		name := env.Files.Rel(abs)
		if info, err := os.Stat(abs); err == nil && info.IsDir() {
			return tool.Result{}, tool.Errorf(tool.FileError, "%s is a folder; use file_list", name)
		}
		excerpt, err := args.excerpt(abs, env.Limit)
		switch {
		case errors.Is(err, textfile.ErrBinary):
			return readImage(abs, name)
		case errors.Is(err, textfile.ErrNotRegular):
			return tool.Result{}, tool.Errorf(tool.FileError, "%w", err)
		case err != nil:
			return tool.Result{}, err
		}
		text, whole := numbered(excerpt, env.Limit)
		if args.Column > 1 {
			text += fmt.Sprintf("[This is the line from column %d on.]", args.Column)
		}
		result := tool.Result{Text: text, Whole: whole && args.Column <= 1, Data: func() (string, error) {
			doc, err := textfile.Read(abs)
			if err != nil {
				return "", err
			}
			return doc.Text, nil
		}}
		if excerpt.Hash != "" {
			result.Seen = map[string]string{name: excerpt.Hash}
		}
		return result, nil
	})
}

// excerpt gives a line that is asked for alone all the room that there is.
func (args readArgs) excerpt(abs string, room int) (textfile.Excerpt, error) {
	if args.Limit == 1 || args.Column > 1 {
		return textfile.ReadLine(abs, args.Offset, args.Column-1, room-readFrame)
	}
	return textfile.ReadLines(abs, args.Offset, args.Limit, room)
}

// numbered also reports whether it shows the whole file.
func numbered(excerpt textfile.Excerpt, limit int) (shown string, whole bool) {
	if len(excerpt.Lines) == 0 && excerpt.First == 1 {
		return "(the file is empty)", true
	}
	if len(excerpt.Lines) == 0 {
		return fmt.Sprintf("(the file ends before line %d; leave out offset to read from its start)", excerpt.First), false
	}
	var text strings.Builder
	next := excerpt.First
	for _, line := range excerpt.Lines {
		if text.Len()+len(line) > limit-readFrame && text.Len() > 0 {
			excerpt.More = true
			break
		}
		fmt.Fprintf(&text, "%d\t%s\n", next, line)
		next++
	}
	if excerpt.Cut > 0 && excerpt.Cut < next {
		fmt.Fprintf(&text, "[A long line can be read whole with limit 1. "+
			"For the rest of line %d, use offset %[1]d and column %d.]\n",
			excerpt.Cut, excerpt.Rest+1)
	}
	if excerpt.More && excerpt.Total > 0 {
		fmt.Fprintf(&text, "[The file has %d lines. Read on with offset %d.]", excerpt.Total, next)
	} else if excerpt.More {
		fmt.Fprintf(&text, "[More follows. Read on with offset %d.]", next)
	}
	return text.String(), excerpt.First == 1 && !excerpt.More && excerpt.Cut == 0
}

func readImage(abs, name string) (tool.Result, error) {
	data, err := textfile.ReadBytes(abs, tool.MaxImage)
	kind := http.DetectContentType(data)
	if err != nil || !tool.IsImage(kind) {
		return tool.Result{}, tool.Errorf(tool.FileError, "%s is a binary file, and no PNG, JPEG, GIF or WebP image under %d kB; inspect it with a command", name, tool.MaxImage>>10)
	}
	return tool.Result{
		Text:   fmt.Sprintf("%s is an image (%s, %d bytes).", name, kind, len(data)),
		Images: []llm.Image{{MediaType: kind, Data: base64.StdEncoding.EncodeToString(data)}},
	}, nil
}
