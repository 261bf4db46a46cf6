//go:build unix

package language

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"loopagent/backend/base/filetest"
	"loopagent/backend/system/config"
)

const playing = "play-rust-analyzer"

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, playing) {
		playRustAnalyzer()
		return
	}
	m.Run()
}

// playRustAnalyzer has that server's habits, without its minute of work. It finds nothing the first time that it is
// asked, while it loads. It reports lines with "own" when asked, and those on disk with "compiler" after a save.
func playRustAnalyzer() {
	loaded, text := false, ""
	marked := func(text, word string) []Diagnostic {
		found := []Diagnostic{}
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, word) {
				found = append(found, Diagnostic{Range: Range{Position{i, 0}, Position{i, 1}}, Message: word})
			}
		}
		return found
	}
	handle := func(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		params := gjson.ParseBytes(*request.Params)
		address := params.Get("textDocument.uri").Str
		switch request.Method {
		case "initialize":
			completion := object{"triggerCharacters": []string{":"}, "resolveProvider": true}
			capabilities := object{"diagnosticProvider": object{}, "completionProvider": completion}
			return object{"capabilities": capabilities}, conn.Notify(ctx, "experimental/serverStatus", object{"quiescent": false})
		case "textDocument/didOpen", "textDocument/didChange":
			text = params.Get("textDocument.text").Str + params.Get("contentChanges.0.text").Str
		case "textDocument/diagnostic":
			return object{"items": marked(text, "own")}, nil
		case "textDocument/didSave":
			saved, _ := onDisk(pathOf(address))
			return nil, conn.Notify(ctx, "textDocument/publishDiagnostics", object{"uri": address, "diagnostics": marked(saved, "compiler")})
		case "textDocument/hover":
			if loaded {
				return object{"contents": "a function"}, nil
			}
			loaded = true
			return nil, conn.Notify(ctx, "experimental/serverStatus", object{"quiescent": true})
		case "textDocument/completion":
			return []object{{"label": "new", "data": object{"uri": address}}}, nil
		}
		return nil, nil
	}
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}, jsonrpc2.VSCodeObjectCodec{})
	<-jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(handle)).DisconnectNotify()
}

func openRust(t *testing.T, text string) *Pool {
	t.Helper()
	self, err := os.Executable()
	filetest.Must(t, err)
	return open(t, map[string]string{"a.rs": text}, config.LanguageServer{Name: "rust", Command: []string{self, playing}})
}

func TestAQuestionWaitsForAServerThatIsLoading(t *testing.T) {
	p := openRust(t, "fn price() {}")
	answer, err := p.Navigate(t.Context(), Question{Action: "hover", Path: p.at("a.rs"), Symbol: "price"}, nothingHidden)
	filetest.Must(t, err)
	wantIn(t, answer, "a function", "indexing")
}

func TestACompilersErrorsStandBesideTheServersOwnAndFollowTheText(t *testing.T) {
	const text = "own\ncompiler\nown compiler\n"
	p := openRust(t, text)
	expect := func(what string, lines ...int) {
		t.Helper()
		until(t, what, func() bool {
			var got []int
			for _, file := range p.Problems() {
				for _, found := range file.Diagnostics {
					got = append(got, found.Range.Start.Line)
				}
			}
			slices.Sort(got)
			return slices.Equal(got, lines)
		})
	}
	p.Edit(p.at("a.rs"), text, 1)
	p.Saved(t.Context(), p.at("a.rs"))
	expect("both kinds show, one for each line", 0, 1, 2)
	p.Edit(p.at("a.rs"), "\n\n"+text, 2)
	expect("they move with their lines", 2, 3, 4)
	p.Edit(p.at("a.rs"), "own\nmended\nown compiler\n", 3)
	expect("one goes when its line is changed", 0, 2)
	p.Leave(p.at("a.rs"))
	expect("the compiler's stay for a closed file", 1, 2)
	p.change(t.Context(), t, "a.rs", text, "")
	expect("they go when the model mends the file")
}

func TestCompletionIsSetOffOnlyByTheServersOwnCharacters(t *testing.T) {
	p := openRust(t, "")
	for character, wanted := range map[string]string{":": `"data":{"uri":"file:`, ">": "null"} {
		answer, err := p.Ask(t.Context(), p.at("a.rs"), "textDocument/completion", object{"context": object{"triggerCharacter": character}})
		filetest.Must(t, err)
		listed, _ := json.Marshal(answer)
		wantIn(t, string(listed), wanted)
	}
}

func TestAServerThatStopsAnsweringIsSaidToBeSilentUntilItSpeaks(t *testing.T) {
	p := openRust(t, "")
	n, err := p.serverFor(p.at("a.rs")).await(t.Context())
	filetest.Must(t, err)
	longAgo := time.Now().Add(-maxSilence)
	until(t, "it is silent", func() bool {
		n.stream.asked.Store(&longAgo)
		return p.Statuses()[0].State == Silent
	})
	filetest.Must(t, n.call(t.Context(), "textDocument/hover", object{}, nil))
	until(t, "it is ready", func() bool { return p.Statuses()[0].State == Ready })
}

func TestALibrarysFileIsServedButItsProblemsAreNotListed(t *testing.T) {
	p := openRust(t, "own")
	if !p.Edit(filetest.New(t, map[string]string{"lib.rs": "own"}).At("lib.rs"), "own", 1) {
		t.Error("it is not served")
	}
	p.Edit(p.at("a.rs"), "own", 1)
	until(t, "only the workspace's file has problems", func() bool {
		problems := p.Problems()
		return len(problems) == 1 && problems[0].Path == "a.rs"
	})
}

func TestRustupsStandInIsNoServer(t *testing.T) {
	home := filetest.New(t, map[string]string{"bin/rustup": "", "toolchains/stable/bin/cargo": ""})
	proxy, environ := home.At("bin/rust-analyzer"), []string{"RUSTUP_HOME=" + string(home)}
	filetest.Must(t, os.Symlink("rustup", proxy))
	if !isEmptyProxy(proxy, environ) {
		t.Error("it counts with no component")
	}
	filetest.Must(t, os.WriteFile(home.At("toolchains/stable/bin/rust-analyzer"), nil, 0o600))
	if isEmptyProxy(proxy, environ) {
		t.Error("it does not count with its component")
	}
}

func TestPyrightIsToldOfTheProjectsPythonUnlessThePersonNamesOne(t *testing.T) {
	root := string(filetest.New(t, map[string]string{".venv/bin/python": ""}))
	for wanted, options := range map[string]object{filepath.Join(root, ".venv/bin/python"): nil, "/mine": {"pythonPath": "/mine"}} {
		if got := (kind{name: "python", options: options}).settings(root, "python")["pythonPath"]; got != wanted {
			t.Errorf("got %v, want %s", got, wanted)
		}
	}
}

func TestAChangedHeaderBreaksTheFilesThatIncludeIt(t *testing.T) {
	if _, err := exec.LookPath("clangd"); err != nil {
		t.Skip("clangd is not installed")
	}
	const header, user = "int price(void);\n", "#include \"price.h\"\nint total(void) { return price(); }\n"
	p := open(t, map[string]string{"price.h": header, "cart.c": user})
	p.Edit(p.at("cart.c"), user, 1)
	p.Saved(t.Context(), p.at("cart.c"))
	wantIn(t, p.change(t.Context(), t, "price.h", "void", "int tax"), "cart.c:2: ")
	until(t, "the editor shows it", func() bool { return len(p.Problems()) == 1 })
	p.Edit(p.at("price.h"), header, 1)
	until(t, "unsaved text mends it", func() bool { return len(p.Problems()) == 0 })
}
