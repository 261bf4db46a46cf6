package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func encoded(t testing.TB, set Charset, text string) string {
	t.Helper()
	raw, err := Format{Charset: set}.encode(text)
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func decoded(t testing.TB, raw string) *Document {
	t.Helper()
	doc, err := Decode([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestEncodingsAreToldApart(t *testing.T) {
	for set, texts := range map[Charset][]string{
		UTF8:        {"", "plain", "é", "订单"},
		UTF16LE:     {"a=1\r\n", "// 订单 is an order\n"},
		UTF16BE:     {"a=1\r\n"},
		GBK:         {"# 这个函数计算订单的总金额\n", "x = 1 # 你好\n", "name=张三\n", "// 繁體中文的註釋說明\n", "print('联通')\n", "// 获取ID和URL地址\n"},
		ShiftJIS:    {"# これは日本語のコメントです\n", "name=山田\n", "// テスト\n"},
		Windows1252: {"café\n", "école", "größe der Äpfel", "don’t “quote” me", "informação", "© 2020 ±5°C", "déjà vu, très élevé"},
	} {
		for _, text := range texts {
			doc := decoded(t, encoded(t, set, text))
			if doc.format.Charset != set || doc.Text != strings.ReplaceAll(text, "\r\n", "\n") {
				t.Errorf("%q in %s was read as %q in %s", text, Format{Charset: set}, doc.Text, doc.Encoding)
			}
		}
	}
}

func TestBinaryIsNotText(t *testing.T) {
	for _, raw := range []string{"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "\x7fELF\x02\x01\x01\x00\x00", "\xff\xfe\x00\x00a\x00\x00\x00", "\x01\x02\x03\x04\xf5\x80"} {
		if _, err := Decode([]byte(raw)); !errors.Is(err, ErrBinary) {
			t.Errorf("%q: got %v", raw, err)
		}
	}
}

func TestAnEditChangesOnlyWhatItNames(t *testing.T) {
	for _, c := range []struct{ name, before, old, new, after string }{
		{"BOM and CRLF", "\ufeffone\r\ntwo\r\nthree", "one\ntwo", "1\n2", "\ufeff1\r\n2\r\nthree"},
		{"CRLF in the request", "a\nb\n", "a\r\nb", "c\r\nd", "c\nd\n"},
		{"mixed line ends inside the match", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"},
		{"a new line takes its neighbour's end", "a\r\nb\r\nc\n", "c", "c\nd", "a\r\nb\r\nc\nd\n"},
		{"CR alone", "a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"},
		{"a stray byte in UTF-8", "订单 x \xff y\n", "x \ufffd y", "1 \ufffd 2", "订单 1 \xff 2\n"},
		{"GBK", encoded(t, GBK, "# 订单的总金额\nx = 1\n"), "x = 1", "x = 2 # 已修改", encoded(t, GBK, "# 订单的总金额\nx = 2 # 已修改\n")},
		{"a backslash inside a Shift-JIS character", encoded(t, ShiftJIS, "表示する \\\n"), `\`, "/", encoded(t, ShiftJIS, "表示する /\n")},
		{"UTF-16", "\xff\xfe" + encoded(t, UTF16LE, "🙂=1\r\n"), "=1", "=2\nb", "\xff\xfe" + encoded(t, UTF16LE, "🙂=2\r\nb\r\n")},
		{"spaces for tabs", "{\n\tx := 1\n\ty := 2\n}\n", "    x := 1\n    y := 2", "    if a {\n        x := 3\n    }\n    y := 2", "{\n\tif a {\n\t\tx := 3\n\t}\n\ty := 2\n}\n"},
		{"tabs for spaces", "def f():\n    a\n    b\n", "\ta\n\tb", "\tif x:\n\t\ta\n\tb", "def f():\n    if x:\n        a\n    b\n"},
		{"indentation left out", "class A:\n    def f():\n        a\n", "def f():\n    a\n", "def f():\n    b\n    c\n", "class A:\n    def f():\n        b\n        c\n"},
		{"two spaces for four", "if a:\n    b\n", "if a:\n  b", "if a:\n  if c:\n    b", "if a:\n    if c:\n        b\n"},
		{"trailing space in the file", "a  \nb\n", "a\nb", "a\nc", "a  \nc\n"},
		{"lines deleted", "a\n\tb\nc\n", "  b\n", "", "a\nc\n"},
		{"an empty file", "", "", "first\n", "first\n"},
	} {
		raw, count, err := decoded(t, c.before).Edit(c.old, c.new, false)
		if err != nil || count != 1 || string(raw) != c.after {
			t.Errorf("%s: got %q, %d, %v; want %q", c.name, raw, count, err, c.after)
		}
	}
}

func TestAnEditWithNoSinglePlaceSaysWhatToDo(t *testing.T) {
	for _, c := range []struct {
		before, old, new string
		cause            error
		words            string
	}{
		{"x\n}\ny\n}\n", "}", "]", ErrAmbiguous, "lines 2, 4"},
		{"a\na\na\n", "a\na\n", "b\n", ErrAmbiguous, "replaceAll"},
		{"\tx\n\t\tx\n", " x ", "y", ErrAmbiguous, "2 places"},
		{"one\ntotal = price * count\n", "total = price * amount", "x", ErrNoMatch, "2\ttotal = price * count"},
		{"total = 1\na\nb\nc\nlast\n", "total = 2", "x", ErrNoMatch, "5\tlast"},
		{"one\n", "zzz", "x", ErrNoMatch, "which holds:\none"},
		{strings.Repeat("one\n", 1000), "zzz", "x", ErrNoMatch, "Read the file again"},
		{"caf\xe9\n", "caf", "订", ErrUnencodable, "Windows-1252"},
	} {
		_, _, err := decoded(t, c.before).Edit(c.old, c.new, false)
		if !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q in %q: got %v", c.old, c.before, err)
		}
	}
}

func TestAnEditThatMeansToInsertIsShownACallThatWould(t *testing.T) {
	doc := decoded(t, "def f():\n    return os.sep\n")
	for _, old := range []string{"", "import os"} {
		_, _, err := doc.Edit(old, "import os", false)
		if err == nil || !strings.HasSuffix(err.Error(), `"oldText": "def f():", "newText": "import os\ndef f():"`) {
			t.Errorf("with %q: got %v", old, err)
		}
	}
	if _, _, err := decoded(t, "a\na\n").Edit("", "b", false); err == nil || strings.Contains(err.Error(), "at the top") {
		t.Errorf("a line that stands twice is no place: %v", err)
	}
}

func TestReplaceAllCountsItsPlaces(t *testing.T) {
	raw, count, err := decoded(t, "a\r\nb a\n").Edit("a", "x\ny", true)
	if err != nil || count != 2 || string(raw) != "x\r\ny\r\nb x\ny\n" {
		t.Errorf("got %q, %d, %v", raw, count, err)
	}
}

func TestReplaceKeepsTheBytesOfUnchangedLines(t *testing.T) {
	raw, err := decoded(t, "\ufeffa\r\nb\nc \xff\r\nd\r\n").Replace("A\nb\nc \ufffd\nD\ne\n")
	if want := "\ufeffA\r\nb\nc \xff\r\nD\r\ne\r\n"; err != nil || string(raw) != want {
		t.Errorf("got %q, %v; want %q", raw, err, want)
	}
}

func TestAPlaceholderIsRefusedOnlyWithALargeDeletion(t *testing.T) {
	var code strings.Builder
	for n := range 30 {
		fmt.Fprintf(&code, "line%d()\n", n)
	}
	for _, comment := range []string{
		"# ... rest of the code unchanged", "// ... existing code ...", "<!-- 其余代码保持不变 -->", "  // ...",
		"pass  # rest of the file", "f() // ... more cases", "<!-- same as above -->", "    ...",
	} {
		if err := CheckPlaceholder(code.String(), "line0()\n"+comment); !errors.Is(err, ErrPlaceholder) {
			t.Errorf("%q was let through", comment)
		}
		if err := errors.Join(CheckPlaceholder(code.String(), code.String()+comment), CheckPlaceholder(code.String()+comment, comment)); err != nil {
			t.Errorf("%q hides nothing here: %v", comment, err)
		}
	}
	if err := CheckPlaceholder(code.String(), "# a short rewrite\ndef f(): ...\nx = y  # the rest of the line\n"); err != nil {
		t.Error(err)
	}
	rewritten := strings.ReplaceAll(code.String(), "line", "call")
	if err := CheckPlaceholder(code.String(), rewritten+"// ... existing code ..."); !errors.Is(err, ErrPlaceholder) {
		t.Error("a placeholder was let through beside new code")
	}
	if err := CheckPlaceholder(code.String(), rewritten+"# skip the rest of the line\n...\n"); err != nil {
		t.Errorf("an honest rewrite: %v", err)
	}
}

func TestAnEditChangesNoByteOutsideItsMatch(t *testing.T) {
	pieces := map[Charset][]string{UTF8: {"订单", "🙂"}, UTF16LE: {"订单", "🙂"}, GBK: {"订单", "金额"}, ShiftJIS: {"表示", "です"}, Windows1252: {"é ", "° "}}
	cases := rapid.Custom(func(r *rapid.T) [3]string {
		set := rapid.SampledFrom([]Charset{UTF8, UTF16LE, GBK, ShiftJIS, Windows1252}).Draw(r, "charset")
		side := rapid.SliceOfN(rapid.SampledFrom(append([]string{"a", " ", "\t", "\n", "\r\n", "\r", "\\"}, pieces[set]...)), 0, 30)
		bom, junk := map[Charset]string{UTF16LE: "\xff\xfe"}[set], ""
		if set != UTF16LE {
			junk = rapid.SampledFrom([]string{"", "\xff ", "\x81 "}).Draw(r, "junk")
		}
		head := bom + junk + encoded(t, set, strings.Join(side.Draw(r, "head"), "")+" ")
		return [3]string{head, encoded(t, set, "OLD"), encoded(t, set, " "+strings.Join(side.Draw(r, "tail"), "")) + junk}
	})
	for seed := range 3000 {
		parts := cases.Example(seed)
		raw, _, err := decoded(t, parts[0]+parts[1]+parts[2]).Edit("OLD", "new\nlines", false)
		if err != nil || !bytes.HasPrefix(raw, []byte(parts[0])) || !bytes.HasSuffix(raw, []byte(parts[2])) {
			t.Fatalf("seed %d: %q became %q, %v", seed, parts, raw, err)
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add([]byte("a\r\n\tb\nc\r"), "  b\nc", "x\n    y", false)
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"), "a\n", "", true)
	f.Add([]byte("\xb6\xa9\xb5\xa5 \xff x"), "x", "单", false)
	f.Fuzz(func(t *testing.T, before []byte, oldText, newText string, all bool) {
		doc, err := Decode(before)
		if err != nil {
			return
		}
		if !strings.HasPrefix(doc.Text, "\ufeff") && !strings.Contains(doc.Text, "\r\n") {
			if same, err := doc.Replace(doc.Text); err != nil || !bytes.Equal(same, before) {
				t.Fatalf("saving unchanged text gave %q, %v", same, err)
			}
		}
		raw, count, err := doc.Edit(oldText, newText, all)
		if err == nil && (count < 1 || count > 1 && !all) {
			t.Fatalf("changed %d places", count)
		}
		plain := doc.format == Format{} && utf8.Valid(before) && !strings.Contains(string(before)+oldText+newText, "\r")
		if err == nil && plain && oldText != "" && strings.Contains(doc.Text, oldText) && string(raw) != strings.ReplaceAll(doc.Text, oldText, newText) {
			t.Fatalf("got %q", raw)
		}
	})
}
