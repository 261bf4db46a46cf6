package models

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopagent/backend/model/llm"
)

const (
	// unlabelledStreams is how many replies in a row must lack a finish reason before that counts as the server's habit.
	unlabelledStreams = 3
	minOllamaWindow   = 8192
	// minAffordable is the least output limit that is worth going on with.
	minAffordable = 4096
)

// adapt changes how the model is asked, if the refusal says how. It reports whether another attempt may do better.
func (r *route) adapt(failure *llm.Error, sent llm.Request, neverLabels bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if failure.Kind == llm.Quota {
		return r.askForLess(failure, sent)
	}
	if failure.Kind == llm.Auth || failure.Kind == llm.RateLimit || failure.Declined {
		return false
	}
	refusal := refusal{words: strings.ToLower(failure.Message), sent: sent, target: r.target, provider: r.model.Provider}
	quirks := &r.learnt.Quirks
	switch {
	case refusal.mendOutputLimit(quirks, failure):
		return true
	case failure.Kind == llm.TooLong:
		if failure.Window > 0 {
			r.learnt.Window = failure.Window
		}
		return false
	case r.model.Provider == Ollama && refusal.says("more system memory", "out of memory", "out-of-memory") &&
		r.target.Window > minOllamaWindow:
		r.learnt.Window = max(r.target.Window/2, minOllamaWindow)
		return true
	case failure.Kind == llm.Retryable && !refusal.says("support", "requires", "must "):
		// llama.cpp refuses with a 500, but an outage that happens to mention tools or images teaches nothing.
		return turnOn(&quirks.NoFinishReason, neverLabels)
	}
	return turnOn(&quirks.NoStreamedCalls, refusal.says("eager_input_streaming", "tool_stream")) ||
		r.withdrawOpaque(refusal) || r.withdrawImages(refusal, failure.BadImage) || r.withdrawTool(refusal) ||
		refusal.mendReasoning(quirks) || refusal.mendMessages(quirks) || refusal.mendParameters(quirks)
}

// askForLess lowers the output limit to what the balance covers, with some to spare for the steps that follow.
func (r *route) askForLess(failure *llm.Error, sent llm.Request) bool {
	found := regexp.MustCompile(`can only afford (\d+)`).FindStringSubmatch(failure.Message)
	if found == nil {
		return false
	}
	most, err := strconv.Atoi(found[1])
	if err != nil || most < minAffordable || sent.MaxOutput > 0 && sent.MaxOutput <= most {
		return false
	}
	r.affordable = min(most/4*3, maxDefaultOutput)
	return true
}

// withdrawOpaque stops replaying the signed data that was just refused. What the model signs from now on is still sent.
func (r *route) withdrawOpaque(refusal refusal) bool {
	signed := refusal.says("signature", "encrypted", "redacted_thinking", "reasoning_details", "extra_content",
		"'reasoning'", "rs_") ||
		refusal.says("thinking") && refusal.says("block")
	before := len(r.refused)
	for _, message := range refusal.sent.Messages {
		if signed && message.Opaque != nil && !refusal.says("missing a thought") &&
			(r.model.Provider != Custom || !refusal.says("'reasoning'")) {
			r.refused[string(message.Opaque.Data)] = true
		}
	}
	return len(r.refused) > before
}

// withdrawImages stops sending the images of a request if the fault is in one of them, and not in the model's sight.
func (r *route) withdrawImages(refusal refusal, named bool) bool {
	faulty := refusal.says("dimension", "pixels", "too large", "exceeds", "could not process", "a valid image",
		"an unsupported image", "media type")
	if !named && (!refusal.says("image") || !faulty) {
		return false
	}
	before := len(r.refused)
	for _, message := range refusal.sent.Messages {
		for _, image := range message.Images {
			r.refused[image.Data] = true
		}
	}
	return len(r.refused) > before
}

// withdrawTool stops offering an MCP tool that the server refuses even with a plain schema, so that the rest still work.
func (r *route) withdrawTool(refusal refusal) bool {
	if !r.learnt.Quirks.PlainSchemas && refusal.faultsSchema() {
		return false
	}
	for i, tool := range refusal.sent.Tools {
		name, at := strings.ToLower(tool.Name), strconv.Itoa(i)
		named := regexp.MustCompile(regexp.QuoteMeta(name) + `([^\w-]|$)`).MatchString(refusal.words)
		numbered := refusal.says("function_declarations["+at+"]") ||
			!refusal.says("function_declarations[") && refusal.says("tools["+at+"]", "tools."+at+".")
		if strings.HasPrefix(name, "mcp__") && (named || numbered) {
			r.refused[tool.Name] = true
			return true
		}
	}
	return false
}

// refusal is a server's complaint about a request.
type refusal struct {
	words    string
	sent     llm.Request
	target   llm.Target
	provider string
}

func (f refusal) says(phrases ...string) bool { return llm.ContainsAny(f.words, phrases...) }

func (f refusal) faultsSchema() bool {
	return len(f.sent.Tools) > 0 && f.says("schema", "function_declarations", ".parameters", "grammar")
}

func (f refusal) rejects() bool {
	return f.says("support", "not permitted", "not allowed", "unknown", "unrecognized", "unexpected", "extra", "invalid",
		"not enabled", "disabled", "remove")
}

