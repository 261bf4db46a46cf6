package proc

import (
	"slices"
	"strings"
	"testing"
)

func TestNoPathBecomesPartOfTheMacOSProfile(t *testing.T) {
	args := (&walls{writable: []string{`/a")) (allow default`}, unreadable: []string{"/key"}}).seatbelt()
	profile := args[len(args)-1]
	if !slices.Equal(args[:4], []string{"-D", `P0=/a")) (allow default`, "-D", "P1=/key"}) || strings.Contains(profile, `/a"`) ||
		!strings.HasSuffix(profile, `(deny file-read-data (subpath (param "P1")))`) {
		t.Errorf("got %q", args)
	}
}
