package cli

import (
	"time"

	"loopagent/backend/record/event"
)

// A silent model is mentioned after firstMention, and then every laterMentions. Whole lines suit a log as well as a
// terminal, and leave alone what the person is typing.
const (
	firstMention  = 10 * time.Second
	laterMentions = 30 * time.Second
)

// await notes a request to the model that is under way, or with nil that none is.
func (p *progress) await(asking *event.Asking) {
	began := p.asking == nil
	p.asking = asking
	switch {
	case asking == nil && p.mention != nil:
		p.mention.Stop()
	case asking != nil && began:
		p.mention = time.AfterFunc(firstMention, p.mentionWait)
	}
}

func (p *progress) mentionWait() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.asking == nil {
		return
	}
	elapsed := time.Since(time.UnixMilli(p.asking.Since)).Round(time.Second)
	if read := p.asking.Read; read != nil {
		p.line(dim, "· The model has read %d%% of the request (%s).", *read, elapsed)
	} else {
		p.line(dim, "· Waiting for the model (%s).", elapsed)
	}
	p.mention.Reset(laterMentions)
}