// turnOn sets a quirk if the evidence is there, and reports whether that is news.
func turnOn(quirk *bool, evidence bool) bool {
	if *quirk || !evidence {
		return false
	}
	*quirk = true
	return true
}

func (f refusal) mendOutputLimit(quirks *llm.Quirks, failure *llm.Error) bool {
	limit := f.sent.MaxOutput
	if limit == 0 || !f.says("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "maxoutputtokens", "output tokens") {
		return false
	}
	if failure.Kind == llm.TooLong {
		// Compaction cannot help while the limit alone takes most of the window.
		tooMuch := failure.Window > 0 && limit > failure.Window/2
		if tooMuch {
			quirks.OutputLimit = failure.Window / 4
		}
		return tooMuch
	}
	if turnOn(&quirks.MaxCompletionTokens, f.says("max_completion_tokens") && f.says("max_tokens") &&
		f.says("support", "instead", "deprecated")) {
		return true
	}
	// The largest number below our own is the server's bound.
	quirks.OutputLimit = -1
	for _, digits := range regexp.MustCompile(`[\w.-]+(?:,\d{3})*`).FindAllString(f.words, -1) {
		if n, err := strconv.Atoi(strings.Trim(strings.ReplaceAll(digits, ",", ""), ".")); err == nil && n >= 512 && n < limit {
			quirks.OutputLimit = max(quirks.OutputLimit, n)
		}
	}
	if quirks.OutputLimit < 0 && f.provider == Anthropic {
		quirks.OutputLimit = max(limit/2, 1)
	}
	return true
}

func (f refusal) mendReasoning(quirks *llm.Quirks) bool {
	chat := f.provider == Custom || f.provider == DeepSeek
	if turnOn(&quirks.ToolsForbidEffort, chat && f.says("tools") && f.says("reasoning_effort to 'none'")) {
		return true
	}
	if chat && f.says("reasoning") && !f.says("effort") {
		demanded := f.says("missing", "required", "passed back", "must be provided", "must include", "must contain")
		if demanded && turnOn(&quirks.DemandsReasoning, true) {
			quirks.RefusesReasoning = false
			return true
		}
		return turnOn(&quirks.RefusesReasoning, !demanded)
	}
	if f.provider == Anthropic && f.target.Effort != "" && f.mendThinking(quirks) {
		return true
	}
	return turnOn(&quirks.DemandsSignature, chat && f.says("thought_signature", "thought signature")) ||
		turnOn(&quirks.NoEffort, f.target.Effort != "" && f.says("effort", "think")) ||
		turnOn(&quirks.NoSealedReasoning, f.provider == OpenAI && f.says("encrypted", "include")) ||
		turnOn(&quirks.NoReasoningSummary, f.provider == OpenAI && f.says("summar", "reasoning"))
}

// mendThinking finds the terms in which a generation of Claude takes the effort.
func (f refusal) mendThinking(quirks *llm.Quirks) bool {
	effort := f.target.Effort
	switch {
	case f.says("temperature"):
		return turnOn(&quirks.NoTemperature, f.target.Temperature != nil)
	case !quirks.AdaptiveThinking:
		return turnOn(&quirks.AdaptiveThinking, f.says("adaptive"))
	case effort == "none" && !quirks.AlwaysThinks:
		return turnOn(&quirks.ThinksBetweenTools, f.says("between_tools")) || turnOn(&quirks.AlwaysThinks, f.says("thinking"))
	case turnOn(&quirks.NoTopEffort, (effort == "xhigh" || effort == "max") && f.says("effort")):
		return true
	case f.says("adaptive", "output_config", "effort"):
		quirks.AdaptiveThinking = false
		return true
	}
	return false
}

func (f refusal) mendMessages(quirks *llm.Quirks) bool {
	images := slices.ContainsFunc(f.sent.Messages, func(m llm.Message) bool { return len(m.Images) > 0 })
	blind := f.says("image", "vision", "multimodal", "multi-modal", "must be a string", "mmproj", "content.type")
	return turnOn(&quirks.NoImages, images && blind) ||
		turnOn(&quirks.ShortIDs, f.says("length of 9", "length 9", "9 characters")) ||
		turnOn(&quirks.NoSystemRole, f.says("system role", "system message", "system prompt", "developer instruction", "'system'") && f.rejects()) ||
		turnOn(&quirks.Alternate, f.says("alternate", "successive", "consecutive", "after role"))
}

func (f refusal) mendParameters(quirks *llm.Quirks) bool {
	tools := len(f.sent.Tools) > 0
	noTools := f.says("--jinja", "enable-auto-tool-choice") ||
		f.says("tools", "tool use", "tool call", "tool_choice", "tool choice", "function call", "functions") &&
			f.rejects() && !f.says("tools[", "tools.0", "parsing", "failed to")
	return turnOn(&quirks.NoStreamOptions, f.says("stream_options", "include_usage")) ||
		turnOn(&quirks.NoTemperature, f.target.Temperature != nil && f.says("temperature")) ||
		turnOn(&quirks.NoCacheHints, f.says("cache_control", "prompt_cache_key")) ||
		turnOn(&quirks.PlainSchemas, f.faultsSchema()) ||
		turnOn(&quirks.NoTools, tools && noTools && !f.says("schema", "arguments", "tool call id", "tool_call_id"))
}
