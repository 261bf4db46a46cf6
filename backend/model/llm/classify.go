package llm

import (
	"cmp"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
)

const (
	maxErrorText = 1000
	// minAllowance is the smallest allowance of tokens a minute that is worth compacting a conversation for.
	minAllowance = 16000
)

// Classify turns a server's refusal into an Error. For an error inside a stream, status is 200 and header is nil.
func Classify(status int, header http.Header, body []byte) *Error {
	message, codes, inner := readError(body)
	if status < 300 && inner >= 400 && inner < 600 {
		status = inner
	}
	err := &Error{Message: cmp.Or(Clip(message, maxErrorText), codes, http.StatusText(status))}
	if err.Message == "" {
		err = NewError(Retryable, phrase.New("llm.noReason", "the server gave no reason"))
	}
	err.Status = status
	err.RetryAfter = retryAfter(header, string(body))
	err.Kind = kindOf(status, strings.ToLower(message+" "+codes), err.RetryAfter > 0)
	if err.Kind == RateLimit && strings.Contains(message, "Request too large") && namedWindow(message) >= minAllowance {
		err.Kind = TooLong // no wait makes it fit
	}
	if strings.Contains(codes, "_policy") && status < 500 && err.Kind == Retryable {
		err.Kind, err.Declined = Fatal, !strings.Contains(codes, "image")
	}
	// OpenAI names these by code, also inside a stream, where no status says that another attempt is in vain.
	err.BadImage = ContainsAny(codes, "invalid_image", "invalid_base64_image", "image_too_", "image_parse", "image_file",
		"image_media_type", "image_content_policy")
	if (err.BadImage || strings.Contains(codes, "data_residency")) && status < 500 && err.Kind == Retryable {
		err.Kind = Fatal
	}
	if err.Kind == TooLong {
		err.Window = namedWindow(string(body))
	}
	return err
}

// InStream returns the error that a frame of a 200 stream holds, or nil.
func InStream(frame gjson.Result) *Error {
	if frame.IsArray() {
		frame = frame.Get("0")
	}
	failure := frame.Get("error")
	if failure.Str != "" || len(failure.Map()) > 0 || frame.Get("type").Str == "error" || frame.Get("object").Str == "error" {
		return Classify(http.StatusOK, nil, []byte(frame.Raw))
	}
	return nil
}

// Interrupted is the error of a stream that ended before the model did.
func Interrupted() *Error {
	return NewError(Retryable, phrase.New("llm.interrupted", "the reply broke off before it was complete"))
}

// Filtered is the error of a reply that the provider would not let through.
func Filtered() *Error {
	return NewError(Fatal, phrase.New("llm.filtered", "the provider's content filter stopped the reply"))
}

func kindOf(status int, words string, toldToWait bool) ErrorKind {
	has := func(phrases ...string) bool { return ContainsAny(words, phrases...) }
	spent := has("insufficient_quota", "insufficient balance", "insufficient credit", "credit balance",
		"out of credit", "arrearage",
		"billing_hard_limit", "billing_error", "usage limit", "spend limit", "余额不足")
	switch {
	case status == http.StatusPaymentRequired, spent, has("current quota", "quota exceeded", "quota_exceeded") &&
		(!toldToWait && !has("per min") || has("limit: 0,", "limit: 0\n")):
		return Quota
	case status == http.StatusTooManyRequests, has("rate limit", "rate_limit", "ratelimit", "too many requests", "throttl", "per minute", "resource_exhausted"):
		return RateLimit
	case status == http.StatusUnauthorized, has("invalid_api_key", "authentication_error", "api key not valid", "invalid api key", "incorrect api key"):
		return Auth
	case status == http.StatusRequestEntityTooLarge, isOverflow(words):
		return TooLong
	case status == http.StatusForbidden, has("permission_error"):
		return Auth
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooEarly,
		has("overloaded", "tool_use_failed"):
		return Retryable
	case status >= 300 && status < 500, status == http.StatusNotImplemented, status < 300 &&
		has("invalid_request", "invalid_prompt", "not_found"):
		return Fatal
	}
	return Retryable
}

