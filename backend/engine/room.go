package engine

import (
	"cmp"

	"loopagent/backend/base/phrase"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/record/run"
	"loopagent/backend/tool"
)

const (
	// fullAt is the share of the window at which the context is compacted. The rest is for the reply.
	fullAt       = 0.8
	maxOverflows = 4
	// usualWindow stands in until a model has been asked.
	usualWindow = 128_000
)

// ResultLimit is the most bytes that one result may take: about a quarter of the window.
func (t *thinker) ResultLimit() int {
	return min(max(cmp.Or(int(t.measured.Load()), usualWindow)*run.BytesPerToken/4, 3000), 48_000)
}

func (t *thinker) measureWindow() { t.setWindow(t.model.Window(t.control.Idle)) }

func (t *thinker) setWindow(window int) {
	t.window = window
	if t.ceiling > 0 {
		t.window = min(t.window, t.ceiling)
	}
	t.measured.Store(int64(t.window))
}

// makeRoom brings the context up to date for a step, and compacts it if it holds too many runs or tokens.
func (t *thinker) makeRoom() error {
	t.measureWindow()
	history := &t.ledger.Conversation().Context
	if text := prompt.Restored(t.ledger.Conversation().Restored); text != "" {
		if err := t.ledger.Append(event.Noted{Kind: event.NoteResumed, Text: text}); err != nil {
			return err
		}
	}
	if t.ledger.Run().Steps == 0 {
		if cut := prompt.CutForRounds(history, t.ledger.ID(), t.rounds.Max, t.rounds.Compress); cut > 0 {
			if err := t.compact("rounds", cut, 0); err != nil {
				return err
			}
		}
	}
	tokens := float64(history.Tokens(t.tools.Bytes))
	if tokens >= fullAt*float64(t.window) {
		t.setWindow(t.model.SureWindow(t.control.Idle))
	}
	if tokens < fullAt*float64(t.window) {
		return nil
	}
	if err := t.unread(); err != nil {
		return err
	}
	_, err := t.shrink("window", t.window)
	return err
}

func (t *thinker) overflowed(refusal *llm.Error) error {
	if err := t.unread(); err != nil {
		return err
	}
	t.overflows++
	t.measureWindow()
	tokens := t.ledger.Conversation().Context.Tokens(t.tools.Bytes)
	if refusal.Window == 0 || t.overflows > 1 {
		t.ceiling = max(tokens*9/10, 4000)
		t.window = min(t.window, t.ceiling)
	}
	shrunk, err := t.shrink("overflow", min(t.window, tokens))
	if err == nil && t.overflows > 1 && (!shrunk || t.overflows > maxOverflows) {
		return run.End(event.Failed, phrase.New("end.tooLong",
			"The goal, the project's rules and the tools do not fit in the model's context window: %v. "+
				"Give the model a larger window, or use another.", refusal))
	}
	return err
}

// shrink compacts the context to well under a number of tokens, and reports whether there was anything to compact.
func (t *thinker) shrink(cause string, tokens int) (bool, error) {
	history := &t.ledger.Conversation().Context
	free := tokens*run.BytesPerToken - len(history.System) - t.tools.Bytes - len(t.ledger.Run().Goal)
	cut, clip := prompt.CutForSize(history, max(free/2, 1000))
	if cut == 0 {
		return false, nil
	}
	return true, t.compact(cause, cut, clip)
}

func (t *thinker) compact(cause string, cut, clip int) error {
	history, state := &t.ledger.Conversation().Context, t.ledger.Run()
	summary, err := t.summarise(history, cut)
	if err != nil {
		return err
	}
	repeated, rest := prompt.Carry(history, cut, state.ID, t.window*run.BytesPerToken/8)
	quoted := prompt.Quote(repeated, state.ID)
	if len(rest) > 0 {
		path, err := t.save(prompt.Quote(rest, state.ID))
		if err != nil {
			return err
		}
		quoted = prompt.Join(prompt.Saved(path), quoted)
	}
	recap, situation := "", t.situation(state.Settings)
	t.ledger.View(func() { recap = prompt.Recap(history, cut, summary, quoted, situation, state) })
	return t.ledger.Append(event.Compacted{Cause: cause, Cut: cut, Clip: clip, Summary: summary, Text: recap})
}

// summarise has the model take notes on the first cut messages. If it cannot, a clipped transcript stands in.
func (t *thinker) summarise(history *run.Context, cut int) (string, error) {
	longest := min(t.window*run.BytesPerToken/8, 16_000)
	notes := tool.Clip(history.Summary, longest)
	if cut == 1 && history.Owners[0] == "" {
		return notes, nil
	}
	for _, page := range prompt.Pages(history, cut, t.window) {
		written, err := t.Consult(prompt.SummaryRequest(notes, page, t.window))
		if run.IsEnding(err) {
			return "", err
		}
		if written == "" {
			return prompt.Transcript(history, cut, longest), nil
		}
		notes = tool.Clip(written, longest)
	}
	return notes, nil
}
