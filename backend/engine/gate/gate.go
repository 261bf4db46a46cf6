// Package gate is the one way by which anything is done: decide, ask if need be, checkpoint, record the start, run,
// and record the result.
package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"loopagent/backend/base/bytecode"
	"loopagent/backend/base/change"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/ledger"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

// Model is what an action needs of the run's model.
type Model interface {
	// Consult makes a request that is no step.
	Consult(llm.Request) (string, error)
	// ResultLimit is the most bytes that one result may take.
	ResultLimit() int
}

// Gate passes the actions of one run, one at a time but for its prelude's checks and calls that only read.
type Gate struct {
	Ledger  *ledger.Ledger
	Control *control.Control
	Files   *folder.Folder
	Procs   *proc.Registry
	Tools   *Toolbox
	Terms   Terms
	Model   Model
	// Prelude is called when the prelude begins.
	Prelude func() Prelude
	// Delegate runs a sub-agent for a call, on any goroutine. Its error ends the run.
	Delegate func(ctx context.Context, call, task string) (tool.Result, error)
	// Answer was given in advance, for the first question.
	Answer string

	prelude atomic.Pointer[prelude]
}

// outcome is a result with what the gate knows of it.
type outcome struct {
	tool.Result
	// named is the target of a call that never became an action.
	named   string
	blocked *event.Action
	changes []change.Change
	unsaved change.Unsaved
	unknown bool
}

// Act runs one of the model's calls. Here and below, an error ends the run; a failure is a result.
func (g *Gate) Act(made llm.Call) error {
	if g.Ledger.Run().Exhausted(made) {
		return g.Ledger.Append(event.ToolFinished{
			Call: made.ID, Tool: made.Name, Target: namedBy(made), ErrorClass: string(tool.Other), Repeated: true,
			Output: "Not run: this same call has already failed, and no file has changed since. " +
				"Change the code or your approach, or call give_up. Repeating it again stops the run.",
		})
	}
	_, err := g.invoke(g.Control.Alive, call{made, g.purposeOf(made)})
	return err
}

// invoke prepares a call and passes it.
func (g *Gate) invoke(ctx context.Context, c call) (tool.Result, error) {
	if err := g.awaitFiles(); err != nil {
		return tool.Result{}, err
	}
	g.Terms.LearnKeys(true)
	action, err := g.prepare(ctx, c)
	if cause := context.Cause(ctx); cause != nil {
		return tool.Result{}, cause
	}
	if err != nil {
		return g.record(c, outcome{Result: tool.Failure(err), named: namedBy(c.Call)})
	}
	return g.pass(ctx, c, action)
}

// awaitFiles keeps a run that holds no write lock from reading while another has files swapped.
func (g *Gate) awaitFiles() error {
	if tree := g.Terms.Worktree; tree != nil {
		if err := tree.AwaitSources(g.Control.Idle); err != nil {
			return err
		}
	}
	if g.Ledger.Run().Settings.Writes() {
		return nil
	}
	return g.Ledger.AwaitFiles(g.Control.Idle)
}

func (g *Gate) prepare(ctx context.Context, c call) (*tool.Action, error) {
	found := g.Tools.Find(c.Name)
	switch {
	case c.Truncated:
		return nil, errors.New("this call was cut off at your output limit, so it was not run. " +
			"Write in parts: a short file first, then add to it with file_edit")
	case found == nil:
		return nil, fmt.Errorf("there is no tool named %q. The tools are: %s", c.Name, g.Tools.names())
	}
	hidden := sync.OnceValue(func() func(string) bool { return g.Policy().Hidden() })
	return c.purpose.prepare(ctx, found, json.RawMessage(c.Arguments), tool.Env{
		Files: g.Files, Limit: g.Model.ResultLimit(), ReadOnly: !g.Ledger.Run().Settings.Writes(),
		Seen:    func(path string) string { return g.Ledger.Conversation().Seen[path] },
		Known:   func(path string) string { return g.Ledger.Conversation().Known[path] },
		Context: func() []llm.Message { return g.Ledger.Conversation().Context.Messages },
		Hidden:  func(path string) bool { return hidden()(path) },
		Delegate: func(ctx context.Context, task string) (tool.Result, error) {
			result, err := g.Delegate(ctx, c.ID, task)
			if err != nil && ctx.Err() == nil {
				g.Control.Stop(err)
			}
			return result, err
		},
	})
}

