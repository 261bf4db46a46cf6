package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	secretName = regexp.MustCompile(`(?i)auth|key|token|secret|passw|passphrase|cookie|credential|(^|[^a-z])(pass|pwd|pat|sig)$`)
	// aboutSecret is a name that only says how or where, such as AUTH_MODE.
	aboutSecret = regexp.MustCompile(`(?i)[_.-](mode|type|method|provider|scheme|file|path|dir)$`)
	author      = regexp.MustCompile(`(?i)author([^i]|$)`)
	scheme      = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	userInfo    = regexp.MustCompile(`(\w+)://([^:/@\s]*):([^\s]+)@`)
	// setting is a name with its value in a query, a connection string, a cookie or a flag.
	setting = regexp.MustCompile(`([\w.-]+)=([^&;\s]+)`)
	token   = regexp.MustCompile(`[\w+.~-]+=*`)
	// random is too long without a break for a word, or is a UUID.
	random = regexp.MustCompile(`[A-Za-z0-9]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-`)
)

// RememberIn has Mask hide what is secret in a variable, a header or an argument: all of it if its name says so, and
// in any case a password in an address, a setting with such a name, and what looks random. The rest, such as a region
// or a folder, stays readable.
func (m *masker) RememberIn(name, value string) {
	if isPath(value) {
		return
	}
	if parsed := gjson.Parse(value); parsed.Type == gjson.JSON && gjson.Valid(value) {
		for key, item := range parsed.ForEach {
			m.RememberIn(key.Str, item.String())
		}
		return
	}
	remember := func(part string) {
		if strings.Contains(part, "${") {
			return // it only names a variable
		}
		m.Remember(part)
		if decoded, err := url.PathUnescape(part); err == nil {
			m.Remember(decoded)
		}
	}
	if namesSecret(name) {
		remember(scheme.ReplaceAllString(value, ""))
	}
	for _, match := range userInfo.FindAllStringSubmatch(value, -1) {
		// A short or obvious password is hidden only in its place, since it is also an ordinary word.
		if password := match[3]; len(password) < minMasked || password == match[1] || password == match[2] || password == "password" {
			remember(match[2] + ":" + password + "@")
		} else {
			remember(password)
		}
	}
	for _, match := range setting.FindAllStringSubmatch(value, -1) {
		if namesSecret(match[1]) && !isPath(match[2]) {
			remember(match[2])
		}
	}
	for _, word := range token.FindAllString(value, -1) {
		if random.MatchString(word) && strings.ContainsAny(word, "0123456789") {
			remember(word)
		}
	}
}

// Suspects reports whether a text holds a secret that is known, or something that looks like one.
func (s *Store) Suspects(text string) bool {
	s.Learn(false)
	var scratch masker
	scratch.RememberIn("", strings.NewReplacer(": ", "=", " = ", "=", `"`, "", "'", "").Replace(text))
	return s.Mask(text) != text || scratch.Mask(text) != text || strings.Contains(text, "PRIVATE KEY")
}

func namesSecret(name string) bool {
	return secretName.MatchString(author.ReplaceAllString(name, "$1")) && !aboutSecret.MatchString(name)
}

func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

// rememberSaved hides a saved secret, which is a key or else JSON that holds some.
func (m *masker) rememberSaved(value string) {
	if !gjson.Valid(value) || !gjson.Parse(value).IsObject() {
		m.Remember(value)
		return
	}
	for name, item := range gjson.Parse(value).ForEach {
		if item.IsObject() {
			m.rememberSaved(item.Raw)
		} else if !strings.Contains(describing, " "+name.Str+" ") {
			m.RememberIn(name.Str, item.Str)
		}
	}
}

// describing names the parts of a sign-in that only sound secret.
const describing = " authMethod token_type clientId issuer metadataUrl "

// Learn has Mask hide every saved secret, in use or not. Unless unlock is set it leaves the keyring alone, and so may
// miss those whose master key lies there. It costs a look at the file's time while nothing is new.
func (s *Store) Learn(unlock bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, err := os.Stat(s.path())
	if err != nil || (s.learnt != nil && os.SameFile(info, s.learnt) && info.ModTime().Equal(s.learnt.ModTime())) {
		return
	}
	v, err := s.load()
	if err != nil {
		return // whoever needs a secret is told
	}
	keys := map[string][]byte{}
	for name, saved := range v.Entries {
		if _, tried := keys[saved.Backend]; !tried {
			switch {
			case saved.Backend != Keyring:
				keys[saved.Backend], _ = s.fromFile()
			case unlock || s.keyringKey != nil:
				keys[Keyring], _ = s.fromKeyring(v.KeyringID)
			default:
				info = nil
			}
		}
		if key := keys[saved.Backend]; key != nil {
			if plain, err := aead(key).Open(nil, nil, saved.Sealed, []byte(name)); err == nil {
				s.rememberSaved(string(plain))
			}
		}
	}
	s.learnt = info
}
