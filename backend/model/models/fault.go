package models

import (
	"strings"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

// fault is a failed request, with what a person is told of it.
type fault struct {
	cause *llm.Error
	// said has the text of the cause's message.
	said phrase.Phrase
}

// faultOf gives a failure the code of its kind, since the message is mostly in the server's own words.
func faultOf(failure *llm.Error) *fault {
	f := &fault{cause: failure}
	switch failure.Kind {
	case llm.Retryable:
		f.said = phrase.New("model.outage", "%s", failure.Said())
	case llm.RateLimit:
		f.said = phrase.New("model.rateLimit", "%s", failure.Said())
	case llm.Quota:
		f.said = phrase.New("model.quota", "%s", failure.Said())
	case llm.TooLong:
		f.said = phrase.New("model.tooLong", "%s", failure.Said())
	case llm.Auth:
		f.said = phrase.New("model.auth", "%s", failure.Said())
	default:
		f.said = phrase.New("model.refused", "%s", failure.Said())
	}
	return f
}

// ownFault is a failure in our own words.
func ownFault(kind llm.ErrorKind, said phrase.Phrase) *fault {
	return &fault{cause: &llm.Error{Kind: kind, Message: said.Text}, said: said}
}

func (f *fault) Error() string { return f.Phrase().Text }
func (f *fault) Unwrap() error { return f.cause }

// Phrase words the fault as llm.Error does.
func (f *fault) Phrase() phrase.Phrase {
	if f.cause.Status < 300 {
		return f.said
	}
	return phrase.New("model.status", "%s (HTTP %d)", f.said, f.cause.Status)
}

// final tells of the models that failed before this one, and of what the person can do.
func (f *fault) final(model string, earlier []phrase.Phrase) *fault {
	last := ofModel(model, phrase.Join(" – ", f.said, advice(f.cause)))
	said := phrase.Join("; ", append(earlier, last)...)
	cause := *f.cause
	cause.Message = said.Text
	return &fault{cause: &cause, said: said}
}

func ofModel(name string, said phrase.Phrase) phrase.Phrase {
	return phrase.New("model.named", "%s: %s", name, said)
}

func advice(failure *llm.Error) phrase.Phrase {
	switch {
	case failure.Kind == llm.Auth:
		return phrase.New("model.checkKey", "check the model's API key")
	case failure.Kind == llm.Quota:
		return phrase.New("model.addCredit", "add credit, or give another model a priority to fail over to")
	case failure.RetryAfter > maxRetryAfter:
		return phrase.New("model.longWait", "the server asks for a wait of %s", failure.RetryAfter.Round(time.Second))
	case strings.Contains(failure.Message, "anthropic-workspace-id"):
		return phrase.New("model.addHeader", "save the model with the header %s", "anthropic-workspace-id: ID")
	case failure.Status == 404:
		return phrase.New("model.checkAddress", "check the model's name and its base URL")
	}
	return phrase.Phrase{}
}
