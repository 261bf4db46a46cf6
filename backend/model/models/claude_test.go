package models

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/system/config"
)

// chatSetUp is newChat with a model that change has set up.
func chatSetUp(t *testing.T, provider string, change func(*config.Model), steps ...scripted.Step) *chat {
	t.Helper()
	server := scripted.Start(t, steps...)
	model := at(server, provider)
	change(&model)
	return chatWith(t, newService(t), server, model)
}

func claudeSays(blocks ...string) scripted.Step {
	return scripted.Step{Body: `{"type":"message","stop_reason":"tool_use","content":[` + strings.Join(blocks, ",") + `]}`}
}

func thought(signature string) string {
	return `{"type":"thinking","thinking":"Hm.","signature":"` + signature + `"}`
}

func listing(id string) string {
	return `{"type":"tool_use","id":"` + id + `","name":"list","input":{}}`
}

func blankPNG(t *testing.T, width, height int) llm.Image {
	t.Helper()
	var out bytes.Buffer
	must(t, png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height))))
	return llm.Image{MediaType: "image/png", Data: base64.StdEncoding.EncodeToString(out.Bytes())}
}

func TestEachGenerationOfClaudeGetsTheEffortInItsOwnTerms(t *testing.T) {
	const (
		alwaysOn = `"thinking.type.disabled" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort".`
		between  = `To turn thinking off on this model, send "thinking": {"type": "between_tools"}`
		levels   = "output_config.effort: Input should be 'low', 'medium', 'high' or 'max'"
	)
	for _, test := range []struct{ model, effort, refusal, want string }{
		{"claude-haiku-4-5", "minimal", "", `["enabled",1024]`},
		{"claude-haiku-4-5", "none", "", `[]`},
		{"claude-sonnet-5", "", "", `[]`},
		{"claude-sonnet-5", "minimal", "", `["adaptive","low"]`},
		{"claude-sonnet-5", "none", "", `["disabled"]`},
		{"claude-sonnet-5-5", "none", between, `["between_tools"]`},
		{"claude-opus-5-5", "none", alwaysOn, `["adaptive","low"]`},
		{"claude-sonnet-4-6", "xhigh", levels, `["adaptive","high"]`},
	} {
		var steps []scripted.Step
		if test.refusal != "" {
			steps = append(steps, scripted.Refuse(http.StatusBadRequest, test.refusal))
		}
		c := chatSetUp(t, Anthropic, func(m *config.Model) { m.Model, m.Effort = test.model, test.effort }, steps...)
		c.step()
		equal(t, c.last().Get("[thinking.type,thinking.budget_tokens,output_config.effort]").Raw, test.want)
	}
}

func TestATemperatureGoesInTheVersionThatTakesIt(t *testing.T) {
	c := chatSetUp(t, Anthropic, func(m *config.Model) { m.Temperature = new(0.2) })
	c.step()
	equal(t, c.last().Get("temperature").Float(), 0.2)
	equal(t, c.last().Header.Get("Anthropic-Version"), "2023-06-01")
	equal(t, c.last().Key(), testKey)
}

func TestClaudeStreamsItsCallsUnlessAGatewayRefuses(t *testing.T) {
	refusal := scripted.Refuse(http.StatusBadRequest, "tools.0.custom.eager_input_streaming: Extra inputs are not permitted")
	c := newChat(t, Anthropic, refusal)
	c.step()
	equal(t, c.server.Requests()[0].Get("tools.0.eager_input_streaming").Bool(), true)
	equal(t, c.last().Get("tools.0.[name,eager_input_streaming]").Raw, `["write"]`)
}

func TestClaudesBlocksGoBackInTheirOrder(t *testing.T) {
	c := newChat(t, Anthropic, claudeSays(thought("a"), `{"type":"text","text":"One."}`,
		thought("b"), `{"type":"text","text":"Two."}`, listing("x"), thought("c"), listing("y")))
	c.step()
	c.step()
	equal(t, c.last().Get("messages.1.content.#.[signature,text,id]|@flatten").Raw, `["a","One.","b","Two.","x","c","y"]`)

	c.request.Messages[1].Text = "Masked."
	c.step()
	equal(t, c.last().Get("messages.1.content.#.text").Raw, `["Masked."]`)
}

