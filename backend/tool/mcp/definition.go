// Package mcp connects to Model Context Protocol servers, keeps them alive, and offers their tools to a run.
package mcp

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
)

// The transports.
const (
	Stdio = "stdio"
	HTTP  = "http"
	SSE   = "sse"
)

// Definition is a server with the values that are kept secret.
type Definition struct {
	Server  config.MCPServer  `json:"server"`
	Env     map[string]string `json:"env,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// ClientSecret or PrivateKey, which is in PEM, goes with Server.ClientID.
	ClientSecret string `json:"clientSecret,omitempty"`
	PrivateKey   string `json:"privateKey,omitempty"`

	// literal is set if a ${NAME} in it is no variable.
	literal bool
}

func (d Definition) check() error {
	s := d.Server
	switch {
	case strings.TrimSpace(s.Name) == "" || strings.ContainsFunc(s.Name, unicode.IsControl):
		return phrase.Errorf("mcp.noName", "the server needs a name")
	case (s.Command == "") == (s.URL == ""):
		return phrase.Errorf("mcp.noTarget", "give either a command or a URL")
	case s.Command != "" && cmp.Or(s.Transport, Stdio) != Stdio, s.URL != "" && s.Transport == Stdio:
		return phrase.Errorf("mcp.wrongTransport", "the transport stdio goes with a command; http and sse go with a URL")
	case s.URL != "" && !strings.Contains(s.URL, "${") && !isWebAddress(s.URL):
		return phrase.Errorf("mcp.badURL", "the URL must start with http:// or https://")
	case s.URL != "" && s.Sandbox:
		return errRemoteSandbox
	}
	for name, value := range d.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return phrase.Errorf("mcp.badHeader", "the header %q holds a character that headers cannot", name)
		}
	}
	for name := range d.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return phrase.Errorf("mcp.badVariable", "%q is not the name of an environment variable", name)
		}
	}
	return cmp.Or(d.checkClient(), config.Validate(s))
}

func isWebAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// digest changes with anything that changes what is run or reached.
func (d Definition) digest() string {
	d.Server.Choices = config.MCPChoices{}
	sum := sha256.Sum256(llm.JSON(d))
	return hex.EncodeToString(sum[:])
}

// Target words what the server runs or reaches.
func (d Definition) Target() string {
	if d.Server.URL != "" {
		return d.Server.URL
	}
	return JoinCommand(append([]string{d.Server.Command}, d.Server.Args...))
}

// expanded fills in ${NAME}, ${NAME:-default} and ${env:NAME}. A variable that is not set is an error, not an empty key.
func (d Definition) expanded(lookup func(string) (string, bool)) (Definition, error) {
	if d.literal {
		return d, nil
	}
	var faults []error
	expand := func(text string) string {
		var out strings.Builder
		for {
			before, rest, _ := strings.Cut(text, "${")
			inside, after, closed := strings.Cut(rest, "}")
			if !closed {
				return out.String() + text
			}
			name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(inside, "env:"), ":-")
			value, set := lookup(name)
			if !set && !hasFallback {
				faults = append(faults, phrase.Errorf("mcp.unsetVariable",
					"${%s} is not set; set it, or put its value in the server's settings", inside))
			}
			out.WriteString(before + cmp.Or(value, fallback))
			text = after
		}
	}
	expandAll := func(values map[string]string) map[string]string {
		filled := make(map[string]string, len(values))
		for name, value := range values {
			filled[name] = expand(value)
		}
		return filled
	}
	s := &d.Server
	path := func(text string) string {
		if rest, ok := strings.CutPrefix(text, "~/"); ok {
			text = "${userHome}/" + rest
		}
		return expand(text)
	}
	args := make([]string, len(s.Args))
	for i, arg := range s.Args {
		args[i] = path(arg)
	}
	s.Command, s.Args, s.Dir, s.URL = path(s.Command), args, path(s.Dir), expand(s.URL)
	d.Env, d.Headers, d.ClientSecret = expandAll(d.Env), expandAll(d.Headers), expand(d.ClientSecret)
	d.PrivateKey = expand(d.PrivateKey)
	return d, errors.Join(faults...)
}

// SplitCommand splits a command line at spaces outside quotes. No shell reads it, so a backslash is just that, as in a Windows path.
func SplitCommand(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	open := false
	for _, r := range line + " " {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, open = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			open = true
		case open:
			words, open = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, phrase.Errorf("mcp.openQuote", "the command has a quotation mark that is never closed")
	}
	return words, nil
}

// JoinCommand is the inverse of SplitCommand.
func JoinCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, `"'`) || strings.ContainsFunc(word, unicode.IsSpace) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