func isOverflow(words string) bool {
	return ContainsAny(words, "context_length", "context length", "context window", "context_window", "context size",
		"context_size", "context limit",
		"prompt is too long", "prompt too long", "input is too long", "too long for", "range of input length",
		"token limit", "too many tokens",
		"maximum prompt length", "maximum model length", "max_model_len", "reduce the length", "request_too_large",
		"exceeds max length",
		"input token count", "input tokens exceed", "`inputs` tokens", "上下文长度", "超长")
}

// namedWindow finds the real window in an overflow message. The patterns are compiled here because this is rare.
func namedWindow(body string) int {
	for _, pattern := range []string{
		`n_ctx\\?"?\s*[:=]\s*(\d+)`,
		`\d+(?: tokens)? (?:>|\\u003e) (\d+)`,
		`input length should be \[\d+, ?(\d+)\]`,
		`(?:maximum|max|available|model's) (?:context|prompt|model|input) (?:length|size|window)(?: is| of)?[ :(]*(\d[\d,]*)`,
		`(?:context (?:length|window|size)|limit|tokens allowed)(?: is| of)?(?: only)?[ :(]+(\d[\d,]*)`,
		`(\d[\d,]*) maximum`,
		`must be <= (\d+)`,
	} {
		if found := regexp.MustCompile("(?i)" + pattern).FindStringSubmatch(body); found != nil {
			if window, err := strconv.Atoi(strings.ReplaceAll(found[1], ",", "")); err == nil && window >= 256 {
				return window
			}
		}
	}
	return 0
}

// readError finds the message, the codes and a status in any of the shapes that servers give an error.
func readError(body []byte) (message, codes string, status int) {
	if !gjson.ValidBytes(body) {
		return pageText(string(body)), "", 0
	}
	root := gjson.ParseBytes(body)
	if root.IsArray() {
		root = root.Get("0")
	}
	failure := root
	for _, path := range []string{"error", "errors.0", "detail"} {
		if found := root.Get(path); found.Type != gjson.Null {
			failure = found
			break
		}
	}
	message = cmp.Or(failure.Get("message").String(), root.Get("message").String(), failure.Get("msg").Str, failure.String())
	if upstream := failure.Get("metadata.raw").String(); upstream != "" {
		message += ": " + upstream
	}
	if param := failure.Get("param").Str; param != "" && !strings.Contains(message, param) {
		message += " (" + param + ")"
	}
	codes = strings.TrimSpace(failure.Get("code").String() + " " + failure.Get("type").Str + " " + failure.Get("status").Str)
	return strings.TrimSpace(message), codes, int(failure.Get("code").Int())
}

// pageText reduces a proxy's HTML page to its words.
func pageText(page string) string {
	if strings.HasPrefix(strings.TrimSpace(page), "<") {
		page = html.UnescapeString(regexp.MustCompile(`(?is)<(?:script|style).*?</(?:script|style)>|<[^>]*>`).ReplaceAllString(page, " "))
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(page, "")), " ")
}

func retryAfter(header http.Header, body string) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(wait, 0)
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return max(wait, 0)
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0)
	}
	if found := regexp.MustCompile(`(?:try again in |retry in |"retryDelay":\s*")((?:[\d.]+(?:ms|h|m|s))+)`).FindStringSubmatch(body); found != nil {
		wait, _ := time.ParseDuration(found[1])
		return wait
	}
	return 0
}

// ContainsAny reports whether text holds one of the phrases.
func ContainsAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// Clip shortens text to about limit bytes. It cuts between words where it can, so that a key is whole, to be masked, or absent.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if space := strings.LastIndexAny(text[:limit], " \n\""); space > limit/2 {
		limit = space
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
