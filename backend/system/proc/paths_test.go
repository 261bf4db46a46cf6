package proc

import (
	"os"
	"path/filepath"
	"testing"
)

func TestResolvingManyPathsAtOnceAgreesWithOneByOne(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "real", "deep"), 0o755); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"near": "real", "far": "near/deep", "real/up": "..", "broken": "gone", "circle": "circle"} {
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	links := resolver{}
	for _, name := range []string{"real/deep", "near/deep", "near/new/newer", "far/x", "near/up/far", "broken/x", "circle/x", "far/../y", ""} {
		path := root + filepath.FromSlash("/"+name)
		if got, want := links.of(path), resolved(path); got != want {
			t.Errorf("%s is %s, not %s", name, got, want)
		}
	}
}
