package models

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
)

func calling(finish string, deltas ...string) scripted.Step {
	var frames []string
	for _, delta := range deltas {
		frames = append(frames, scripted.Chunk(`{"tool_calls":[`+delta+`]}`, ""))
	}
	return scripted.Raw(append(frames, scripted.Chunk("{}", finish), scripted.Done)...)
}

// piece is a tool-call delta. Head holds its index and id, if it has them.
func piece(head, name, arguments string) string {
	return fmt.Sprintf(`{%s"function":{"name":%q,"arguments":%q}}`, head, name, arguments)
}

func TestEveryWireStreamsReasoningTextAndCallsAndTakesThemBack(t *testing.T) {
	for _, provider := range everyWire() {
		t.Run(provider, func(t *testing.T) {
			c := newChat(t, provider, scripted.Step{Reasoning: "Hm, 好.", Text: "On it."}.And("write", map[string]any{"path": "a"}).And("list", nil))
			answer := c.step()
			equal(t, c.shown, llm.Delta{Text: "On it.", Reasoning: "Hm, 好."})
			equal(t, spell(answer.Message.Calls), `write{"path":"a"} list{}`)
			equal(t, answer.Usage.Output, 20)
			equal(t, c.step().Message.Text, "Done.")
			holds(t, c.last().Text(), "Be brief.", "Hm, 好.", "On it.")
			holds(t, c.last().News(), "result of write", "result of list")
			equal(t, c.last().Key(), testKey)
		})
	}
}

func TestCallDeltasAreJoinedHoweverTheyAreLabelled(t *testing.T) {
	const a, b, both = `{"path":"a"}`, `{"path":"b"}`, `write{"path":"a"} write{"path":"b"}`
	for name, test := range map[string]struct {
		want   string
		deltas []string
	}{
		"no index":            {both, []string{piece(`"id":"1",`, "write", a), piece(`"id":"2",`, "write", b)}},
		"no id":               {both, []string{piece(`"index":0,`, "write", a), piece(`"index":1,`, "write", b)}},
		"neither":             {both, []string{piece("", "write", a[:4]), piece("", "", a[4:]), piece("", "write", b)}},
		"all at index 0":      {both, []string{piece(`"index":0,"id":"1",`, "write", a), piece(`"index":0,"id":"2",`, "write", ""), piece(`"index":0,`, "", b)}},
		"one id for all":      {both, []string{piece(`"index":0,"id":"1",`, "write", a), piece(`"index":1,"id":"1",`, "write", b)}},
		"interleaved":         {both, []string{piece(`"index":1,`, "write", a[:4]), piece(`"index":2,`, "write", b[:4]), piece(`"index":1,`, "", a[4:]), piece(`"index":2,`, "", b[4:])}},
		"name repeated":       {"write" + a, []string{piece(`"id":"1",`, "write", a[:4]), piece(`"id":"1",`, "write", a[4:]), piece(`"id":"1",`, "write", "")}},
		"id changes":          {"write" + a, []string{piece(`"index":0,"id":"1",`, "write", ""), piece(`"index":0,"id":"2",`, "", a[:4]), piece(`"index":0,"id":"3",`, "write", a[4:])}},
		"index runs on":       {"write" + a, []string{piece(`"index":0,"id":"1",`, "write", ""), piece(`"index":1,`, "", a[:4]), piece(`"index":2,`, "", a[4:])}},
		"name in parts":       {"write" + a, []string{piece(`"index":0,`, "wr", ""), piece(`"index":0,`, "ite", a)}},
		"name comes late":     {"write" + a, []string{`{"index":0,"id":"1"}`, piece(`"index":0,`, "write", a)}},
		"braces come first":   {"write" + a, []string{piece(`"index":0,`, "write", "{}"), piece(`"index":0,`, "", a)}},
		"cumulative":          {"write" + a, []string{piece(`"index":0,`, "write", a[:5]), piece(`"index":0,`, "", a)}},
		"object":              {"write" + a, []string{`{"function":{"name":"write","arguments":` + a + `}}`}},
		"encoded twice":       {"write" + a, []string{piece("", "write", fmt.Sprintf("%q", a))}},
		"empty and null":      {"list{} write{}", []string{piece("", "list", ""), `{"function":{"name":"write","arguments":null}}`}},
		"cut, labelled stop":  {"write" + a + " !write", []string{piece(`"id":"1",`, "write", a), piece(`"id":"2",`, "write", b[:9])}},
		"malformed, not cut":  {"write{path:a}", []string{piece("", "write", "{path:a}")}},
		"nested same opening": {`write{"a":{"a":1}}`, []string{piece("", "write", `{"a":`), piece("", "", `{"a":1}}`)}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, Custom, calling("stop", test.deltas...))
			equal(t, spell(c.step().Message.Calls), test.want)
			c.step() // the server fails the test if the calls come back malformed
		})
	}
}

