package textfile

import (
	"bytes"
	"unicode/utf8"
)

const (
	headSize   = 8 << 10  // how far to look for the signs of a binary file
	sampleSize = 64 << 10 // how much non-ASCII text decides between character sets
)

// Sniff guesses the format of a file from its bytes, or from its first ones. It reports false for a binary file.
// A wrong guess garbles the view but harms nothing, as edits keep the bytes that they do not name.
func Sniff(raw []byte) (Format, bool) {
	head := raw[:min(len(raw), headSize)]
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return Format{UTF8, 3}, true
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return Format{UTF16LE, 2}, !hasZeroUnit(head)
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return Format{UTF16BE, 2}, !hasZeroUnit(head)
	case bytes.IndexByte(head, 0) >= 0:
		return sniffUTF16(head)
	case utf8.Valid(raw):
		return Format{}, true
	case controls(head)*20 > len(head):
		return Format{}, false
	}
	start := 0
	for raw[start] < utf8.RuneSelf {
		start++
	}
	start = max(start-1, 0)
	sample := raw[start:min(len(raw), start+sampleSize)]
	gbk, shiftJIS := plausibility(sample, GBK), plausibility(sample, ShiftJIS)
	switch {
	case mostlyUTF8(sample, max(gbk, shiftJIS) > 0.9):
		return Format{}, true
	case max(gbk, shiftJIS) < 0.4:
		return Format{Charset: Windows1252}, true
	case shiftJIS > gbk:
		return Format{Charset: ShiftJIS}, true
	default:
		return Format{Charset: GBK}, true
	}
}

func hasZeroUnit(head []byte) bool {
	for i := 0; i+1 < len(head); i += 2 {
		if head[i] == 0 && head[i+1] == 0 {
			return true
		}
	}
	return false
}

// sniffUTF16 knows UTF-16 without a mark by its ASCII: printable bytes with a zero always on the same side.
func sniffUTF16(head []byte) (Format, bool) {
	if len(head) < 4 || hasZeroUnit(head) {
		return Format{}, false
	}
	var little, big int
	for i := 0; i+1 < len(head); i += 2 {
		if head[i+1] == 0 && isASCIIText(head[i]) {
			little++
		} else if head[i] == 0 && isASCIIText(head[i+1]) {
			big++
		}
	}
	if big > little {
		return Format{Charset: UTF16BE}, big*4 > len(head)
	}
	return Format{Charset: UTF16LE}, little*4 > len(head)
}

func isASCIIText(b byte) bool { return b >= ' ' && b < 0x7f || b >= '\t' && b <= '\r' || b == 0x1b }

func controls(head []byte) (n int) {
	for _, b := range head {
		if b < ' ' && !isASCIIText(b) {
			n++
		}
	}
	return n
}

// mostlyUTF8 accepts UTF-8 with a few stray bytes. GBK forms two-byte UTF-8 by chance, so a rival raises the bar.
func mostlyUTF8(sample []byte, rival bool) bool {
	var good, bad int
	for len(sample) > 0 {
		r, size := utf8.DecodeRune(sample)
		if size > 1 {
			good += size - 1
		} else if r == utf8.RuneError {
			bad++
		}
		sample = sample[size:]
	}
	if rival {
		return good > 8*bad
	}
	return good >= bad
}

// plausibility says, from 0 to 1, how much sample looks like prose in a double-byte set: everyday characters that
// stand beside each other. An accented Latin letter also decodes, but as a lone rare character inside a word.
func plausibility(sample []byte, set Charset) float64 {
	next := set.charReader()
	var score, count float64
	afterWide := false
	for i := 0; i < len(sample); {
		r, size := next(sample[i:])
		switch {
		case r < utf8.RuneSelf:
		case r == utf8.RuneError:
			count += 3
		case size == 1:
			count++
		default:
			count++
			inRun := afterWide || i+2 < len(sample) && sample[i+2] >= utf8.RuneSelf
			inWord := i > 0 && isLetter(sample[i-1]) || i+2 < len(sample) && isLetter(sample[i+2])
			if everyday(set, sample[i], sample[i+1]) && (inRun || !inWord && sample[i+1] >= utf8.RuneSelf) {
				score++
			} else if inRun {
				score += 0.5
			}
		}
		afterWide = size == 2
		i += size
	}
	return score / max(count, 1)
}

func everyday(set Charset, lead, trail byte) bool {
	if set == ShiftJIS {
		return lead >= 0x81 && lead <= 0x83 || lead >= 0x88 && lead <= 0x98
	}
	return trail >= 0xa1 && (lead >= 0xa1 && lead <= 0xa3 || lead >= 0xb0 && lead <= 0xd7)
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
