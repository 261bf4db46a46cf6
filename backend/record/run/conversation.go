// Package run folds events into the state of a conversation, and says what comes next. It is pure: no clock, disk or network.
package run

import (
	"slices"
	"strings"

	"loopagent/backend/base/change"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

// Conversation is the state after the events up to Seq. But for Runs, its exported fields are in its snapshot.
type Conversation struct {
	ID      string
	Seq     int64
	Runs    []*Run
	Context Context
	// Seen holds the hash of each file as the model last saw it.
	Seen map[string]string
	// Known holds the hash of each file as the model last knew all of it.
	Known map[string]string
	// Restored holds the files that the person took back since the model last heard.
	Restored []string
	// Touched holds what may be paths that the model or the person named since the last reply.
	Touched []string
	Account Account
}

// Fold replays a conversation.
func Fold(id string, events []event.Event) *Conversation {
	c := &Conversation{ID: id, Seen: map[string]string{}, Known: map[string]string{}, Account: newAccount()}
	for _, e := range events {
		c.Apply(e)
	}
	return c
}

// Last returns the latest run, or nil.
func (c *Conversation) Last() *Run {
	if len(c.Runs) == 0 {
		return nil
	}
	return c.Runs[len(c.Runs)-1]
}

// Find returns the run with this ID, or nil.
func (c *Conversation) Find(id string) *Run {
	for _, r := range slices.Backward(c.Runs) {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// Apply advances the state by one event.
func (c *Conversation) Apply(e event.Event) {
	c.Seq, e.Body = e.Seq, event.AsCheck(e.Body)
	if started, ok := e.Body.(event.RunStarted); ok {
		c.start(e.Run, started)
	}
	r := c.Find(e.Run)
	if r == nil {
		return
	}
	switch body := e.Body.(type) {
	case event.PromptSet:
		c.Context.System = body.System
	case event.RulesRead:
		c.readRules(r, body)
	case event.ApprovalAnswered:
		if body.Reason != "" {
			c.Context.hold(Held{Run: r.ID, Text: "(On refusing a call) " + body.Reason})
		}
	case event.ToolStarted:
		c.touch(body.Action)
	case event.SteeringRead:
		c.readSteering(r)
	case event.Noted:
		c.Context.add(llm.Message{Role: llm.User, Text: body.Text}, r.ID)
		if body.Kind == event.NoteResumed {
			c.Restored = nil
		}
	case event.Compacted:
		c.Context.compact(body)
		r.circles.forgetResults()
	case event.ModelReplied:
		c.Context.add(body.Message, r.ID)
		c.Context.report(body.Spent.Usage)
		c.Touched = nil
	case event.ToolFinished:
		c.observe(r, body)
	case event.FilesRestored:
		if body.Kind != event.Merge {
			c.Restored = append(c.Restored, change.Paths(body.Changes)...)
		}
	}
	spans := len(r.Spans)
	r.apply(e.Body)
	c.Account.apply(r, e.Body, spans)
	r.count(e)
}

func (c *Conversation) start(id string, started event.RunStarted) {
	if last := c.Last(); last != nil {
		for _, call := range last.Pending { // a call with no result would fail every later request
			c.Context.add(result(call, "Not run: the run ended first.", true), last.ID)
		}
		last.Pending, last.tally.followed = nil, true
		c.readSteering(last)
	}
	r := &Run{
		ID: id, Goal: started.Goal, Settings: started.Settings, Status: event.Running,
		Origin: started.Origin, Errands: started.Errands, Outputs: started.Outputs, Told: map[string]bool{},
		Start: map[string]event.CheckFinished{}, Latest: map[string]event.CheckFinished{},
	}
	r.circles.reset()
	r.Direct = started.Role == event.RoleLanding
	if started.Afresh {
		c.Account = newAccount()
	}
	c.Runs, c.Restored = append(c.Runs, r), nil
	c.hear(id, started.Goal, started.Context, started.Images, started.Attachments)
	if started.Call != nil {
		r.Direct, r.Pending = true, []llm.Call{*started.Call}
		c.Context.add(llm.Message{Role: llm.Assistant, Calls: r.Pending}, id)
	}
}

func (c *Conversation) readSteering(r *Run) {
	for _, message := range r.Queue {
		c.hear(r.ID, message.Text, message.Context, message.Images, message.Attachments)
	}
	r.Queue = nil
}

func (c *Conversation) observe(r *Run, finished event.ToolFinished) {
	for _, changed := range finished.Changes {
		delete(c.Seen, changed.Path) // the model's own command changed it, which is no news to guard against
		if !changed.Ignored && len(c.Touched) < maxTouched {
			c.Touched = append(c.Touched, changed.Path)
		}
	}
	c.holdResult(r, finished)
	for path, hash := range finished.Seen {
		c.Seen[path] = hash
		if finished.Whole && finished.Parent == "" {
			c.Known[path] = hash
		}
	}
	if finished.Parent == "" && len(r.Pending) > 0 {
		message := result(r.Pending[0], finished.Output, !finished.OK)
		message.Images = finished.Images
		c.Context.add(message, r.ID)
	}
}

func userMessage(text, context string, images []llm.Image) llm.Message {
	return llm.Message{Role: llm.User, Text: strings.TrimSpace(text + "\n\n" + context), Images: images}
}

func result(call llm.Call, text string, failed bool) llm.Message {
	return llm.Message{Role: llm.Tool, CallID: call.ID, ToolName: call.Name, Text: text, IsError: failed}
}

// Context is what the model is sent. Between compactions it only grows at the end.
type Context struct {
	System   string
	Messages []llm.Message
	// Owners gives the run of each message, or "" for the one that a compaction left.
	Owners []string
	// Summary is what the last compaction made of all before it.
	Summary string
	Held    []Held

	// bytes is the size of Messages; counted is that size when the server last reported tokens.
	bytes, counted, tokens int
}

func (c *Context) add(message llm.Message, owner string) {
	c.Messages, c.Owners = append(c.Messages, message), append(c.Owners, owner)
	c.bytes += Size(message)
}

func (c *Context) report(usage llm.Usage) {
	if usage.Input > 0 {
		c.counted, c.tokens = c.bytes, usage.Input+usage.Output
	}
}

func (c *Context) compact(how event.Compacted) {
	cut := min(how.Cut, len(c.Messages))
	kept, owners := c.Messages[cut:], c.Owners[cut:]
	*c = Context{System: c.System, Summary: how.Summary, Held: slices.Clone(c.Held)}
	for i, held := range c.Held {
		if c.Held[i].At = held.At - cut + 1; held.At < cut {
			c.Held[i].At = Gone
		}
	}
	c.add(llm.Message{Role: llm.User, Text: how.Text}, "")
	for i, message := range kept {
		if how.Clip > 0 && message.Role != llm.Assistant && !c.Holds(i+1) {
			message.Text, message.Images = tool.Clip(message.Text, how.Clip), nil
		}
		c.add(message, owners[i])
	}
}

// BytesPerToken errs on the safe side for code, and is about right for Chinese.
const BytesPerToken = 3

// Tokens estimates the next request, given the bytes of its tools: the server's last count, and a guess for what came since.
func (c *Context) Tokens(toolBytes int) int {
	all := len(c.System) + toolBytes + c.bytes
	if c.tokens == 0 {
		return all / BytesPerToken
	}
	// Some servers leave cached tokens out of their count.
	return max(c.tokens+(c.bytes-c.counted)/BytesPerToken, all/5)
}

// Size is about how many bytes of text a message amounts to.
func Size(message llm.Message) int {
	const framing, image = 60, 4500
	size := framing + len(message.Text) + len(message.Reasoning) + image*len(message.Images)
	for _, call := range message.Calls {
		size += framing + len(call.Name) + len(call.Arguments)
	}
	return size
}
