package mcp

import (
	"slices"
	"testing"
)

func TestConfigurationIsReadAsPeoplePasteIt(t *testing.T) {
	const server = `{"command": "npx", "args": ["-y", "files@1", 2], "env": {"N": 1}}`
	for _, text := range []string{
		`{"mcpServers": {"files": ` + server + `}}`,
		"\ufeff// mine\r\n{\"inputs\": [], \"servers\": {\"files\": " + server + ",},}",
		"```json\n{\"mcp\": {\"servers\": {\"files\": " + server + "}}}\n```",
		`{"files": ` + server + `}`, `"files": ` + server + `,`, `“files”: ` + server, server,
		`{"mcp": {"files": {"type": "local", "command": ["npx", "-y", "files@1", "2"], "environment": {"N": "1"}}}}`,
		`{"mcpServers": [{"name": "files", "command": "npx", "args": "-y files@1 2", "env": {"N": 1}}]}`,
	} {
		parsed, err := Parse([]byte(text))
		if err != nil || len(parsed.Servers) != 1 || parsed.Faults != nil {
			t.Fatalf("%s: got %v, %v", text, parsed, err)
		}
		d := parsed.Servers[0]
		equal(t, d.Server.Name+": "+d.Target()+" "+d.Env["N"], "files: npx -y files@1 2 1")
	}
}

func TestOneBadServerDoesNotSpoilThePaste(t *testing.T) {
	h := newHub(t)
	added, faults, err := h.Import([]byte(`{"mcpServers": {"a": {"type": "streamable-http", "serverUrl": "http://127.0.0.1:1/mcp", "disabled": true},
		"b": {"url": "ftp://x"}, "c": {}, "d": {"type": "ws", "url": "http://x"}, "e": {"command": "x", "env": ["A=1"]}}}`))
	must(t, err)
	equal(t, len(added), 1)
	holds(t, faults, `"b": the URL`, `"c": give either`, `"ws"`, "env must be")
	for text, words := range map[string]string{"": "empty", "{\n\"a\": }": "line 2", "7": "object", "{}": "no server", `{"a": {"url": "http://x"}}`: "saved already"} {
		_, _, err := h.Import([]byte(text))
		holds(t, err, words)
	}
}

func FuzzACommandLineSurvivesBeingShownAndTypedBack(f *testing.F) {
	f.Add(`C:\Program Files\x.exe`, `it's "so"`)
	f.Add("", "\t")
	f.Fuzz(func(t *testing.T, a, b string) {
		words := []string{string([]rune(a)), string([]rune(b))}
		if got, err := SplitCommand(JoinCommand(words)); err != nil || !slices.Equal(got, words) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
