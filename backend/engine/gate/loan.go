package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

// loan is the tool.Gate of one running action.
type loan struct {
	gate    *Gate
	call    call
	sandbox *proc.Sandbox
	made    int
}

// ending stops the run at an error. A tool or a script may swallow it, so it is not left to them.
func (l *loan) ending(err error) error {
	if err != nil {
		l.gate.Control.Stop(err)
	}
	return err
}

func (l *loan) Call(_ context.Context, name string, args any) (tool.Result, error) {
	arguments, err := json.Marshal(args)
	if err != nil {
		return tool.Failure(err), nil
	}
	result, err := l.gate.invoke(l.gate.Control.Alive, l.inner(name, string(arguments)))
	return result, l.ending(err)
}

func (l *loan) Pass(name string, action *tool.Action) (tool.Result, error) {
	result, err := l.gate.pass(l.gate.Control.Alive, l.inner(name, ""), action)
	return result, l.ending(err)
}

func (l *loan) inner(name, arguments string) call {
	l.made++
	made := llm.Call{ID: fmt.Sprintf("%s/%d", l.call.ID, l.made), Name: name, Arguments: arguments}
	outer, _ := l.call.purpose.(nested)
	return call{made, nested{parent: l.call.ID, depth: outer.depth + 1}}
}

func (l *loan) Complete(_ context.Context, prompt string) (string, error) {
	reply, err := l.gate.Model.Consult(llm.Request{
		System:   "Do what the message asks. Reply with the result alone, since a program reads it.",
		Messages: []llm.Message{{Role: llm.User, Text: prompt}},
	})
	if run.IsEnding(err) {
		return "", l.ending(err)
	}
	return reply, err
}

func (l *loan) Ask(_ context.Context, question string, options []string) (string, error) {
	if given := l.gate.Answer; given != "" {
		l.gate.Answer = ""
		return given, nil
	}
	why := phrase.New("end.question", "The model asks: %s (Resume with --answer.)", question)
	asked := event.QuestionAsked{Call: l.call.ID, Question: question, Options: options}
	answer, err := l.gate.Control.Ask(asked, run.Await(event.AwaitsAnswer, why))
	return answer.Text, l.ending(err)
}

// Fill cancels the form if the run is paused meanwhile, so that the call can end.
func (l *loan) Fill(ctx context.Context, asked form.Form) form.Reply {
	g := l.gate
	if !g.Control.Attended() {
		why := phrase.New("form.unattended", "Nobody is here, so a request of the MCP server %q was declined: %s",
			asked.Server, tool.Clip(asked.Message, 300))
		_ = l.ending(g.Ledger.Append(event.Warning(why)))
		return form.Reply{Action: form.Decline}
	}
	reply, err := g.Control.Fill(ctx, event.FormAsked{Call: l.call.ID, Tool: l.call.Name, Form: asked})
	if err == nil {
		err = g.Ledger.Append(event.FormAnswered{Call: l.call.ID, Tool: l.call.Name, Server: asked.Server, Answer: reply.Action})
	}
	if l.ending(err) != nil {
		return form.Reply{Action: form.Cancel}
	}
	_ = g.Control.Sit() // it fails only once the run is paused or stopped
	return reply
}

func (l *loan) Start(spec proc.Spec) (*proc.Job, error) {
	g := l.gate
	spec.Owner, spec.Sandbox = g.Ledger.ID(), l.sandbox
	if first := g.Ledger.Run().Settings.Path; first != "" {
		spec.Env = append(spec.Env, "PATH="+first+string(os.PathListSeparator)+proc.Lookup(g.Procs.Environ(), "PATH"))
	}
	if tree := g.Terms.Worktree; tree != nil {
		tree.Confine(&spec)
	}
	job, err := g.Procs.Start(spec)
	if err != nil {
		return nil, err
	}
	if err := g.Ledger.Append(event.ProcessStarted{Leader: job.Identity()}); err != nil {
		job.Stop()
		return nil, l.ending(err)
	}
	return job, nil
}

func (l *loan) Output(text string) {
	if !l.call.isEarly() { // the stream is the model's meanwhile
		l.gate.Ledger.Show(event.Delta{Call: l.call.ID, Output: text})
	}
}
