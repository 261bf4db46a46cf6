package tool_test

import (
	"testing"

	"loopagent/backend/tool"
)

func TestAWholeNumberMayBeSpelledLoosely(t *testing.T) {
	for given, want := range map[string]int{`20`: 20, `"20"`: 20, `20.0`: 20, `20.5`: 0} {
		var args struct {
			Limit int `json:"limit"`
		}
		if err := tool.Decode([]byte(`{"limit":`+given+`}`), &args); args.Limit != want || (err == nil) != (want > 0) {
			t.Errorf("%s: %d, %v", given, args.Limit, err)
		}
	}
}
