package workspace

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
// "… rest of the code unchanged". One without the other is fine.
func CheckPlaceholder(before, after string) error {
	known := map[string]bool{}
	dropped := 0
	for line := range strings.Lines(before) {
		if line = strings.TrimSpace(line); line != "" {
			known[line] = true
			dropped++
		}
	}
	var added []string
	for line := range strings.Lines(after) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if dropped--; !known[line] && len(line) < 200 {
			added = append(added, line)
		}
	}
	if dropped < minDropped {
		return nil
	}
	for _, line := range added {
		if tail := trailingComment.FindStringSubmatch(line); placeholder.MatchString(line) || (tail != nil && placeholder.MatchString(tail[1]+tail[2])) {
			return fmt.Errorf("%w: %q would replace about %d lines. Nothing was written. Give the full content, or edit only the part that changes", ErrPlaceholder, line, dropped)
		}
	}
	return nil
}
