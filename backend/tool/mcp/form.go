package mcp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
)

// Form is a definition as a person types it.
type Form struct {
	Name string `json:"name"`
	// Transport is stdio, for which Target is a command line; or http, sse or empty, for which it is a URL.
	Transport string `json:"transport"`
	Target    string `json:"target"`
	Dir       string `json:"dir"`
	// Env has one NAME=value a line, and Headers one "Name: value".
	Env               string `json:"env"`
	Headers           string `json:"headers"`
	ClientID          string `json:"clientId"`
	ClientSecret      string `json:"clientSecret"`
	TimeoutSeconds    int    `json:"timeoutSeconds"`
	Grant             string `json:"grant"`
	PrivateKey        string `json:"privateKey"`
	ClientMetadataURL string `json:"clientMetadataUrl"`
	Scope             string `json:"scope"`
	Sandbox           bool   `json:"sandbox"`
	Roots             *bool  `json:"roots,omitempty"`
}

// Form words a definition for editing.
func (d Definition) Form() Form {
	lines := func(values map[string]string, separator string) string {
		var text strings.Builder
		for _, name := range slices.Sorted(maps.Keys(values)) {
			text.WriteString(name + separator + values[name] + "\n")
		}
		return text.String()
	}
	s := d.Server
	if s.Command != "" {
		s.Transport = Stdio
	}
	return Form{
		Name: s.Name, Transport: s.Transport, Target: d.Target(), Dir: s.Dir, Env: lines(d.Env, "="),
		Headers: lines(d.Headers, ": "), ClientID: s.ClientID, ClientSecret: d.ClientSecret, PrivateKey: d.PrivateKey,
		TimeoutSeconds: s.TimeoutSeconds, Grant: s.Grant, ClientMetadataURL: s.ClientMetadataURL, Scope: s.Scope,
		Sandbox: s.Sandbox, Roots: s.Roots,
	}
}

// Definition reads a form, leaving out the fields that its transport has no use for.
func (f Form) Definition() (d Definition, err error) {
	d.Server = config.MCPServer{Name: f.Name, Transport: f.Transport, TimeoutSeconds: f.TimeoutSeconds, Roots: f.Roots}
	if f.Transport != Stdio {
		d.Server.URL, d.Server.ClientID, d.ClientSecret = strings.TrimSpace(f.Target), strings.TrimSpace(f.ClientID),
			strings.TrimSpace(f.ClientSecret)
		d.Server.Grant, d.Server.Scope = f.Grant, strings.TrimSpace(f.Scope)
		if f.Grant == ClientCredentials {
			d.PrivateKey = strings.TrimSpace(f.PrivateKey)
		} else {
			d.Server.ClientMetadataURL = strings.TrimSpace(f.ClientMetadataURL)
		}
		d.Headers, err = readLines(f.Headers, ":", "Name: value")
		return d, err
	}
	words, splitErr := SplitCommand(f.Target)
	if len(words) > 0 {
		d.Server.Command, d.Server.Args = words[0], words[1:]
	}
	d.Server.Dir, d.Server.Sandbox = strings.TrimSpace(f.Dir), f.Sandbox
	d.Env, err = readLines(f.Env, "=", "NAME=value")
	return d, cmp.Or(splitErr, err)
}

// readLines also takes lines as a .env file or a shell has them: with comments, `export` and quotes.
func readLines(text, separator, shape string) (map[string]string, error) {
	values := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "export "); line == "" || line[0] == '#' {
			continue
		}
		name, value, ok := strings.Cut(line, separator)
		if !ok {
			return nil, phrase.Errorf("mcp.badLine", "line %d must have the form %s", i+1, shape)
		}
		if value = strings.TrimSpace(value); len(value) > 1 && (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0] {
			value = value[1 : len(value)-1]
		}
		values[strings.TrimSpace(name)] = value
	}
	return values, nil
}
