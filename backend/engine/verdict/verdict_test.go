package verdict

import (
	"testing"

	"loopagent/backend/record/event"
)

func TestTheVerdictFollowsFromTheEvidence(t *testing.T) {
	checked := event.Settings{Checks: []string{"test"}}
	passes, fails := Pass{{OK: true}}, Pass{{}}
	bent := &Guarded{Changed: []string{"a_test.go"}}
	for name, c := range map[string]struct {
		Evidence
		need   Need
		status event.Status
	}{
		"no checks":              {Evidence{Changed: true}, Nothing, event.Done},
		"nothing known":          {Evidence{Settings: checked}, FinalPass, ""},
		"a failure with retries": {Evidence{Settings: checked, Final: []Pass{fails}, RetriesLeft: 1}, Nothing, ""},
		"a failure with none":    {Evidence{Settings: checked, Final: []Pass{fails}}, Nothing, event.Failed},
		"a pass":                 {Evidence{Settings: checked, Final: []Pass{passes}}, GuardedFiles, ""},
		"a pass with old tests":  {Evidence{Settings: checked, Final: []Pass{passes}, Guarded: &Guarded{}}, Nothing, event.Verified},
		"changed tests":          {Evidence{Settings: checked, Final: []Pass{passes}, Guarded: bent}, OriginalsPass, ""},
		"tests that also passed": {Evidence{Settings: checked, Final: []Pass{passes}, Guarded: bent, Originals: passes}, Nothing, event.Verified},
		"tests that had to bend": {Evidence{Settings: checked, Final: []Pass{passes}, Guarded: bent, Originals: fails}, Nothing, event.Review},
	} {
		got := Decide(c.Evidence)
		if got.Need != c.need || (got.Ending == nil) != (c.status == "") || (got.Ending != nil && got.Ending.Status != c.status) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
