package run

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/record/event"
	"loopagent/backend/tool"
)

const (
	// Retries is how often a failing call or check is tried again while the files stay the same.
	Retries = 3
	// A call that tells nothing new, with no news in between, is nudged and then stopped at these repeats.
	nudgeAt, stopAt = 3, 5
)

// attempt is a call in one state of the files. Editing back and forth returns to the same attempt.
type attempt struct{ call, files uint64 }

type outcome struct {
	attempt
	result uint64
}

// circles tells going in circles from honest repetition.
type circles struct {
	// files is the fingerprint of the run's changes.
	files uint64
	// failures counts failed runs of each attempt; a permission error uses them all up.
	failures map[attempt]int
	refused  map[attempt]bool
	checks   map[uint64]int
	// known holds every outcome so far; repeats counts those that came again since the last new one.
	known   map[outcome]bool
	repeats map[outcome]int
	worst   int
	// last is the call before this one.
	last   attempt
	nudged bool
	stuck  phrase.Phrase
}

// reset forgives everything, because the person has stepped in and may have changed the world.
func (c *circles) reset() {
	*c = circles{files: c.files, failures: map[attempt]int{}, refused: map[attempt]bool{}, checks: map[uint64]int{}}
	c.forgetResults()
}

// forgetResults lets the model look again at what a compaction took from it.
func (c *circles) forgetResults() {
	c.known, c.repeats, c.worst, c.nudged = map[outcome]bool{}, map[outcome]int{}, 0, false
}

func (c *circles) observe(call llm.Call, result event.ToolFinished) {
	key := c.attemptOf(call)
	defer func() { c.last = key }()
	switch {
	case result.Unknown || result.Waiting:
	case result.Repeated:
		if c.refused[key] {
			c.stuck = phrase.New("circles.failing", "the model keeps repeating a %s call that fails: %s",
				call.Name, tool.Clip(call.Arguments, 200))
		}
		c.refused[key] = true
	case result.ErrorClass == string(tool.PermissionError):
		c.failures[key] = Retries + 1
	case !result.OK:
		if c.isNewError(key, result) {
			c.failures[key] = 0
		}
		c.failures[key]++
		if c.failures[key] == 1 {
			c.progress()
		}
	case call.Name == "file_edit" && key.call == c.last.call:
		// An edit whose newText holds its oldText changes the file for ever, and gets no further.
		c.succeeded(call, outcome{attempt: attempt{call: key.call}})
	default:
		delete(c.failures, key)
		c.succeeded(call, outcome{key, hash(withoutDurations(result))})
	}
}

// isNewError reports whether a call has never failed in this way. A mere repeat must differ in more than its numbers,
// such as a time or a process's ID.
func (c *circles) isNewError(key attempt, result event.ToolFinished) bool {
	words := slices.DeleteFunc(strings.Fields(result.Output), func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	exact, rough := outcome{key, hash("!" + withoutDurations(result))}, outcome{key, hash("~" + strings.Join(words, " "))}
	isNew := !c.known[rough] || (!c.known[exact] && c.last != key)
	c.known[exact], c.known[rough] = true, true
	return isNew
}

// withoutDurations drops from a command's output the numbers in "0.25s" and "31 ms", which differ at every run of a test suite.
func withoutDurations(result event.ToolFinished) string {
	if result.Exit == nil {
		return result.Output
	}
	var kept strings.Builder
	for rest := result.Output; ; {
		at := strings.IndexAny(rest, "0123456789")
		if at < 0 {
			return kept.String() + rest
		}
		after := strings.TrimLeft(rest[at:], "0123456789.")
		unit := strings.TrimPrefix(after, " ")
		unit = unit[:len(unit)-len(strings.TrimLeftFunc(unit, unicode.IsLetter))]
		if unit != "s" && unit != "ms" && unit != "seconds" {
			at = len(rest) - len(after)
		}
		kept.WriteString(rest[:at])
		rest = after
	}
}

func (c *circles) succeeded(call llm.Call, seen outcome) {
	if !c.known[seen] {
		c.known[seen] = true
		c.progress()
		return
	}
	c.repeats[seen]++
	c.worst = max(c.worst, c.repeats[seen])
	if c.worst >= stopAt && c.nudged {
		c.stuck = phrase.New("circles.idle", "the model keeps repeating calls that tell it nothing new, such as %s %s",
			call.Name, tool.Clip(call.Arguments, 200))
	}
}

func (c *circles) progress() {
	clear(c.repeats)
	c.worst, c.nudged = 0, false
}

func (c *circles) needsNudge() bool { return c.worst >= nudgeAt && !c.nudged }

func (c *circles) checksFailed() { c.checks[c.files]++ }

func (c *circles) attemptOf(call llm.Call) attempt {
	arguments := call.Arguments
	var fields map[string]any
	if json.Unmarshal([]byte(arguments), &fields) == nil { // the order of keys and the spaces between them mean nothing
		if command, ok := fields["command"].(string); ok {
			fields["command"] = strings.TrimSpace(command)
		}
		arguments = fmt.Sprint(fields)
	}
	return attempt{call: hash(call.Name + "\x00" + arguments), files: c.files}
}

func hash(text string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text))
	return sum.Sum64()
}

// Exhausted reports whether a call has failed too often with the files as they are.
func (r *Run) Exhausted(call llm.Call) bool {
	return len(r.circles.failures) > 0 && r.circles.failures[r.circles.attemptOf(call)] > Retries
}

// CheckRetriesLeft is how many more times failing checks may go back to the model with the files as they are.
func (r *Run) CheckRetriesLeft() int { return Retries - r.circles.checks[r.circles.files] }