func TestNoiseAndOddFramingAreRead(t *testing.T) {
	said := scripted.Chunk(`{"content":"Hi"}`, "tool_calls")
	for name, step := range map[string]scripted.Step{
		"keep-alives": scripted.Raw(": wait\n\n", "retry: 5\n\n", "event: ping\ndata: alive\n\n", "data:\n\n", "data: null\n\n", `data: {"choices":[],"error":null}`+"\n\n", said),
		"CRLF":        scripted.Raw("\ufeff"+strings.ReplaceAll(said, "\n", "\r\n"), "data:[DONE]"),
		"CR":          scripted.Raw(strings.ReplaceAll(said+scripted.Done, "\n", "\r")),
		"split data":  scripted.Raw("data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}]}\n\n"),
		"plain body":  {Body: "{\n \"choices\": [\n{\"message\": {\"content\": [{\"type\":\"text\",\"text\":\"Hi\"}]}}\n]\n}"},
		"cut at last": {Frames: []string{said, scripted.Done}, DropAfter: 1},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, Custom, step)
			equal(t, c.step().Message.Text, "Hi")
			equal(t, len(c.server.Requests()), 1)
		})
	}
}

func TestAPlainBodyIsReadOnTheOtherWires(t *testing.T) {
	for provider, body := range map[string]string{
		OpenAI:    `{"status":"completed","error":null,"output":[{"type":"function_call","call_id":"c","name":"list","arguments":"{}"}]}`,
		Anthropic: `{"type":"message","stop_reason":"tool_use","content":[{"type":"tool_use","id":"c","name":"list","input":{}}]}`,
	} {
		equal(t, spell(newChat(t, provider, scripted.Step{Body: body}).step().Message.Calls), "list{}")
	}
}

func TestABrokenReplyIsDiscardedAndAskedForAgain(t *testing.T) {
	for _, provider := range everyWire() {
		dropped := scripted.Step{Text: "Half", DropAfter: 2}.And("write", nil)
		c := newChat(t, provider, dropped, scripted.Raw("\n"), scripted.Raw(`data: {"error":{"type":"overloaded_error","message":"Overloaded"}}`+"\n\n"),
			scripted.Step{Body: "<html><title>Log in</title></html>"}, scripted.Say("Whole"))
		equal(t, spell(c.step().Message.Calls), "")
		equal(t, c.shown.Text, "Whole")
		equal(t, len(c.retries), 4)
		holds(t, c.retries[2].Reason.Text+c.retries[3].Reason.Text, "Overloaded", "Log in")
	}
}

func TestADamagedFrameIsNotSkipped(t *testing.T) {
	c := newChat(t, Custom, scripted.Raw(scripted.Chunk(`{"content":"a"}`, ""), "data: {\"choi\n\n", scripted.Chunk(`{"content":"c"}`, "stop")))
	equal(t, c.step().Message.Text, "Done.")
}