// Policy returns the rules as they are now.
func (g *Gate) Policy() *policy.Policy {
	rules := g.Terms.Policy()
	rules.Readable = g.Tools.readable
	return rules
}

func (g *Gate) pass(ctx context.Context, c call, action *tool.Action) (tool.Result, error) {
	verdict := g.judge(action)
	seen, refusal, err := g.decide(c, action, verdict)
	if err != nil {
		return tool.Result{}, err
	}
	if refusal != nil {
		return g.record(c, outcome{Result: tool.Failure(refusal), blocked: &seen})
	}
	intent, err := g.checkpoint(c, action)
	if err == nil {
		err = g.hold(action.Effects)
	}
	if err != nil {
		return tool.Result{}, err
	}
	if err := g.Ledger.Append(c.purpose.started(c.Call, seen, intent)); err != nil {
		return tool.Result{}, err
	}
	var survey checkpoint.Survey
	if intent.Tree != "" && !c.isCheck() {
		survey = g.Ledger.Saved.Survey(verdict.MovesIn)
	}
	done, cut := g.run(ctx, action, &loan{gate: g, call: c, sandbox: g.sandbox(action.Effects, verdict)})
	if cut != nil && !c.isCheck() && g.Ledger.Run().Repeatable(c.ID) {
		return done.Result, cut // it stays pending, and is made again on resume
	}
	if done.changes, err = g.Ledger.ChangesSince(intent); err != nil {
		return done.Result, err
	}
	for _, changed := range done.changes {
		if changed.Before.Kind == change.File {
			bytecode.Forget(g.Ledger.Saved.Abs(changed.Path))
		}
	}
	done.unsaved = g.Ledger.UnsavedSince(survey, intent)
	g.advise(c, action.Effects, &done)
	result, err := g.record(c, done)
	return result, cmp.Or(err, cut)
}

// run does an action. cut says why the run ends in the middle of it, if it does.
func (g *Gate) run(ctx context.Context, action *tool.Action, lent tool.Gate) (done outcome, cut error) {
	result, err := action.Run(ctx, lent)
	done.Result = result
	if err != nil {
		cut = context.Cause(ctx)
	}
	switch {
	case cut != nil:
		done.unknown, done.Class = true, tool.Other
		done.Text = prompt.Join(result.Text, "[Ended before it finished, so its outcome is unknown. "+cut.Error()+"]")
	case err != nil:
		done.Result = tool.Failure(err)
	case result.Obstacle != "" || (!result.OK() && action.Effects.Command != ""):
		const hintRoom = 500
		output := tool.Clip(result.Text, g.Model.ResultLimit()-hintRoom)
		done.Text = strings.TrimSpace(output + "\n" + g.hint(result))
	}
	return done, cut
}

// record commits a call's result.
func (g *Gate) record(c call, done outcome) (tool.Result, error) {
	result := done.Result
	done.Text = g.fit(c, cmp.Or(done.Text, "(no output)"), done.Exit != nil)
	if done.Plan != nil {
		if err := g.Ledger.Append(event.PlanUpdated{Tasks: done.Plan}); err != nil {
			return result, err
		}
		if blocker := g.Ledger.Run().Blocker; blocker != "" {
			done.Text = prompt.Halted(blocker)
		}
	}
	finished, err := c.purpose.finished(c.Call, done)
	if err != nil {
		return result, err
	}
	return result, g.Ledger.Append(finished)
}

// fit cuts a result to the limit. Unless it is a command's, which saves its own, the model is told where all of it is.
func (g *Gate) fit(c call, text string, command bool) string {
	limit := g.Model.ResultLimit()
	if _, own := c.purpose.(step); len(text) <= limit || command || !own {
		return tool.Clip(text, limit)
	}
	path, err := g.Terms.Save(text)
	note := fmt.Sprintf("\n[The whole result is in %s for file_read or file_search.]", path)
	if err != nil {
		note = fmt.Sprintf("\n[The whole result could not be saved: %v]", err)
	}
	return tool.Clip(text, limit-len(note)) + note
}

// namedBy finds the file or command in a call's arguments, as far as they can be read.
func namedBy(c llm.Call) string {
	var args struct{ FilePath, Command, Pattern, DirPath, Path, SkillID, URL string }
	_ = json.Unmarshal([]byte(c.Arguments), &args)
	return tool.Clip(cmp.Or(args.FilePath, args.Command, args.Pattern, args.DirPath, args.Path, args.SkillID, args.URL), 500)
}
