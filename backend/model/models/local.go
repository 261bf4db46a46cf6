package models

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/llm/ollama"
	"loopagent/backend/system/config"
	"loopagent/backend/system/proc"
)

const (
	llamaServer = "llama-server"
	localWindow = 32768
	healthPoll  = 250 * time.Millisecond
)

// Offer is an open model that suits this computer's memory.
type Offer struct {
	// Via is "ollama" or "llamacpp".
	Via     string `json:"via"`
	BaseURL string `json:"baseUrl"`
	Model   string `json:"model"`
	// Bytes is roughly the size of the download.
	Bytes int64 `json:"bytes"`
	// Window is the context that fits this computer, in tokens, and Memory roughly the bytes that the model then takes.
	Window int   `json:"window"`
	Memory int64 `json:"memory"`
}

// Progress is the state of a download. Total is zero while it is unknown.
type Progress struct {
	Status phrase.Phrase `json:"status"`
	Done   int64         `json:"done"`
	Total  int64         `json:"total"`
}

// Launcher starts programs that end with this one.
type Launcher interface {
	Environ() []string
	LookPath(name string) (string, error)
	Start(spec proc.Spec) (*proc.Job, error)
}

// SetLauncher lets the service run llama-server for the models that it downloaded.
func (s *Service) SetLauncher(launcher Launcher) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.launcher = launcher
}

// fit chooses a model, and the largest context with which it leaves three tenths of the memory free.
func fit(memory int64) (offer Offer, tag, repository string) {
	// A token of context takes a key and a value, of 128 two-byte numbers each, for each head of each layer.
	const perHead, working = 2 * 128 * 2, 500_000_000
	tag, repository = "qwen3:4b-instruct", "unsloth/Qwen3-4B-Instruct-2507-GGUF"
	bytes, perToken := int64(2_500_000_000), int64(36*8*perHead)
	if memory >= 30<<30 {
		tag, repository = "qwen3-coder:30b", "unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF"
		bytes, perToken = 19_000_000_000, 48*4*perHead
	}
	for window := ollamaWindow; ; window /= 2 {
		needs := bytes + working + int64(window)*perToken
		if needs <= memory/10*7 || window <= minOllamaWindow {
			return Offer{Bytes: bytes, Window: window, Memory: needs}, tag, repository
		}
	}
}

func (s *Service) offer(running []Found) *Offer {
	var memory int64
	if stat, err := mem.VirtualMemory(); err == nil {
		memory = int64(stat.Total)
	}
	offer, tag, repository := fit(memory)
	if i := slices.IndexFunc(running, func(f Found) bool { return f.Preset.ID == Ollama }); i >= 0 {
		offer.Via, offer.BaseURL, offer.Model = Ollama, running[i].Preset.BaseURL, tag
		return &offer
	}
	if _, _, err := s.llamaServer(); err == nil {
		offer.Via, offer.Model = "llamacpp", repository
		return &offer
	}
	return nil
}

func (s *Service) llamaServer() (Launcher, string, error) {
	s.mu.Lock()
	launcher := s.launcher
	s.mu.Unlock()
	if launcher != nil {
		if path, err := launcher.LookPath(llamaServer); err == nil {
			return launcher, path, nil
		}
	}
	return nil, "", phrase.Errorf("download.noLlamaServer", "llama-server is not on the PATH; install llama.cpp")
}

// Download fetches an offered model, then saves it and makes it current.
func (s *Service) Download(ctx context.Context, offer Offer, report func(Progress)) error {
	model := config.Model{
		Name: offer.Model, Provider: Ollama, BaseURL: offer.BaseURL, Model: offer.Model, ContextWindow: offer.Window,
	}
	if offer.Via != Ollama {
		port, err := freePort()
		if err != nil {
			return err
		}
		model.Provider, model.Preset, model.Serve = Custom, "llamacpp", true
		model.BaseURL = "http://127.0.0.1:" + port + "/v1"
	}
	if err := check(model); err != nil {
		return err
	}
	var err error
	if model.Serve {
		err = s.serve(ctx, model, func(server *localServer) { report(server.progress(offer)) })
	} else {
		target := llm.Target{Model: model.Model, BaseURL: address(model), Client: s.client}
		err = ollama.Pull(ctx, target, func(status string, done, total int64) {
			report(Progress{pullStatus(status), done, total})
		})
	}
	if err != nil {
		return phrase.Errorf("download.failed", "downloading %s: %w", offer.Model, err)
	}
	draft := Draft{Model: model}
	if position(s.Saved(), model.Name) >= 0 {
		draft.Replaces = model.Name
	}
	if err := s.Save(draft); err != nil {
		return err
	}
	return s.Use(model.Name)
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", phrase.Errorf("download.noPort", "finding a free port: %w", err)
	}
	defer func() { _ = listener.Close() }()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

// localServer is a llama-server that we started.
type localServer struct {
	address string
	job     *proc.Job
	output  *proc.Capture
	environ []string
	// fetched is set once a download has been seen.
	fetched bool
}

// ensureServing starts the server of a model that we downloaded, unless it is up.
func (s *Service) ensureServing(ctx context.Context, model config.Model) error {
	if !model.Serve {
		return nil
	}
	return s.serve(ctx, model, func(*localServer) {})
}

// serve calls waiting now and then, until the server is up.
func (s *Service) serve(ctx context.Context, model config.Model, waiting func(*localServer)) error {
	base, err := url.Parse(address(model))
	if err != nil {
		return err
	}
	healthy := func() bool {
		body, err := llm.Target{Client: s.client}.Send(ctx, http.MethodGet, "http://"+base.Host+"/health", nil)
		return err == nil && body.Close() == nil
	}
	if healthy() {
		return nil
	}
	server, err := s.startLocal(model, base)
	if err != nil {
		return err
	}
	for ticker := time.Tick(healthPoll); !healthy(); {
		select {
		case <-ticker:
			waiting(server)
		case <-server.job.Done():
			return phrase.Errorf("download.serverStopped",
				"llama-server stopped with status %d: %s", server.job.Exit(), lastLines(server.output.Take(), 5))
		case <-ctx.Done():
			server.job.Stop()
			return ctx.Err()
		}
	}
	return nil
}

// startLocal keeps to one server at a time, since each holds a model in memory.
func (s *Service) startLocal(model config.Model, base *url.URL) (*localServer, error) {
	launcher, path, err := s.llamaServer()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.local; old != nil {
		select {
		case <-old.job.Done():
		default:
			if old.address == base.Host {
				return old, nil
			}
			old.job.Stop()
		}
	}
	output := proc.NewCapture(8<<10, "", s.secrets.Mask)
	job, err := launcher.Start(proc.Spec{
		Kind: "model", Label: llamaServer + " " + model.Model, Stdout: output,
		Argv: []string{
			path, "-hf", model.Model, "--jinja", "--host", "127.0.0.1", "--port", base.Port(), "--ctx-size",
			strconv.Itoa(cmp.Or(model.ContextWindow, localWindow)),
		},
	})
	if err != nil {
		return nil, phrase.Errorf("download.startingServer", "starting llama-server: %w", err)
	}
	s.local = &localServer{address: base.Host, job: job, output: output, environ: launcher.Environ()}
	return s.local, nil
}
