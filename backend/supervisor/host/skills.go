package host

import (
	"os"

	"loopagent/backend/engine"
	"loopagent/backend/model/llm"
	"loopagent/backend/tool"
	"loopagent/backend/tool/skill"
	"loopagent/backend/tool/skill/runner"
	"loopagent/skills"
)

// Skills returns the skills of the workspace at root. With no root, it returns the person's own and the built-in ones.
func (h *Home) Skills(root string) *skill.Library {
	userHome, _ := os.UserHomeDir()
	return &skill.Library{Workspace: root, UserHome: userHome, Data: h.Dir, Builtin: skills.Files, Config: h.Config}
}

func (w *Workspace) skillSource() tool.Source {
	return &runner.Source{Library: w.Home.Skills(w.Files.Root()), Shell: w.Home.shell, MCPTool: w.MCP.Resolve}
}

// AsSkillRun turns a request into one that uses a skill and nothing else. It refuses a skill or inputs that could not run.
func (w *Workspace) AsSkillRun(request *engine.Request, name string, inputs map[string]any) error {
	found, err := w.Home.Skills(w.Files.Root()).Usable(name)
	if err != nil {
		return err
	}
	if _, err := found.Bind(inputs); err != nil {
		return err
	}
	request.Text = "Run the skill " + found.Name
	request.Call = &llm.Call{ID: "skill", Name: runner.ToolName, Arguments: string(llm.JSON(llm.Object{"skillId": found.Name, "inputs": inputs}))}
	return nil
}
