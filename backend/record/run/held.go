package run

import (
	"slices"
	"strings"

	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
)

// Held is text that no compaction may drop unread: what the person said, or instructions in force.
type Held struct {
	Run string
	// Name is that of the instructions, and empty for the person's words. Rule is set if they are a file of rules.
	Name string
	Rule *event.Rule
	Text string
	// Asked is how much of the start of Text is the model's own question.
	Asked int
	// At is the message that holds it, or Gone once that has been replaced.
	At int
}

// PersonsWords returns as much of the text as the person said.
func (h Held) PersonsWords() string {
	if h.Name != "" {
		return ""
	}
	return h.Text[min(h.Asked, len(h.Text)):]
}

// Gone is the place of a message that a compaction replaced.
const Gone = -1

// hold notes text of the message that is added next. Instructions replace earlier ones of their name.
func (c *Context) hold(held Held) {
	c.Held = slices.DeleteFunc(c.Held, func(old Held) bool { return held.Name != "" && old.Name == held.Name })
	held.At = len(c.Messages)
	c.Held = append(c.Held, held)
}

// Holds reports whether a message has text that is held.
func (c *Context) Holds(message int) bool {
	return slices.ContainsFunc(c.Held, func(held Held) bool { return held.At == message })
}

func (c *Conversation) hear(run, text, context string, images []llm.Image, attachments []string) {
	c.Context.hold(Held{Run: run, Text: text})
	c.Context.add(userMessage(text, context, images), run)
	c.Touched = append(c.Touched, attachments...)
}

func (c *Conversation) readRules(r *Run, read event.RulesRead) {
	worded := make([]string, len(read.Rules))
	for i, rule := range read.Rules {
		worded[i] = rule.Worded()
		rule.Text = ""
		c.Context.hold(Held{Run: r.ID, Name: "rules " + rule.Path, Rule: &rule, Text: worded[i]})
	}
	c.Context.add(llm.Message{Role: llm.User, Text: strings.Join(worded, "\n\n")}, r.ID)
}

func (c *Conversation) holdResult(r *Run, finished event.ToolFinished) {
	switch {
	case finished.Pin != "":
		text := "Instructions in force (" + finished.Pin + "):\n" + finished.Output
		c.Context.hold(Held{Run: r.ID, Name: finished.Pin, Text: text})
	case finished.Tool == "ask_user" && finished.OK && len(r.Open) > 0:
		asked := "(You asked: " + r.Open[len(r.Open)-1].Action.Target + ") "
		c.Context.hold(Held{Run: r.ID, Text: asked + finished.Output, Asked: len(asked)})
	}
}

// maxTouched bounds the paths of one step for which rules are looked for.
const maxTouched = 200

// touch notes the paths that an action names. Any word of a command may be one.
func (c *Conversation) touch(action event.Action) {
	switch action.Kind {
	case event.KindFile:
		c.Touched = append(c.Touched, action.Target)
	case event.KindCommand:
		words := strings.FieldsFunc(action.Target, func(r rune) bool { return strings.ContainsRune(" \t\n\"'=;&|<>()", r) })
		c.Touched = append(c.Touched, words[:min(len(words), maxTouched)]...)
	}
}
