package models

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/system/config"
)

// refusing refuses every request that holds part.
func refusing(part string, status int, message string) scripted.Step {
	return scripted.Func(func(r scripted.Request) scripted.Step {
		if strings.Contains(string(r.Body), part) {
			return scripted.Refuse(status, message)
		}
		return scripted.Step{Reasoning: "Look."}.And("list", nil)
	})
}

func TestARefusalThatNamesItsCauseIsAdaptedToOnceAndRemembered(t *testing.T) {
	for _, test := range []struct{ provider, refused, message, instead string }{
		{Custom, `"max_tokens"`, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", `"max_completion_tokens":9000`},
		{Custom, `"max_tokens":9000`, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", `"max_tokens":8192`},
		{Custom, `"max_tokens":9000`, "'max_tokens' is too large: 9000. This model's maximum context length is 8192 tokens", `"max_tokens":2048`},
		{Anthropic, `"max_tokens":9000`, "max_tokens: 9000 > 4096, which is the maximum allowed number of output tokens for claude-3", `"max_tokens":4096`},
		{Custom, "reasoning_content", "'messages.2' : property 'reasoning_content' is unsupported", ""},
		{Custom, "stream_options", "Extra inputs are not permitted: stream_options", ""},
		{Custom, "temperature", "Unsupported value: 'temperature' does not support 0.5 with this model", ""},
		{Custom, "reasoning_effort", "Unrecognized request argument supplied: reasoning_effort", ""},
		{Custom, "image_url", "image input is not supported - hint: provide the mmproj", "cannot see it"},
		{Custom, `"system"`, "System role not supported", `Be brief.\n\nDo it.`},
		{Custom, `"call_`, "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.", ""},
		{Custom, `"content":"Then this."`, "Conversation roles must alternate user/assistant/user", `\n\nThen this.`},
		{Custom, "additionalProperties", `Unknown name "additionalProperties" at 'tools[0].function_declarations[0].parameters'`, `"tools"`},
		{Custom, `"tools"`, "tools param requires --jinja flag", "```tool_call"},
		{Ollama, `"tools"`, "registry.ollama.ai/library/gemma does not support tools", "Result of list"},
		{Ollama, `"think":`, `"gemma" does not support thinking`, ""},
		{OpenAI, `"summary":"auto"`, "Your organization must be verified to generate reasoning summaries.", `"effort":"low"`},
		{Anthropic, "adaptive", "adaptive thinking is not supported on this model", "budget_tokens"},
		{Anthropic, "cache_control", "cache_control: Extra inputs are not permitted", ""},
	} {
		t.Run(test.message, func(t *testing.T) {
			server := scripted.Start(t).Then(refusing(test.refused, http.StatusBadRequest, test.message))
			model := at(server, test.provider)
			model.MaxOutput, model.Temperature, model.Effort = 9000, new(0.5), "low"
			c := chatWith(t, newService(t), server, model)
			c.request.Messages[0].Images = []llm.Image{{MediaType: "image/png", Data: "AA=="}}
			c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.User, Text: "Then this."})
			c.request.Tools[0].Schema = json.RawMessage(`{"type":"object","properties":{},"additionalProperties":false}`)
			c.step()
			c.step()
			var err error
			c.Selection, err = c.service.Select(Choice{})
			must(t, err)
			c.step()
			equal(t, len(server.Requests()), 4)
			holds(t, string(c.last().Body), test.instead)
		})
	}
}

func TestWhatAServerDemandsBackIsSuppliedEvenForAnotherModelsCalls(t *testing.T) {
	for path, message := range map[string]string{
		"messages.2.reasoning_content":          "Missing `reasoning_content` field in the assistant message at message index 2.",
		"messages.2.tool_calls.0.extra_content": "Function call is missing a thought_signature in functionCall parts.",
	} {
		c := newChat(t, Custom, scripted.Call("list", nil), scripted.Refuse(http.StatusBadRequest, message))
		c.step()
		c.step()
		equal(t, c.last().Get(path).Exists(), true)
	}
}

