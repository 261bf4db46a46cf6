package markup

import (
	"fmt"
	"strings"

	"loopagent/backend/model/llm"
)

// mostCalls is how many calls a reply in the text protocol may hold. It asks for one.
const mostCalls = 4

// Leash follows a reply in the text protocol. Nothing there ends a model's turn, and a small one may write call after
// call until its window is full.
type Leash struct {
	Request llm.Request
	text    strings.Builder
	// kept is the length of the text up to the call that was one too many.
	kept int
}

// Write takes the next piece, and reports whether the reply has gone on long enough.
func (l *Leash) Write(piece string) bool {
	const opening = "\n```tool_call"
	from := max(l.text.Len()-len(opening)+1, 0)
	l.text.WriteString(piece)
	text := l.text.String()
	for l.kept == 0 {
		at := strings.Index(text[from:], opening)
		if at < 0 {
			break
		}
		_, answer := SplitReasoning(text[:from+at])
		if _, calls := Recover(answer, l.Request); len(calls) >= mostCalls {
			l.kept = from + at
		}
		from += at + len(opening)
	}
	return l.kept > 0
}

// Kept returns the reply up to where it was ended, with a word on that for the person and the model, or "" if it was not.
func (l *Leash) Kept() string {
	if l.kept == 0 {
		return ""
	}
	return fmt.Sprintf("%s\n[Only the first %d calls of this reply were taken.]", l.text.String()[:l.kept], mostCalls)
}
