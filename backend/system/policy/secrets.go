package policy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// secrets recognises files that hold credentials, by name and by identity.
type secrets struct {
	policy *Policy
	// known holds the usual secret files, so that a link to one, hard or soft, in either direction, is no way round.
	known func() []fs.FileInfo
}

// homeSecrets lists the files and folders of credentials in a home folder.
func homeSecrets() []string {
	return []string{".ssh", ".aws", ".gnupg", ".azure", ".kube/config", ".docker/config.json", ".config/gh/hosts.yml",
		".config/gcloud", ".npmrc", ".cargo/credentials.toml", ".password-store", "Library/Keychains"}
}

var procEnvironment = regexp.MustCompile(`^/proc/.*/(environ|mem)$`)

func (p *Policy) secrets() *secrets {
	s := &secrets{policy: p}
	s.known = sync.OnceValue(func() []fs.FileInfo {
		ssh := filepath.Join(p.Home, ".ssh")
		var known []fs.FileInfo
		for _, folder := range []string{p.Workspace, ssh, filepath.Join(p.Home, ".aws")} {
			known = append(known, s.listed(folder)...)
		}
		return known
	})
	return s
}

func (s *secrets) listed(folder string) []fs.FileInfo {
	entries, _ := os.ReadDir(folder)
	var found []fs.FileInfo
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); (folder != s.policy.Workspace || SecretName(entry.Name())) && s.named(path) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				found = append(found, info)
			}
		}
	}
	return found
}

func (s *secrets) has(path Path) bool {
	if s.policy.exempt(path.Resolved) {
		return false
	}
	info, err := os.Stat(path.Resolved)
	if err == nil && info.IsDir() {
		return s.inHome(path.Resolved) || s.inHome(path.Given) // a folder named .env is a Python environment
	}
	if s.placed(path.Given) || s.named(path.Resolved) || (SecretName(filepath.Base(path.Given)) && !s.shared(path.Resolved)) {
		return true
	}
	return err == nil && slices.ContainsFunc(s.known(), func(secret fs.FileInfo) bool { return os.SameFile(secret, info) })
}

// exempt reports whether an allow rule names this very file. A wide glob does not open secrets.
func (p *Policy) exempt(path string) bool {
	exact := slices.DeleteFunc(slices.Clone(p.AllowFiles), func(glob string) bool {
		return filepath.Base(glob) != filepath.Base(path)
	})
	return p.match(p.fileRules(exact, false), path) != ""
}

// isNew reports whether a write would only give a secret's name to a file that does not exist.
func (s *secrets) isNew(path Path) bool {
	_, err := os.Lstat(path.Resolved)
	return errors.Is(err, fs.ErrNotExist) && !s.placed(path.Given) && !s.placed(path.Resolved)
}

func (s *secrets) named(path string) bool {
	return s.placed(path) || (SecretName(filepath.Base(path)) && !s.shared(path))
}

// shared reports whether git tracks a file, which everyone with the repository then has.
func (s *secrets) shared(path string) bool { return s.policy.Shared != nil && s.policy.Shared(path) }

// placed reports whether a path is a secret by where it lies.
func (s *secrets) placed(path string) bool {
	return s.inHome(path) || path == "/etc/shadow" || procEnvironment.MatchString(path)
}

func (s *secrets) inHome(path string) bool {
	return slices.ContainsFunc(homeSecrets(), func(name string) bool { return within(filepath.Join(s.policy.Home, name), path) }) ||
		slices.Contains(strings.Split(filepath.ToSlash(path), "/"), ".ssh")
}

// SecretPath reports whether a path with forward slashes would be a secret in any folder, a home folder included.
func SecretPath(path string) bool {
	return SecretName(filepath.Base(path)) || slices.ContainsFunc(homeSecrets(), func(name string) bool {
		return strings.Contains("/"+path+"/", "/"+name+"/")
	})
}

// SecretName reports whether a file's name is one that usually holds credentials.
func SecretName(name string) bool {
	name, _, _ = strings.Cut(strings.TrimRight(strings.ToLower(name), ". "), "::") // Windows' other spellings
	extension := filepath.Ext(name)
	if oneOf(extension, ".example .sample .template .dist .defaults .pub") {
		return false
	}
	return strings.HasPrefix(name, ".env.") || oneOf(extension, ".env .pem .key .p12 .pfx .jks .keystore") ||
		oneOf(name, ".envrc .netrc _netrc .git-credentials .pgpass .pypirc id_rsa id_dsa id_ecdsa id_ed25519")
}

// holds reports whether a recursive read of folder would meet a secret. It looks at the first few thousand entries.
func (s *secrets) holds(folder string, reach sweep) bool {
	budget, found := 5000, within(folder, s.policy.Home)
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch budget--; {
		case found || budget < 0:
			return fs.SkipAll
		case err != nil || (entry.IsDir() && oneOf(entry.Name(), ".git node_modules .venv")):
			return fs.SkipDir
		}
		found = !entry.IsDir() && SecretName(entry.Name()) && !s.policy.exempt(path) && !s.shared(path) &&
			!picks(reach.except, entry.Name()) && (len(reach.only) == 0 || slices.ContainsFunc(reach.only, func(glob string) bool {
			return picks([]string{filepath.Base(glob)}, entry.Name())
		}))
		return nil
	})
	return found
}

// oneOf reports whether word is in a list separated by spaces.
func oneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
