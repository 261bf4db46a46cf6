package change_test

import (
	"encoding/json"
	"testing"

	"loopagent/backend/base/change"
)

func TestAFileNameThatIsNotUTF8SurvivesTheJournal(t *testing.T) {
	sent := change.Change{Path: "caf\xe9.txt", After: change.Version{Kind: change.File, Hash: "h"}}
	var got change.Change
	data, err := json.Marshal(sent)
	if err == nil {
		err = json.Unmarshal(data, &got)
	}
	if err != nil || got != sent {
		t.Errorf("%s came back as %+v, %v", data, got, err)
	}
}
