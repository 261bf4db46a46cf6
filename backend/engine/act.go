package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/system/policy"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

// maxNesting bounds skills that call skills.
const maxNesting = 5

// call is one request for an action: the model's, a skill's, or the engine's own for a check.
type call struct {
	llm.Call
	parent string
	depth  int
	// check is set if the engine runs this command as a check.
	check *event.CheckStarted
}

// act runs one of the model's calls.
func (r *Runner) act(made llm.Call) error {
	c := call{Call: made}
	if r.run().Exhausted(made) {
		return r.append(event.ToolFinished{Call: c.ID, Tool: c.Name, ErrorClass: string(tool.Other), Repeated: true,
			Output: "Not run: this same call has already failed, and no file has changed since. Change the code or your approach, " +
				"or call give_up. Repeating it again stops the run."})
	}
	_, err := r.invoke(c)
	return err
}

// invoke prepares a call and takes it through the gate. An error ends the run; a failure is in the result.
func (r *Runner) invoke(c call) (tool.Result, error) {
	action, err := r.prepare(c)
	if cause := context.Cause(r.alive); cause != nil {
		return tool.Result{}, cause
	}
	if err != nil {
		return r.record(c, outcome{Result: tool.Failure(err)})
	}
	return r.pass(c, action)
}

func (r *Runner) prepare(c call) (*tool.Action, error) {
	found := r.tools.find(c.Name)
	switch {
	case c.Truncated:
		return nil, errors.New("this call was cut off at your output limit, so it was not run. Write in parts: a short file first, then add to it with file_edit")
	case found == nil:
		return nil, fmt.Errorf("there is no tool named %q. The tools are: %s", c.Name, r.tools.names())
	case c.depth > maxNesting:
		return nil, errors.New("skills are nested too deeply")
	}
	hidden := sync.OnceValue(func() func(string) bool { return r.policy().Hidden() })
	env := tool.Env{
		Files: r.Files, Limit: r.resultLimit(),
		Seen:   func(path string) string { return r.state.Seen[path] },
		Hidden: func(path string) bool { return hidden()(path) },
	}
	if c.parent != "" { // a skill's commands give data, which no model has to read
		env.Limit, env.Nested = maxNestedOutput, true
	}
	action, err := found.Prepare(r.alive, env, json.RawMessage(c.Arguments))
	if err == nil && c.check != nil {
		action.Effects.Granted = true
	}
	return action, err
}

const maxNestedOutput = 4 << 20

func (r *Runner) policy() *policy.Policy {
	rules := r.terms.Policy()
	rules.Readable = r.tools.readable
	return rules
}

// loan is the tool.Gate of one running action.
type loan struct {
	runner  *Runner
	call    call
	effects policy.Effects
	nested  int
}

func (l *loan) Call(_ context.Context, name string, args any) (tool.Result, error) {
	arguments, err := json.Marshal(args)
	if err != nil {
		return tool.Failure(err), nil
	}
	l.nested++
	made := llm.Call{ID: fmt.Sprintf("%s/%d", l.call.ID, l.nested), Name: name, Arguments: string(arguments)}
	result, err := l.runner.invoke(call{Call: made, parent: l.call.ID, depth: l.call.depth + 1})
	if err != nil {
		// A script may swallow the error, so the run is ended from here.
		l.runner.stop(err)
	}
	return result, err
}

func (l *loan) Complete(_ context.Context, prompt string) (string, error) {
	return l.runner.consult(llm.Request{
		System:   "Do what the message asks. Reply with the result alone, since a program reads it.",
		Messages: []llm.Message{{Role: llm.User, Text: prompt}},
	})
}

func (l *loan) Ask(_ context.Context, question string, options []string) (string, error) {
	if given := l.runner.answer; given != "" {
		l.runner.answer = ""
		return given, nil
	}
	answer, err := l.runner.ask(l.call.ID, event.QuestionAsked{Call: l.call.ID, Question: question, Options: options},
		awaiting(event.AwaitsAnswer, "The model asks: %s (Resume with --answer.)", question))
	return answer.Text, err
}

func (l *loan) Start(spec proc.Spec) (*proc.Job, error) {
	r := l.runner
	if spec.Owner = r.id; r.sandboxed(l.effects) {
		spec.Sandbox = &proc.Sandbox{Writable: []string{r.Files.Root()}, Offline: r.terms.Offline}
	}
	job, err := r.Procs.Start(spec)
	if err != nil {
		return nil, err
	}
	if err := r.append(event.ProcessStarted{Leader: job.Identity()}); err != nil {
		job.Stop()
		return nil, cannotRecord(err)
	}
	return job, nil
}

func (l *loan) Output(text string) { l.runner.show(event.Delta{Output: text}) }

func (r *Runner) sandboxed(effects policy.Effects) bool {
	return r.run().Settings.Sandbox && !effects.Unconfined && proc.SandboxName() != ""
}
