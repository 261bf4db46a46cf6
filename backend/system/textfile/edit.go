package textfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The reasons for which an edit finds no single place.
var (
	ErrNoMatch   = errors.New("oldText was not found in the file")
	ErrAmbiguous = errors.New("oldText is not unique")
)

// Edit returns the file's bytes with oldText replaced, and the number of places changed. It looks for the exact text,
// then for whole lines that differ only in white space, then for either with other quotes and dashes.
// Unless all is set, there must be just one such place.
func (d *Document) Edit(oldText, newText string, all bool) (raw []byte, count int, err error) {
	oldText, newText = d.normalize(oldText), d.normalize(newText)
	switch {
	case !utf8.ValidString(oldText) || !utf8.ValidString(newText):
		return nil, 0, errors.New("oldText and newText must be valid UTF-8")
	case oldText == newText && strings.Contains(d.Text, oldText):
		return nil, 0, errors.New("oldText and newText are the same, so the edit would change nothing. " +
			"Work out what is wrong in the code, and put the corrected code in newText")
	case oldText == newText:
		return nil, 0, errors.New("oldText and newText are the same, and the file holds neither. " + d.howToInsert(newText))
	case oldText == "" && d.Text == "":
		raw, err = d.Replace(newText)
		return raw, 1, err
	case oldText == "":
		return nil, 0, errors.New("oldText is empty. " + d.howToInsert(newText))
	}
	changes := d.matches(oldText, newText, all)
	if len(changes) == 0 {
		changes = d.lookalikeMatches(oldText, newText, all)
	}
	if len(changes) == 0 {
		return nil, 0, fmt.Errorf("%w. %s", ErrNoMatch, d.explainMiss(oldText, newText))
	}
	if len(changes) > 1 && !all {
		return nil, 0, fmt.Errorf("%w: it matches %d places (lines %s). Add neighbouring lines until it matches one, or set replaceAll",
			ErrAmbiguous, len(changes), d.lineNumbers(changes))
	}
	if raw, err = d.splice(changes); err != nil {
		return nil, 0, err
	}
	return raw, len(changes), nil
}

// howToInsert spells out a call that works, which a model follows more readily than a rule.
func (d *Document) howToInsert(text string) string {
	const longest = 200
	rule := "To insert, give a neighbouring line as oldText and repeat it in newText"
	first, _, _ := strings.Cut(d.Text, "\n")
	if isBlank(first) || len(first)+len(text) > longest || strings.Count(d.Text, first) > 1 {
		return rule
	}
	return fmt.Sprintf(`%s. To put it at the top: "oldText": %q, "newText": %q`, rule, first, strings.TrimSuffix(text, "\n")+"\n"+first)
}

func (d *Document) matches(oldText, newText string, all bool) []change {
	if found := d.exactMatches(oldText, newText, all); len(found) > 0 {
		return found
	}
	return d.looseMatches(oldText, newText, all)
}

// exactMatches counts overlapping places too, unless all are to be replaced: either could be the one meant.
func (d *Document) exactMatches(oldText, newText string, all bool) []change {
	var found []change
	for from := 0; ; {
		i := strings.Index(d.Text[from:], oldText)
		if i < 0 {
			return found
		}
		start := from + i
		found = append(found, change{start, start + len(oldText), newText})
		from = start + 1
		if all || len(found) > 1 {
			from = start + len(oldText)
		}
	}
}

func (d *Document) looseMatches(oldText, newText string, all bool) []change {
	oldLines, newLines := strings.Split(oldText, "\n"), strings.Split(newText, "\n")
	for len(oldLines) > 0 && isBlank(oldLines[0]) {
		oldLines = oldLines[1:]
		if len(newLines) > 0 && isBlank(newLines[0]) {
			newLines = newLines[1:]
		}
	}
	for len(oldLines) > 0 && isBlank(oldLines[len(oldLines)-1]) {
		oldLines = oldLines[:len(oldLines)-1]
		if len(newLines) > 0 && isBlank(newLines[len(newLines)-1]) {
			newLines = newLines[:len(newLines)-1]
		}
	}
	if len(oldLines) == 0 {
		return nil
	}
	lines := strings.Split(d.Text, "\n")
	have, want := squeezeAll(lines), squeezeAll(oldLines)
	var found []change
	for i, start, free := 0, 0, 0; i+len(want) <= len(have); i, start = i+1, start+len(lines[i])+1 {
		if i < free || !slices.Equal(have[i:i+len(want)], want) {
			continue
		}
		matched := lines[i : i+len(want)]
		c := change{start, start + len(strings.Join(matched, "\n")), strings.Join(reindent(matched, oldLines, newLines), "\n")}
		if len(newLines) == 0 && c.end < len(d.Text) {
			c.end++ // the lines go, and their last line end with them
		}
		if found = append(found, c); all || len(found) > 1 {
			free = i + len(want)
		}
	}
	return found
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// squeezeAll drops the white space around each line, and makes every run inside it one space.
func squeezeAll(lines []string) []string {
	squeezed := make([]string, len(lines))
	for i, line := range lines {
		squeezed[i] = strings.Join(strings.Fields(line), " ")
	}
	return squeezed
}

func (d *Document) lineNumbers(changes []change) string {
	const shown = 8
	var numbers []string
	for _, c := range changes[:min(len(changes), shown)] {
		numbers = append(numbers, strconv.Itoa(1+strings.Count(d.Text[:c.start], "\n")))
	}
	if len(changes) > shown {
		numbers = append(numbers, "…")
	}
	return strings.Join(numbers, ", ")
}

// explainMiss shows the lines most like oldText, or else a short file whole. Likeness only picks what to show, never what to change.
func (d *Document) explainMiss(oldText, newText string) string {
	const context, short, maxShown = 2, 20, 30
	hint := ""
	if len(strings.TrimSpace(newText)) > 20 && strings.Contains(d.Text, newText) {
		hint = "The file already holds newText, so this edit may have been made. "
	}
	lines, want := strings.Split(d.Text, "\n"), squeezeAll(strings.Split(strings.TrimSpace(oldText), "\n"))
	want = want[:min(len(want), maxShown)]
	have := squeezeAll(lines)
	best, bestScore := 0, 0
	for i := range have {
		score := 0
		for j := range min(len(want), len(have)-i) {
			score += sharedEnds(have[i+j], want[j])
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	if bestScore < 4 && len(d.Text) <= 2000 {
		return hint + "Copy the text exactly from the file, which holds:\n" + d.Text
	}
	if bestScore < 4 {
		return hint + "No line is like it. Read the file again and copy the text exactly, without line numbers"
	}
	var out strings.Builder
	out.WriteString(hint + "Copy the text exactly, without line numbers. The nearest lines are:")
	from, to := max(best-context, 0), min(best+len(want)+context, len(lines))
	if len(lines) <= short { // a model that guessed at the file has not seen the rest of it either
		from, to = 0, len(lines)
	}
	for i := from; i < to; i++ {
		fmt.Fprintf(&out, "\n%d\t%s", i+1, cutLine(lines[i], 300, len(lines[i])))
	}
	return out.String()
}

// sharedEnds counts the bytes that a and b have in common at their start and at their end.
func sharedEnds(a, b string) int {
	limit, head, tail := min(len(a), len(b)), 0, 0
	for head < limit && a[head] == b[head] {
		head++
	}
	for head+tail < limit && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}
