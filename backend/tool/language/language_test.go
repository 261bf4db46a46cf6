//go:build unix

package language

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/config"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/proc"
)

func open(t *testing.T, files map[string]string, own ...config.LanguageServer) *Pool {
	t.Helper()
	opened, err := folder.Open(string(filetest.New(t, files)))
	filetest.Must(t, err)
	p := &Pool{
		Files: opened, Source: func() *folder.Folder { return opened }, Procs: proc.NewRegistry(nil, t.TempDir()),
		Settings: func() []config.LanguageServer { return own }, Trusted: func() bool { return true }, Confine: func(*proc.Spec) {},
	}
	t.Cleanup(p.Procs.Close)
	t.Cleanup(p.Close)
	return p
}

func (p *Pool) at(name string) string { return filetest.Dir(p.Files.Root()).At(name) }

func nothingHidden(string) bool { return false }

// change edits a file as the model would, and returns what the model is told.
func (p *Pool) change(ctx context.Context, t *testing.T, name, from, to string) string {
	t.Helper()
	before, err := os.ReadFile(p.at(name))
	filetest.Must(t, err)
	filetest.Must(t, os.WriteFile(p.at(name), []byte(strings.Replace(string(before), from, to, 1)), 0o600))
	return p.Caused(ctx, p.at(name), func() ([]byte, error) { return before, nil }, nothingHidden)
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

func wantIn(t *testing.T, got, wanted string, unwanted ...string) {
	t.Helper()
	if !strings.Contains(got, wanted) {
		t.Errorf("%q lacks %q", got, wanted)
	}
	for _, word := range unwanted {
		if strings.Contains(got, word) {
			t.Errorf("%q has %q", got, word)
		}
	}
}

// In each project, price declares what cart uses on its third line after an emoji, and notes has an old error.
func TestRealServers(t *testing.T) {
	for extension, project := range map[string]struct {
		files         map[string]string
		plain, taking string
	}{
		".go": {map[string]string{
			"go.mod":   "module m\n\ngo 1.22\n",
			"price.go": "package m\n\n// Price is what it costs.\nfunc Price() int { return 1 }\n",
			"cart.go":  "\ufeffpackage m\r\n\r\nvar Name, Total = \"🙂\", Price()\r\n",
			"notes.go": "package m\n\n// Price is only a word here.\nvar Old int = \"wrong\"\n",
		}, "Price()", "Price(tax int)"},
		".py": {map[string]string{
			"price.py": "def Price() -> int:\n    \"\"\"what it costs.\"\"\"\n    return 1\n",
			"cart.py":  "from price import Price\r\n\r\nname, total = \"🙂\", Price()\r\n",
			"notes.py": "# Price is only a word here.\nold: int = \"wrong\"\n",
		}, "Price()", "Price(tax: int)"},
		".ts": {map[string]string{
			"tsconfig.json": "{}",
			"price.ts":      "/** what it costs. */\nexport function Price() { return 1; }\n",
			"cart.ts":       "\ufeffimport { Price } from \"./price\";\r\n\r\nexport const all = [\"🙂\", Price()];\r\n",
			"notes.ts":      "// Price is only a word here.\nexport const old: number = \"wrong\";\n",
		}, "Price()", "Price(tax: number)"},
	} {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			p, ctx := open(t, project.files), t.Context()
			price, cart, notes := "price"+extension, "cart"+extension, "notes"+extension
			if !p.Fits(ctx) {
				t.Fatal("no server is installed; make test installs one")
			}
			navigate := func(action, name string, hidden func(string) bool) string {
				answer, err := p.Navigate(ctx, Question{Action: action, Path: p.at(name), Symbol: "Price", Line: 3}, hidden)
				filetest.Must(t, err)
				return answer
			}
			wantIn(t, navigate("references", price, nothingHidden), cart+":3: ", notes)
			wantIn(t, navigate("references", price, func(path string) bool { return path == p.at(cart) }), price, cart)
			wantIn(t, navigate("definition", cart, nothingHidden), price+":", cart)
			wantIn(t, navigate("hover", cart, nothingHidden), "what it costs")
			wantIn(t, navigate("symbols", price, nothingHidden), "Price")

			// The model hears of the files on disk, whatever the editor holds.
			p.Edit(p.at(cart), "", 7)
			wantIn(t, p.change(ctx, t, price, project.plain, project.taking), cart+":3: ", notes)
			if told := p.change(ctx, t, cart, "🙂", "🙂🙂") + p.change(ctx, t, price, project.taking, project.plain); told != "" {
				t.Errorf("an error that is old, or gone, was told: %s", told)
			}

			errorsIn := func(name string, edition int) (count int) {
				for _, found := range p.Problems() {
					if found.Path == name && (edition == 0 || found.Edition == edition) && found.Diagnostics[0].Severity == severityError {
						count++
					}
				}
				return count
			}
			p.Edit(p.at(cart), strings.TrimPrefix(project.files[cart], "\ufeff"), 8)
			p.Edit(p.at(price), strings.Replace(project.files[price], project.plain, project.taking, 1), 1)
			until(t, "unsaved text breaks another file", func() bool { return errorsIn(cart, 8) == 1 })
			p.Leave(p.at(price))
			until(t, "the error goes with the unsaved text", func() bool { return errorsIn(cart, 0) == 0 })

			found, err := p.Ask(ctx, p.at(cart), "workspace/symbol", map[string]any{"query": "Price"})
			filetest.Must(t, err)
			listed, _ := json.Marshal(found)
			wantIn(t, string(listed), `"uri":"`+price+`"`)
		})
	}
}

