package engine

import (
	"context"
	"strings"
	"sync"

	"loopagent/backend/model/llm"
	"loopagent/backend/tool"
)

// toolbox holds a run's tools.
type toolbox struct {
	specs    []llm.ToolSpec
	bytes    int
	byName   map[string]tool.Tool
	lookups  []func(string) tool.Tool
	readable []string
}

// gather opens the sources together. Of two tools with one name, that of the earlier source wins.
func (t *toolbox) gather(ctx context.Context, sources []tool.Source, goal string) []tool.Offer {
	offers := make([]tool.Offer, len(sources))
	var all sync.WaitGroup
	for i, source := range sources {
		all.Go(func() { offers[i] = source.Open(ctx, goal) })
	}
	all.Wait()
	t.byName = map[string]tool.Tool{}
	for _, offer := range offers {
		for _, offered := range offer.Tools {
			if spec := offered.Spec(); t.byName[spec.Name] == nil {
				t.byName[spec.Name], t.specs = offered, append(t.specs, spec)
				t.bytes += len(spec.Name) + len(spec.Description) + len(spec.Schema) + 80
			}
		}
		if t.readable = append(t.readable, offer.Readable...); offer.Lookup != nil {
			t.lookups = append(t.lookups, offer.Lookup)
		}
	}
	return offers
}

func (t *toolbox) find(name string) tool.Tool {
	if found := t.byName[name]; found != nil {
		return found
	}
	for _, lookup := range t.lookups {
		if found := lookup(name); found != nil {
			return found
		}
	}
	return nil
}

func (t *toolbox) names() string {
	names := make([]string, len(t.specs))
	for i, spec := range t.specs {
		names[i] = spec.Name
	}
	return strings.Join(names, ", ")
}
