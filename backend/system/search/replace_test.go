package search

import "testing"

func TestAReplacementIsReadAsEditorsReadIt(t *testing.T) {
	for _, c := range []struct {
		pattern, replacement string
		regexp               bool
		want                 string
	}{
		{"b.c", `$1\n`, false, `😀 $1\n b.c`},
		{`(\w)\.(\w)`, "$2_x$1", true, "😀 c_xb b.c"},
		{`(?P<first>\w)\.c`, "${first}${other} $3 $name $$ $", true, "😀 b${other} $3 $name $ $ b.c"},
		{`b\.c`, `[$&]\t\\n\n`, true, "😀 [b.c]\t\\n\n b.c"},
		{"B.C", "", false, "😀  b.c"},
	} {
		r, err := NewReplacer(Query{Pattern: c.pattern, Regexp: c.regexp, Replacement: &c.replacement})
		if err != nil {
			t.Fatal(err)
		}
		if got, found := r.Apply("b.c\n😀 b.c b.c", []Place{{2, 4}}); !found || got != "b.c\n"+c.want {
			t.Errorf("%q by %q: got %q, %v", c.pattern, c.replacement, got, found)
		}
		if _, found := r.Apply("b.c\n😀  b.c", []Place{{2, 4}}); found {
			t.Errorf("%q: a hit that has moved was taken as found", c.pattern)
		}
	}
}
