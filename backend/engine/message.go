package engine

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

const (
	maxImages = 8
	// maxQuoted bounds what is quoted of the mentioned files together.
	maxQuoted = 24_000
)

// Message is something that the person says, with what they attach to it.
type Message struct {
	Text string `json:"text"`
	// Mentions are paths to quote. Context is other text, such as a selection, and Labels name that.
	Mentions []string    `json:"mentions"`
	Context  string      `json:"context"`
	Labels   []string    `json:"labels"`
	Images   []llm.Image `json:"images"`
}

// Validate says why a message cannot be sent.
func (m Message) Validate() error {
	switch {
	case strings.TrimSpace(m.Text) == "":
		return phrase.Errorf("message.empty", "the goal is empty; say what should be done")
	case len(m.Text)+len(m.Context) > control.MaxText:
		return phrase.Errorf("message.long",
			"a message holds at most %d kB; put long text in a file and name it", control.MaxText>>10)
	case len(m.Images) > maxImages:
		return phrase.Errorf("message.images", "a message holds at most %d images", maxImages)
	}
	for i, image := range m.Images {
		data, _ := base64.StdEncoding.DecodeString(image.Data)
		// The content decides, because one mislabelled image would make a provider refuse every later request.
		m.Images[i].MediaType = http.DetectContentType(data)
		if !tool.IsImage(m.Images[i].MediaType) || len(data) > tool.MaxImage {
			return phrase.Errorf("message.image", "image %d is no PNG, JPEG, GIF or WebP of at most %d kB", i+1, tool.MaxImage>>10)
		}
	}
	return nil
}

func (r *Runner) attach(message Message) event.Steered {
	r.gate.Terms.LearnKeys(len(message.Mentions) > 0 || message.Context != "")
	source := r.gate.Source()
	quoted := prompt.Mentions(source.Files, message.Mentions, maxQuoted, source.Policy().Hidden())
	return event.Steered{
		Text: strings.TrimSpace(message.Text), Context: prompt.Join(quoted, message.Context),
		Attachments: slices.Concat(message.Mentions, message.Labels), Images: message.Images,
	}
}
