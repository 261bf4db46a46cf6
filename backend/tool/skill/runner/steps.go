package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/tool"
	"loopagent/backend/tool/skill"
)

// maxCarried bounds the output of one step that is shown to the model in the next.
const maxCarried = 100_000

// step is a step with its inputs filled in. Verb is run, read or write, or empty for one that goes to the model.
type step struct{ verb, text string }

// runSteps fills in every step before it runs the first, so that a bad input changes nothing.
func (s *Source) runSteps(ctx context.Context, gate tool.Gate, found skill.Skill, inputs map[string]any) (tool.Result, error) {
	steps := make([]step, len(found.Steps))
	for i, text := range found.Steps {
		var err error
		if steps[i], err = s.fillStep(found, text, inputs); err != nil {
			return tool.Result{}, tool.Errorf(tool.TypeError, "the skill %s did not run: step %d: %w", found.Name, i+1, err)
		}
	}
	output, note := "", ""
	for i, step := range steps {
		next, err := step.run(ctx, gate, found, output, i == len(steps)-1)
		if err != nil {
			if advice := found.Section("errors"); advice != "" && ctx.Err() == nil {
				err = fmt.Errorf("%w\n\nThe skill's advice on errors:\n%s", err, advice)
			}
			return tool.Result{}, fmt.Errorf("step %d of the skill %s failed: %w", i+1, found.Name, err)
		}
		note = ""
		if step.verb == "write" {
			note = "\n[Written to " + step.text + ".]"
		}
		output = next
	}
	if strings.TrimSpace(output+note) == "" {
		output = "The skill finished with no output."
	}
	return tool.Result{Text: strings.TrimRight(output, "\n") + note}, nil
}

func (s *Source) fillStep(found skill.Skill, text string, inputs map[string]any) (step, error) {
	verb, argument := direct(text)
	template := readTemplate(argument)
	values := make([]string, len(template.names))
	for i, name := range template.names {
		given, ok := inputs[name]
		if !ok && !slices.ContainsFunc(found.Inputs, func(input skill.Input) bool { return input.Name == name }) {
			return step{}, fmt.Errorf("the input %q is required", name)
		}
		values[i] = skill.Text(given)
	}
	if verb == "run" && len(values) > 0 {
		shell, err := s.Shell()
		if err == nil {
			values, err = quoteAll(template, values, shell)
		}
		if err != nil {
			return step{}, err
		}
	}
	return step{verb, template.fill(values)}, nil
}

// direct reads a step that is only `verb: argument`. Any other step comes back whole, with no verb.
func direct(text string) (verb, argument string) {
	code := strings.TrimRight(text, ".。")
	inner := strings.TrimLeft(code, "`")
	ticks := code[:len(code)-len(inner)]
	inner, closed := strings.CutSuffix(inner, ticks)
	if ticks == "" || !closed || strings.Contains(inner, ticks) {
		return "", text
	}
	for _, colon := range []string{":", "："} {
		verb, argument, _ := strings.Cut(inner, colon)
		if verb = strings.ToLower(strings.TrimSpace(verb)); slices.Contains([]string{"run", "read", "write"}, verb) {
			return verb, strings.TrimSpace(argument)
		}
	}
	return "", text
}

// run returns the step's output. A write passes on what it wrote.
func (s step) run(ctx context.Context, gate tool.Gate, found skill.Skill, previous string, last bool) (string, error) {
	call := func(name string, args map[string]any) (string, error) {
		result, err := gate.Call(ctx, name, args)
		if err != nil {
			return "", err
		}
		return value(result)
	}
	switch s.verb {
	case "run":
		return call("command_execute", map[string]any{"command": s.text})
	case "read":
		return call("file_read", map[string]any{"filePath": s.text})
	case "write":
		_, err := call("file_write", map[string]any{"filePath": s.text, "content": previous})
		return previous, err
	}
	prompt := "You are doing one step of a procedure: " + found.Description + "\nReply with the step's result and nothing else.\n\nThe step: " + s.text
	if format := found.Section("output"); format != "" && last {
		prompt += "\n\nThe format of the result:\n" + format
	}
	if previous != "" {
		prompt += "\n\nThe output of the step before:\n" + tool.Clip(previous, maxCarried)
	}
	return gate.Complete(ctx, prompt)
}
