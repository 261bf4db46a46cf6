package keyword

import "testing"

func TestRankFindsOtherFormsOfAWordAndPrefersRareOnes(t *testing.T) {
	items := []string{"list files", "createIssue", "read files", "analysis", "代码审查", "running tests"}
	for query, want := range map[string]string{
		"creating issues": "createIssue", "files to read": "read files", "analyze": "analysis", "请审查这段代码": "代码审查", "run a test": "running tests", "the 的": "",
	} {
		got := ""
		if matches := Rank(query, items, func(item string) []Field { return []Field{{item, 1}} }); len(matches) > 0 {
			got = matches[0].Item
		}
		if got != want {
			t.Errorf("%s: got %q", query, got)
		}
	}
}
