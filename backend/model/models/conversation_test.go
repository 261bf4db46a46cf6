package models

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
)

// converse holds the conversation of `make test-live`: an image, a call, its result, and a follow-up.
func converse(t *testing.T, c *chat) {
	t.Helper()
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))))
	c.request.Tools = []llm.ToolSpec{{
		Name: "note", Description: "Notes a colour, and returns a receipt.",
		Schema: json.RawMessage(`{"type":"object","properties":{"colour":{"type":"string"}},"required":["colour"]}`),
	}}
	c.request.Messages = []llm.Message{{
		Role: llm.User, Text: "Call note once with this image's colour, or with unknown if you see no image. Then say done.",
		Images: []llm.Image{{MediaType: "image/png", Data: base64.StdEncoding.EncodeToString(picture.Bytes())}},
	}}
	first := c.step().Message
	if len(first.Calls) == 0 {
		t.Fatalf("the model called no tool, and said %q", first.Text)
	}
	t.Logf("shown a black image, the model called %s", spell(first.Calls))
	c.request.Messages[len(c.request.Messages)-1].Text = "Noted. The receipt is 7413."
	c.step()
	c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.User, Text: "What was the receipt's number?"})
	holds(t, c.step().Message.Text, "7413")
}

func TestAnImageACallAndAFollowUpPassThroughEveryWire(t *testing.T) {
	for _, provider := range everyWire() {
		t.Run(provider, func(t *testing.T) {
			note := scripted.Call("note", map[string]any{"colour": "black"})
			converse(t, newChat(t, provider, note, scripted.Say("Done."), scripted.Say("7413")))
		})
	}
}
