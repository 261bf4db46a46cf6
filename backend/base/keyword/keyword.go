// Package keyword ranks short documents against a query, in languages with spaces and without.
package keyword

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// maxQuery bounds the bytes of a query that are looked at.
const maxQuery = 4096

// Field is a part of a document. A match in it counts Weight times.
type Field struct {
	Text   string
	Weight float64
}

// Match is an item with its score.
type Match[T any] struct {
	Item  T
	Score float64
}

// Rank returns the items that share a term with the query, best first. A term counts for less the more items have it.
func Rank[T any](query string, items []T, fields func(T) []Field) []Match[T] {
	wanted := terms(query[:min(len(query), maxQuery)])
	weights, spread := make([]map[string]float64, len(items)), map[string]int{}
	for i, item := range items {
		weights[i] = map[string]float64{}
		for _, field := range fields(item) {
			for _, term := range terms(field.Text) {
				if _, found := slices.BinarySearch(wanted, term); found {
					weights[i][term] = max(weights[i][term], field.Weight)
				}
			}
		}
		for term := range weights[i] {
			spread[term]++
		}
	}
	var matches []Match[T]
	for i, item := range items {
		score := 0.0
		for _, term := range wanted {
			score += weights[i][term] / math.Sqrt(float64(max(spread[term], 1)))
		}
		if score > 0 {
			matches = append(matches, Match[T]{item, score})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match[T]) int { return cmp.Compare(b.Score, a.Score) })
	return matches
}

// terms returns the distinct terms of a text in order: the stems of words, and each pair of neighbouring Han or kana characters.
func terms(text string) []string {
	var found []string
	var word []rune
	flush := func() {
		if term := strings.ToLower(string(word)); len(word) > 1 && !isFiller(term) {
			found = append(found, stem(term))
		}
		word = word[:0]
	}
	var previous rune
	for _, r := range text {
		switch {
		case isUnspaced(r):
			if flush(); isUnspaced(previous) && !isFiller(string([]rune{previous, r})) {
				found = append(found, string([]rune{previous, r}))
			}
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if unicode.IsUpper(r) && unicode.IsLower(previous) {
				flush()
			}
			word = append(word, r)
		default:
			flush()
		}
		previous = r
	}
	flush()
	slices.Sort(found)
	return slices.Compact(found)
}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func isFiller(term string) bool {
	const fillers = " an and are as at be by can do for from how if in into is it me my of on or please that the this to use used when with you your " +
		"一个 一下 这个 那个 使用 可以 帮我 进行 需要 用户 的时 时候 "
	return strings.Contains(fillers, " "+term+" ")
}

// stem cuts English endings, roughly: it only has to give a word's forms the same result.
func stem(word string) string {
	for _, ending := range []string{"ing", "sis", "ed", "es", "s", "e"} {
		if base, ok := strings.CutSuffix(word, ending); ok && len(base) >= 3 {
			word = base
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] >= 'a' && word[n-1] <= 'z' && (word[n-1] == word[n-2] || word[n-2] == 'y' && (word[n-1] == 's' || word[n-1] == 'z')) {
		return word[:n-1]
	}
	return word
}
