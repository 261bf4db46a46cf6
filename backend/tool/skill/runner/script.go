package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"loopagent/backend/tool"
	"loopagent/backend/tool/skill"
)

const (
	defaultSeconds = 10
	maxCalls       = 5000
	maxHeap        = 512 << 20
	heapCheck      = 20 * time.Millisecond
)

// request is a script's call of a tool, on its way to the action's goroutine.
type request struct {
	tool  string
	args  map[string]any
	reply chan tool.Result
}

// runScript runs main.js in a goroutine of its own and serves its calls, so that only the script's own time is counted,
// and a script stuck where it cannot be interrupted is left behind.
func runScript(ctx context.Context, gate tool.Gate, found skill.Skill, inputs map[string]any) (tool.Result, error) {
	source, err := found.Script()
	if err != nil {
		return tool.Result{}, tool.Errorf(tool.FileError, "%w", err)
	}
	vm := newVM()
	defer vm.stop()
	go vm.run(source, inputs)

	limit := time.Duration(cmp.Or(found.Seconds, defaultSeconds)) * time.Second
	deadline, heap, calls := time.Now().Add(limit), heapSize(), 0
	check := time.NewTicker(heapCheck)
	defer check.Stop()
	for {
		select {
		case end := <-vm.ended:
			if end.err != nil {
				return tool.Result{}, fmt.Errorf("the skill %s failed: %w", found.Name, end.err)
			}
			return tool.Result{Text: cmp.Or(end.output, "The skill finished with no output.")}, nil
		case call := <-vm.requests:
			if calls++; calls > maxCalls {
				return tool.Result{}, fmt.Errorf("the skill %s was stopped after %d calls of fs and exec", found.Name, maxCalls)
			}
			began := time.Now()
			result, err := gate.Call(ctx, call.tool, call.args)
			if err != nil {
				return tool.Result{}, err
			}
			deadline = deadline.Add(time.Since(began))
			call.reply <- result
		case <-check.C:
			if time.Now().After(deadline) {
				return tool.Result{}, tool.Errorf(tool.Timeout, "the skill %s was stopped after %s of script time; `timeout` in its front matter sets the limit", found.Name, limit)
			}
			if heapSize() > heap+maxHeap {
				return tool.Result{}, errors.New("the skill " + found.Name + " was stopped for using over 512 MB of memory")
			}
		case <-ctx.Done():
			return tool.Result{}, ctx.Err()
		}
	}
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
