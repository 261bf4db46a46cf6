//go:build unix

package supervisor_test

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
	"loopagent/backend/tool"
)

// probe is a tool that declares that it only reads.
type probe func(ctx context.Context, name string) (string, error)

func (p probe) Open(context.Context, string) tool.Offer { return tool.Offer{Tools: []tool.Tool{p}} }

func (probe) Spec() llm.ToolSpec {
	return llm.ToolSpec{Name: "probe", Schema: json.RawMessage(`{"type":"object"}`)}
}

func (p probe) Prepare(_ context.Context, _ tool.Env, raw json.RawMessage) (*tool.Action, error) {
	var args struct {
		Name string `json:"name"`
	}
	return &tool.Action{Concurrent: true, Run: func(ctx context.Context, _ tool.Gate) (tool.Result, error) {
		text, err := p(ctx, args.Name)
		return tool.Result{Text: text}, err
	}}, tool.Decode(raw, &args)
}

func probed(t *testing.T, p probe, step scripted.Step) *world {
	w := newWorld(t, map[string]string{"f": "old", ".env": "A=1"}, step)
	w.ws.Main.Engine.Sources = append(w.ws.Main.Engine.Sources, p)
	return w
}

func probes() scripted.Step {
	return call("probe", `{"name": "first"}`).And("probe", map[string]any{"name": "second"})
}

func (w *world) wantResults(want ...string) {
	w.t.Helper()
	results := bodies[event.ToolFinished](w)
	if len(results) != len(want) {
		w.t.Fatalf("the results are %v", results)
	}
	for i, result := range results {
		wantWords(w.t, result.Output, want[i])
	}
}

func TestReadsRunTogetherAndFinishInOrderButNeverPassAWrite(t *testing.T) {
	second, file := make(chan struct{}), map[string]any{"filePath": "f"}
	w := probed(t, func(_ context.Context, name string) (string, error) {
		if name == "second" {
			close(second)
		}
		<-second
		return name, nil
	}, probes().And("file_read", file).And("file_read", map[string]any{"filePath": ".env"}).
		And("file_write", map[string]any{"filePath": "f", "content": "new"}).And("file_read", file).And("file_list", nil))
	wantStatus(t, w.run(), event.Done)
	w.wantResults("first", "second", "old", "not allowed", "Wrote", "new", "f")
}

func TestReadsThatWereCutShortAreMadeAgainOnResume(t *testing.T) {
	released := make(chan struct{})
	w := probed(t, func(ctx context.Context, name string) (string, error) {
		if name == "first" {
			return name, nil
		}
		select {
		case <-released:
			return name, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}, probes().And("file_read", map[string]any{"filePath": "f"}))
	id, wait := w.attend()
	nth[event.ToolFinished](w, 1)
	must(t, w.Cancel(id))
	wantStatus(t, wait(), event.Cancelled)
	close(released)
	wantStatus(t, w.resume(supervisor.Resumption{}), event.Done)
	w.wantResults("first", "second", "old")
}

func TestAPanicBesideOtherReadsFailsOnlyItsRun(t *testing.T) {
	w := probed(t, func(ctx context.Context, name string) (string, error) {
		if name == "first" {
			panic("broken")
		}
		<-ctx.Done()
		return "", ctx.Err()
	}, probes())
	wantStatus(t, w.run(), event.Failed, "broken")
}

func TestAnyLongResultIsSavedWhole(t *testing.T) {
	long := strings.Repeat("a line of the result\n", 9000)
	w := probed(t, func(context.Context, string) (string, error) { return long, nil }, call("probe", `{}`))
	wantStatus(t, w.run(), event.Done)
	saved, err := os.ReadFile(regexp.MustCompile(`is in (\S+)`).FindStringSubmatch(w.news(1))[1])
	if err != nil || string(saved) != long {
		t.Errorf("%d bytes were saved: %v", len(saved), err)
	}
}
