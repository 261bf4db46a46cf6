package models

import (
	"fmt"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
)

func TestWhatARefusalTaughtIsListedAndCanBeCleared(t *testing.T) {
	c := newChat(t, Custom, scripted.Refuse(400, "Unknown field stream_options for "+testKey), scripted.Say("A"), scripted.Say("B"))
	c.step()
	all, err := c.service.Learnt()
	must(t, err)
	holds(t, fmt.Sprint(all), Custom, "Token counts are not asked for", "Unknown field stream_options")
	lacks(t, fmt.Sprint(all), testKey)
	equal(t, len(all[0].Changes), 1)

	holds(t, fmt.Sprint(c.service.Forget("nobody")), `"nobody"`)
	must(t, c.service.Forget(Custom))
	all, err = c.service.Learnt()
	must(t, err)
	equal(t, len(all), 0)
	selection, err := c.service.Select(Choice{Name: Custom})
	must(t, err)
	equal(t, selection.route().learnt.Quirks.NoStreamOptions, false)
	must(t, c.service.Forget(""))
}

func TestADamagedImageIsLeftOutAndTheModelIsNotTakenForBlind(t *testing.T) {
	failed := `data: {"type":"response.failed","response":{"error":{"code":"invalid_image","message":"Invalid image."}}}`
	for _, refusal := range []scripted.Step{
		scripted.Raw(failed + "\n\n"),
		scripted.Refuse(400, "The image data you provided does not represent a valid image."),
		scripted.Refuse(400, "You uploaded an unsupported image."),
	} {
		c := newChat(t, OpenAI, refusal, scripted.Say("Fine."))
		c.request.Messages[0].Images = []llm.Image{{MediaType: "image/png", Data: "AAAA"}}
		c.step()
		holds(t, c.last().Text(), "An image was left out")
		equal(t, c.route().learnt.Quirks.NoImages, false)
	}
}

func TestOnlyLlamaServerIsAskedHowMuchItHasRead(t *testing.T) {
	progress := `data: {"choices":[{"delta":{"content":null}}],"prompt_progress":{"total":900,"cache":100,"processed":300}}`
	c := newChat(t, Custom, scripted.Say("Plain."), scripted.Raw(progress+"\n\n", scripted.Chunk(`{"content":"Hi."}`, "stop")))
	var heard string
	observer := Observer{Asking: func(read, total int) { heard += fmt.Sprintf("%d/%d ", read, total) }}
	for _, llama := range []bool{false, true} {
		c.SureWindow(t.Context())
		c.route().server.tellsProgress = llama
		_, err := c.Complete(t.Context(), c.request, observer)
		must(t, err)
		equal(t, c.last().Get("return_progress").Bool(), llama)
	}
	equal(t, heard, "0/0 0/0 200/800 ")
}

func TestTheOfferedContextFitsTheMachine(t *testing.T) {
	for gigabytes, want := range map[int64]string{
		4: "qwen3:4b-instruct 8192 4.2", 8: "qwen3:4b-instruct 16384 5.4", 16: "qwen3:4b-instruct 32768 7.8",
		24: "qwen3:4b-instruct 65536 12.7", 32: "qwen3-coder:30b 32768 22.7", 64: "qwen3-coder:30b 65536 25.9",
	} {
		offer, tag, _ := fit(gigabytes << 30)
		equal(t, fmt.Sprintf("%s %d %.1f", tag, offer.Window, float64(offer.Memory)/1e9), want)
	}
}
