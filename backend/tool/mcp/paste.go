package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
	"loopagent/backend/system/textfile"
)

// MaxConfig bounds a file or a paste of servers.
const MaxConfig = 1 << 20

// Parsed is what a piece of configuration holds. A server at fault is named in Faults, and does not spoil the others.
type Parsed struct {
	Servers []Definition
	Faults  []phrase.Phrase
}

// ParseFile reads servers from a file, as Parse does.
func ParseFile(file string) (Parsed, error) {
	data, err := textfile.ReadBytes(file, MaxConfig)
	if err != nil {
		return Parsed{}, phrase.Errorf("mcp.readingFile", "reading MCP servers: %w", err)
	}
	parsed, err := Parse(data)
	if err != nil {
		return Parsed{}, fmt.Errorf("%s: %w", file, err)
	}
	return parsed, nil
}

// Parse reads servers as READMEs and other programs write them: under mcpServers, servers or no root, with comments and
// trailing commas, in a code fence, or without the outer braces. It never takes over another program's approvals.
func Parse(data []byte) (Parsed, error) {
	if len(data) > MaxConfig {
		return Parsed{}, phrase.Errorf("mcp.configTooLarge", "the configuration is over %d MB", MaxConfig>>20)
	}
	root, err := readJSON(data)
	if err != nil {
		return Parsed{}, err
	}
	for _, key := range []string{"mcpServers", "mcp_servers", "servers", "mcp.servers", "mcp.mcpServers", `mcp\.servers`, "context_servers", "mcp"} {
		if found := root.Get(key); found.Type == gjson.JSON && !isServer(found) {
			root = found
			break
		}
	}
	var parsed Parsed
	add := func(key, entry gjson.Result) bool {
		definition, err := readServer(key.Str, entry)
		name := definition.Server.Name
		if slices.ContainsFunc(parsed.Servers, func(d Definition) bool { return d.Server.Name == name }) {
			err = phrase.Errorf("mcp.nameTwice", "the name is used twice; the first is kept")
		}
		if err != nil {
			parsed.Faults = append(parsed.Faults, phrase.Of(ofServer(name, err)))
		} else {
			parsed.Servers = append(parsed.Servers, definition)
		}
		return true
	}
	if isServer(root) {
		add(gjson.Result{}, root)
	} else {
		root.ForEach(add)
	}
	return parsed, nil
}

func readJSON(data []byte) (gjson.Result, error) {
	document, err := textfile.Decode(data)
	if err != nil {
		return gjson.Result{}, phrase.Errorf("mcp.configNotText", "it is not text")
	}
	text := strings.Trim(document.Text, " \t\n\ufeff\u200b\u00a0\x1a")
	if fenced, ok := strings.CutPrefix(text, "```"); ok {
		_, text, _ = strings.Cut(strings.TrimSuffix(fenced, "```"), "\n")
	}
	if text == "" {
		return gjson.Result{}, phrase.Errorf("mcp.emptyConfig",
			`it is empty; it should look like {"mcpServers": {"name": {"command": "…"}}}`)
	}
	var raw json.RawMessage
	err = config.Decode([]byte(text), &raw)
	retyped := strings.NewReplacer("\u00a0", " ", "“", `"`, "”", `"`).Replace(text)
	for _, attempt := range []string{retyped, "{" + text + "\n}", "{" + retyped + "\n}"} {
		if err != nil && config.Decode([]byte(attempt), &raw) == nil {
			err = nil
		}
	}
	root := gjson.ParseBytes(raw)
	if err == nil && root.Type != gjson.JSON {
		err = phrase.Errorf("mcp.configNotObject", "it must be a JSON object of servers")
	}
	return root, err
}

func isServer(entry gjson.Result) bool {
	command := entry.Get("command")
	return command.Str != "" || command.IsArray() || addressIn(entry) != ""
}

func addressIn(entry gjson.Result) string {
	return strings.TrimSpace(cmp.Or(entry.Get("url").Str, entry.Get("serverUrl").Str, entry.Get("httpUrl").Str, entry.Get("transport.url").Str))
}