func TestRefusedSignedReasoningIsWithdrawn(t *testing.T) {
	for provider, message := range map[string]string{
		Anthropic: "messages.1.content.0: Invalid `signature` in `thinking` block",
		OpenAI:    "The encrypted content could not be verified.",
	} {
		c := newChat(t, provider)
		c.server.Then(refusing(scripted.Signature, http.StatusBadRequest, message))
		c.step()
		c.step()
		holds(t, c.last().News(), "result of list")
	}
}

func TestAGuessThatDidNotHelpIsForgotten(t *testing.T) {
	refusal := scripted.Refuse(http.StatusBadRequest, "tools are not supported on Tuesdays")
	c := newChat(t, Custom, refusal, refusal)
	equal(t, c.fail().Kind, llm.Fatal)
	c.step()
	equal(t, len(c.last().Tools()), 2)
}

func TestAnOutageThatMentionsToolsTeachesNothing(t *testing.T) {
	c := newChat(t, Custom, scripted.Refuse(http.StatusBadGateway, "Unknown error in a function call"))
	c.step()
	equal(t, len(c.last().Tools()), 2)
}

func TestOnlyTheMCPToolThatAServerRefusesIsDropped(t *testing.T) {
	for _, message := range []string{"Invalid schema for function 'mcp__a__bad_one'", "tools.3.custom.input_schema: JSON schema is invalid"} {
		c := newChat(t, Custom)
		c.server.Then(refusing("bad_one", http.StatusBadRequest, message))
		c.request.Tools = append(c.request.Tools, llm.ToolSpec{Name: "mcp__a__bad"}, llm.ToolSpec{Name: "mcp__a__bad_one"})
		c.step()
		equal(t, strings.Join(c.last().Tools(), " "), "write list mcp__a__bad")
	}
}

func TestAPromptThatOllamaCutIsAnOverflow(t *testing.T) {
	c := newChat(t, Ollama, scripted.Raw(`{"done":true,"message":{"content":"Hi"},"prompt_eval_count":8192}`))
	c.server.Serve("/api/show", `{"model_info":{"llama.context_length":8192}}`)
	equal(t, c.fail().Kind, llm.TooLong)
}

func TestTheTextProtocolCarriesCallsBothWays(t *testing.T) {
	server := scripted.Start(t, scripted.Say("```tool_call\n{\"name\":\"write\",\"arguments\":{\"path\":\"```\"}}\n```"))
	model := at(server, Custom)
	model.TextTools = true
	c := chatWith(t, newService(t), server, model)
	equal(t, spell(c.step().Message.Calls), "write{\"path\":\"```\"}")
	c.step()
	equal(t, c.last().Get("[tools,messages.#.role]").Raw, `[["system","user","assistant","user","assistant","user"]]`)
	holds(t, c.last().News(), "result of write")
}

func TestOverflowComesBackAtOnceAndLowersTheWindow(t *testing.T) {
	c := newChat(t, Custom, scripted.Refuse(http.StatusBadRequest, "This model's maximum context length is 8192 tokens."))
	equal(t, c.Window(t.Context()), DefaultWindow)
	equal(t, c.fail().Kind, llm.TooLong)
	equal(t, len(c.server.Requests()), 1)
	equal(t, c.Window(t.Context()), 8192)
}

func TestTheWindowComesFromTheServer(t *testing.T) {
	for want, routes := range map[int]map[string]string{
		32768: {"/v1/models": `{"data":[{"id":"other","max_model_len":1},{"id":"scripted","max_model_len":32768}]}`},
		4096:  {"/v1/models": `{"data":[{"id":"x.gguf","owned_by":"llamacpp","meta":{"n_ctx_train":99999}}]}`, "/props": `{"default_generation_settings":{"n_ctx":4096}}`},
		8192:  {"/v1/models": `{"data":[{"id":"scripted","owned_by":"organization_owner"}]}`, "/api/v0/models": `{"data":[{"id":"scripted","loaded_context_length":8192}]}`},
	} {
		c := newChat(t, Custom)
		for path, body := range routes {
			c.server.Serve(path, body)
		}
		c.Window(t.Context())
		<-c.route().asked
		equal(t, c.Window(t.Context()), want)
	}
}

