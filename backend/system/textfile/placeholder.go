package textfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrPlaceholder reports a comment that stands in for code that the write would delete.
var ErrPlaceholder = errors.New("the new text has a placeholder in place of real content")

// minDropped is how many lines must go before a placeholder counts as hiding them.
const minDropped = 5

var placeholder = regexp.MustCompile(`(?i)^(?:` +
	// A comment or an ellipsis, then words that point at what was there.
	`(?://|#|/\*|\*|<!--|--|;|%|\{/\*|\.\.\.|…|\[|\(|""").*(?:` +
	`\b(?:rest|remainder) of\b|\bunchanged\b|\bomitted\b|\bfor brevity\b|\b(?:same|as) (?:as )?before\b|` +
	`\bsame as (?:above|original)\b|\bkeep (?:the )?(?:rest|existing)\b|\.\.\. ?more\b|\bno changes? (?:here|below|above)\b|` +
	`\b(?:remains?|stays?) (?:the same|as is)\b|` +
	`\b(?:existing|previous|original|remaining|other) (?:code|content|definitions|implementation|functions|methods|imports|tests|lines|logic)\b|` +
	`其余|其[他它](?:代码|内容|部分|方法|函数)|保持不变|省略|[原现]有(?:代码|内容))` +
	// Or a comment that is only an ellipsis.
	`|(?://|#|/\*|<!--|--|\{/\*)\s*(?:\.\.\.|…)\s*(?:\*/\}?|-->)?$)`)

// trailingComment finds a comment behind code, if it has an ellipsis or the code does nothing.
var trailingComment = regexp.MustCompile(`^(?:pass|\.\.\.)\s+(#.*)|\s((?://|#|/\*) ?(?:\.\.\.|…) ?\S.*)`)

// CheckPlaceholder refuses a change from before to after that deletes many lines and adds a comment such as
// "… rest of the code unchanged". One without the other is fine. Words alone can be an honest comment in a rewrite, so they
// count only if the file shrinks; with an ellipsis they count however much new code comes with them.
func CheckPlaceholder(before, after string) error {
	left := map[string]int{}
	for line := range strings.Lines(before) {
		left[strings.TrimSpace(line)]++
	}
	delete(left, "")
	var added []string
	for line := range strings.Lines(after) {
		if line = strings.TrimSpace(line); left[line] > 0 {
			left[line]--
		} else if line != "" {
			added = append(added, line)
		}
	}
	dropped := 0
	for _, count := range left {
		dropped += count
	}
	if dropped < minDropped {
		return nil
	}
	shrinks := dropped-len(added) >= minDropped
	for _, line := range added {
		if _, known := left[line]; !known && len(line) < 200 && standsIn(line, shrinks) {
			return fmt.Errorf("%w: %q would replace about %d lines. Nothing was written. Give the full content, or edit only the part that changes", ErrPlaceholder, line, dropped)
		}
	}
	return nil
}

func standsIn(line string, shrinks bool) bool {
	if line == "..." || line == "…" {
		return shrinks
	}
	if !shrinks && !strings.Contains(line, "...") && !strings.Contains(line, "…") {
		return false
	}
	tail := trailingComment.FindStringSubmatch(line)
	return placeholder.MatchString(line) || (tail != nil && placeholder.MatchString(tail[1]+tail[2]))
}
