package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/change"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/tool"
)

// What is shown of one call.
const (
	maxOutput   = 8 << 10
	maxDiffs    = 20
	maxDiffText = 256 << 10
	// outputPace spaces the updates of a running command, each of which repeats its output.
	outputPace = 100 * time.Millisecond
)

// call is a tool call or a check that the editor shows.
type call struct {
	id sdk.ToolCallId
	// line is where a read begins, or 0.
	line    int64
	preview []sdk.ToolCallContent
	output  string
	shown   time.Time
}

func kindOf(name string) sdk.ToolKind {
	switch name {
	case "file_read", "file_list", "code_outline":
		return sdk.ToolKindRead
	case "file_write", "file_edit":
		return sdk.ToolKindEdit
	case "file_search", "code_navigate":
		return sdk.ToolKindSearch
	case "command_execute", "job_control":
		return sdk.ToolKindExecute
	case "web_fetch":
		return sdk.ToolKindFetch
	case "delegate", "plan_update":
		return sdk.ToolKindThink
	default:
		return sdk.ToolKindOther
	}
}

func titleOf(name, target string) string {
	if name == "command_execute" && target != "" {
		return target
	}
	verbs := map[string]string{
		"file_read": "Read", "file_list": "List", "code_outline": "Outline", "file_write": "Write", "file_edit": "Edit",
		"file_search": "Search", "code_navigate": "Look up", "web_fetch": "Fetch", "delegate": "Delegate",
		"plan_update": "Update the plan", "ask_user": "Ask", "skill_execute": "Use the skill", "command_execute": "Run",
	}
	return strings.TrimSpace(cmp.Or(verbs[name], name) + " " + tool.Clip(strings.TrimPrefix(target, name), 300))
}

func statusOf(ok bool) sdk.ToolCallStatus {
	if ok {
		return sdk.ToolCallStatusCompleted
	}
	return sdk.ToolCallStatusFailed
}

func textOf(text string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(run.Fenced("text", tool.Clip(strings.TrimRight(text, "\n"), maxOutput))))
}

// open returns a call, and first shows it if it is new. Models reuse their IDs, so the event's number makes ours unique.
func (n *narrator) open(id, name string, more ...sdk.ToolCallStartOpt) *call {
	if n.calls[id] == nil {
		n.calls[id] = &call{id: sdk.ToolCallId(fmt.Sprintf("%d-%s", n.seq, id))}
		more = append(more, sdk.WithStartKind(kindOf(name)), sdk.WithStartStatus(sdk.ToolCallStatusPending))
		n.send(sdk.StartToolCall(n.calls[id].id, titleOf(name, ""), more...))
	}
	return n.calls[id]
}

func (n *narrator) announce(made llm.Call) {
	var input []sdk.ToolCallStartOpt
	if json.Valid([]byte(made.Arguments)) {
		input = append(input, sdk.WithStartRawInput(json.RawMessage(made.Arguments)))
	}
	n.open(made.ID, made.Name, input...).line = gjson.Get(made.Arguments, "offset").Int()
}

func (n *narrator) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(n.root, path)
}

// describe says what an action is about. The target of a search is no path.
func (n *narrator) describe(id, name string, action event.Action) sdk.ToolCallUpdate {
	c := n.open(id, name)
	update := sdk.ToolCallUpdate{
		ToolCallId: c.id, Title: sdk.PatchSet(titleOf(name, action.Target)), Kind: sdk.PatchSet(kindOf(name)),
	}
	c.preview = []sdk.ToolCallContent{}
	if name == "file_read" || kindOf(name) == sdk.ToolKindEdit {
		place := sdk.ToolCallLocation{Path: n.absolute(action.Target)}
		for i, h := range hunksOf(action.Diff) {
			if i == 0 {
				c.line = h.line
			}
			c.preview = append(c.preview, diffOf(place.Path, h.before, h.after, h.before == ""))
		}
		if c.line > 0 {
			place.Line = new(c.line)
		}
		update.Locations = sdk.PatchSet([]sdk.ToolCallLocation{place})
	}
	if action.Details != "" {
		c.preview = append(c.preview, sdk.ToolContent(sdk.TextBlock(run.Fenced("text", action.Details))))
	}
	update.Content = sdk.PatchSet(c.preview)
	return update
}

func (n *narrator) update(u sdk.ToolCallUpdate) {
	n.send(sdk.SessionUpdate{ToolCallUpdate: &sdk.SessionToolCallUpdate{
		ToolCallId: u.ToolCallId, Title: u.Title, Kind: u.Kind, Status: u.Status, Locations: u.Locations, Content: u.Content,
	}})
}

func (n *narrator) permissionFor(request event.ApprovalRequested) sdk.ToolCallUpdate {
	update := n.describe(request.Call, request.Tool, request.Action)
	content, _ := update.Content.Value()
	update.Content = sdk.PatchSet(append(content, textOf("This needs your approval, because "+request.Action.Rule+".")))
	n.update(update)
	return update
}

