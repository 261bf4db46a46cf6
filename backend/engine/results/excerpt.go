package results

import "strings"

const gap = "\n[…]\n"

// excerpt keeps the head and the tail of a text that arrives in lines.
type excerpt struct {
	head, tail []byte
}

func (e *excerpt) add(text string) {
	text += "\n"
	n := min(len(text), MaxOutput-len(e.head))
	e.head = append(e.head, text[:n]...)
	e.tail = append(e.tail, text[n:]...)
	if len(e.tail) > 2*MaxOutput {
		e.tail = append([]byte(nil), e.tail[len(e.tail)-MaxOutput:]...)
	}
}

func (e *excerpt) String() string { return shorten(string(e.head)+string(e.tail), MaxOutput) }

// shorten leaves out the middle of a text that is longer than limit, at line ends where there are any.
func shorten(text string, limit int) string {
	text = strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n")
	if len(text) <= limit {
		return text
	}
	half := max(0, limit-len(gap)) / 2
	head, tail := text[:half], text[len(text)-half:]
	if i := strings.LastIndexByte(head, '\n'); i > half/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i >= 0 && i < half/2 {
		tail = tail[i+1:]
	}
	return strings.ToValidUTF8(head+gap+tail, "")
}
