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

func TestABatchFilesArgumentsAreNotCutOrExpanded(t *testing.T) {
	got := batchLine(`C:\a b\npx.cmd`, []string{"-y", "http://h/?a=1&b=2", `c d\`, "%A%"})
	if want := `""C:\a b\npx.cmd" -y "http://h/?a=1&b=2" "c d\\" "%%cd:~,%A%%cd:~,%""`; !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestWindowsPowerShellEntersAPartWithNoAnd(t *testing.T) {
	argv := Shell{Name: "powershell"}.Argv(`cd "my app" && npm test`)
	if !strings.Contains(argv[len(argv)-1], `cd "my app" -ErrorAction Stop; npm test`) || !slices.Contains(argv, "Bypass") {
		t.Errorf("got %q", argv)
	}
}