func (n *narrator) started(id, name string, action event.Action) {
	update := n.describe(id, name, action)
	update.Status = sdk.PatchSet(sdk.ToolCallStatusInProgress)
	n.update(update)
}

func (n *narrator) output(delta event.Delta) {
	c := n.calls[delta.Call]
	if c == nil {
		return
	}
	c.output += delta.Output
	c.output = strings.ToValidUTF8(c.output[max(len(c.output)-maxOutput, 0):], "")
	if time.Since(c.shown) >= outputPace {
		c.shown = time.Now()
		n.update(sdk.ToolCallUpdate{ToolCallId: c.id, Content: sdk.PatchSet([]sdk.ToolCallContent{textOf(c.output)})})
	}
}

func (n *narrator) finished(result event.ToolFinished) {
	c := n.open(result.Call, result.Tool)
	delete(n.calls, result.Call)
	update := sdk.ToolCallUpdate{ToolCallId: c.id, Status: sdk.PatchSet(statusOf(result.OK))}
	if result.Blocked != nil {
		result.Target = result.Blocked.Target
	}
	if result.Target != "" {
		update.Title = sdk.PatchSet(titleOf(result.Tool, result.Target))
	}
	content := n.diffsOf(result.Changes)
	if len(content) == 0 && result.OK {
		content = append(content, c.preview...)
	}
	if strings.TrimSpace(result.Output) != "" {
		content = append(content, textOf(result.Output))
	}
	for _, image := range result.Images {
		content = append(content, sdk.ToolContent(sdk.ImageBlock(image.Data, image.MediaType)))
	}
	update.Content = sdk.PatchSet(content)
	n.update(update)
}

// diffsOf gives whole files, where they are text and not too long.
func (n *narrator) diffsOf(changes []change.Change) []sdk.ToolCallContent {
	diffs := []sdk.ToolCallContent{}
	for _, changed := range changes[:min(len(changes), maxDiffs)] {
		if changed.Ignored {
			continue
		}
		sides := n.supervisor.Texts(n.dialogue.Workspace, changed)
		if !sides.Opaque && sides.Before != sides.Now && len(sides.Before)+len(sides.Now) <= maxDiffText {
			diffs = append(diffs, diffOf(n.absolute(changed.Path), sides.Before, sides.Now, changed.Before.Kind == change.Absent))
		}
	}
	return diffs
}

func diffOf(path, before, after string, added bool) sdk.ToolCallContent {
	if added {
		return sdk.ToolDiffContent(path, after)
	}
	return sdk.ToolDiffContent(path, after, before)
}

func (n *narrator) checking(check event.CheckStarted) {
	c := n.open(event.CheckCall, "command_execute")
	n.update(sdk.ToolCallUpdate{
		ToolCallId: c.id, Title: sdk.PatchSet("Check" + check.Pass.Where() + ": " + check.Command),
		Status: sdk.PatchSet(sdk.ToolCallStatusInProgress),
	})
}

// checked takes no failure on the starting code for a fault, since it may be the point.
func (n *narrator) checked(result event.CheckFinished) {
	c := n.open(event.CheckCall, "command_execute")
	delete(n.calls, event.CheckCall)
	outcome := map[bool]string{true: "passed", false: "failed"}[result.OK]
	n.update(sdk.ToolCallUpdate{
		ToolCallId: c.id, Title: sdk.PatchSet("Check " + outcome + result.Pass.Where() + ": " + result.Command),
		Status:  sdk.PatchSet(statusOf(result.OK || result.Pass.OnStartingCode())),
		Content: sdk.PatchSet([]sdk.ToolCallContent{textOf(cmp.Or(result.Output, "No output."))}),
	})
}

// abandonCalls ends the calls that will get no result, which would spin for ever.
func (n *narrator) abandonCalls() {
	for _, c := range n.calls {
		n.update(sdk.ToolCallUpdate{ToolCallId: c.id, Status: sdk.PatchSet(sdk.ToolCallStatusFailed)})
	}
	clear(n.calls)
}

// hunk is a stretch of a file before and after a write. line is the first that changes.
type hunk struct {
	line          int64
	before, after string
}

// hunksOf reads the preview of a write, since the protocol wants texts and no patch.
func hunksOf(diff string) (hunks []hunk) {
	for _, part := range strings.Split("\n"+diff, "\n@@ ")[1:] {
		var h hunk
		var before, after strings.Builder
		header, body, _ := strings.Cut(part, "\n")
		_, start, _ := strings.Cut(header, "+")
		_, _ = fmt.Sscanf(start, "%d", &h.line)
		leading := true
		for line := range strings.SplitSeq(body, "\n") {
			if line == "" || line[0] == '\\' {
				continue
			}
			if leading = leading && line[0] == ' '; leading {
				h.line++
			}
			if line[0] != '+' {
				before.WriteString(line[1:] + "\n")
			}
			if line[0] != '-' {
				after.WriteString(line[1:] + "\n")
			}
		}
		h.before, h.after = before.String(), after.String()
		hunks = append(hunks, h)
	}
	return hunks
}
