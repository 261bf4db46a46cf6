//go:build unix

package patch_test

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/change"
	"loopagent/backend/base/filetest"
	"loopagent/backend/base/patch"
)

func TestGitAppliesTheDiffOfAnyChange(t *testing.T) {
	before := map[string]string{
		"edited": "one\ntwo\nthree", "gone": "x\n", "crlf": "a\r\nb\r\n", "run": "#!/bin/sh\n", "binary": "\x00old",
		"link": "->edited", "becomes a link": "text\n", "latin": "caf\xe9\n",
	}
	after := map[string]string{
		"edited": "one\n2\nthree\n", "crlf": "a\r\nB\r\n", "run": "#!/bin/sh\n", "binary": "\x00" + strings.Repeat("new\xff", 99),
		"link": "->crlf", "becomes a link": "->run", "latin": "th\xe9\n", "empty": "", "新 \"odd\"\tname": "x\n", "d/new": "\x00",
	}
	version := func(files map[string]string, name string, mode uint32) change.Version {
		content, present := files[name]
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			return change.Version{Kind: change.Link, Hash: target}
		}
		if !present {
			return change.Version{}
		}
		return change.Version{Kind: change.File, Mode: mode, Hash: content}
	}
	var diff strings.Builder
	for _, name := range append(slices.Collect(maps.Keys(after)), "gone") {
		c := change.Change{Path: name, Before: version(before, name, 0o644), After: version(after, name, 0o644)}
		if name == "run" {
			c.After.Mode = 0o755
		}
		section, err := patch.Write(c, func(hash string) ([]byte, error) { return []byte(hash), nil })
		filetest.Must(t, err)
		diff.WriteString(section)
	}

	dir := filetest.New(t, before)
	apply := exec.Command("git", "apply", "--whitespace=nowarn")
	apply.Dir, apply.Stdin = dir.At(""), strings.NewReader(diff.String())
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%s\n%s", output, &diff)
	}
	for name, want := range after {
		if target, err := os.Readlink(dir.At(name)); err != nil {
			filetest.Holds(t, dir.At(name), want)
		} else if "->"+target != want {
			t.Errorf("%s leads to %s", name, target)
		}
	}
	info, _ := os.Stat(dir.At("run"))
	if _, err := os.Stat(dir.At("gone")); err == nil || info.Mode()&0o100 == 0 {
		t.Errorf("a file stayed, or run has the mode %v", info.Mode())
	}
}
