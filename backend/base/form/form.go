// Package form holds what an MCP server asks of the person, and checks the reply. Every front end sends text.
package form

import (
	"math"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"loopagent/backend/base/phrase"
)

// maxValue bounds one value, in bytes.
const maxValue = 64 << 10

// Form asks for some fields, or else for a visit to URL.
type Form struct {
	// Server is the name that the person knows the server by, never one that it gave itself.
	Server  string  `json:"server"`
	Message string  `json:"message"`
	Fields  []Field `json:"fields,omitempty"`
	URL     string  `json:"url,omitempty"`
	// Host is that of URL, in ASCII, so that a look-alike shows.
	Host string `json:"host,omitempty"`
}

// The kinds of field.
const (
	Text    = "text"
	Number  = "number"
	Integer = "integer"
	Boolean = "boolean"
	OneOf   = "oneOf"
	AnyOf   = "anyOf"
)

// Field is one blank of a form.
type Field struct {
	Name        string   `json:"name"`
	Kind        string   `json:"kind"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Required    bool     `json:"required,omitempty"`
	Default     []string `json:"default,omitempty"`
	Options     []Option `json:"options,omitempty"`
	// Format is email, uri, date or date-time. Any other is not checked.
	Format  string `json:"format,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Min and Max bound a number, the length of a text, or how many options are chosen.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
}

// Option is a choice of a field.
type Option struct {
	Value string `json:"value"`
	Title string `json:"title"`
}

// The ways to answer a form. Decline is a no, and Cancel is no answer.
const (
	Accept  = "accept"
	Decline = "decline"
	Cancel  = "cancel"
)

// Values holds what was typed, by the field's name: one text, "true" or "false", or the values of the chosen options.
// A field that is absent takes its default, and one that is empty is left out.
type Values map[string][]string

// Reply is the answer to a form. Only Accept has Values.
type Reply struct {
	Action string
	Values Values
}

// Read returns the values as their fields' types, and by name what is wrong with any.
func (f Form) Read(values Values) (content map[string]any, faults map[string]phrase.Phrase) {
	content, faults = map[string]any{}, map[string]phrase.Phrase{}
	for _, field := range f.Fields {
		typed, given := values[field.Name]
		if !given {
			typed = field.Default
		}
		if value, err := field.Read(typed); err != nil {
			faults[field.Name] = phrase.Of(err)
		} else if value != nil {
			content[field.Name] = value
		}
	}
	return content, faults
}

// Check returns the first thing that is wrong with a reply.
func (f Form) Check(reply Reply) error {
	switch reply.Action {
	case Decline, Cancel:
		return nil
	case Accept:
	default:
		return phrase.Errorf("form.action", "%q is no answer to a form; use accept, decline or cancel", reply.Action)
	}
	for name := range reply.Values {
		if !slices.ContainsFunc(f.Fields, func(field Field) bool { return field.Name == name }) {
			return phrase.Errorf("form.unknownField", "the form has no field %q", name)
		}
	}
	_, faults := f.Read(reply.Values)
	for _, field := range f.Fields {
		if fault, found := faults[field.Name]; found {
			return phrase.Join(": ", phrase.Plain(field.Title), fault).Err()
		}
	}
	return nil
}

// Read returns the value of what was typed, or nil if the field is left out.
func (f Field) Read(typed []string) (any, error) {
	if len(typed) == 0 || f.Options == nil && strings.TrimSpace(strings.Join(typed, "")) == "" {
		switch {
		case !f.Required:
			return nil, nil
		case f.Kind != AnyOf:
			return nil, phrase.Errorf("form.required", "this is required")
		}
	}
	for _, value := range typed {
		if len(value) > maxValue {
			return nil, phrase.Errorf("form.tooLarge", "a value holds at most %d kB", maxValue>>10)
		}
		if f.Options != nil && !slices.ContainsFunc(f.Options, func(o Option) bool { return o.Value == value }) {
			return nil, phrase.Errorf("form.notOption", "%q is not one of the options", value)
		}
	}
	if f.Kind == AnyOf {
		return f.several(typed)
	}
	if len(typed) > 1 {
		return nil, phrase.Errorf("form.onlyOne", "give only one value")
	}
	switch f.Kind {
	case Number, Integer:
		return f.number(strings.TrimSpace(typed[0]))
	case Boolean:
		if typed[0] != "true" && typed[0] != "false" {
			return nil, phrase.Errorf("form.notBoolean", "it must be true or false")
		}
		return typed[0] == "true", nil
	case OneOf:
		return typed[0], nil
	default:
		return f.text(typed[0])
	}
}

func (f Field) below(n float64) bool { return f.Min != nil && n < *f.Min }
func (f Field) above(n float64) bool { return f.Max != nil && n > *f.Max }

// Spell writes a number as a person would type it.
func Spell(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func (f Field) several(typed []string) (any, error) {
	chosen := []string{}
	for _, option := range f.Options {
		if slices.Contains(typed, option.Value) {
			chosen = append(chosen, option.Value)
		}
	}
	switch n := float64(len(chosen)); {
	case f.below(n):
		return nil, phrase.Errorf("form.tooFew", "choose at least %s", Spell(*f.Min))
	case f.above(n):
		return nil, phrase.Errorf("form.tooMany", "choose at most %s", Spell(*f.Max))
	}
	return chosen, nil
}

func (f Field) number(text string) (any, error) {
	n, err := strconv.ParseFloat(text, 64)
	whole, wholeErr := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		return nil, phrase.Errorf("form.notNumber", "it must be a number")
	case f.Kind == Integer && wholeErr != nil:
		return nil, phrase.Errorf("form.notWhole", "it must be a whole number")
	case f.below(n):
		return nil, phrase.Errorf("form.tooLow", "it must be at least %s", Spell(*f.Min))
	case f.above(n):
		return nil, phrase.Errorf("form.tooHigh", "it must be at most %s", Spell(*f.Max))
	case wholeErr == nil:
		return whole, nil
	}
	return n, nil
}

func (f Field) text(text string) (any, error) {
	if f.Format != "" {
		text = strings.TrimSpace(text)
	}
	// A pattern that Go cannot read is left to the server.
	pattern, err := regexp.Compile(f.Pattern)
	switch n := float64(utf8.RuneCountInString(text)); {
	case f.below(n):
		return nil, phrase.Errorf("form.tooShort", "it needs at least %s characters", Spell(*f.Min))
	case f.above(n):
		return nil, phrase.Errorf("form.tooLong", "it takes at most %s characters", Spell(*f.Max))
	case err == nil && !pattern.MatchString(text):
		return nil, phrase.Errorf("form.pattern", "it must match %s", f.Pattern)
	}
	return text, checkFormat(f.Format, text)
}

func checkFormat(format, text string) error {
	switch format {
	case "email":
		if address, err := mail.ParseAddress(text); err != nil || address.Address != text {
			return phrase.Errorf("form.notEmail", "it must be an email address, such as name@example.com")
		}
	case "uri":
		if address, err := url.Parse(text); err != nil || !address.IsAbs() {
			return phrase.Errorf("form.notURI", "it must be a whole address, such as https://example.com")
		}
	case "date":
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return phrase.Errorf("form.notDate", "it must be a date, such as 2030-12-31")
		}
	case "date-time":
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			return phrase.Errorf("form.notTime", "it must be a date and time, such as 2030-12-31T09:30:00Z")
		}
	}
	return nil
}
