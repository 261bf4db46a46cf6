// Package builtin holds the tools that every run has. Each one's description and schema is a file in specs/.
package builtin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
	"loopagent/backend/tool/language"
	"loopagent/backend/tool/web"
)

//go:embed specs/*.json
var specs embed.FS

// Source offers the built-in tools. Background jobs belong to it, so they last from one run to the next.
type Source struct {
	// Shell finds the shell that the settings name.
	Shell func() (proc.Shell, error)
	// Outputs is the folder for outputs that are too long to show.
	Outputs string
	// Mask hides keys.
	Mask      func(string) string
	Web       web.Client
	Languages *language.Pool

	jobs jobs
}

// Open implements tool.Source.
func (s *Source) Open(ctx context.Context, _ string) tool.Offer {
	offer := tool.Offer{Readable: []string{s.Outputs}, Tools: []tool.Tool{
		define(readTool, fileRead),
		define("file_write", s.fileWrite),
		define("file_edit", fileEdit),
		define("file_list", fileList),
		define("file_search", fileSearch),
		define("code_outline", codeOutline),
		define("command_execute", s.commandExecute),
		define("job_control", s.jobControl),
		define(fetchTool, s.webFetch),
		define("delegate", delegate),
		define("plan_update", planUpdate),
		define("ask_user", askUser),
		define("give_up", giveUp),
	}}
	if s.Languages.Fits(ctx) {
		offer.Tools = append(offer.Tools, define("code_navigate", s.codeNavigate))
	}
	return offer
}

// Save keeps a long text among the outputs, masked.
func (s *Source) Save(text string) (path string, err error) {
	path = filepath.Join(s.Outputs, time.Now().UTC().Format("20060102-150405-")+rand.Text()[:4]+".txt")
	if err := os.MkdirAll(s.Outputs, 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(s.Mask(text)), 0o600)
}

// defined is a tool whose arguments decode into A.
type defined[A any] struct {
	spec     llm.ToolSpec
	required []string
	prepare  func(tool.Env, A) (*tool.Action, error)
}

func define[A any](name string, prepare func(tool.Env, A) (*tool.Action, error)) tool.Tool {
	d := defined[A]{spec: llm.ToolSpec{Name: name}, prepare: prepare}
	var schema struct{ Required []string }
	var compact bytes.Buffer
	data, err := specs.ReadFile("specs/" + name + ".json")
	if err := errors.Join(err, json.Compact(&compact, data), json.Unmarshal(compact.Bytes(), &d.spec), json.Unmarshal(d.spec.Schema, &schema)); err != nil {
		panic("the embedded spec of " + name + " is broken: " + err.Error())
	}
	d.required = schema.Required
	return d
}

func (d defined[A]) Spec() llm.ToolSpec { return d.spec }

func (d defined[A]) Prepare(_ context.Context, env tool.Env, raw json.RawMessage) (*tool.Action, error) {
	var args A
	if err := tool.DecodeAll(raw, &args, d.required...); err != nil {
		return nil, err
	}
	return d.prepare(env, args)
}

// locate resolves a path argument. An empty one is the workspace.
func locate(env tool.Env, given string) (policy.Path, error) {
	given = cmp.Or(given, ".")
	resolved, err := env.Files.Resolve(given)
	if respelled := folder.Respell(resolved); err == nil && respelled != resolved {
		given = respelled
		resolved, err = env.Files.Resolve(given)
	}
	if !filepath.IsAbs(given) && !strings.HasPrefix(given, "~") {
		given = filepath.Join(env.Files.Root(), given)
	}
	return policy.Path{Given: given, Resolved: resolved}, err
}

// reading makes the action of a tool that only reads at or under one path.
func reading(env tool.Env, given string, read func(ctx context.Context, abs string) (tool.Result, error)) (*tool.Action, error) {
	path, err := locate(env, given)
	if err != nil {
		return nil, err
	}
	return &tool.Action{
		Effects: policy.Effects{Reads: []policy.Path{path}},
		Target:  env.Files.Rel(path.Resolved), Concurrent: true,
		Run: func(ctx context.Context, _ tool.Gate) (tool.Result, error) {
			result, err := read(ctx, path.Resolved)
			return result, explain(env, path.Resolved, err)
		},
	}, nil
}

// explain words a missing path so that the model's next call is a useful one.
func explain(env tool.Env, abs string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return tool.Errorf(tool.FileError, "%s does not exist. Paths start at the workspace; file_list shows what is there",
			env.Files.Rel(abs))
	}
	return err
}