func script(text string) config.LanguageServer {
	return config.LanguageServer{Name: "odd", Extensions: []string{"*.ODD"}, Command: []string{"sh", "-c", text}}
}

func TestAServerThatKeepsCrashingIsLeftFailedUntilRestarted(t *testing.T) {
	p := open(t, map[string]string{"a.odd": "one"}, script("echo start >> starts; printf 'reading\\nerror: no licence\\n   0: main\\n' >&2; exit 1"))
	for range maxCrashes + 2 {
		if told := p.change(t.Context(), t, "a.odd", "one", "one one"); told != "" {
			t.Fatalf("a crash was told as an error: %s", told)
		}
	}
	status := p.Statuses()[0]
	wantIn(t, string(status.State)+" "+status.Why.Text, "failed sh ended: error: no licence", "main")
	filetest.Holds(t, p.at("starts"), strings.Repeat("start\n", maxCrashes))
	filetest.Must(t, p.Restart("odd"))
	until(t, "it starts again", func() bool {
		starts, _ := os.ReadFile(p.at("starts"))
		return strings.Count(string(starts), "\n") > maxCrashes
	})
}

func TestAServerThatHangsHoldsNobodyUp(t *testing.T) {
	p := open(t, map[string]string{"a.odd": "one"}, script("exec sleep 1000"))
	for edition := range 20 {
		p.Edit(p.at("a.odd"), strings.Repeat("x", MaxText), edition)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if told := p.change(ctx, t, "a.odd", "one", "two"); told != "" {
		t.Errorf("a timeout was told as an error: %s", told)
	}
	_, err := p.Ask(ctx, p.at("a.odd"), "textDocument/hover", nil)
	wantIn(t, err.Error()+" "+string(p.Statuses()[0].State), "still starting; try again later starting")
	p.Close()
	until(t, "its process ends", func() bool { return len(p.Procs.List()) == 0 })
}

func TestNoServerStartsWithoutTrustOrAProgram(t *testing.T) {
	absent := config.LanguageServer{Name: "go", Command: []string{"no-such-server"}}
	p := open(t, map[string]string{"a.odd": "", "a.go": ""}, script("touch started"), absent, config.LanguageServer{Name: "c", Off: true})
	p.Trusted = func() bool { return false }
	if !p.Edit(p.at("a.odd"), "", 1) || !p.Edit(p.at("a.go"), "", 1) || p.Edit(p.at("a.c"), "", 1) || p.Fits(t.Context()) {
		t.Error("a language that is off is served, one that is on is not, or the model is offered one")
	}
	if statuses := p.Statuses(); len(statuses) != 2 || statuses[0].State != Missing || statuses[1].State != Untrusted {
		t.Errorf("the statuses are %+v", statuses)
	}
	p.Close()
	if _, err := os.Stat(p.at("started")); err == nil {
		t.Error("a server started")
	}
}
