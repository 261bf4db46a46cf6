package secret

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func wantSecret(t *testing.T, s *Store, name, want string) {
	t.Helper()
	if got, err := s.Get(name); got != want || err != nil {
		t.Errorf("%s: got %q, %v", name, got, err)
	}
}

func set(t *testing.T, s *Store, name, value string) {
	t.Helper()
	if err := s.Set(name, value); err != nil {
		t.Error(err)
	}
}

func TestSecretsSavedAtOnceAreAllKeptAndNoneIsInTheClear(t *testing.T) {
	home := t.TempDir()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { set(t, Open(home), fmt.Sprint(i), fmt.Sprint("plain-value-", i)) })
	}
	group.Wait()
	s := Open(home)
	for i := range 8 {
		wantSecret(t, s, fmt.Sprint(i), fmt.Sprint("plain-value-", i))
	}
	if data, _ := os.ReadFile(s.path()); strings.Contains(string(data), "plain-value") || s.Backend() != File {
		t.Errorf("got %s in the %s", data, s.Backend())
	}
	if err := s.Delete("0"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Get("0"); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestWithAKeyringNoKeyLiesOnDiskAndWithoutItNewSecretsStillWork(t *testing.T) {
	home, held := t.TempDir(), map[string]string{}
	desktop := func() *Store {
		return &Store{home: home, keyring: keyring{
			get: func(account string) (string, error) {
				if held[account] == "" {
					return "", ErrNotFound
				}
				return held[account], nil
			},
			set: func(account, value string) error { held[account] = value; return nil },
		}}
	}
	set(t, desktop(), "a", "from the desktop")
	if _, err := os.Stat(filepath.Join(home, "secrets.key")); err == nil || desktop().Backend() != Keyring {
		t.Error("the master key is on disk")
	}
	if _, err := Open(home).Get("a"); !strings.Contains(fmt.Sprint(err), "keyring") {
		t.Errorf("got %v", err)
	}
	set(t, Open(home), "b", "over SSH")
	wantSecret(t, desktop(), "a", "from the desktop")
	wantSecret(t, desktop(), "b", "over SSH")
}

func TestANewerOrDamagedFileIsRefusedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{`{"version":2,"entries":[]}`: "newer", `{"vers`: "cannot be used"} {
		s := Open(t.TempDir())
		if err := os.WriteFile(s.path(), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		err := s.Set("a", "b")
		if after, _ := os.ReadFile(s.path()); !strings.Contains(fmt.Sprint(err), want) || string(after) != content {
			t.Errorf("got %v, and the file holds %s", err, after)
		}
	}
}

func TestMaskHidesWholeKeysButNotShortWords(t *testing.T) {
	s := Open(t.TempDir())
	for _, value := range []string{"ollama", "sk-12345678", "sk-12345678-longer\n"} {
		s.Remember(value)
	}
	if got := s.Mask("ollama sk-12345678-longer sk-12345678"); got != "ollama "+Masked+" "+Masked {
		t.Errorf("got %s", got)
	}
}

func TestOnlyWhatIsSecretInAValueIsMasked(t *testing.T) {
	for _, c := range []struct{ name, value, text, want string }{
		{"DATABASE_URL", "postgres://bob:s3cret%40pass@db/app", "s3cret%40pass s3cret@pass db/app", "* * db/app"},
		{"DATABASE_URL", "postgres://postgres:postgres@db", "postgres://postgres:postgres@db", "postgres://*db"},
		{"CONNECTION", "Server=database;Password=long-enough;", "database long-enough", "database *"},
		{"GH", "ghp_0123456789abcdefABCDEF", "ghp_0123456789abcdefABCDEF", "*"},
		{"HOOK", "https://hooks.example/services/T0AAAAAAAAbbbbbbbb11", "services/T0AAAAAAAAbbbbbbbb11", "services/*"},
		{"Authorization", "Basic Ym9iOnBhc3M=", "Ym9iOnBhc3M=", "*"},
		{"HEADERS", `{"Authorization": "Bearer in-the-json"}`, "in-the-json", "*"},
		{"DB_PASS", "plain-words", "plain-words", "*"},
		{"AUTH_MODE", "password", "password", "password"},
		{"GIT_AUTHOR_NAME", "Ann Example", "Ann Example", "Ann Example"},
		{"AUTHOR_TOKEN", "plain-words", "plain-words", "*"},
		{"NODE_ENV", "production", "production", "production"},
		{"MODEL", "text-embedding-3-small", "text-embedding-3-small", "text-embedding-3-small"},
		{"API_KEY", "${FROM_THE_SHELL}", "${FROM_THE_SHELL}", "${FROM_THE_SHELL}"},
	} {
		s := Open(t.TempDir())
		s.RememberIn(c.name, c.value)
		if got := strings.ReplaceAll(s.Mask(c.text), Masked, "*"); got != c.want {
			t.Errorf("%s=%s: got %q, want %q", c.name, c.value, got, c.want)
		}
	}
}

func TestWhatACutLeavesOfASecretIsMasked(t *testing.T) {
	s := Open(t.TempDir())
	s.Remember("sk-0123456789abcdefghij")
	for text, want := range map[string]string{
		"a sk-0123456789ab… [line cut: 8 more bytes]":               "a *… [line cut: 8 more bytes]",
		"f:1: …456789abcdefghij b sk-012345…":                       "f:1: …* b *…",
		"sk-0123456789\n[… 9 bytes left out …]\n9abcdefghij and so": "*\n[… 9 bytes left out …]\n* and so",
		"keys look like sk-… or……":                                  "keys look like sk-… or……",
	} {
		if got := strings.ReplaceAll(s.Mask(text), Masked, "*"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLearningAsksTheKeyringOnlyWhenToldToAndOnlyOnce(t *testing.T) {
	home, master, asked := t.TempDir(), "", 0
	open := func() *Store {
		s := Open(home)
		s.keyring.set = func(_, value string) error { master = value; return nil }
		s.keyring.get = func(string) (string, error) {
			if asked++; master == "" {
				return "", ErrNotFound
			}
			return master, nil
		}
		return s
	}
	set(t, open(), "spare", "the-spare-key")
	s := open()
	asked = 0
	if s.Learn(false); asked != 0 {
		t.Error("the keyring was asked")
	}
	s.Learn(true)
	s.Learn(true)
	if got := s.Mask("the-spare-key"); got != Masked || asked != 1 {
		t.Errorf("got %q after %d questions", got, asked)
	}
}
