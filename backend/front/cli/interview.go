package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopagent/backend/base/form"
)

// interview puts an MCP server's form to the person, a line at a time: whether to fill it in, each field, and whether
// to send it. It reads and prints nothing itself.
type interview struct {
	form   form.Form
	values form.Values
	// at is the field that is asked. It is -1 before the first, and past the last while the values are reviewed.
	at int
}

func newInterview(asked form.Form) *interview {
	return &interview{form: asked, values: form.Values{}, at: -1}
}

// opening says who asks for what. Print it once, before the first prompt.
func (v *interview) opening() string {
	text := fmt.Sprintf("\nThe MCP server %q asks:\n%s\n", v.form.Server, indent(v.form.Message))
	if v.form.URL != "" {
		text += fmt.Sprintf("If you trust %s, open this in your browser:\n%s\n", v.form.Host, indent(v.form.URL))
	}
	return text
}

// prompt asks for the next line.
func (v *interview) prompt() string {
	const others = "[d]ecline, [c]ancel: "
	switch {
	case v.form.URL != "":
		return "Done there? [y]es, " + others
	case len(v.form.Fields) == 0:
		return "Accept? [y]es, " + others
	case v.at < 0:
		return "Fill it in? [y]es, " + others
	case v.at < len(v.form.Fields):
		return v.fieldPrompt(v.form.Fields[v.at])
	}
	var text strings.Builder
	for _, field := range v.form.Fields {
		fmt.Fprintf(&text, "  %s: %s\n", field.Title, v.shown(field))
	}
	return text.String() + "Send it? [y]es, [e]dit, " + others
}

func (v *interview) current(field form.Field) []string {
	if typed, given := v.values[field.Name]; given {
		return typed
	}
	return field.Default
}

func (v *interview) shown(field form.Field) string {
	words := slices.Clone(v.current(field))
	for i, word := range words {
		if at := slices.IndexFunc(field.Options, func(o form.Option) bool { return o.Value == word }); at >= 0 {
			words[i] = field.Options[at].Title
		}
	}
	return strings.Join(words, ", ")
}

func (v *interview) fieldPrompt(field form.Field) string {
	var text strings.Builder
	text.WriteString(strings.TrimSuffix(field.Title+": "+field.Description, ": ") + "\n")
	for i, option := range field.Options {
		fmt.Fprintf(&text, "  %d. %s\n", i+1, option.Title)
	}
	hints := []string{map[string]string{
		form.Boolean: "y or n", form.OneOf: "a number", form.AnyOf: "numbers, with commas", form.Number: "a number",
		form.Integer: "a whole number", form.Text: field.Format,
	}[field.Kind]}
	switch now := v.shown(field); {
	case now != "" && !field.Required:
		hints = append(hints, "Enter keeps "+now, "- for none")
	case now != "":
		hints = append(hints, "Enter keeps "+now)
	case field.Required:
		hints = append(hints, "required")
	default:
		hints = append(hints, "Enter skips")
	}
	return text.String() + "  (" + strings.TrimPrefix(strings.Join(hints, "; "), "; ") + "): "
}

// take reads one line, which may be empty. Its reply is nil until the person has answered the whole form.
func (v *interview) take(line string) (*form.Reply, error) {
	filling := v.at >= 0 && v.at < len(v.form.Fields)
	word := strings.ToLower(line)
	switch {
	case word == "/decline", !filling && slices.Contains([]string{"d", "decline", "n", "no"}, word):
		return &form.Reply{Action: form.Decline}, nil
	case word == "/cancel", !filling && (word == "c" || word == "cancel"):
		return &form.Reply{Action: form.Cancel}, nil
	case filling:
		return nil, v.fill(v.form.Fields[v.at], line)
	case word == "e" || word == "edit", (word == "y" || word == "yes") && v.at < 0 && len(v.form.Fields) > 0:
		v.at = 0
	case word == "y" || word == "yes":
		return &form.Reply{Action: form.Accept, Values: v.values}, nil
	}
	return nil, nil
}

func (v *interview) fill(field form.Field, line string) error {
	typed := []string{line}
	switch word := strings.ToLower(line); {
	case line == "":
		typed = v.current(field)
	case line == "-":
		typed = []string{}
	case field.Kind == form.Boolean && (word == "y" || word == "yes"):
		typed = []string{"true"}
	case field.Kind == form.Boolean && (word == "n" || word == "no"):
		typed = []string{"false"}
	case field.Kind == form.AnyOf:
		typed = optionsNamed(field, strings.Split(line, ","))
	case field.Kind == form.OneOf:
		typed = optionsNamed(field, typed)
	}
	if _, err := field.Read(typed); err != nil {
		return err
	}
	v.values[field.Name] = typed
	v.at++
	return nil
}

// optionsNamed turns the numbers and titles of options into their values.
func optionsNamed(field form.Field, words []string) []string {
	for i, word := range words {
		word = strings.TrimSpace(word)
		at := slices.IndexFunc(field.Options, func(o form.Option) bool { return strings.EqualFold(o.Title, word) })
		if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(field.Options) {
			at = n - 1
		}
		if at >= 0 {
			word = field.Options[at].Value
		}
		words[i] = word
	}
	return words
}
