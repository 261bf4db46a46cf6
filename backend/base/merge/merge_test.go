package merge_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopagent/backend/base/filetest"
	"loopagent/backend/base/merge"
)

const conflict = "(conflict)"

func three(base, ours, theirs string) string {
	merged, ok := merge.Three([]byte(base), []byte(ours), []byte(theirs))
	if !ok {
		return conflict
	}
	return string(merged)
}

func TestEditsMergeUnlessTheyOverlap(t *testing.T) {
	lines := strings.NewReplacer(" ", "\n").Replace
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"apart", "a b c ", "A b c ", "a b c d ", "A b c d "},
		{"on neighbouring lines", "a b ", "A b ", "a B ", "A B "},
		{"the same, and one more", "a b c ", "A b c ", "A b ", "A b "},
		{"with Windows line ends", "a\r b\r c", "A\r b\r c", "a\r b\r C", "A\r b\r C"},
		{"both empty it", "a ", "", "", ""},
		{"on one line", "a b ", "a B ", "a X ", conflict},
		{"a deletion and a change", "a b c ", "a c ", "a B c ", conflict},
		{"insertions at one place", "a ", "a b ", "a c ", conflict},
		{"an insertion in a deletion", "a b c d ", "a d ", "a b x c d ", conflict},
		{"an addition after a lost line end", "a ", "a", "a b ", conflict},
		{"two new files", "", "a ", "b ", conflict},
		{"binary", "a \x00 c ", "A \x00 c ", "a \x00 C ", conflict},
	} {
		base, ours, theirs := lines(c.base), lines(c.ours), lines(c.theirs)
		if got, swapped := three(base, ours, theirs), three(base, theirs, ours); got != lines(c.want) || swapped != got {
			t.Errorf("%s: %q, and swapped %q", c.name, got, swapped)
		}
	}
}

func TestEditsToDifferentHalvesAreBothKept(t *testing.T) {
	filetest.Must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		half := func(side string) (before, after string) {
			for i := range rapid.IntRange(0, 300).Draw(t, "lines") {
				line := fmt.Sprintln(side, i)
				before += line
				after += rapid.SampledFrom([]string{line, line, "", "new " + line, line + "more " + line}).Draw(t, "edit")
			}
			return before, after
		}
		top, newTop := half("top")
		bottom, newBottom := half("bottom")
		if got := three(top+"-\n"+bottom, newTop+"-\n"+bottom, top+"-\n"+newBottom); got != newTop+"-\n"+newBottom {
			t.Fatalf("got %q", got)
		}
	})
}

func TestBothSidesOfAConflictStandBetweenMarks(t *testing.T) {
	merged, conflicts := merge.Marked([]byte("a\r\nb\r\nc\r\nd\r\ne"), []byte("A\r\nb\r\nd\r\nE"), []byte("a\r\nb\r\nC\r\nd\r\nX"))
	want := "A\nb\n<<<<<<< workspace\n=======\nC\n>>>>>>> run\nd\n<<<<<<< workspace\nE\n=======\nX\n>>>>>>> run\n"
	if !conflicts || string(merged) != strings.ReplaceAll(want, "\n", "\r\n") || !merge.HasMarks(merged) {
		t.Errorf("got %q", merged)
	}
}
