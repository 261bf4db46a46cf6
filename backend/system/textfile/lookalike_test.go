package textfile

import "testing"

func TestAnEditFindsLookalikesAndKeepsTheFilesOwn(t *testing.T) {
	for _, c := range []struct{ file, oldText, newText, want string }{
		{"“Save” — you’re 5\n", `"Save" - you're 5`, `"Save" - you're 2`, "“Save” — you’re 2\n"},
		{"é “a”\r\n“a” 中\r\n", `"a"`, `"b" 中`, "é “b” 中\r\n“b” 中 中\r\n"},
		{"say('hi')\n", "say(‘hi’)", "say(‘ho’)", "say('ho')\n"},
		{"\tit’s\u00a01\n\tend\n", "  it's 1\n  end", "  it's 2\n  end", "\tit’s\u00a02\n\tend\n"},
		{"\"a\" “a”", `"a"`, `"b"`, "\"b\" “a”"},
	} {
		doc, err := Decode([]byte(c.file))
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := doc.Edit(c.oldText, c.newText, true); err != nil || string(got) != c.want {
			t.Errorf("%q became %q, %v", c.file, got, err)
		}
	}
}
