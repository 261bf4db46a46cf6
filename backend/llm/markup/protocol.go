package markup

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/llm"
)

//go:embed protocol.md
var protocol string

// AsText rewrites a tidy request for a model that has no function calling: the tools go into the system prompt, calls
// become fenced blocks, and results become user turns. Recover reads the model's side of this protocol.
func AsText(request llm.Request) llm.Request {
	if len(request.Tools) > 0 {
		var system strings.Builder
		system.WriteString(request.System + "\n\n" + protocol)
		for _, tool := range request.Tools {
			fmt.Fprintf(&system, "\n- %s: %s\n  %s", tool.Name, tool.Description, llm.JSON(tool.Schema))
		}
		request.System, request.Tools = strings.TrimSpace(system.String()), nil
	}
	var messages []llm.Message
	for _, message := range request.Messages {
		for _, call := range message.Calls {
			message.Text = strings.TrimSpace(fmt.Sprintf("%s\n```tool_call\n{\"name\": %q, \"arguments\": %s}\n```", message.Text, call.Name, call.Arguments))
		}
		message.Calls = nil
		if message.Role == llm.Tool {
			message = llm.Message{Role: llm.User, Text: "Result of " + message.ToolName + ":\n" + message.Text, Images: message.Images}
		}
		// The templates of such models mostly want strict turns.
		if n := len(messages) - 1; n >= 0 && messages[n].Role == message.Role {
			messages[n].Text, messages[n].Images = messages[n].Text+"\n\n"+message.Text, slices.Concat(messages[n].Images, message.Images)
			continue
		}
		messages = append(messages, message)
	}
	request.Messages = messages
	return request
}
