package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/base/form"
)

func TestAFormIsFilledInLineByLineAndReviewed(t *testing.T) {
	colours := []form.Option{{Value: "r", Title: "Red"}, {Value: "g", Title: "Green"}}
	asked := form.Form{Server: "s", Fields: []form.Field{
		{Name: "name", Title: "Name", Kind: form.Text, Required: true},
		{Name: "age", Title: "Age", Kind: form.Integer, Default: []string{"30"}},
		{Name: "sure", Title: "Sure", Kind: form.Boolean},
		{Name: "colours", Title: "Colours", Kind: form.AnyOf, Options: colours},
	}}
	for keys, want := range map[string]string{
		"y||Bo|old||y|2, red|y": "accept map[age:30 colours:[r g] name:Bo sure:true]",
		"y|no||n||e||-|||y":     "accept map[name:no sure:false]",
		"|what|d":               "decline",
		"y|Bo|/cancel":          "cancel",
	} {
		asking, got := newInterview(asked), ""
		for line := range strings.SplitSeq(keys, "|") {
			if reply, _ := asking.take(line); reply != nil {
				content, _ := asked.Read(reply.Values)
				got += fmt.Sprint(reply.Action, " ", content)
			}
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %q, want %q", keys, got, want)
		}
	}
}

// addEverything saves the protocol's reference server as "all".
func (c console) addEverything() {
	script, _ := filepath.Abs("../../../frontend/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	if _, err := os.Stat(script); err != nil {
		c.Skip("run `npm ci` in frontend/ to install server-everything")
	}
	c.expect("mcp add all -- node "+script, 0, "Saved")
}

func TestACallAnswersAFormFromItsFlagsOrDeclinesIt(t *testing.T) {
	c := newConsole(t)
	c.addEverything()
	c.expect("mcp call all trigger-elicitation-request", 0, "nobody is at the terminal", "User declined")
	c.expect("mcp call all trigger-elicitation-request --answer name=Bo", 0, "Name: Bo", "Integer: 42")
}
