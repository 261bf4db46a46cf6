package markup

import (
	"slices"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
)

func TestTheTextProtocolListsSignaturesAndEndsInAnExampleThatIsACall(t *testing.T) {
	request := llm.Request{System: "Be brief.", Tools: []llm.ToolSpec{{Name: "read", Description: "Reads.", Schema: []byte(`{"required": ["path"],
		"properties": {"path": {"type": "string"}, "from": {"type": "integer", "description": "First line"}, "as": {"enum": ["hex"]}}}`)}}}
	system := AsText(request).System
	if want := `- read(path: string, from?: integer (First line), as?: {"enum":["hex"]}): Reads.`; !strings.Contains(system, want) {
		t.Errorf("the prompt is %s", system)
	}
	if _, calls := Recover(system, request); len(calls) != 1 || calls[0].Arguments != `{"path": "..."}` {
		t.Errorf("the example reads as %v", calls)
	}
}

func TestAFailedCallIsNotCalledDone(t *testing.T) {
	for failed, want := range map[bool]string{false: "is done", true: "would fail again"} {
		request := AsText(llm.Request{Messages: []llm.Message{{Role: llm.Tool, ToolName: "read", Text: "x", IsError: failed}}})
		if text := request.Messages[0].Text; !strings.Contains(text, want) {
			t.Errorf("the result is %s", text)
		}
	}
}

func TestTheLeashEndsAReplyAfterWholeCallsHoweverItIsStreamed(t *testing.T) {
	const call = "Next:\n```tool_call\n{\"name\": \"read\", \"arguments\": {}}\n```\n"
	request := llm.Request{Tools: []llm.ToolSpec{{Name: "read", Schema: []byte(`{}`)}}}
	for text, want := range map[string]int{
		strings.Repeat(call, mostCalls+3):                          mostCalls,
		strings.Repeat(call, mostCalls):                            0,
		"````\n" + strings.Repeat(call, mostCalls+3) + "````":      0,
		"<think>" + strings.Repeat(call, mostCalls+3) + "</think>": 0,
	} {
		for _, size := range []int{1, 7, 70, len(text)} {
			leash := Leash{Request: request}
			for piece := range slices.Chunk([]byte(text), size) {
				leash.Write(string(piece))
			}
			if _, calls := Recover(leash.Kept(), request); len(calls) != want {
				t.Errorf("in pieces of %d, %d calls were kept of %q", size, len(calls), text)
			}
		}
	}
}
