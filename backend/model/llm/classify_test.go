package llm

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestRefusalsAreClassedInTheServersOwnWords(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		kind   ErrorKind
		window int
		words  string
	}{
		{400, `{"error":{"code":"context_length_exceeded","message":"Maximum context length is 128,000 tokens; you sent 130000"}}`, TooLong, 128000, "you sent"},
		{400, `{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`, TooLong, 200000, "too long"},
		{400, `{"error":{"message":"input length and max_tokens exceed context limit: 190000 + 32000 > 200000"}}`, TooLong, 200000, "exceed"},
		{500, `{"error":{"code":400,"type":"exceed_context_size_error","message":"request too big","n_prompt_tokens":5000,"n_ctx":4096}}`, TooLong, 4096, "too big"},
		{200, `{"type":"error","message":"Your input exceeds the context window of this model."}`, TooLong, 0, "Your input"},
		{400, `{"code":"InvalidParameter","message":"Range of input length should be [1, 30720]"}`, TooLong, 30720, "Range"},
		{400, `{"error":{"message":"Your request exceeded model token limit: 262144"}}`, TooLong, 262144, "limit"},
		{400, `[{"error":{"code":400,"message":"The input token count (9) exceeds the maximum number of tokens allowed (1048576)."}}]`, TooLong, 1048576, "count"},
		{413, `<html><style>b{}</style><h1>Request Entity Too Large</h1></html>`, TooLong, 0, "Request Entity Too Large"},
		{429, `{"message":"Too many tokens, please wait"}`, RateLimit, 0, "please wait"},
		{413, `{"error":{"code":"rate_limit_exceeded","message":"Request too large; reduce the length"}}`, RateLimit, 0, "too large"},
		{200, `{"error":{"code":429,"message":"Provider returned error","metadata":{"raw":"upstream is busy"}}}`, RateLimit, 0, "upstream is busy"},
		{429, `{"error":{"message":"You exceeded your current quota. Please retry in 7.5s."}}`, RateLimit, 0, "quota"},
		{429, `{"error":{"code":"insufficient_quota","message":"You exceeded your current quota"}}`, Quota, 0, "quota"},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, Quota, 0, "balance"},
		{400, `[{"error":{"message":"API key not valid."}}]`, Auth, 0, "not valid"},
		{200, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, Retryable, 0, "Overloaded"},
		{502, ``, Retryable, 0, "Bad Gateway"},
		{404, `{"error":"model \"x\" not found"}`, Fatal, 0, `"x" not found`},
		{422, `{"detail":[{"loc":["body","top_k"],"msg":"bad"}]}`, Fatal, 0, "top_k"},
	} {
		got := Classify(test.status, nil, []byte(test.body))
		if got.Kind != test.kind || got.Window != test.window || !strings.Contains(got.Message, test.words) || strings.Contains(got.Message, "<") {
			t.Errorf("%s: got %+v", test.body, *got)
		}
	}
}

func TestRetryAfterIsReadInEachForm(t *testing.T) {
	for _, header := range []http.Header{
		{"Retry-After": {"90"}}, {"Retry-After-Ms": {"90000"}}, {"Retry-After": {time.Now().Add(90 * time.Second).UTC().Format(http.TimeFormat)}}, {"Retry-After": {"soon"}},
	} {
		if wait := Classify(429, header, []byte("Please try again in 1m30s.")).RetryAfter; wait < time.Minute || wait > 90*time.Second {
			t.Errorf("%v: got %s", header, wait)
		}
	}
}
