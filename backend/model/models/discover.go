package models

import (
	"context"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"loopagent/backend/system/config"
)

// ServersVariable replaces the addresses at which local servers are looked for, as in
// "ollama=http://127.0.0.1:11500,llamacpp=http://127.0.0.1:9000/v1". Those that it leaves out are not looked for.
const ServersVariable = "LOOPAGENT_LOCAL_SERVERS"

const lookTime = 1500 * time.Millisecond

// Found is a service that can be used with no typing.
type Found struct {
	Preset Preset `json:"preset"`
	// Models are those of a local server. A service whose key is in the environment has its preset's.
	Models []string `json:"models"`
}

// Discovery is what this computer offers for a first model.
type Discovery struct {
	Found []Found `json:"found"`
	// Download is a model that can be fetched and run here, if Ollama is running or llama-server is installed.
	Download *Offer `json:"download"`
}

// Discover looks for keys in the environment and for model servers on this computer. It sends nothing elsewhere.
func (s *Service) Discover(ctx context.Context) Discovery {
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	all := Presets()
	found := make([]Found, len(all))
	var group sync.WaitGroup
	for i, preset := range all {
		if preset.KeyVariable != "" && s.variable(preset.KeyVariable) != "" {
			found[i] = Found{Preset: preset, Models: []string{preset.Model}}
		} else if preset.BaseURL = localAddress(preset); preset.BaseURL != "" {
			group.Go(func() { found[i] = s.look(ctx, preset) })
		}
	}
	group.Wait()
	found = slices.DeleteFunc(found, func(f Found) bool { return f.Preset.ID == "" })
	offer := s.offer(found)
	return Discovery{Found: slices.DeleteFunc(found, func(f Found) bool { return len(f.Models) == 0 }), Download: offer}
}

// localAddress returns where to look for a local server, or nothing.
func localAddress(preset Preset) string {
	if !preset.Local {
		return ""
	}
	if list, set := os.LookupEnv(ServersVariable); set {
		for entry := range strings.SplitSeq(list, ",") {
			if base, ok := strings.CutPrefix(strings.TrimSpace(entry), preset.ID+"="); ok {
				return base
			}
		}
		return ""
	}
	if _, port, err := net.SplitHostPort(strings.TrimPrefix(os.Getenv("OLLAMA_HOST"), "http://")); err == nil && preset.ID == Ollama {
		return "http://127.0.0.1:" + port
	}
	if preset.ID == "vllm" {
		return "" // its port is every development server's too
	}
	return preset.BaseURL
}

func (s *Service) look(ctx context.Context, preset Preset) Found {
	r, err := s.openWith(config.Model{Provider: preset.Provider, Preset: preset.ID, BaseURL: preset.BaseURL}, "", nil)
	if err != nil {
		return Found{}
	}
	listed, err := r.list(ctx)
	if err != nil {
		return Found{}
	}
	found := Found{Preset: preset}
	for _, facts := range listed {
		if !strings.Contains(facts.ID, "embed") {
			found.Models = append(found.Models, facts.ID)
		}
	}
	return found
}
