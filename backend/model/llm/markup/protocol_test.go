package markup

import (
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
