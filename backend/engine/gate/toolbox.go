package gate

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/tool"
)

// Toolbox holds a run's tools.
type Toolbox struct {
	// Specs are listed in every request, in about Bytes.
	Specs    []llm.ToolSpec
	Bytes    int
	byName   map[string]tool.Tool
	lookups  []func(string) tool.Tool
	readable []string
}

// Gather opens the sources together, and returns what they add to the system prompt and what they warn of.
func (t *Toolbox) Gather(
	ctx context.Context, sources []tool.Source, goal string,
) (prompts []string, warnings []phrase.Phrase, err error) {
	offers := make([]tool.Offer, len(sources))
	var all errgroup.Group
	for i, source := range sources {
		all.Go(func() error {
			return fault.Contain(func() error {
				offers[i] = source.Open(ctx, goal)
				return nil
			})
		})
	}
	if err := cmp.Or(all.Wait(), context.Cause(ctx)); err != nil {
		return nil, nil, err
	}
	t.byName = map[string]tool.Tool{}
	for _, offer := range offers {
		t.take(offer)
		warnings = append(warnings, offer.Warnings...)
		if offer.Prompt != "" {
			prompts = append(prompts, offer.Prompt)
		}
	}
	return prompts, warnings, nil
}

// take adds an offer. Of two tools with one name, the earlier wins.
func (t *Toolbox) take(offer tool.Offer) {
	const framing = 80
	for _, offered := range offer.Tools {
		spec := offered.Spec()
		if t.byName[spec.Name] == nil {
			t.byName[spec.Name] = offered
			t.Specs = append(t.Specs, spec)
			t.Bytes += len(spec.Name) + len(spec.Description) + len(spec.Schema) + framing
		}
	}
	t.readable = append(t.readable, offer.Readable...)
	if offer.Lookup != nil {
		t.lookups = append(t.lookups, offer.Lookup)
	}
}

// Find returns a tool, listed or not, or nil.
func (t *Toolbox) Find(name string) tool.Tool {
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

func (t *Toolbox) names() string {
	names := make([]string, len(t.Specs))
	for i, spec := range t.Specs {
		names[i] = spec.Name
	}
	return strings.Join(names, ", ")
}
