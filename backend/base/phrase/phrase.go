// Package phrase holds what the program says to a person as a code with arguments, beside its English text.
// Models and scripts read the text. The window translates from the code.
package phrase

import (
	"fmt"
	"regexp"
	"strings"
)

// Phrase is one sentence, or a part of one. With no code it is plain text, such as a path or a server's own words.
type Phrase struct {
	Code string   `json:"code,omitempty"`
	Args []Phrase `json:"args,omitempty"`
	Text string   `json:"text"`
}

// Joined is the code of a phrase that is only its arguments, one after another.
const Joined = "joined"

var verbs = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// New words a phrase as fmt.Sprintf would. An argument that is a phrase or an error keeps its own code.
// The code must be a literal, since a test finds each one and looks for its translations.
func New(code, format string, args ...any) Phrase {
	return Phrase{Code: code, Args: arguments(format, args), Text: fmt.Sprintf(format, args...)}
}

// Plain is text that has no translation.
func Plain(text string) Phrase { return Phrase{Text: text} }

// Join puts a separator between the phrases that are not empty.
func Join(separator string, parts ...Phrase) Phrase {
	joined := Phrase{Code: Joined}
	for _, part := range parts {
		if part.Text == "" {
			continue
		}
		if len(joined.Args) > 0 && separator != "" {
			joined.Args = append(joined.Args, Plain(separator))
			joined.Text += separator
		}
		joined.Args = append(joined.Args, part)
		joined.Text += part.Text
	}
	switch len(joined.Args) {
	case 0:
		return Phrase{}
	case 1:
		return joined.Args[0]
	default:
		return joined
	}
}

// List words names for a sentence, and counts those past the twentieth.
func List(names []string) Phrase { return First(names, 20) }

// First is List with a limit of its own.
func First(names []string, most int) Phrase {
	if len(names) <= most {
		return Plain(strings.Join(names, ", "))
	}
	return New("list.more", "%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Texts returns the English of each phrase.
func Texts(phrases []Phrase) []string {
	texts := make([]string, len(phrases))
	for i, p := range phrases {
		texts[i] = p.Text
	}
	return texts
}

// String returns the English text.
func (p Phrase) String() string { return p.Text }

// IsZero reports whether the phrase says nothing.
func (p Phrase) IsZero() bool { return p.Text == "" && p.Code == "" }

// Or returns the phrase, or else the text that an older release stored in its place.
func (p Phrase) Or(text string) Phrase {
	if p.IsZero() {
		return Plain(text)
	}
	return p
}

// Masked returns the phrase with mask applied to its text, and to that of every argument.
func (p Phrase) Masked(mask func(string) string) Phrase {
	masked := Phrase{Code: p.Code, Text: mask(p.Text)}
	for _, arg := range p.Args {
		masked.Args = append(masked.Args, arg.Masked(mask))
	}
	return masked
}

func arguments(format string, values []any) []Phrase {
	var args []Phrase
	for _, verb := range verbs.FindAllString(format, -1) {
		if verb == "%%" || len(args) == len(values) {
			continue
		}
		switch value := values[len(args)].(type) {
		case Phrase:
			args = append(args, value)
		case error:
			args = append(args, Of(value))
		default:
			args = append(args, Plain(fmt.Sprintf(verb, value)))
		}
	}
	return args
}
