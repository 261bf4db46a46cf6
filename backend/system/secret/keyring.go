package secret

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"time"

	system "github.com/zalando/go-keyring"

	"loopagent/backend/base/phrase"
)

const (
	keyringService = "Loop Agent"
	// keyringWait leaves time to type a password into the keyring's own prompt.
	keyringWait = 20 * time.Second
)

// keyring is the system's store of passwords. Get returns ErrNotFound for an unknown account.
type keyring struct {
	get func(account string) (string, error)
	set func(account, value string) error
}

func systemKeyring() keyring {
	return keyring{
		get: func(account string) (string, error) {
			return bounded(func() (string, error) { return system.Get(keyringService, account) })
		},
		set: func(account, value string) error {
			_, err := bounded(func() (string, error) { return "", system.Set(keyringService, account, value) })
			return err
		},
	}
}

// hasKeyring is false without a session bus, where the library would launch one. No test may write to a developer's keyring.
func hasKeyring() bool {
	if testing.Testing() || os.Getenv("LOOPAGENT_KEYRING") == "off" {
		return false
	}
	bus := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	return runtime.GOOS == "windows" || runtime.GOOS == "darwin" || bus != "" && bus != "autolaunch:"
}

func bounded(call func() (string, error)) (string, error) {
	if !hasKeyring() {
		return "", phrase.Errorf("secret.noKeyring", "the system's keyring is not available here")
	}
	type result struct {
		value string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		if errors.Is(r.err, system.ErrNotFound) {
			return "", ErrNotFound
		}
		return r.value, r.err
	case <-time.After(keyringWait):
		return "", phrase.Errorf("secret.slowKeyring", "the system's keyring did not answer in %s", keyringWait)
	}
}
