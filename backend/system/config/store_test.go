package config_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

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
		`{"agent": {"approve": "yes"}}`:        "agent.approve must be one of ask, edits, all",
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
