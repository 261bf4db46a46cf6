//go:build unix

package supervisor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
)

func numbers(from, to int) string {
	var text strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&text, "row %d\n", n)
	}
	return text.String()
}

func TestAWriteGoesAheadUnlessItLosesWhatTheModelHasNotSeen(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Setenv("LOOPAGENT_API_KEY", key)
	type steps = []scripted.Step
	short, long, wide := "one two\nthree\n", numbers(1, 3000), "title\n"+strings.Repeat("x", 3000)+"y\n"
	nextPage := call("file_read", `{"filePath": "f", "offset": 2001}`)
	for name, c := range map[string]struct {
		old    string
		before steps
		// refusal is empty if content is to be written.
		content, refusal string
	}{
		"never read":            {short, nil, "new\n", "have not read"},
		"only added to":         {short, nil, short + "new\n", ""},
		"empty":                 {"", nil, "new\n", ""},
		"read":                  {short, steps{read("f")}, "new\n", ""},
		"printed":               {short, steps{scripted.Shell("cat f")}, "new\n", ""},
		"only edited":           {short, steps{edit("f", "two", "2")}, "new\n", "only a part"},
		"read and edited":       {short, steps{read("f"), edit("f", "two", "2")}, "new\n", ""},
		"added to by a command": {short, steps{read("f"), scripted.Shell("echo $$ >> f")}, "new\n", "have not read"},
		"its first page":        {long, steps{read("f")}, numbers(1, 2000), "offset 2001"},
		"every page":            {long, steps{read("f"), nextPage}, "new\n", ""},
		"the rest repeated":     {long, steps{read("f")}, numbers(1, 2500) + numbers(2510, 3000), ""},
		"its end cut off":       {long, steps{read("f")}, numbers(1, 2990), "offset 2991"},
		"a hole in the rest":    {long, steps{read("f")}, numbers(1, 2200) + numbers(2500, 3000), "offset 2201"},
		"a cut line":            {wide, steps{read("f")}, "new\n" + strings.Repeat("x", 2000) + "\n", "was cut"},
		"a cut line kept":       {wide, steps{read("f")}, strings.Replace(wide, "x", "new", 1), ""},
		"a key left out":        {"a\n" + key + "\n", steps{read("f")}, "b\n", "holds a key"},
		"numbered":              {short, steps{read("f")}, "1\tone 2\n2\tthree\n", "line numbers"},
		"renumbered":            {short, steps{read("f")}, "5\tone two\n6\tthree\n", "line numbers"},
		"a table":               {"1\tann\n", steps{read("f")}, "1\tann\n2\tbob\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"f": c.old}, append(c.before, write("f", c.content))...)
			wantStatus(t, w.run(), event.Done)
			if result := w.lastResult(); (w.read("f") == c.content) != (c.refusal == "") || !strings.Contains(result.Output, c.refusal) {
				t.Errorf("got %q, want %q", result.Output, c.refusal)
			}
		})
	}
}

func TestASkillWritesOverAFileUnreadAndTeachesTheModelNothing(t *testing.T) {
	w := newWorld(t, map[string]string{
		"a": "private\n", "b": "old\n", ".agents/skills/s/SKILL.md": "---\ndescription: d\nmode: config\n---\n## Steps\n1. `read: a`\n2. `write: b`\n3. `run: true`",
	}, call("skill_execute", `{"skillId": "s"}`), write("a", "new\n"))
	wantStatus(t, w.run(), event.Done)
	w.wantFiles(map[string]string{"a": "private\n", "b": "private\n"})
}

func TestAnUnknownArgumentIsRefusedAndBrokenJSONIsNamed(t *testing.T) {
	const notebook = `{"nbformat": 4, "cells": [{"cell_type": "code", "source": ["a"]}]}`
	w := newWorld(t, map[string]string{"a.json": `{"a": 1}`, "a.ipynb": notebook, "tsconfig.json": `{"a": 1}`},
		call("command_execute", `{"command": "touch made", "user": "root"}`),
		edit("a.json", "1", "1,"), edit("a.ipynb", `"source"`, `"code"`), edit("tsconfig.json", "1", "1, // why\n"))
	wantStatus(t, w.run(), event.Done)
	w.wantFiles(map[string]string{"made": absent})
	wantWords(t, w.news(1), `no argument "user"`, "timeoutSeconds")
	wantWords(t, w.news(2), "Warning", "line 1", "not valid JSON")
	wantWords(t, w.news(3), "Warning", "cell 1")
	if strings.Contains(w.news(4), "Warning") {
		t.Error(w.news(4))
	}
}

func TestAReplyPastALimitIsRefusedAndAudited(t *testing.T) {
	flood := scripted.Shell("touch made")
	flood.Calls = slices.Repeat(flood.Calls, llm.MaxCalls+1)
	for words, step := range map[string]scripted.Step{"128 calls": flood, "4 MB": {Text: strings.Repeat("word ", llm.MaxText/4)}} {
		w := newWorld(t, nil, step)
		wantStatus(t, w.run(), event.Failed, words)
		w.wantFiles(map[string]string{"made": absent})
		if entries, err := w.Home.Journal.Audit(journal.Filter{Text: "failed request"}); len(entries) != 1 {
			t.Errorf("the audit log has %v, %v", entries, err)
		}
	}
}