func TestAMissingFinishReasonIsAnInterruptionUntilItProvesAHabit(t *testing.T) {
	c := newChat(t, Custom)
	c.server.Then(calling("", piece("", "list", "{}")))
	equal(t, spell(c.step().Message.Calls), "list{}")
	equal(t, len(c.server.Requests()), unlabelledStreams+1)
}

func TestTheCallThatMetTheOutputLimitIsMarked(t *testing.T) {
	for _, provider := range everyWire() {
		answer := newChat(t, provider, scripted.Step{Cut: true}.And("list", nil).And("write", nil)).step()
		equal(t, spell(answer.Message.Calls), "list{} !write")
		equal(t, answer.Truncated, true)
	}
}

func TestLocalModelsMayWriteReasoningAndCallsAsText(t *testing.T) {
	text := "<think>Plan.</think>\nNow.\n<tool_call>\n<function=write>\n<parameter=count>\n3\n</parameter>\n</function>\n</tool_call>"
	var frames []string
	for _, r := range text {
		frames = append(frames, scripted.Chunk(string(llm.JSON(llm.Object{"content": string(r)})), ""))
	}
	for provider, step := range map[string]scripted.Step{Custom: scripted.Raw(append(frames, scripted.Chunk("{}", "stop"))...), Ollama: scripted.Say(text), DeepSeek: scripted.Say(text)} {
		c := newChat(t, provider, step)
		message := c.step().Message
		equal(t, message.Reasoning+"|"+message.Text+"|"+spell(message.Calls), `Plan.|Now.|write{"count":3}`)
		equal(t, c.shown, llm.Delta{Text: "Now.\n", Reasoning: "Plan."})
	}
	equal(t, spell(newChat(t, Anthropic, scripted.Say(text)).step().Message.Calls), "")
}

func TestAnAwkwardHistoryIsAcceptedOnEveryWire(t *testing.T) {
	picture := []llm.Image{{MediaType: "image/png", Data: "cGljdHVyZQ=="}}
	history := []llm.Message{
		{Role: llm.User, Text: "One."}, {Role: llm.User, Images: picture}, {Role: llm.Assistant, Text: " \n"}, {Role: llm.User},
		{Role: llm.Assistant, Reasoning: "foreign-thought", Opaque: &llm.Opaque{Model: "other", Data: json.RawMessage(`["foreign-seal"]`)},
			Calls: []llm.Call{{ID: "functions.read:0", Name: "读.x", Arguments: `{"cut`}, {ID: "same", Name: "list", Arguments: "[]"}}},
		{Role: llm.User, Text: "Steered."}, {Role: llm.Tool, CallID: "same", Images: picture},
		{Role: llm.Assistant, Calls: []llm.Call{{ID: "same", Name: "list"}}}, {Role: llm.Tool, CallID: "same"}, {Role: llm.Tool, CallID: "stray", Text: "Orphan."},
		{Role: llm.Assistant, Text: "First."}, {Role: llm.Assistant, Text: "Second."},
	}
	for _, provider := range everyWire() {
		c := newChat(t, provider)
		c.request.Messages = history
		c.step()
		sent := string(c.last().Body)
		holds(t, sent, "One.", "Steered.", "Orphan.", "Second.", "interrupted")
		lacks(t, sent, "foreign-")
		equal(t, strings.Count(sent, picture[0].Data), map[bool]int{true: 0, false: 2}[provider == DeepSeek])
	}
}

func TestEachChatRequestExtendsTheOneBeforeByteForByte(t *testing.T) {
	c := newChat(t, Custom)
	c.server.Then(calling("tool_calls", piece(`"id":"call_0",`, "list", "{}")))
	before := "[]"
	for range 4 {
		c.step()
		c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.User, Text: "A <note>."})
		now := c.last().Get("messages").Raw
		equal(t, strings.HasPrefix(now, strings.TrimSuffix(before, "]")), true)
		before = now
	}
}

