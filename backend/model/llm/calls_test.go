package llm

import "testing"

func TestACallsNameLosesItsModelsMarkup(t *testing.T) {
	for _, name := range []string{"functions.read", "read<|channel|>commentary", " read\n"} {
		reply := Reply{Message: Message{Calls: []Call{{Name: name}}}}
		if reply.Settle(); reply.Message.Calls[0].Name != "read" {
			t.Errorf("%q became %q", name, reply.Message.Calls[0].Name)
		}
	}
}
