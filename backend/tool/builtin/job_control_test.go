//go:build unix

package builtin

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/proc"
	"loopagent/backend/tool"
)

// starter is a gate that only starts processes.
type starter struct {
	tool.Gate
	procs *proc.Registry
}

func (s starter) Start(spec proc.Spec) (*proc.Job, error) { return s.procs.Start(spec) }
func (starter) Output(string)                             {}

func TestOneBackgroundJobTooManyIsRefusedUntilAnotherEnds(t *testing.T) {
	procs := proc.NewRegistry(nil, t.TempDir())
	defer procs.Close()
	files, err := folder.Open(t.TempDir())
	filetest.Must(t, err)
	source := &Source{Shell: func() (proc.Shell, error) { return procs.Shell("") }}
	prepare := func() (*tool.Action, error) {
		return define("command_execute", source.commandExecute).Prepare(t.Context(), tool.Env{Files: files, Limit: 9000},
			json.RawMessage(`{"command": "cat", "background": true}`))
	}
	var all sync.WaitGroup
	for range maxJobs {
		action, err := prepare()
		filetest.Must(t, err)
		all.Go(func() { _, _ = action.Run(t.Context(), starter{procs: procs}) })
	}
	all.Wait()
	if _, err := prepare(); err == nil || !strings.Contains(err.Error(), "at most 20") {
		t.Errorf("got %v", err)
	}
	source.jobs.list[0].Stop()
	<-source.jobs.list[0].Done()
	_, err = prepare()
	filetest.Must(t, err)
}