func TestOpaqueDataGoesBackToItsMaker(t *testing.T) {
	thinking := scripted.Step{Reasoning: "Look."}.And("list", nil)
	for _, test := range []struct {
		provider   string
		step       scripted.Step
		path, want string
	}{
		{DeepSeek, thinking, "messages.2.reasoning_content", "Look."},
		{Custom, calling("stop", piece(`"extra_content":{"google":{"thought_signature":"c2ln"}},`, "list", "")), "messages.2.tool_calls.0.extra_content.google.thought_signature", "c2ln"},
		{Custom, scripted.Raw(scripted.Chunk(`{"reasoning_details":[{"type":"t","text":"a"}]}`, ""), scripted.Chunk(`{"content":"x","reasoning_details":[{"type":"t","text":"b"}]}`, "stop")), "messages.2.reasoning_details.0.text", "ab"},
		{OpenAI, thinking, "[store,input.1.encrypted_content]", `[false,"` + scripted.Signature + `"]`},
		{Anthropic, thinking, "messages.1.content.0.signature", scripted.Signature},
		{Anthropic, thinking, "[system.0,messages.0.content.0,messages.2.content.0].#.cache_control.type", `["ephemeral","ephemeral","ephemeral"]`},
	} {
		c := newChat(t, test.provider, test.step)
		c.step()
		c.step()
		equal(t, c.last().Get(test.path).String(), test.want)
	}
}

func TestCachedTokensAreCountedInsideTheInputAndPriced(t *testing.T) {
	server := scripted.Start(t, scripted.Step{Body: `{"type":"message","content":[{"type":"text","text":"Hi"}],
		"usage":{"input_tokens":1000000,"cache_read_input_tokens":2000000,"cache_creation_input_tokens":1000000,"output_tokens":1000000}}`})
	model := at(server, Anthropic)
	model.Model = "claude-sonnet-4-5"
	answer := chatWith(t, newService(t), server, model).step()
	equal(t, answer.Usage, llm.Usage{Input: 4e6, Cached: 2e6, CacheWritten: 1e6, Output: 1e6})
	equal(t, fmt.Sprintf("%.2f", *answer.Cost), "22.35")
	equal(t, newChat(t, Custom).step().Cost, nil)
}

func TestTheSDKsSendNothingFromTheEnvironment(t *testing.T) {
	for _, provider := range []string{Custom, Ollama, Anthropic} {
		s, server := newService(t), scripted.Start(t)
		t.Setenv(KeyVariable, "")
		t.Setenv("ANTHROPIC_API_KEY", "anthropic-own-key")
		for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN", "OPENROUTER_API_KEY"} {
			t.Setenv(name, "not-for-you")
		}
		c := chatWith(t, s, server, at(server, provider))
		c.step()
		lacks(t, fmt.Sprint(c.last().Header), "not-for-you")
		equal(t, c.last().Key() == "anthropic-own-key", provider == Anthropic)
	}
}

func TestARedirectToAnotherServerIsNotFollowed(t *testing.T) {
	elsewhere := scripted.Start(t)
	for _, provider := range everyWire() {
		c := newChat(t, provider, scripted.Step{Status: http.StatusTemporaryRedirect, Headers: map[string]string{"Location": elsewhere.URL + "/v1/messages"}})
		holds(t, c.fail().Message, "redirects to")
	}
	equal(t, len(elsewhere.Requests()), 0)
}

func BenchmarkAStepAt200Messages(b *testing.B) {
	c := newChat(b, Custom)
	c.server.Route("/v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		_ = r.Write(io.Discard)
		_, _ = w.Write([]byte(scripted.Chunk(`{"content":"Hi"}`, "stop") + scripted.Done))
	})
	for i := range 100 {
		id := fmt.Sprint("call_", i)
		c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: id, Name: "list", Arguments: `{"path":"a"}`}}},
			llm.Message{Role: llm.Tool, CallID: id, Text: strings.Repeat("a line of a file\n", 200)})
	}
	for b.Loop() {
		_, err := c.try()
		must(b, err)
	}
}
