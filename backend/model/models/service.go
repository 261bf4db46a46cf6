// Package models keeps the saved models and gets an answer out of them: it retries, adapts to a server's quirks, fails
// over by priority and counts usage.
package models

import (
	"net/http"
	"os"
	"sync"
	"time"

	"gorm.io/gorm"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
	"loopagent/backend/system/secret"
)

// Service is the one way to models. It is safe for concurrent use.
type Service struct {
	// Backoff is the wait before the first retry; each later one doubles it. Set it before use, if at all.
	Backoff time.Duration

	cfg     *config.Store
	secrets *secret.Store
	db      *gorm.DB
	client  *http.Client
	limits  rateLimits
	tally   tally

	mu sync.Mutex
	// environment holds the keys of a login shell, which a program started from a menu does not inherit.
	environment map[string]string
	launcher    Launcher
	local       *localServer
}

// New returns the service, and has secrets mask the keys in the environment.
func New(cfg *config.Store, secrets *secret.Store, db *gorm.DB) *Service {
	s := &Service{
		Backoff: 500 * time.Millisecond, cfg: cfg, secrets: secrets, db: db, client: llm.NewClient(),
		environment: map[string]string{},
	}
	for _, name := range s.EnvKeys() {
		secrets.Remember(os.Getenv(name))
	}
	return s
}

// EnvKeys lists the variables that hold model keys. No command may inherit them.
func (s *Service) EnvKeys() []string { return EnvKeys() }

// EnvKeys lists the variables that hold model keys.
func EnvKeys() []string {
	names := []string{KeyVariable, "ANTHROPIC_AUTH_TOKEN", "OPENAI_ADMIN_KEY", "OLLAMA_API_KEY"}
	for _, preset := range presets() {
		if preset.KeyVariable != "" {
			names = append(names, preset.KeyVariable)
		}
	}
	return names
}

// AdoptKeys takes keys that the program's own environment lacks from lookup, such as the login shell's variables.
func (s *Service) AdoptKeys(lookup func(name string) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range EnvKeys() {
		s.environment[name] = lookup(name)
		s.secrets.Remember(s.environment[name])
	}
}

func (s *Service) variable(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.environment[name]
}

// Close stores the last statistics, and drops the idle connections to model servers.
func (s *Service) Close() {
	s.storeTally()
	s.client.CloseIdleConnections()
}
