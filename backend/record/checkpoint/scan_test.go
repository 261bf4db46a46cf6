package checkpoint

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"loopagent/backend/base/change"
	"loopagent/backend/base/filetest"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/folder"
)

func TestAPanicInAWorkerBecomesTheScansError(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	work := &scan{ctx: ctx, cancel: cancel, slots: make(chan struct{}, 1)}
	work.descend(&node{}, []*entry{{Name: "a folder with no node"}}, t.TempDir(), "")
	if err := context.Cause(ctx); phrase.Of(err).Code != "checkpoint.panicked" || len(work.slots) != 0 {
		t.Errorf("the scan gave %v, with %d slots taken", err, len(work.slots))
	}
}

func TestAScanSavesWhatGitTracksWhateverTheRulesSay(t *testing.T) {
	root := filetest.New(t, map[string]string{
		".gitignore": "lib/\n*.log", "a.log": "", "lib/deep/api.ts": "", "lib/deep/api.js": "", "node_modules/x/y.js": "",
	})
	git := func(args string) {
		filetest.Must(t, exec.Command("git", append([]string{"-C", string(root)}, strings.Fields(args)...)...).Run())
	}
	files, err := folder.Open(string(root))
	filetest.Must(t, err)
	saver, err := New(t.TempDir()).Open(files, "run", "")
	filetest.Must(t, err)
	defer func() { filetest.Must(t, saver.Close()) }()
	for i, step := range []struct {
		do   func()
		want string
	}{
		{func() { git("init"); git("add -f lib/deep/api.ts") }, "lib/deep/api.ts"},
		{func() { root.Write(t, map[string]string{"lib/new.ts": "", "lib/more/z.ts": ""}) }, "lib/deep/api.ts"},
		{func() { git("add -f a.log node_modules") }, "a.log lib/deep/api.ts node_modules/x/y.js"},
		{func() { git("rm -r --cached .") }, "a.log lib/deep/api.ts node_modules/x/y.js"},
		{func() { filetest.Must(t, os.Remove(root.At(".gitignore"))) },
			"a.log lib/deep/api.js lib/deep/api.ts lib/more/z.ts lib/new.ts node_modules/x/y.js"},
	} {
		step.do()
		tree, err := saver.Scan(t.Context(), i == 0)
		filetest.Must(t, err)
		changes, err := saver.Diff("", tree)
		filetest.Must(t, err)
		if got := strings.TrimPrefix(strings.Join(change.Paths(change.Net(changes)), " "), ".gitignore "); got != step.want {
			t.Errorf("step %d saved %q, want %q", i, got, step.want)
		}
	}
}