func TestATemplateThatWouldDropTheToolsOrTheCallsGetsThemAsText(t *testing.T) {
	for _, can := range []string{`{"supports_tools":false}`, `{"supports_tools":true,"supports_tool_calls":false}`} {
		c := newChat(t, Custom)
		c.server.Serve("/v1/models", `{"data":[{"id":"x.gguf","owned_by":"llamacpp"}]}`).Serve("/props", `{"chat_template_caps":`+can+`}`)
		c.Window(t.Context())
		<-c.route().asked
		_, request := c.route().prepare(llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Go."}}, Tools: []llm.ToolSpec{{Name: "file_read"}}})
		equal(t, len(request.Tools), 0)
		equal(t, strings.Contains(request.System, "file_read"), true)
	}
}

func TestALocalModelThatWritesCallAfterCallIsCutShortAndAPricedOneIsNot(t *testing.T) {
	call := "```tool_call\n{\"name\": \"list\", \"arguments\": {\"count\": %d}}\n```\n"
	var text strings.Builder
	for i := range 9 {
		fmt.Fprintf(&text, call, i)
	}
	for want, price := range map[int]*config.Price{4: nil, 9: {Input: 1, Output: 1}} {
		server := scripted.Start(t, scripted.Step{Text: text.String()})
		model := at(server, Custom)
		model.TextTools, model.Price = true, price
		reply := chatWith(t, newService(t), server, model).step().Message
		equal(t, len(reply.Calls), want)
		equal(t, strings.Contains(reply.Text, "Only the first 4"), price == nil)
	}
}

func TestALocalServerThatWasStillLoadingIsAskedAgain(t *testing.T) {
	c := newChat(t, Custom, scripted.Refuse(503, "Loading model"))
	c.server.Route("/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		if len(c.server.Requests()) == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte(`{"data":[{"id":"scripted","max_model_len":4096}]}`))
	})
	c.step()
	equal(t, c.Window(t.Context()), 4096)
}

func TestOllamaIsToldTheContextSizeAndAskedForLessIfMemoryIsShort(t *testing.T) {
	c := newChat(t, Ollama, scripted.Step{Status: 500, Body: `{"error":"model requires more system memory (20 GiB) than is available"}`})
	c.server.Serve("/api/show", `{"model_info":{"qwen3.context_length":40960}}`)
	c.step()
	equal(t, c.server.Requests()[0].Get("[options.num_ctx,truncate]").Raw, "[40960,false]")
	equal(t, c.last().Get("options.num_ctx").Int(), 20480)
	equal(t, c.Window(t.Context()), 20480)
}

func TestABadKeyFailsAtOnceAndIsNotRepeated(t *testing.T) {
	for _, provider := range everyWire() {
		c := newChat(t, provider, scripted.Refuse(http.StatusUnauthorized, "Incorrect token: "+testKey))
		failure := c.fail()
		equal(t, failure.Kind, llm.Auth)
		holds(t, failure.Message, "API key")
		lacks(t, failure.Message, testKey)
		equal(t, len(c.server.Requests()), 1)
	}
}

