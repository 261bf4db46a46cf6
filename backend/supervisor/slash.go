package supervisor

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/mcp"
	"loopagent/backend/tool/skill"
	"loopagent/backend/tool/skill/runner"
)

// promptWait bounds the wait for servers that may have a prompt of the name that was typed.
const promptWait = 20 * time.Second

// SlashCommand is something that a message can begin with: a skill, or an MCP server's prompt.
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Skill       bool   `json:"skill"`
}

// SlashCommands lists those that can be used now.
func (s *Supervisor) SlashCommands(w *host.Workspace) []SlashCommand {
	commands := []SlashCommand{}
	for _, usable := range w.Main.Skills.Enabled() {
		commands = append(commands, SlashCommand{Name: usable.Name, Description: usable.Description, Skill: true})
	}
	for _, offered := range w.Main.MCP.Prompts() {
		commands = append(commands, SlashCommand{Name: promptName(offered), Description: offered.Description})
	}
	return commands
}

func promptName(p mcp.Prompt) string { return strings.Join(strings.Fields(p.Server+":"+p.Name), "-") }

// slash is `/name a=1 b="two words" the rest`.
type slash struct {
	name, rest string
	values     map[string]string
}

var (
	slashName  = regexp.MustCompile(`(?s)^/(\S+)\s*(.*)$`)
	slashValue = regexp.MustCompile(`(?:^|\s)([\w-]+)=(?:"([^"]*)"|(\S*))`)
)

func parseSlash(text string) (slash, bool) {
	match := slashName.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return slash{}, false
	}
	parsed := slash{name: match[1], values: map[string]string{}}
	for _, value := range slashValue.FindAllStringSubmatch(match[2], -1) {
		parsed.values[value[1]] = value[2] + value[3]
	}
	parsed.rest = strings.TrimSpace(slashValue.ReplaceAllString(match[2], ""))
	return parsed, true
}

// expand attaches what a leading /name stands for. A name that is no skill or prompt, such as a path, is only text.
func expand(ctx context.Context, c *host.Checkout, message engine.Message) (engine.Message, error) {
	typed, ok := parseSlash(message.Text)
	if !ok {
		return message, nil
	}
	text, err := typed.skill(c.Skills)
	if text == "" && err == nil {
		text, err = typed.prompt(ctx, c.MCP)
	}
	if text != "" {
		message.Labels = append(slices.Clone(message.Labels), "/"+typed.name)
		message.Context = prompt.Join(message.Context, text)
	}
	return message, err
}

func (s slash) skill(library *skill.Library) (string, error) {
	if !slices.ContainsFunc(library.List(), func(known skill.Skill) bool { return known.Name == s.name }) {
		return "", nil
	}
	if _, err := library.Usable(s.name); err != nil {
		return "", err
	}
	inputs := ""
	if len(s.values) > 0 {
		inputs = " and the inputs " + string(llm.JSON(s.values))
	}
	return fmt.Sprintf("First call %s with the skillId %s%s.", runner.ToolName, llm.JSON(s.name), inputs), nil
}

func (s slash) prompt(ctx context.Context, hub *mcp.Hub) (string, error) {
	if !strings.Contains(s.name, ":") {
		return "", nil
	}
	waiting, cancel := context.WithTimeout(ctx, promptWait)
	defer cancel()
	hub.Settle(waiting)
	prompts := hub.Prompts()
	at := slices.IndexFunc(prompts, func(p mcp.Prompt) bool { return promptName(p) == s.name })
	if at < 0 {
		return "", nil
	}
	// What is left of the message fills the first argument that is needed and was not named.
	for _, argument := range prompts[at].Arguments {
		if _, given := s.values[argument.Name]; given || !argument.Required {
			continue
		}
		if s.rest == "" {
			return "", phrase.Errorf("slash.argument", "The prompt %s needs %s. Write it as %s=value.", s.name,
				argument.Name, argument.Name)
		}
		s.values[argument.Name], s.rest = s.rest, ""
	}
	return hub.PromptText(ctx, prompts[at].Server, prompts[at].Name, s.values)
}

// callSkill makes the goal and the call of a run that uses a skill and nothing else. It refuses what could not run.
func callSkill(c *host.Checkout, call SkillCall) (engine.Message, *llm.Call, error) {
	found, err := c.Skills.Usable(call.Name)
	if err == nil {
		_, err = found.Bind(call.Inputs)
	}
	if err != nil {
		return engine.Message{}, nil, err
	}
	arguments := llm.JSON(llm.Object{"skillId": found.Name, "inputs": call.Inputs})
	made := &llm.Call{ID: "skill", Name: runner.ToolName, Arguments: string(arguments)}
	return engine.Message{Text: "Run the skill " + found.Name}, made, nil
}

func callOutside(command string) (engine.Message, *llm.Call) {
	arguments := llm.JSON(llm.Object{"command": command, "outsideSandbox": true})
	made := &llm.Call{ID: "outside_" + rand.Text()[:8], Name: "command_execute", Arguments: string(arguments)}
	return engine.Message{Text: "$ " + command}, made
}
