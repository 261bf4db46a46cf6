// Package patch writes changes to files as a unified diff that `git apply` takes.
package patch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"loopagent/backend/base/change"
)

// Content returns the bytes of a file, or the target of a link.
type Content func(hash string) ([]byte, error)

// Write returns the diff of one change between files, links and nothing. For anything else it is empty.
func Write(c change.Change, content Content) (string, error) {
	before, after := blobOf(c.Before), blobOf(c.After)
	if before == after {
		return "", nil
	}
	if before.Kind != after.Kind && before.Kind != change.Absent && after.Kind != change.Absent {
		removal, err := Write(change.Change{Path: c.Path, Before: before}, content)
		if err != nil {
			return "", err
		}
		addition, err := Write(change.Change{Path: c.Path, After: after}, content)
		return removal + addition, err
	}
	old, err := read(before, content)
	if err != nil {
		return "", err
	}
	now, err := read(after, content)
	if err != nil {
		return "", err
	}
	return section(change.Change{Path: c.Path, Before: before, After: after}, old, now)
}

// blobOf reduces a version to what git knows of it.
func blobOf(v change.Version) change.Version {
	switch {
	case v.Kind == change.Link:
		v.Mode = 0o120000
	case v.Kind != change.File:
		return change.Version{}
	case v.Mode&0o100 != 0:
		v.Mode = 0o100755
	default:
		v.Mode = 0o100644
	}
	return v
}

func read(v change.Version, content Content) ([]byte, error) {
	if v.Kind == change.Absent {
		return nil, nil
	}
	return content(v.Hash)
}

func section(c change.Change, old, now []byte) (string, error) {
	from, to := quote("a/"+c.Path), quote("b/"+c.Path)
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	switch {
	case c.Before.Kind == change.Absent:
		header, from = header+fmt.Sprintf("new file mode %o\n", c.After.Mode), "/dev/null"
	case c.After.Kind == change.Absent:
		header, to = header+fmt.Sprintf("deleted file mode %o\n", c.Before.Mode), "/dev/null"
	case c.Before.Mode != c.After.Mode:
		header += fmt.Sprintf("old mode %o\nnew mode %o\n", c.Before.Mode, c.After.Mode)
	}
	if bytes.IndexByte(old, 0) >= 0 || bytes.IndexByte(now, 0) >= 0 {
		index := fmt.Sprintf("index %x..%x\n", objectID(c.Before, old), objectID(c.After, now))
		return header + index + "GIT binary patch\n" + literal(now) + literal(old), nil
	}
	hunks, err := udiff.ToUnified(from, to, string(old), udiff.Lines(string(old), string(now)), udiff.DefaultContextLines)
	return header + hunks, err
}

// quote writes a name as git does, in C's spelling, unless it is plain.
func quote(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' || r == 0x7f }) {
		return name
	}
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b == 0x7f {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}

func objectID(v change.Version, data []byte) (id [sha1.Size]byte) {
	if v.Kind == change.Absent {
		return id
	}
	return sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...))
}

// literal writes whole content as git's binary hunk: deflated, in lines of base 85 that begin with their length.
func literal(data []byte) string {
	const (
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var packed bytes.Buffer
	deflate := zlib.NewWriter(&packed)
	_, _ = deflate.Write(data) // a buffer takes all
	_ = deflate.Close()
	text := fmt.Appendf(nil, "literal %d\n", len(data))
	for line := range slices.Chunk(packed.Bytes(), len(lengths)) {
		text = append(text, lengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			value := binary.BigEndian.Uint32(padded[:])
			for divisor := uint32(85 * 85 * 85 * 85); divisor > 0; divisor /= 85 {
				text = append(text, digits[value/divisor%85])
			}
		}
		text = append(text, '\n')
	}
	return string(text) + "\n"
}
