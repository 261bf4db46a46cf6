package tool

import (
	"fmt"
	"strings"
)

// Clip cuts the middle out of text that is longer than limit bytes. The end gets more room, since errors stand there.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	room := max(limit-40, 0)
	head, tail := text[:room*2/5], text[len(text)-room*3/5:]
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", strings.ToValidUTF8(head, ""), len(text)-len(head)-len(tail),
		strings.ToValidUTF8(tail, ""))
}
