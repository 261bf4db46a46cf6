package llm_test

import (
	"strings"
	"testing"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

func TestOurWordsAreTranslatedUnlessMaskingChangedThem(t *testing.T) {
	catalog := phrase.Catalog{"llm.redirect": "去 {1}", "llm.status": "{1}（{2}）"}
	said := phrase.Phrase{Code: "llm.redirect", Args: []phrase.Phrase{phrase.Plain("/secret")}, Text: "go to /secret"}
	for want, change := range map[string]func(string) string{
		"去 /secret（307）":       func(message string) string { return message },
		"gpt: 去 /secret!（307）": func(message string) string { return "gpt: " + message + "!" },
		"go to /[masked]（307）": func(message string) string { return strings.ReplaceAll(message, "secret", "[masked]") },
	} {
		failure := llm.NewError(llm.Fatal, said)
		failure.Status, failure.Message = 307, change(failure.Message)
		got := catalog.Say(phrase.Of(failure))
		if got != want || failure.Error() != failure.Message+" (HTTP 307)" {
			t.Errorf("%q is said as %q, want %q", failure, got, want)
		}
	}
}
