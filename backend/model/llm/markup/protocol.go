package markup

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/model/llm"
)

//go:embed protocol.md
var protocol string

// onward follows each result. Without it, a small model writes its last call again.
func onward(result llm.Message) string {
	if result.IsError {
		return "\n\nThe same call would fail again. Mend the cause with a different one."
	}
	return "\n\nThat call is done, so do not repeat it. Make the next call that the task needs, or say that you are finished."
}

// AsText rewrites a tidy request for a model that has no function calling: the tools go into the system prompt, calls
// become fenced blocks, and results become user turns. Recover reads the model's side of this protocol.
func AsText(request llm.Request) llm.Request {
	var messages []llm.Message
	if len(request.Tools) > 0 {
		// Told the form, a small model describes calls in prose. Having seemed to write one, it goes on that way.
		messages = []llm.Message{
			{Role: llm.User, Text: "Show the form of a call."},
			{Role: llm.Assistant, Text: "```tool_call\n" + example(request.Tools[0]) + "\n```"},
			{Role: llm.User, Text: "That is the form. Now the task, one call at a time."},
		}
		signatures := make([]string, len(request.Tools))
		for i, tool := range request.Tools {
			signatures[i] = signature(tool)
		}
		filled := strings.NewReplacer("{{tools}}", strings.Join(signatures, "\n"), "{{example}}",
			example(request.Tools[0])).Replace(protocol)
		request.System, request.Tools = strings.TrimSpace(request.System+"\n\n"+filled), nil
	}
	for _, message := range request.Messages {
		for _, call := range message.Calls {
			message.Text = strings.TrimSpace(fmt.Sprintf("%s\n```tool_call\n{\"name\": %q, \"arguments\": %s}\n```", message.Text, call.Name, call.Arguments))
		}
		message.Calls = nil
		if message.Role == llm.Tool {
			message = llm.Message{
				Role:   llm.User,
				Text:   "Result of " + message.ToolName + ":\n" + strings.TrimRight(message.Text, "\n") + onward(message),
				Images: message.Images,
			}
		}
		// The templates of such models mostly want strict turns.
		if n := len(messages) - 1; n >= 0 && messages[n].Role == message.Role {
			messages[n].Text, messages[n].Images = messages[n].Text+"\n\n"+message.Text,
				slices.Concat(messages[n].Images, message.Images)
			continue
		}
		messages = append(messages, message)
	}
	request.Messages = messages
	return request
}

// signature writes a tool as one line. Shown JSON Schema, a small model copies that in place of making a call.
func signature(tool llm.ToolSpec) string {
	required := gjson.GetBytes(tool.Schema, "required").Array()
	var parameters []string
	gjson.GetBytes(tool.Schema, "properties").ForEach(func(name, schema gjson.Result) bool {
		text := name.Str
		if !slices.ContainsFunc(required, func(needed gjson.Result) bool { return needed.Str == name.Str }) {
			text += "?"
		}
		kind, about := schema.Get("type").Str, schema.Get("description").Str
		switch {
		case kind == "" || kind == "array" || kind == "object" || schema.Get("enum").Exists():
			text += ": " + schema.Get("@ugly").Raw
		case about != "":
			text += fmt.Sprintf(": %s (%s)", kind, about)
		default:
			text += ": " + kind
		}
		parameters = append(parameters, text)
		return true
	})
	return fmt.Sprintf("- %s(%s): %s", tool.Name, strings.Join(parameters, ", "), tool.Description)
}

func example(tool llm.ToolSpec) string {
	var arguments []string
	for _, name := range gjson.GetBytes(tool.Schema, "required").Array() {
		arguments = append(arguments, name.Raw+`: "..."`)
	}
	return fmt.Sprintf(`{"name": %q, "arguments": {%s}}`, tool.Name, strings.Join(arguments, ", "))
}
