package ledger

import "loopagent/backend/record/event"

// stream numbers and masks the text that arrives between two events.
type stream struct {
	mask func(string) (safe, held string)
	// all is what has been published so far, and held what may be the start of a key.
	all, held event.Delta
}

// Show publishes a piece of a reply or of a command's output.
func (l *Ledger) Show(piece event.Delta) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &l.stream
	s.held.Call = piece.Call
	piece.Text, s.held.Text = s.mask(s.held.Text + piece.Text)
	piece.Reasoning, s.held.Reasoning = s.mask(s.held.Reasoning + piece.Reasoning)
	piece.Output, s.held.Output = s.mask(s.held.Output + piece.Output)
	s.publish(piece, l.observer)
}

// Streamed returns all that was shown since the last event, for a reader who has just come.
func (l *Ledger) Streamed() event.Delta {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stream.all
}

func (s *stream) publish(piece event.Delta, observer Observer) {
	if piece.Text+piece.Reasoning+piece.Output == "" && piece.Asking == nil {
		return
	}
	piece.Conversation, piece.Run, piece.After = s.all.Conversation, s.all.Run, s.all.After
	piece.From, piece.To = s.all.To, s.all.To+1
	s.all.Extend(piece)
	observer.Delta(piece)
}

// restart ends the stream, whose held end was no key after all, and begins the one that follows an event.
func (s *stream) restart(after event.Header, observer Observer) {
	s.publish(s.held, observer)
	s.all = event.Delta{Conversation: after.Conversation, Run: after.Run, After: after.Seq}
	s.held = event.Delta{}
}
