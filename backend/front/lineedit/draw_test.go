package lineedit

import "testing"

func TestTheCursorCountsColumnsAndNotLetters(t *testing.T) {
	for text, want := range map[string][2]int{
		"abc":        {0, 3},
		"目录":         {0, 4},
		"e\u0301":    {0, 1},
		"abcdefgh目":  {1, 2},
		"one\n\ttwo": {1, 7},
	} {
		page := layout{columns: 10}
		page.add(text)
		if got := [2]int{page.row, page.column}; got != want {
			t.Errorf("%q ends at %v, want %v", text, got, want)
		}
	}
}
