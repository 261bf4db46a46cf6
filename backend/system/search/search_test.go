package search

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"loopagent/backend/system/folder"
	"loopagent/backend/system/textfile"
)

func tree(t testing.TB, files map[string]string) *folder.Folder {
	t.Helper()
	ws, err := folder.Open(t.TempDir())
	for name, content := range files {
		err = errors.Join(err, textfile.Write(filepath.Join(ws.Root(), name), []byte(content), ""))
	}
	if err != nil {
		t.Fatal(err)
	}
	return ws
}

func places(t testing.TB, ws *folder.Folder, q Query) (found []string) {
	t.Helper()
	err := Content(t.Context(), ws, q, func(m Match) bool {
		found = append(found, fmt.Sprintf("%s:%d:%d", m.Path, m.Line, m.Column))
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestContentIsFoundInEveryEncodingAndInPathOrder(t *testing.T) {
	ws := tree(t, map[string]string{
		".gitignore": "out/", "out/x": "needle", "blob": "needle\x00\x00", "a.go": "x\n🙂 Needle(\r\n", "bom.txt": "\ufeffneedle",
		"src/gbk.py": "\xb6\xa9\xb5\xa5\xb5\xc4 needle", "src/wide.txt": "\xff\xfe\xa2\x8b\x55\x53n\x00e\x00e\x00d\x00l\x00e\x00",
	})
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{Pattern: "needle"}, "a.go:2:4 bom.txt:1:1 src/gbk.py:1:5 src/wide.txt:1:3"},
		{Query{Pattern: "Needle(", CaseSensitive: true}, "a.go:2:4"},
		{Query{Pattern: "订单"}, "src/gbk.py:1:1 src/wide.txt:1:1"},
		{Query{Pattern: `^needle|\($`, Regexp: true}, "a.go:2:10 bom.txt:1:1"},
		{Query{Pattern: "needle", Globs: []string{"*.{txt,go}", "!src"}}, "a.go:2:4 bom.txt:1:1"},
		{Query{Pattern: "needle", Dir: filepath.Join(ws.Root(), "src"), Globs: []string{"./g*"}}, "src/gbk.py:1:5"},
		{Query{Pattern: "needle", Dir: filepath.Join(ws.Root(), "a.go")}, "a.go:2:4"},
		{Query{Pattern: "needle", Skip: func(abs string) bool { return filepath.Ext(abs) != ".txt" }}, "bom.txt:1:1"},
	} {
		if got := strings.Join(places(t, ws, c.query), " "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.query, got, c.want)
		}
	}
}

func TestLinesThatEndInACarriageReturnAloneAreCountedAsTheEditorCountsThem(t *testing.T) {
	ws := tree(t, map[string]string{"mac.csv": "a\rb,needle\r", "stray.txt": "a\rneedle\n"})
	if got := strings.Join(places(t, ws, Query{Pattern: "needle"}), " "); got != "mac.csv:2:3 stray.txt:1:3" {
		t.Errorf("got %q", got)
	}
}

func TestTheFastScanAgreesWithAPlainRegexp(t *testing.T) {
	var text strings.Builder
	words := []string{"func", "Foo", "fOO", "bar_12", "École", "école", "\n", " ", "\n", "zq", "订单", "aab"}
	for n := 1; text.Len() < chunkSize+50_000; n = n * 48271 % 2147483647 {
		text.WriteString(words[n%len(words)])
	}
	ws := tree(t, map[string]string{"f": text.String()})
	for _, pattern := range []string{"foo", "éCOLE", `bar_\d+ func`, "zq|订单|Foo", `(aab){2}`, `^$`, `(zq)?func$`, `(?i:foo)bar`} {
		for prefix, sensitive := range map[string]bool{"": true, "(?i)": false} {
			plain, want := regexp.MustCompile(prefix+pattern), 0
			for line := range strings.Lines(text.String()) {
				if plain.MatchString(strings.TrimSuffix(line, "\n")) {
					want++
				}
			}
			if got := len(places(t, ws, Query{Pattern: pattern, Regexp: true, CaseSensitive: sensitive})); got != want {
				t.Errorf("%s%s: %d lines, want %d", prefix, pattern, got, want)
			}
		}
	}
}

