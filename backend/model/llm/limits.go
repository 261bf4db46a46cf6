package llm

import "loopagent/backend/base/phrase"

// The limits of one reply. A model that passes them has lost its way, so asking again does not help.
const (
	// MaxText bounds the bytes of text and reasoning together, and MaxArguments those of all calls.
	MaxText      = 4 << 20
	MaxArguments = 16 << 20
	MaxCalls     = 128
)

// TooMuchText refuses a reply that has passed MaxText.
func TooMuchText() *Error {
	return NewError(Fatal, phrase.New("llm.tooMuchText",
		"the reply passed the limit of %d MB of text, and was dropped; resume to ask again, or use another model", MaxText>>20))
}

// OverLimit refuses a reply whose calls are too many or too large. It returns nil for any other.
func (r *Reply) OverLimit() *Error {
	calls, size := r.Message.Calls, 0
	for _, call := range calls {
		size += len(call.Arguments)
	}
	if len(calls) <= MaxCalls && size <= MaxArguments {
		return nil
	}
	return NewError(Fatal, phrase.New("llm.tooManyCalls",
		"the reply holds %d calls in %d kB, and the limit is %d calls in %d MB, so none was run; resume to ask again, or use another model",
		len(calls), size>>10, MaxCalls, MaxArguments>>20))
}
