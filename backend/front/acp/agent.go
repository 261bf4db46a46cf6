// Package acp serves the Agent Client Protocol, version 1, so that an editor can drive runs. A session is a conversation.
package acp

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
)

// Setup is what every session starts from.
type Setup struct {
	Version string
	// Dir is the workspace whose sessions are listed if the editor names none.
	Dir     string
	Options supervisor.Options
	// Prepare is called with each session's workspace.
	Prepare func(*host.Workspace) error
}

type agent struct {
	Setup
	supervisor *supervisor.Supervisor
	pipe       *pipe
	editor     *sdk.AgentSideConnection

	mu       sync.Mutex
	sessions map[sdk.SessionId]*session
}

// Serve answers one editor until it leaves or ctx ends, and then stops its runs.
func Serve(ctx context.Context, s *supervisor.Supervisor, setup Setup, in io.Reader, out io.Writer) {
	a := &agent{Setup: setup, supervisor: s, pipe: newPipe(out), sessions: map[sdk.SessionId]*session{}}
	requests, feed := io.Pipe()
	a.editor = sdk.NewAgentSideConnection(a, a.pipe, requests)
	a.editor.SetLogger(slog.New(slog.DiscardHandler)) // it would log a malformed message whole, keys and all
	go func() { _ = feed.CloseWithError(a.pipe.relay(in, feed)) }()
	select {
	case <-a.editor.Done():
	case <-ctx.Done():
	}
	s.CancelAll()
}

// The protocol's codes of errors.
const (
	codeUnreadable = -32700
	codeNoRequest  = -32600
	codeInvalid    = -32602
	codeFailed     = -32603
	codeNotFound   = -32002
)

// refusal puts the cause in the message, which is what editors show.
func refusal(code int, err error) error {
	if err == nil {
		return nil
	}
	return sdk.NewRequestError(code, err.Error(), nil)
}

func (a *agent) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	return sdk.InitializeResponse{
		ProtocolVersion: 1,
		AgentInfo:       &sdk.Implementation{Name: "loopagent", Title: new("Loop Agent"), Version: a.Version},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
	}, nil
}

func (a *agent) NewSession(_ context.Context, request sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	s, err := a.open(request.Cwd, "", request.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	a.pipe.after(s.id, s.offerCommands) // an editor drops news of a session that it does not know yet
	modes, options := s.choices()
	return sdk.NewSessionResponse{SessionId: s.id, Modes: modes, ConfigOptions: options}, nil
}

func (a *agent) LoadSession(_ context.Context, request sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	s, err := a.reopen(request.Cwd, request.SessionId, request.McpServers)
	if err == nil {
		err = refusal(codeFailed, s.replay())
	}
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	modes, options := s.choices()
	return sdk.LoadSessionResponse{Modes: modes, ConfigOptions: options}, nil
}

func (a *agent) ResumeSession(_ context.Context, request sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	s, err := a.reopen(request.Cwd, request.SessionId, request.McpServers)
	if err != nil {
		return sdk.ResumeSessionResponse{}, err
	}
	modes, options := s.choices()
	return sdk.ResumeSessionResponse{Modes: modes, ConfigOptions: options}, nil
}

func (a *agent) ListSessions(_ context.Context, request sdk.ListSessionsRequest) (list sdk.ListSessionsResponse, _ error) {
	dir := a.Dir
	if request.Cwd != nil {
		dir = *request.Cwd
	}
	w, err := a.supervisor.OpenWorkspace(dir)
	if err != nil {
		return list, refusal(codeInvalid, err)
	}
	defer a.supervisor.CloseWorkspace(w)
	if request.Cwd == nil {
		dir = w.Root
	}
	headings, err := w.Home.Journal.Conversations(w.Root, "")
	list.Sessions = []sdk.SessionInfo{}
	for _, heading := range headings {
		updated := time.UnixMilli(heading.Updated).UTC().Format(time.RFC3339)
		list.Sessions = append(list.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(heading.ID), Cwd: dir, Title: &heading.Title, UpdatedAt: &updated,
		})
	}
	return list, refusal(codeFailed, err)
}

func (a *agent) CloseSession(_ context.Context, request sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	s, err := a.find(request.SessionId)
	if err == nil {
		s.close()
	}
	return sdk.CloseSessionResponse{}, err
}

func (a *agent) Prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	s, err := a.find(request.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	message, err := messageOf(s.dir, request.Prompt)
	if err != nil {
		return sdk.PromptResponse{}, refusal(codeInvalid, err)
	}
	reason, err := s.turn(ctx, message)
	if ctx.Err() != nil {
		reason, err = sdk.StopReasonCancelled, nil
	}
	return sdk.PromptResponse{StopReason: reason}, refusal(codeFailed, err)
}

// Cancel has nothing to add: the SDK ends the context of the session's prompt.
func (a *agent) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (a *agent) SetSessionMode(_ context.Context, request sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	s, err := a.find(request.SessionId)
	if err == nil {
		err = s.choose(optionMode, string(request.ModeId))
	}
	return sdk.SetSessionModeResponse{}, err
}

func (a *agent) SetSessionConfigOption(
	_ context.Context, request sdk.SetSessionConfigOptionRequest,
) (response sdk.SetSessionConfigOptionResponse, _ error) {
	if request.ValueId == nil {
		return response, sdk.NewRequestError(codeInvalid, "no option is a switch", nil)
	}
	s, err := a.find(request.ValueId.SessionId)
	if err != nil {
		return response, err
	}
	err = s.choose(request.ValueId.ConfigId, string(request.ValueId.Value))
	_, response.ConfigOptions = s.choices()
	return response, err
}

// Authenticate succeeds, since keys come from the saved models and the environment.
func (a *agent) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, nil
}

func (a *agent) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (a *agent) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

func (a *agent) find(id sdk.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, refusal(codeNotFound, fmt.Errorf("the session %q is not open; start or load one", id))
}