func readServer(name string, entry gjson.Result) (Definition, error) {
	s := config.MCPServer{
		Name: strings.TrimSpace(cmp.Or(name, entry.Get("name").Str)), URL: addressIn(entry),
		Dir: entry.Get("cwd").Str,
	}
	s.Choices.Off = entry.Get("disabled").Bool() || entry.Get("enabled").Exists() && !entry.Get("enabled").Bool()
	oauth := entry.Get("oauth")
	s.ClientID, s.ClientMetadataURL = oauth.Get("clientId").Str, oauth.Get("clientMetadataUrl").Str
	s.Grant, s.Scope, s.Sandbox = oauth.Get("grant").Str, oauth.Get("scope").Str, entry.Get("sandbox").Bool()
	if roots := entry.Get("roots"); roots.IsBool() {
		s.Roots = new(roots.Bool())
	}
	// Some programs count seconds here, and some milliseconds.
	if s.TimeoutSeconds = int(entry.Get("timeout").Int()); s.TimeoutSeconds > 3600 {
		s.TimeoutSeconds /= 1000
	}
	words, err := readCommand(entry)
	if timeout := entry.Get("timeout").Str; timeout != "" && s.TimeoutSeconds == 0 {
		err = phrase.Errorf("mcp.badTimeout", "the timeout must be a number of seconds, not %q", timeout)
	}
	if len(words) > 0 {
		s.Command, s.Args = words[0], words[1:]
	}
	s.Name = cmp.Or(s.Name, guessName(s))
	switch kind := strings.ToLower(cmp.Or(entry.Get("type").Str, entry.Get("transport").Str, entry.Get("transportType").Str)); {
	case kind == Stdio || kind == SSE:
		s.Transport = kind
	case strings.Contains(kind, HTTP):
		s.Transport = HTTP
	case kind != "" && kind != "local" && kind != "remote":
		err = phrase.Errorf("mcp.unknownTransport", "the transport %q is none of stdio, http and sse", kind)
	}
	definition := Definition{Server: s, ClientSecret: oauth.Get("clientSecret").Str, PrivateKey: oauth.Get("privateKey").Str}
	var envErr, headersErr error
	definition.Env, envErr = readPairs(entry, "env", "environment")
	definition.Headers, headersErr = readPairs(entry, "headers")
	return definition, cmp.Or(err, envErr, headersErr, definition.check())
}

func readCommand(entry gjson.Result) (words []string, err error) {
	command, args := entry.Get("command"), entry.Get("args")
	if command.IsObject() {
		command, args = command.Get("path"), command.Get("args")
	}
	for _, word := range command.Array() {
		words = append(words, strings.TrimSpace(word.String()))
	}
	if args.Type == gjson.String {
		more, err := SplitCommand(args.Str)
		return append(words, more...), err
	}
	for _, arg := range args.Array() {
		if arg.Type == gjson.JSON || len(words) == 0 {
			return nil, phrase.Errorf("mcp.badArguments", "args must be a list of strings, and goes with a command")
		}
		words = append(words, arg.String())
	}
	return words, nil
}

func readPairs(entry gjson.Result, keys ...string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, key := range keys {
		found := entry.Get(key)
		if found.Type != gjson.Null && !found.IsObject() {
			return nil, phrase.Errorf("mcp.badValues", "%s must be an object of names and values", key)
		}
		for name, value := range found.Map() {
			if value.Type != gjson.Null {
				pairs[name] = value.String()
			}
		}
	}
	return pairs, nil
}

// guessName names a server that came without one, after its host, its package or its program.
func guessName(s config.MCPServer) string {
	if address, err := url.Parse(s.URL); err == nil && address.Hostname() != "" {
		return strings.TrimPrefix(address.Hostname(), "mcp.")
	}
	program := s.Command
	if at := slices.IndexFunc(s.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); at >= 0 {
		program = s.Args[at]
	}
	name, _, _ := strings.Cut(path.Base(strings.ReplaceAll(program, `\`, "/")), "@")
	return name
}
