package scripted

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var legalName = regexp.MustCompile(`^[\w-]{1,64}$`)

// fault says why a strict server would refuse the request.
func (r Request) fault() error {
	if !gjson.ValidBytes(r.Body) {
		return errors.New("the body is not JSON")
	}
	offered := map[string]bool{}
	for _, name := range r.Tools() {
		if !legalName.MatchString(name) || offered[name] || len(offered) == 128 {
			return fmt.Errorf("tool %q has an illegal or repeated name, or is past the 128th", name)
		}
		offered[name] = true
	}
	calls := ledger{open: map[string]bool{}, seen: map[string]bool{}}
	check := map[string]func(int, gjson.Result) error{
		Completions: calls.completionsItem, Responses: calls.responsesItem, Messages: calls.messagesItem, Ollama: ollamaItem,
	}[r.Wire]
	for i, item := range r.Messages() {
		if err := check(i, item); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	if r.Wire == Messages && r.Get("max_tokens").Int() < 1 {
		return errors.New("max_tokens is missing")
	}
	return calls.settled()
}

// ledger pairs calls with their results.
type ledger struct{ open, seen map[string]bool }

func (l ledger) call(id, name string) error {
	if !legalName.MatchString(id) || l.seen[id] || !legalName.MatchString(name) {
		return fmt.Errorf("call %q of %q has an illegal name, or an illegal or repeated id", id, name)
	}
	l.open[id], l.seen[id] = true, true
	return nil
}

func (l ledger) result(id string) error {
	if !l.open[id] {
		return fmt.Errorf("result %q answers no open call", id)
	}
	delete(l.open, id)
	return nil
}

func (l ledger) settled() error {
	if len(l.open) > 0 {
		return fmt.Errorf("%d calls have no result", len(l.open))
	}
	return nil
}

func (l ledger) completionsItem(i int, item gjson.Result) error {
	role := item.Get("role").Str
	if role == "tool" {
		return l.result(item.Get("tool_call_id").Str)
	}
	errs := []error{l.settled()}
	if role == "system" && i > 0 {
		errs = append(errs, errors.New("a system message must come first"))
	}
	calls := item.Get("tool_calls").Array()
	if len(calls) == 0 && item.Get("content").String() == "" {
		errs = append(errs, errors.New("it has neither content nor calls"))
	}
	for _, call := range calls {
		errs = append(errs, l.call(call.Get("id").Str, call.Get("function.name").Str), objectText(call.Get("function.arguments")))
	}
	return errors.Join(errs...)
}

func (l ledger) responsesItem(_ int, item gjson.Result) error {
	switch item.Get("type").Str {
	case "function_call":
		return errors.Join(l.call(item.Get("call_id").Str, item.Get("name").Str), objectText(item.Get("arguments")))
	case "function_call_output":
		return l.result(item.Get("call_id").Str)
	}
	return nil
}

func (l ledger) messagesItem(i int, item gjson.Result) error {
	blocks := item.Get("content").Array()
	if len(blocks) == 0 || item.Get("role").Str != []string{"user", "assistant"}[i%2] {
		return errors.New("roles must alternate from user, each with content")
	}
	var errs []error
	for _, block := range blocks {
		switch block.Get("type").Str {
		case "tool_result":
			errs = append(errs, l.result(block.Get("tool_use_id").Str))
		case "tool_use":
			errs = append(errs, l.call(block.Get("id").Str, block.Get("name").Str))
			if !block.Get("input").IsObject() {
				errs = append(errs, errors.New("a call's input is not an object"))
			}
		case "text":
			errs = append(errs, l.settled())
			if strings.TrimSpace(block.Get("text").Str) == "" {
				errs = append(errs, errors.New("a text block is empty"))
			}
		}
	}
	if i%2 == 0 {
		errs = append(errs, l.settled())
	}
	return errors.Join(errs...)
}

func ollamaItem(_ int, item gjson.Result) error {
	for _, call := range item.Get("tool_calls").Array() {
		if !call.Get("function.arguments").IsObject() {
			return errors.New("a call's arguments are not an object")
		}
	}
	return nil
}

func objectText(arguments gjson.Result) error {
	if !gjson.Valid(arguments.Str) || !gjson.Parse(arguments.Str).IsObject() {
		return errors.New("a call's arguments are not a JSON object in a string")
	}
	return nil
}