func TestALongLineIsCutAroundTheMatch(t *testing.T) {
	ws := tree(t, map[string]string{"min.js": "first\n" + strings.Repeat("订", 300_000) + "needle" + strings.Repeat("y", 900_000) + "\nneedle"})
	var found []Match
	err := Content(t.Context(), ws, Query{Pattern: "needle"}, func(m Match) bool {
		found = append(found, m)
		return true
	})
	if err != nil || len(found) != 2 || found[1].Line != 3 {
		t.Fatalf("got %+v, %v", found, err)
	}
	if m := found[0]; len(m.Text) > 300 || m.Text[m.Start:m.End] != "needle" || m.Column != 300_001 || !strings.HasPrefix(m.Text, "…订") {
		t.Errorf("got %+v", m)
	}
}

func TestASearchStopsWhenToldTo(t *testing.T) {
	ws, calls := tree(t, map[string]string{"f": strings.Repeat("x\n", 10_000)}), 0
	if err := Content(t.Context(), ws, Query{Pattern: "x"}, func(Match) bool { calls++; return false }); err != nil || calls != 1 {
		t.Errorf("%d calls, %v", calls, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := Content(ctx, ws, Query{Pattern: "x"}, func(Match) bool { cancel(); return true }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestABadQueryIsExplained(t *testing.T) {
	for words, q := range map[string]Query{"empty": {}, "regular expression": {Pattern: "(", Regexp: true}, "glob": {Pattern: "x", Globs: []string{"["}}} {
		if err := Content(t.Context(), tree(t, nil), q, nil); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v: got %v", q, err)
		}
	}
}

func TestNamesRankTheFileItselfFirst(t *testing.T) {
	index, err := NewIndex(t.Context(), tree(t, map[string]string{"main/other.go": "", "cmd/main.go": "", "domain.go": "", "ui/FileTree.tsx": "", "soft.txt": ""}))
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{"main": "cmd/main.go", "ft": "ui/FileTree.tsx", "oth main": "main/other.go", `cmd\m`: "cmd/main.go"} {
		if got := index.Find(query, false, 1); !slices.Equal(got, []Name{{Path: want}}) {
			t.Errorf("%q: got %v", query, got)
		}
	}
	if got := index.Find("ui", true, 1); !slices.Equal(got, []Name{{"ui", true}}) {
		t.Errorf("got %v", got)
	}
}

// BenchmarkBesideRipgrep searches Go's own source tree with both, in turns, and reports our time over ripgrep's.
func BenchmarkBesideRipgrep(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	ws, err := folder.Open(filepath.Join(strings.TrimSpace(string(root)), "src"))
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct {
		name, flag string
		query      Query
	}{
		{"literal", "-Fs", Query{Pattern: "ErrUnexpectedEOF", CaseSensitive: true}},
		{"literal-any-case", "-Fi", Query{Pattern: "deadline exceeded"}},
		{"pattern", "-s", Query{Pattern: `func \(\w+ \*\w+\) Close\(`, Regexp: true, CaseSensitive: true}},
	} {
		b.Run(c.name, func(b *testing.B) {
			places(b, ws, c.query) // whoever went first would pay for a cold disk
			var ours, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				found := places(b, ws, c.query)
				ours += time.Since(start)
				start = time.Now()
				out, err := exec.Command("rg", "--hidden", "--no-require-git", "-n", c.flag, c.query.Pattern, ws.Root()).Output()
				theirs += time.Since(start)
				if lines := strings.Count(string(out), "\n"); err != nil || lines != len(found) {
					b.Fatalf("ripgrep found %d lines (%v), and we %d", lines, err, len(found))
				}
			}
			b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms")
			b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-ripgrep")
		})
	}
}
