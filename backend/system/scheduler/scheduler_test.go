//go:build unix

package scheduler_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/scheduler"
	"loopagent/backend/system/textfile"
)

// standIns puts programs in place of the systems' own, which note how they were called and end with a status.
func standIns(t *testing.T, system string, status int) (filetest.Dir, scheduler.Entry) {
	dir := filetest.New(t, nil)
	for _, name := range []string{"systemctl", "launchctl", "schtasks"} {
		script := fmt.Sprintf("#!/bin/sh\necho \"$*\" >> %s\necho no bus; exit %d\n", dir.At("calls"), status)
		filetest.Must(t, os.WriteFile(dir.At(name), []byte(script), 0o755))
	}
	t.Setenv("PATH", dir.At(""))
	place := scheduler.Place{System: system, Home: dir.At(""), Config: dir.At("config"), Data: dir.At("data"), User: 501}
	return dir, scheduler.For(place, []string{"/my $apps/loop<agent>", "tick", `100% $odd & more\`})
}

func read(t *testing.T, path string) string {
	doc, err := textfile.Read(path)
	filetest.Must(t, err)
	return doc.Text
}

func TestEachSystemIsGivenTheCommandAsText(t *testing.T) {
	dir, entry := standIns(t, "linux", 0)
	filetest.Must(t, entry.Install(t.Context()))
	want := `ExecStart="/my $apps/loop<agent>" "tick" "100%% $$odd & more\\"` + "\n"
	if service := read(t, dir.At("config/systemd/user/loopagent-loops.service")); !strings.HasSuffix(service, want) {
		t.Errorf("systemd gets\n%s", service)
	}
	filetest.Holds(t, dir.At("calls"), "--user daemon-reload\n--user enable --now loopagent-loops.timer\n")

	dir, entry = standIns(t, "darwin", 0)
	filetest.Must(t, entry.Install(t.Context()))
	var plist struct {
		Words []string `xml:"dict>array>string"`
	}
	filetest.Must(t, xml.Unmarshal([]byte(read(t, dir.At("Library/LaunchAgents/dev.loopagent.loops.plist"))), &plist))
	if !slices.Equal(plist.Words, []string{"/my $apps/loop<agent>", "tick", `100% $odd & more\`}) {
		t.Errorf("launchd gets %q", plist.Words)
	}

	dir, entry = standIns(t, "windows", 0)
	filetest.Must(t, entry.Install(t.Context()))
	var task struct {
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	decoder := xml.NewDecoder(strings.NewReader(read(t, dir.At("data/loopagent-loops.xml"))))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if filetest.Must(t, decoder.Decode(&task)); task.Arguments != `"tick" "100% $odd & more\\"` {
		t.Errorf("the Task Scheduler gets %s", task.Arguments)
	}
	if filetest.Must(t, entry.Uninstall(t.Context())); entry.Installed() {
		t.Error("it is still installed")
	}
}

func TestAnEntryThatTheSystemRefusesLeavesNothing(t *testing.T) {
	_, entry := standIns(t, "linux", 1)
	if err := entry.Install(t.Context()); !strings.Contains(fmt.Sprint(err), "no bus") || entry.Installed() {
		t.Errorf("it gave %v", err)
	}
}
