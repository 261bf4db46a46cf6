package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

// judgeAuto lets the sandbox answer for a command, but for what no sandbox takes back.
func (p *Policy) judgeAuto(verdict *Verdict, s *script) {
	for _, spoken := range s.calls {
		for _, c := range aliases(spoken) {
			switch {
			case readOnly(invocation{words: c.words}):
			case discardsWork(c) || p.discardsData(c):
				verdict.raise(Ask, discards())
			case fetchesSecret(c):
				verdict.raise(Ask, namesSecret())
			case publishes(c) && (spoken.indirect || !p.allows(spoken)):
				verdict.raise(Ask, phrase.New("gate.publishes", "it publishes, or changes something on another computer"))
			}
		}
	}
	verdict.raise(Allow, phrase.New("gate.modeAuto", "it runs in the sandbox, and the mode is auto"))
}

func discards() phrase.Phrase {
	return phrase.New("gate.discardsWork", "it can discard work that git cannot bring back")
}

func namesSecret() phrase.Phrase { return phrase.New("gate.namesSecret", "it names a secret") }

// fetchesSecret reports whether an invocation asks a keyring or a service for a secret, which closing files does not stop.
func fetchesSecret(c invocation) bool {
	asking := map[string]string{
		"git": "fill", "gh": "--show-token", "secret-tool": "lookup search", "keyring": "get", "pass": "show", "gopass": "show",
		"security": "find-generic-password find-internet-password dump-keychain", "op": "read get inject", "bw": "get list",
		"vault": "read get", "kubectl": "secret secrets --raw", "oc": "secret secrets --raw", "az": "get-access-token secret",
		"aws": "get-secret-value get-login-password --with-decryption",
	}[c.name()]
	if c.name() == "git" && !slices.Contains(c.words, "credential") {
		return false
	}
	return slices.ContainsFunc(c.words[1:], func(word string) bool {
		kind, _, _ := strings.Cut(word, "/")
		return oneOf(kind, asking)
	})
}

// Credentials returns the files and folders that a command cannot read in mode auto. Those that a package manager
// needs for a private registry, such as .npmrc, are not among them.
func (p *Policy) Credentials() (paths []string) {
	if p.Home == "" {
		return nil
	}
	for _, name := range append(homeSecrets(), ".git-credentials", ".config/git/credentials", ".pypirc", ".oci",
		".config/doctl", ".terraform.d/credentials.tfrc.json", ".vault-token", ".gnupg/private-keys-v1.d") {
		if !oneOf(name, ".ssh .gnupg .npmrc .cargo/credentials.toml Library/Keychains") {
			paths = append(paths, filepath.Join(p.Home, name))
		}
	}
	for _, name := range strings.Fields("AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG AZURE_CONFIG_DIR") {
		if path := p.Getenv(name); filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	among := func(folder string, closed func(os.DirEntry) bool) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if closed(entry) {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	among(filepath.Join(p.Home, ".ssh"), func(entry os.DirEntry) bool { // with its agent, ssh needs only these
		name := entry.Name()
		return !strings.HasSuffix(name, ".pub") && !strings.HasPrefix(name, "known_hosts") &&
			!oneOf(name, "config config.d allowed_signers")
	})
	among(p.Home, func(entry os.DirEntry) bool {
		return !entry.IsDir() && SecretName(entry.Name()) && entry.Name() != ".netrc"
	})
	among(p.Data, func(entry os.DirEntry) bool { return !entry.IsDir() })
	return slices.DeleteFunc(paths, p.exempt)
}
