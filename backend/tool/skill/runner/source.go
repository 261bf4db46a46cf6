// Package runner offers skills to a run, and carries out each mode. All that a skill does, it does by calling other
// tools through the gate.
package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
	"loopagent/backend/tool/skill"
)

const (
	// ToolName is the tool that uses a skill.
	ToolName = "skill_execute"
	// listBudget bounds the descriptions in the prompt, and namesBudget the bare names after them, in bytes.
	listBudget  = 8000
	namesBudget = 2000
)

// Source offers skill_execute and the list of skills.
type Source struct {
	Library *skill.Library
	// Shell finds the shell that commands are quoted for.
	Shell func() (proc.Shell, error)
	// MCPTool returns the name under which a server's tool is called, and the inputs in the types that it wants.
	MCPTool func(ctx context.Context, server, name string, inputs map[string]any) (string, json.RawMessage, error)
}

// Open implements tool.Source.
func (s *Source) Open(_ context.Context, goal string) tool.Offer {
	skills := s.Library.Enabled()
	if len(skills) == 0 {
		return tool.Offer{}
	}
	offer := tool.Offer{Tools: []tool.Tool{s}, Prompt: listing(skills, goal)}
	for _, one := range skills {
		if one.Dir != "" {
			offer.Readable = append(offer.Readable, one.Dir)
		}
	}
	return offer
}

// listing words the skills for the prompt. If they do not all fit, those nearest to the goal get their descriptions.
func listing(skills []skill.Skill, goal string) string {
	skills = slices.DeleteFunc(slices.Clone(skills), func(s skill.Skill) bool {
		return s.Manual && !strings.Contains(goal, s.Name)
	})
	var ranked []skill.Skill
	for _, match := range skill.Match(goal, skills) {
		ranked = append(ranked, match.Item)
	}
	lines, room := map[string]string{}, listBudget
	for _, one := range append(ranked, skills...) {
		if line := describe(one); lines[one.Name] == "" && len(line) <= room {
			lines[one.Name], room = line, room-len(line)
		}
	}
	var text, others strings.Builder
	text.WriteString("Skills, for " + ToolName + ":")
	for _, one := range skills {
		if text.WriteString(lines[one.Name]); lines[one.Name] == "" && others.Len() < namesBudget {
			others.WriteString(" " + one.Name + ",")
		}
	}
	if others.Len() > 0 {
		fmt.Fprintf(&text, "\n%d more:%s … Pass keywords as skillId to search them.", len(skills)-len(lines), &others)
	}
	return text.String()
}

func describe(s skill.Skill) string {
	line := fmt.Sprintf("\n- %s: %.*s", s.Name, skill.MaxDescription, s.Description)
	var inputs []string
	for _, input := range s.Inputs {
		if s.Mode != skill.Instructions || input.Required {
			inputs = append(inputs, strings.TrimSpace(input.Name+map[bool]string{false: "?"}[input.Required]+" "+input.Type))
		}
	}
	if len(inputs) > 0 {
		line += " Inputs: " + strings.Join(inputs, ", ")
	}
	return line
}

// Spec implements tool.Tool.
func (s *Source) Spec() llm.ToolSpec {
	return llm.ToolSpec{
		Name: ToolName, Description: "Use a listed skill that fits the task: get its instructions, or run it.",
		Schema: json.RawMessage(`{"type":"object","properties":{"skillId":{"type":"string"},"inputs":{"type":"object"}},"required":["skillId"]}`),
	}
}

// Prepare implements tool.Tool. It reads the skill afresh, so an edit counts at once.
func (s *Source) Prepare(_ context.Context, _ tool.Env, raw json.RawMessage) (*tool.Action, error) {
	var args struct {
		SkillID string         `json:"skillId"`
		Inputs  map[string]any `json:"inputs"`
	}
	if err := tool.DecodeAll(raw, &args, "skillId"); err != nil {
		return nil, err
	}
	found, err := s.Library.Usable(strings.TrimSpace(args.SkillID))
	if err != nil && found.Name == "" {
		return nil, fmt.Errorf("%w\nA tool is no skill: call it by its own name", err)
	}
	if err != nil {
		return nil, err
	}
	inputs, err := found.Bind(args.Inputs)
	if err != nil && found.Mode != skill.Instructions {
		return nil, tool.Errorf(tool.TypeError, "the skill %s did not run: %w", found.Name, err)
	}
	action := &tool.Action{Target: found.Name}
	if len(inputs) > 0 {
		action.Details = skill.Text(inputs)
	}
	action.Run = func(ctx context.Context, gate tool.Gate) (tool.Result, error) {
		switch found.Mode {
		case skill.Config:
			return s.runSteps(ctx, gate, found, inputs)
		case skill.Code:
			return runScript(ctx, gate, found, inputs)
		case skill.MCP:
			return s.callServer(ctx, gate, found, inputs)
		default:
			return instructions(found, action.Details, err), nil
		}
	}
	return action, nil
}

// instructions hands over the body even if an input is at fault, since the body is what explains the inputs.
func instructions(s skill.Skill, inputs string, fault error) tool.Result {
	text := "Skill " + s.Name + "."
	if s.Dir != "" {
		text += " Its other files are in " + s.Dir + "; paths in it start there."
	}
	if inputs != "" {
		text += "\nInputs: " + inputs
	}
	if fault != nil {
		text += "\nSettle this before you follow it: " + fault.Error()
	}
	body := strings.NewReplacer("${CLAUDE_SKILL_DIR}", s.Dir, "{baseDir}", s.Dir).Replace(s.Body)
	return tool.Result{Text: text + "\n\n" + body, Pin: "skill " + s.Name}
}

func (s *Source) callServer(ctx context.Context, gate tool.Gate, found skill.Skill, inputs map[string]any) (tool.Result, error) {
	name, arguments, err := s.MCPTool(ctx, found.Server, found.Tool, inputs)
	if err != nil {
		return tool.Result{}, err
	}
	result, err := gate.Call(ctx, name, arguments)
	return tool.Result{Text: result.Text, Images: result.Images, Class: result.Class}, err
}

// value returns the bare value of a nested call, or its failure as an error of the same class.
func value(result tool.Result) (string, error) {
	switch {
	case !result.OK():
		return "", tool.Errorf(result.Class, "%s", strings.TrimPrefix(result.Text, "Error: "))
	case result.Data == nil:
		return result.Text, nil
	}
	return result.Data()
}
