package builtin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"loopagent/backend/system/policy"
	"loopagent/backend/system/secret"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
	"loopagent/backend/tool/outline"
)

// maxDiff bounds the preview of a write.
const maxDiff = 100 << 10

type writeArgs struct {
	FilePath string `json:"filePath"`
	Content  string `json:"content"`
}

func (s *Source) fileWrite(env tool.Env, args writeArgs) (*tool.Action, error) {
	return writing(env, args.FilePath, true, func(name string, old *textfile.Document) ([]byte, string, error) {
		if old == nil {
			return []byte(args.Content), "Created " + name + ".", nil
		}
		if seen := env.Seen(name); seen != "" && seen != old.Hash {
			return nil, "", tool.Errorf(tool.FileError,
				"%s changed since you read it, so nothing was written. Read it again, and keep those changes", name)
		}
		if err := s.checkUnseen(env, name, old, args.Content); err != nil {
			return nil, "", err
		}
		raw, err := old.Replace(args.Content)
		return raw, "Wrote " + name + ".", err
	})
}

// rewrite gives a file's new bytes and the words for having written them. old is nil if there is no such file.
type rewrite func(name string, old *textfile.Document) (raw []byte, done string, err error)

// writing makes the action of a tool that changes one text file, in whole or in part.
func writing(env tool.Env, given string, whole bool, change rewrite) (*tool.Action, error) {
	if given == "" || strings.HasSuffix(given, "/") {
		return nil, tool.Errorf(tool.FileError, "filePath must name a file")
	}
	path, err := locate(env, given)
	if err != nil {
		return nil, err
	}
	name := env.Files.Rel(path.Resolved)
	action := &tool.Action{Effects: policy.Effects{Writes: []policy.Path{path}}, Target: name}
	w, err := prepareWrite(path.Resolved, name, change)
	if err == nil && !env.Nested {
		err = checkNumbers(env, w.before, w.after)
	}
	if err != nil {
		// The reason may quote the file, so the gate rules on reading it before the model hears.
		action.Effects = policy.Effects{Reads: []policy.Path{path}}
		action.Run = func(context.Context, tool.Gate) (tool.Result, error) {
			return tool.Result{}, explain(env, path.Resolved, err)
		}
		return action, nil
	}
	hash := textfile.Hash(w.raw)
	action.Writes, action.Diff = map[string]string{path.Resolved: hash}, diff(w.before, w.after)
	action.Run = func(context.Context, tool.Gate) (tool.Result, error) {
		if err := textfile.Write(path.Resolved, w.raw, w.expect); errors.Is(err, textfile.ErrChanged) {
			return tool.Result{}, tool.Errorf(tool.FileError, "%s changed just now, so nothing was written. Read it again", name)
		} else if err != nil {
			return tool.Result{}, err
		}
		result := tool.Result{Text: w.done, Whole: whole || lossOf(env, name, w.before, w.expect, "").lost == 0}
		// After an edit of a file that someone else has changed, the model still has not seen that change.
		if seen := env.Seen(name); whole || seen == "" || seen == w.expect {
			result.Seen = map[string]string{name: hash}
		} else {
			result.Seen, result.Whole = map[string]string{name: seen}, false
			result.Text += " Someone else changed other parts of it since you read it."
		}
		if strings.Count(w.after, secret.Masked) > strings.Count(w.before, secret.Masked) {
			result.Text += "\nWarning: " + secret.Masked + " was saved as those words, not as the key that it hides. " +
				"To carry a key over, copy or move its file with a command."
		}
		if fault := outline.NewSyntaxError(name, w.before, w.after); fault != "" {
			result.Text += "\nWarning: this introduced a syntax error, at " + fault
		}
		return result, nil
	}
	return action, nil
}

type write struct {
	raw                         []byte
	before, after, expect, done string
}

func prepareWrite(abs, name string, change rewrite) (write, error) {
	w := write{expect: textfile.Absent}
	if info, err := os.Stat(abs); err == nil && info.IsDir() {
		return w, tool.Errorf(tool.FileError, "%s is a folder", name)
	}
	old, err := textfile.Read(abs)
	switch {
	case err == nil:
		w.before, w.expect = old.Text, old.Hash
	case errors.Is(err, fs.ErrPermission):
		return w, err
	case !errors.Is(err, fs.ErrNotExist):
		return w, tool.Errorf(tool.FileError, "%w", err)
	}
	if w.raw, w.done, err = change(name, old); err != nil {
		return w, err
	}
	if len(w.raw) > textfile.MaxTextSize {
		return w, fmt.Errorf("a text file holds at most %d MB", textfile.MaxTextSize>>20)
	}
	if doc, err := textfile.Decode(w.raw); err == nil {
		w.after = doc.Text
	}
	return w, textfile.CheckPlaceholder(w.before, w.after)
}

// diff returns the hunks of a unified diff, without its header.
func diff(before, after string) string {
	unified, err := udiff.ToUnified("a", "b", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return ""
	}
	return tool.Clip(strings.TrimPrefix(unified, "--- a\n+++ b\n"), maxDiff)
}
