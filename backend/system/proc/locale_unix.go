//go:build unix

package proc

import (
	"cmp"
	"os"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// decodeLegacy reads data in the character set of the user's locale, such as zh_CN.GBK, unless that is UTF-8.
func decodeLegacy(data []byte) (string, bool) {
	_, charset, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")), ".")
	charset, _, _ = strings.Cut(charset, "@")
	encoding, err := htmlindex.Get(charset)
	if err != nil || strings.HasPrefix(strings.ToLower(charset), "utf") {
		return "", false
	}
	text, err := encoding.NewDecoder().Bytes(data)
	return string(text), err == nil
}
