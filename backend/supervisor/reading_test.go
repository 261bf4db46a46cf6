//go:build unix

package supervisor_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
)

func TestASearchShowsContextAndSaysWhatItLeftOut(t *testing.T) {
	w := newWorld(t, map[string]string{
		".gitignore": "out/\n", "out/a": "hit", "logo": "\x00\x01\x02hit", "many": strings.Repeat("again\n", 300),
		"app/[slug]/[[...rest]]/v1.ts": "1\n2\nhit\nhit\n5\n6\n7\nhit\n",
	}, call("file_search", `{"query": "hit", "-C": 1}`), call("file_search", `{"pattern": "absent"}`),
		call("file_search", `{"pattern": "hit", "glob": ["app/[slug]/[[...rest]]/v[12].ts"]}`), call("file_search", `{"pattern": "again"}`))
	must(t, os.Symlink(t.TempDir(), w.dir+"/shared"))
	wantStatus(t, w.run(), event.Done)
	wantWords(t, strings.ReplaceAll(w.news(1), "app/[slug]/[[...rest]]/v1.ts", "f"),
		"f-2- 2\nf:3: hit\nf:4: hit\nf-5- 5\n--\nf-7- 7\nf:8: hit\n[", "1 ignored; 1 binary; 1 linked (shared)")
	wantWords(t, w.news(2), "No matches", "1 ignored (out); 1 binary (logo)")
	wantWords(t, w.news(3), "v1.ts:3: hit")
	wantWords(t, w.news(4), "more matches, from many:201 on")
}

func TestALineOfAnyLengthCanBeReadWhole(t *testing.T) {
	line, got := strings.Repeat("订单 é 12345 ", 9000), ""
	w := newWorld(t, map[string]string{"f": "first\r\n" + line + "\r\nlast\r\n"}, read("f"))
	w.model.Then(scripted.Func(func(request scripted.Request) scripted.Step {
		got += regexp.MustCompile(`(?m)^2\t(.*?)(… \[line cut.*)?$`).FindStringSubmatch(request.News())[1]
		next := regexp.MustCompile(`offset 2 and column (\d+)`).FindStringSubmatch(request.News())
		if next == nil {
			return scripted.Say("Read.")
		}
		column, _ := strconv.Atoi(next[1])
		return scripted.Call("file_read", map[string]any{"filePath": "f", "offset": 2, "column": column})
	}))
	if wantStatus(t, w.run(), event.Done); got != line {
		t.Errorf("read %d of %d bytes", len(got), len(line))
	}
}
