package models

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/system/config"
)

func TestOpenAIChargesMoreForCacheWritesAndLongInput(t *testing.T) {
	spend := func(usage string) float64 {
		step := scripted.Step{Body: `{"status":"completed","output":[],"usage":` + usage + `}`}
		return *chatSetUp(t, OpenAI, func(m *config.Model) { m.Model = "gpt-5.6-sol" }, step).step().Cost
	}
	plain := spend(`{"input_tokens":100000}`)
	written := spend(`{"input_tokens":100000,"input_tokens_details":{"cache_write_tokens":100000}}`)
	equal(t, fmt.Sprintf("%.2f %.2f", written/plain, spend(`{"input_tokens":400000}`)/plain), "1.25 8.00")
}

func TestARequestOverTheMinutesAllowanceIsTooLong(t *testing.T) {
	c := newChat(t, OpenAI, scripted.Refuse(http.StatusTooManyRequests,
		"Request too large for gpt on tokens per min (TPM): Limit 60000, Requested 70000."))
	equal(t, c.fail().Kind, llm.TooLong)
	equal(t, c.Window(t.Context()), 60000)
}

func TestAPolicyFailureIsNotSentAgain(t *testing.T) {
	c := newChat(t, OpenAI, scripted.Raw(
		`data: {"type":"response.failed","response":{"error":{"code":"bio_policy","message":"Flagged."}}}`+"\n\n"))
	equal(t, c.fail().Kind, llm.Fatal)
	equal(t, len(c.server.Requests()), 1)
}

func TestEachOfOpenAIsMessagesKeepsItsPhase(t *testing.T) {
	c := newChat(t, OpenAI, scripted.Step{Body: `{"status":"completed","output":[
		{"type":"message","phase":"commentary","content":[{"text":"Looking."}]},
		{"type":"message","phase":"final_answer","content":[{"text":"Fine."}]}]}`})
	c.step()
	c.step()
	equal(t, c.last().Get(`input.#(role=="assistant")#.[phase,content]`).Raw,
		`[["commentary","Looking."],["final_answer","Fine."]]`)
}

func TestToolsAreKeptWhereTheyNeedReasoningOff(t *testing.T) {
	c := newChat(t, Custom, scripted.Refuse(http.StatusBadRequest,
		"Function tools with reasoning_effort are not supported. Use /v1/responses or set reasoning_effort to 'none'."))
	c.step()
	equal(t, c.last().Get("[reasoning_effort,tools.#]").Raw, `["none",2]`)
}

func chatEnding(finish, usage string) scripted.Step {
	return scripted.Raw(scripted.Chunk(`{"content":"Hi"}`, finish), `data: {"choices":[],"usage":`+usage+"}\n\n", scripted.Done)
}

func TestOnlyOpenRouterIsAskedToCacheClaudeAndBelievedAboutCost(t *testing.T) {
	for _, preset := range []string{openRouter, ""} {
		c := chatSetUp(t, Custom, func(m *config.Model) { m.Preset, m.Model = preset, "anthropic/claude-sonnet-5" },
			chatEnding("stop", `{"prompt_tokens":9,"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}}`))
		cost := c.step().Cost
		equal(t, cost != nil && *cost == 5.25, preset == openRouter)
		equal(t, c.Priced(), preset == openRouter)
		equal(t, c.last().Get("cache_control").Exists(), preset == openRouter)
	}
}

func TestASmallBalanceLowersTheOutputLimitWhileThatIsOfUse(t *testing.T) {
	c := newChat(t, Custom, scripted.Refuse(http.StatusPaymentRequired, "You can only afford 8000."), scripted.Say("Hi"),
		scripted.Refuse(http.StatusPaymentRequired, "You can only afford 300."))
	c.step()
	equal(t, c.last().Get("max_tokens").Int(), 6000)
	equal(t, c.fail().Kind, llm.Quota)
}

func TestGeminisThinkingFilterAndEmptyQuotaAreUnderstood(t *testing.T) {
	c := newChat(t, Custom, chatEnding("stop", `{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":5050}`),
		chatEnding("content_filter: RECITATION", "{}"),
		scripted.Refuse(http.StatusTooManyRequests, "Quota exceeded for metric: requests, limit: 0, model: x. Please retry in 0.2s."))
	equal(t, c.step().Usage.Output, 4050)
	holds(t, c.fail().Message, "content filter")
	equal(t, c.fail().Kind, llm.Quota)
}

func TestGLMStreamsItsCallsAndGoesOnWithoutImages(t *testing.T) {
	c := chatSetUp(t, Custom, func(m *config.Model) { m.Preset = glm },
		scripted.Refuse(http.StatusBadRequest, "messages.content.type is invalid, allowed values: ['text']"))
	c.request.Messages[0].Images = []llm.Image{blankPNG(t, 8, 8)}
	c.step()
	equal(t, c.last().Get("tool_stream").Bool(), true)
	lacks(t, string(c.last().Body), "image_url")
}

func TestOfDeepSeeksModelsOnlyFlashIsShownImages(t *testing.T) {
	for name, sees := range map[string]bool{"deepseek-flash": true, "deepseek-v4-pro": false} {
		c := chatSetUp(t, DeepSeek, func(m *config.Model) { m.Model = name })
		c.request.Messages[0].Images = []llm.Image{blankPNG(t, 8, 8)}
		c.step()
		equal(t, c.last().Get("messages.1.content.1.image_url").Exists(), sees)
	}
}

func TestOllamaIsAskedForHalfWhenItsLoaderRunsOutOfMemory(t *testing.T) {
	c := chatSetUp(t, Ollama, func(m *config.Model) { m.ContextWindow = 32768 },
		scripted.Refuse(http.StatusInternalServerError, "llama-server reported out-of-memory during startup"))
	c.step()
	equal(t, c.last().Get("options.num_ctx").Int(), 16384)
}

func TestACachedPriceOfZeroIsFreeAndAMissingOneIsThatOfInput(t *testing.T) {
	for want, cached := range map[float64]*float64{0: new(0.0), 2: nil} {
		c := chatSetUp(t, Custom, func(m *config.Model) { m.Price = &config.Price{Input: 2, Cached: cached} },
			chatEnding("stop", `{"prompt_tokens":1000000,"cached_tokens":1000000}`))
		equal(t, *c.step().Cost, want)
	}
}

func TestOpenAIsMessagesStreamApartAndAnEmptyOneTakesNoPhaseAway(t *testing.T) {
	var frames []string
	for i, said := range [][2]string{{"commentary", "Looking."}, {"commentary", "More."}, {"final_answer", ""}} {
		const item = `data: {"type":"response.output_item.%s","output_index":%d,"item":{"type":"message","phase":%q,"content":[%s]}}`
		frames = append(frames, fmt.Sprintf(item+"\n\n", "added", i, said[0], ""),
			fmt.Sprintf(`data: {"type":"response.output_text.delta","delta":%q}`+"\n\n", said[1]),
			fmt.Sprintf(item+"\n\n", "done", i, said[0], fmt.Sprintf(`{"text":%q}`, said[1])))
	}
	c := newChat(t, OpenAI, scripted.Raw(append(frames, `data: {"type":"response.completed","response":{}}`+"\n\n")...))
	equal(t, c.step().Message.Text, strings.TrimSpace(c.shown.Text))
	c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.User, Text: "Go on."})
	c.step()
	equal(t, c.last().Get(`input.#(role=="assistant")#.phase`).Raw, `["commentary","commentary"]`)
}