func TestAWaitIsAnnouncedAndCanBeCancelled(t *testing.T) {
	limited := scripted.Refuse(http.StatusTooManyRequests, "Slow down")
	limited.Headers = map[string]string{"Retry-After": "120"}
	c := newChat(t, Custom, limited)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := c.Complete(ctx, c.request, Observer{Retry: func(retry Retry) {
		equal(t, retry.Wait, 2*time.Minute)
		cancel()
	}})
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestAStreamThatStallsIsAskedForAgain(t *testing.T) {
	server := scripted.Start(t, scripted.Step{Text: "Stalls here", Hold: "for ever", HoldAfter: 1})
	model := at(server, Custom)
	model.SilenceSeconds = 1
	c := chatWith(t, newService(t), server, model)
	equal(t, c.step().Message.Text, "Done.")
	holds(t, c.retries[0].Reason.Text, "sent nothing")
}

func addFallback(t *testing.T, s *Service, name, provider string, priority *int, steps ...scripted.Step) *scripted.Server {
	t.Helper()
	server := scripted.Start(t, steps...)
	model := at(server, provider)
	model.Name, model.Priority = name, priority
	must(t, s.Save(Draft{Model: model, Key: new("key-of-" + name)}))
	return server
}

func TestFailoverGoesByPriorityAcrossWiresAndSticks(t *testing.T) {
	longWait := scripted.Refuse(http.StatusTooManyRequests, "Slow down")
	longWait.Headers = map[string]string{"Retry-After": "60"}
	for _, outage := range []scripted.Step{scripted.Refuse(503, "Down"), scripted.Refuse(402, "No credit"), longWait} {
		c := newChat(t, Custom, scripted.Step{Reasoning: "Private."}.And("list", nil))
		c.server.Then(outage)
		unranked := addFallback(t, c.service, "unranked", Custom, nil)
		last := addFallback(t, c.service, "last", Anthropic, new(5))
		addFallback(t, c.service, "broken", OpenAI, new(0), scripted.Refuse(401, "Bad key"))
		c.step()
		equal(t, c.step().Model, "last")
		c.step()
		equal(t, strings.Join(c.switches, " "), "custom>broken broken>last")
		equal(t, len(unranked.Requests()), 0)
		equal(t, last.Requests()[1].Key(), "key-of-last")
		holds(t, last.Requests()[0].Text(), "result of list")
		lacks(t, last.Requests()[0].Text(), "Private.")
	}
}

func TestAFallbackIsNotSentTheFirstModelsKey(t *testing.T) {
	c := newChat(t, Custom, scripted.Refuse(402, "No credit"))
	local := scripted.Start(t)
	must(t, c.service.Save(Draft{Model: config.Model{Name: "local", Provider: Ollama, BaseURL: local.URL, Model: "m", Priority: new(1)}}))
	c.step()
	equal(t, local.Requests()[0].Key(), "")
}

func TestWhenNoModelAnswersEachIsNamedAndEveryAttemptCounted(t *testing.T) {
	c := newChat(t, Custom, scripted.Say("Hi"))
	c.server.Then(scripted.Refuse(500, "First is down"))
	addFallback(t, c.service, "spare", Custom, new(1)).Then(scripted.Refuse(500, "Second is down"))
	c.step()
	holds(t, c.fail().Message, "custom: First is down", "spare: Second is down")

	byModel, err := c.service.UsageByModel(time.Time{})
	must(t, err)
	equal(t, [3]int{byModel[1].Calls, byModel[1].Errors, byModel[1].OutputTokens}, [3]int{1 + attemptsBeforeFailover, attemptsBeforeFailover, 20})
	equal(t, byModel[1].Cost, nil)
	days, err := c.service.UsageByDay(3)
	must(t, err)
	equal(t, [2]int{days[0].Calls, days[1].Calls + days[2].Calls}, [2]int{0, 1 + attemptsBeforeFailover + attemptsAlone})
}

func TestUsageIsStoredWithoutBeingAskedForAndAtTheEnd(t *testing.T) {
	server, s := scripted.Start(t, scripted.Say("One."), scripted.Say("Two.")), newService(t)
	c := chatWith(t, s, server, at(server, Custom))
	stored := func() (calls int) {
		must(t, s.db.Raw("SELECT count(*) FROM model_calls").Scan(&calls).Error)
		return calls
	}
	c.step()
	for stored() == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	c.step()
	s.Close()
	equal(t, stored(), 2)
}