func TestThinkingStoredAsABareListStillGoesBack(t *testing.T) {
	c := newChat(t, Anthropic, claudeSays(thought("a"), listing("x")))
	c.step()
	c.request.Messages[1].Opaque.Data = json.RawMessage("[" + thought("old") + "]")
	c.step()
	equal(t, c.last().Get("messages.1.content.#.[signature,id]|@flatten").Raw, `["old","x"]`)
}

func TestThinkingIsLeftOutOnceItsPastHasChanged(t *testing.T) {
	for name, change := range map[string]func(*llm.Request){
		"system":   func(r *llm.Request) { r.System = "Use tabs." },
		"tools":    func(r *llm.Request) { r.Tools = r.Tools[1:] },
		"messages": func(r *llm.Request) { r.Messages[0].Text = "A summary." },
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, Anthropic, claudeSays(thought("stale"), listing("x")), claudeSays(thought("fresh"), listing("y")))
			c.step()
			change(&c.request)
			c.step()
			var err error
			c.Selection, err = c.service.Select(Choice{})
			must(t, err)
			c.step()
			equal(t, c.last().Get("messages.#.content.#.signature|@flatten").Raw, `["fresh"]`)
		})
	}
}

func TestALateListOfModelsStillNamesTheLimits(t *testing.T) {
	c, answer := newChat(t, Anthropic), make(chan struct{})
	c.server.Route("/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		<-answer
		_, _ = w.Write([]byte(`{"data":[{"id":"scripted","max_input_tokens":1000000,"max_tokens":24000}]}`))
	})
	equal(t, c.Window(t.Context()), DefaultWindow)
	close(answer)
	equal(t, c.SureWindow(t.Context()), 1000000)
	c.step()
	equal(t, c.last().Get("max_tokens").Int(), 24000)
}

func TestThinkingGetsRoomOnTopOfAShortAnswer(t *testing.T) {
	for effort, want := range map[string]int64{"none": 4000, "max": 36000} {
		c := chatSetUp(t, Anthropic, func(m *config.Model) { m.Model, m.Effort = "claude-sonnet-5", effort })
		c.request.MaxOutput = 4000
		c.step()
		equal(t, c.last().Get("max_tokens").Int(), want)
	}
}

func TestALargeImageIsScaledDownForClaude(t *testing.T) {
	c, icon := newChat(t, Anthropic), blankPNG(t, 32, 32)
	c.request.Messages[0].Images = []llm.Image{blankPNG(t, 90, 9000), icon}
	c.step()
	sent := c.last().Get("messages.0.content.#.source.data").Array()
	size, err := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(sent[0].Str)))
	must(t, err)
	equal(t, image.Pt(size.Width, size.Height), image.Pt(20, 2000))
	equal(t, sent[1].Str, icon.Data)
}

func TestOneRefusedImageDoesNotBlindTheModel(t *testing.T) {
	c := newChat(t, Anthropic, scripted.Refuse(http.StatusBadRequest, "Could not process image"))
	c.request.Messages[0].Images = []llm.Image{{MediaType: "image/png", Data: "YnJva2Vu"}}
	c.step()
	icon := blankPNG(t, 32, 32)
	c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.User, Images: []llm.Image{icon}})
	c.step()
	holds(t, string(c.last().Body), icon.Data, "the server refused it")
	lacks(t, string(c.last().Body), "YnJva2Vu")
}

func TestASafetyRefusalSaysWhyAndTeachesNothing(t *testing.T) {
	c := newChat(t, Anthropic, scripted.Step{Body: `{"type":"message","stop_reason":"refusal","content":[],
		"stop_details":{"category":"cyber","explanation":"Such tools are not allowed."}}`})
	holds(t, c.fail().Message, "cyber", "Such tools are not allowed.")
	equal(t, len(c.server.Requests()), 1)
}

func TestAKeyThatNeedsAWorkspaceIsToldOfTheHeader(t *testing.T) {
	c := newChat(t, Anthropic, scripted.Refuse(http.StatusBadRequest, "anthropic-workspace-id is required"))
	holds(t, c.fail().Message, "with the header anthropic-workspace-id")
}
