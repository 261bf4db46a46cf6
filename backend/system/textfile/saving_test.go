package textfile

import (
	"strings"
	"testing"
)

const gbkWord = "\xc4\xbf\xc2\xbc" // 目录, which is also valid UTF-8

func TestSavingKeepsWhatWasNeitherEditedNorConverted(t *testing.T) {
	lf, crlf, gbk := Style{"UTF-8", "LF"}, Style{"UTF-8", "CRLF"}, Style{"GBK", "CRLF"}
	for name, c := range map[string]struct {
		old, text string
		from, to  Style
		want      string
	}{
		"mixed line ends": {
			"a=1\r\nb=2\nc=3\r\nd=4\ne=5\r\n", "a=9\nb=2\nc=3\ne=5\n", crlf, crlf, "a=9\r\nb=2\nc=3\r\ne=5\r\n",
		},
		"neighbours with other ends": {"a\r\nb\nc\r\n", "x\ny\nz\n", crlf, crlf, "x\r\ny\nz\r\n"},
		"doubled returns":            {"a\r\r\nb\r\r\n", "a\r\nbc\r\n", crlf, crlf, "a\r\r\nbc\r\r\n"},
		"a file that is gone":        {"", "目录\n", gbk, gbk, gbkWord + "\r\n"},
		"a wide file that is gone":   {"", "a\n", Style{"UTF-16 BE", "LF"}, Style{"UTF-16 BE", "LF"}, "\xfe\xff\x00a\x00\n"},
		"GBK that looks plain":       {"a\r\n", "a\n目录\n", gbk, gbk, "a\r\n" + gbkWord + "\r\n"},
		"a first line end":           {"a\xff", "a\ufffd\nb", crlf, crlf, "a\xff\r\nb"},
		"another encoding":           {gbkWord + "\r\nb\nc\r\n", "目录\nb\nc\n", gbk, crlf, "目录\r\nb\nc\r\n"},
		"a mark added":               {"a\n", "a\n", lf, Style{"UTF-8 with BOM", "LF"}, "\xef\xbb\xbfa\n"},
		"a mark removed":             {"\xef\xbb\xbfa\n", "a\n", Style{"UTF-8 with BOM", "LF"}, lf, "a\n"},
		"other line ends":            {"a\r\nb\nc\r\n", "a\nb\nc\n", crlf, lf, "a\nb\nc\n"},
		"a real U+FFFD":              {"\ufffd\n", "\ufffd\n", lf, crlf, "\ufffd\r\n"},
	} {
		if got, err := Render(c.text, []byte(c.old), c.from, c.to); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestConvertingRefusesToLoseBytesThatCouldNotBeRead(t *testing.T) {
	_, err := Render("a\n\ufffd\n", []byte("a\n\xff\n"), Style{"UTF-8", "LF"}, Style{"UTF-16 LE", "LF"})
	if err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func TestEveryFormatReadsBackWhatItWrote(t *testing.T) {
	samples := map[Charset]string{Big5: "目錄", EUCKR: "목록", Windows1250: "Łódź", Windows1251: "список", Windows1252: "café"}
	for _, format := range Formats() {
		text := "a\n日本\n"
		if sample, ok := samples[format.Charset]; ok {
			text = sample
		}
		raw, err := format.Encode(text)
		if doc := DecodeAs(raw, format.Charset); err != nil || doc.Text != text || doc.Encoding != format.String() {
			t.Errorf("%s: read %q as %s, %v", format, doc.Text, doc.Encoding, err)
		}
	}
}

func TestAReopenedFileKeepsWhatItsBytesDoNotShow(t *testing.T) {
	gbk := Style{"GBK", "CRLF"}
	for _, c := range []struct {
		raw    string
		was    Style
		chosen bool
		want   Style
	}{
		{"plain", gbk, false, gbk},
		{"plain\n", gbk, false, Style{"GBK", "LF"}},
		{"新的\r\n", gbk, false, Style{"UTF-8", "CRLF"}},
		{"plain", Style{"UTF-16 LE", "LF"}, false, Style{"UTF-8", "LF"}},
		{gbkWord, Style{}, false, Style{"UTF-8", "LF"}},
		{gbkWord, gbk, true, gbk},
	} {
		if _, got, err := Reopen([]byte(c.raw), c.was, c.chosen); err != nil || got != c.want {
			t.Errorf("%q, once %v: got %v, %v", c.raw, c.was, got, err)
		}
	}
}
