package lineedit

import "testing"

func TestALineIsBrokenByColumnsAndKeptWithinTheScreen(t *testing.T) {
	for _, c := range []struct {
		before, after, want string
		row                 int
	}{
		{"abc", "", "abc", 0},
		{"abcdefgh目", "", "abcdefgh\r\n目", 1},
		{"abcdefghe\u0301", "", "abcdefghe\u0301", 0},
		{"❤️❤️❤️❤️ab", "", "❤️❤️❤️❤️a\r\nb", 1},
		{"目", "录\n\ttwo", "目录\r\n    two\x1b[1A\r目", 0},
		{"1\n2\n3\n4\n5", "", "3\r\n4\r\n5", 2},
		{"1", "\n2\n3\n4\n5", "1\r\n2\r\n3\x1b[2A\r1", 0},
	} {
		if got, row := frame(c.before, c.after, 10, 3); got != c.want || row != c.row {
			t.Errorf("%q|%q is %q at row %d, want %q at %d", c.before, c.after, got, row, c.want, c.row)
		}
	}
}
