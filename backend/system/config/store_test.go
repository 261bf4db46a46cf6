package config_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/config"
)

func storeWith(t *testing.T, text string) *config.Store {
	t.Helper()
	store := config.Open(t.TempDir())
	if err := os.WriteFile(store.Path(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return store
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	const clean = `{"agent": {"maxSteps": 7}}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\uFEFF" + clean, wide, "{\r\n  // mine\r\n  \"agent\": {\"maxSteps\": 7,},\r\n} // end"} {
		store := storeWith(t, text)
		if agent := store.Get().Agent; store.Damage() != nil || agent.MaxSteps != 7 || agent.MaxRounds != 12 {
			t.Errorf("%q gives %+v, %v", text, agent, store.Damage())
		}
	}
}

func TestADamagedOrNewerFileIsNamedAndNeverOverwritten(t *testing.T) {
	for text, words := range map[string]string{
		`{"agent": `:                           "not JSON",
		"{\n\"agent\": {\"maxSteps\": \"x\"}}": `line 2: "agent.maxSteps"`,
		`{"agent": {"approve": "yes"}}`:        "agent.approve must be one of ask, edits, auto, all",
		`{"version": 99, "agent": 1}`:          "newer",
		strings.Repeat(" ", 5<<20):             "at most 4 MB",
	} {
		store := storeWith(t, text)
		err := store.Update(func(*config.Config) error { return nil })
		if after, _ := os.ReadFile(store.Path()); err == nil || !strings.Contains(err.Error(), words) || string(after) != text || store.Damage() == nil {
			t.Errorf("%.40q gives %v", text, err)
		}
	}
}

func TestAnUpdateKeepsTheKeysThatItDoesNotKnow(t *testing.T) {
	store := storeWith(t, `{
		"theme": {"big": 12345678901234567890, "a.b": [null]}, // from a newer release
		"Agent": {"MaxSteps": 7, "mood": "calm"},
		"window": {"notifications": {"sound": true}, "shortcuts": {"gone": "F1"}},
		"models": {"current": "a", "saved": [
			{"name": "a", "provider": "ollama", "model": "m", "note": "of a"},
			{"name": "b", "provider": "ollama", "model": "m", "price": {"input": 1, "output": 1, "batch": 2}},
			{"name": "c", "provider": "ollama", "model": "m", "note": "of c", "price": {"batch": 3}}]},
		"mcp": {"servers": [{"name": "old", "command": "x", "choices": {"pinned": true}}]},
		"workspaces": {"/a.b": {"trusted": true, "colour": "red"}, "/gone": {"colour": "blue"}},
	}`)
	err := store.Update(func(c *config.Config) error {
		saved := c.Models.Saved
		saved[2].Price = nil
		c.Models = config.Models{Saved: []config.Model{saved[2], saved[1], {Name: "d", Provider: "ollama", Model: "m"}}}
		c.Agent.MaxSteps = 8
		c.Window.Shortcuts = nil
		c.MCP.Servers[0].Name = "renamed"
		c.Workspaces = map[string]config.Remembered{"/a.b": {}}
		return nil
	})
	if err != nil || store.Damage() != nil || store.Get().Agent.MaxSteps != 8 {
		t.Fatal(err, store.Damage(), store.Get().Agent)
	}
	after, _ := os.ReadFile(store.Path())
	for path, want := range map[string]string{
		"theme":                      `{"big":12345678901234567890,"a.b":[null]}`,
		"Agent":                      "",
		"agent.mood":                 `"calm"`,
		"window.notifications.sound": "true",
		"window.shortcuts":           "",
		"models.current":             "",
		"models.saved.0":             `{"name":"c","provider":"ollama","model":"m","note":"of c"}`,
		"models.saved.1.price":       `{"input":1,"output":1,"batch":2}`,
		"models.saved.2":             `{"name":"d","provider":"ollama","model":"m"}`,
		"mcp.servers":                `[{"name":"renamed","command":"x","choices":{"pinned":true}}]`,
		"workspaces":                 `{"/a.b":{"colour":"red"}}`,
	} {
		if got := gjson.GetBytes(after, "@ugly|"+path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestTwoProgramsLoseNoneOfEachOthersUpdates(t *testing.T) {
	home := t.TempDir()
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			err := config.Open(home).Update(func(c *config.Config) error {
				c.Agent.MaxMinutes++
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	if all.Wait(); config.Open(home).Get().Agent.MaxMinutes != 8 {
		t.Error("an update was lost")
	}
}

func TestASettingWithNoEffectIsReportedWithTheOneThatWasMeant(t *testing.T) {
	for text, words := range map[string]string{
		`{"rules": {"denyCommands": ["x"]}}`:                          `write "security.rules"`,
		`{"security": {"denyCommands": ["x"]}}`:                       `write "security.rules.denyCommands"`,
		`{"security": {"rules": {"deny_comands": ["x"]}}}`:            `write "security.rules.denyCommands"`,
		`{"permissions": {"denyFiles": ["x"]}}`:                       `write "security.rules.denyFiles"`,
		`{"security": {"rules": {"denyFiles": [], "DenyFiles": []}}}`: "given twice",
		`{"workspaces": {"/a": {"trustd": true}}}`:                    `write "workspaces./a.trusted"`,
		`{"mood": "calm"}`:                                            `"mood" is unknown`,
		`{"$schema": "", "_note": "", "Agent": {"MaxSteps": 7}}`:      "",
	} {
		got := phrase.Join("\n", storeWith(t, text).Strays()...).Text
		if !strings.Contains(got, words) || (words == "") != (got == "") {
			t.Errorf("%s gives %q, want %q", text, got, words)
		}
	}
}
