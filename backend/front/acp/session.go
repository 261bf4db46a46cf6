package acp

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"loopagent/backend/record/event"
	"loopagent/backend/supervisor"
)

// session has a workspace of its own, so that the editor's MCP servers are its alone.
type session struct {
	*agent
	id sdk.SessionId
	// dir is the workspace as the editor names it, which may be through a link.
	dir      string
	dialogue *supervisor.Dialogue

	// turning is held for a prompt's turn. leg outlives a turn that ends on a question.
	turning sync.Mutex
	leg     *leg

	offering sync.Mutex
	offered  []sdk.AvailableCommand
}

// open begins a session, or with an ID goes on with that conversation.
func (a *agent) open(dir string, id sdk.SessionId, servers []sdk.McpServer) (*session, error) {
	if !filepath.IsAbs(dir) {
		return nil, refusal(codeInvalid, fmt.Errorf("cwd must be an absolute path, not %q", dir))
	}
	w, err := a.supervisor.OpenWorkspace(dir)
	if err != nil {
		return nil, refusal(codeInvalid, err)
	}
	s := &session{agent: a, dir: dir}
	if err = a.Prepare(w); err == nil {
		a.supervisor.LendServers(w, lent(servers))
		s.dialogue, err = a.supervisor.NewDialogue(w, a.Options)
	}
	code := codeInvalid
	if err == nil && id != "" {
		code = codeNotFound
		_, err = s.dialogue.Join(string(id))
	}
	if err != nil {
		a.supervisor.CloseWorkspace(w)
		return nil, refusal(code, err)
	}
	s.id = sdk.SessionId(s.dialogue.Conversation())
	if old, err := a.find(s.id); err == nil {
		old.close()
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions[s.id] = s
	return s, nil
}

func (a *agent) reopen(dir string, id sdk.SessionId, servers []sdk.McpServer) (*session, error) {
	if id == "" {
		return a.find(id)
	}
	s, err := a.open(dir, id, servers)
	if err == nil {
		s.offerCommands()
	}
	return s, err
}

func lent(servers []sdk.McpServer) (all []supervisor.LentServer) {
	remote := func(name, transport, url string, headers []sdk.HttpHeader) {
		values := map[string]string{}
		for _, header := range headers {
			values[header.Name] = header.Value
		}
		all = append(all, supervisor.LentServer{Name: name, Transport: transport, URL: url, Headers: values})
	}
	for _, server := range servers {
		switch local := server.Stdio; {
		case server.Http != nil:
			remote(server.Http.Name, "http", server.Http.Url, server.Http.Headers)
		case server.Sse != nil:
			remote(server.Sse.Name, "sse", server.Sse.Url, server.Sse.Headers)
		case local != nil:
			values := map[string]string{}
			for _, variable := range local.Env {
				values[variable.Name] = variable.Value
			}
			all = append(all, supervisor.LentServer{Name: local.Name, Command: local.Command, Args: local.Args, Env: values})
		}
	}
	return all
}

func (s *session) close() {
	s.mu.Lock()
	delete(s.sessions, s.id)
	s.mu.Unlock()
	if last, err := s.dialogue.Last(); err == nil && last.Status == event.Running {
		_ = s.supervisor.Cancel(last.Run)
	}
	s.turning.Lock()
	defer s.turning.Unlock()
	s.dialogue.Close()
	s.supervisor.CloseWorkspace(s.dialogue.Workspace)
}

// send can only fail once the editor has left, which ends the program.
func (s *session) send(update sdk.SessionUpdate) {
	_ = s.editor.SessionUpdate(context.Background(), sdk.SessionNotification{SessionId: s.id, Update: update})
}

// say sends a paragraph of the program's own.
func (s *session) say(markdown string) {
	if markdown != "" {
		s.send(sdk.UpdateAgentMessageText("\n\n" + markdown + "\n\n"))
	}
}

// offerCommands starts the MCP servers, and offers their prompts too as they come.
func (s *session) offerCommands() {
	s.sendCommands()
	hub := s.dialogue.Workspace.Main.MCP
	hub.OnChange(func() { go s.sendCommands() })
	hub.Sync()
}

func (s *session) sendCommands() {
	s.offering.Lock()
	defer s.offering.Unlock()
	var commands []sdk.AvailableCommand
	add := func(name, description, hint string) {
		command := sdk.AvailableCommand{Name: name, Description: description}
		if hint != "" {
			command.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: hint}}
		}
		if !slices.ContainsFunc(commands, func(other sdk.AvailableCommand) bool { return other.Name == name }) {
			commands = append(commands, command)
		}
	}
	for _, command := range s.dialogue.Commands() {
		add(command.Name, command.Description.Text, command.Hint)
	}
	for _, command := range s.supervisor.SlashCommands(s.dialogue.Workspace) {
		add(command.Name, command.Description, "[name=value] [text]")
	}
	if !reflect.DeepEqual(commands, s.offered) {
		s.offered = commands
		s.send(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	}
}

// The options of a session.
const (
	optionMode  sdk.SessionConfigId = "mode"
	optionModel sdk.SessionConfigId = "model"
)

// choices gives the mode in both of the protocol's ways, since editors know one or the other.
func (s *session) choices() (*sdk.SessionModeState, []sdk.SessionConfigOption) {
	terms := s.dialogue.Terms()
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(terms.Mode)}
	var modes, models sdk.SessionConfigSelectOptionsUngrouped
	for _, mode := range supervisor.Modes() {
		name, means := mode.Name.Text, &mode.Description.Text
		state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: sdk.SessionModeId(mode.ID), Name: name, Description: means})
		modes = append(modes, sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(mode.ID), Name: name, Description: means})
	}
	for _, model := range terms.Choices() {
		models = append(models, sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(model), Name: model})
	}
	options := []sdk.SessionConfigOption{selector(optionMode, "Mode", terms.Mode, modes)}
	if terms.Model != "" {
		options = append(options, selector(optionModel, "Model", terms.Model, models))
	}
	return state, options
}

func selector(id sdk.SessionConfigId, name, current string, values sdk.SessionConfigSelectOptionsUngrouped) sdk.SessionConfigOption {
	option := sdk.NewSessionConfigOptionSelect(sdk.SessionConfigValueId(current), sdk.SessionConfigSelectOptions{Ungrouped: &values})
	option.Select.Id, option.Select.Name, option.Select.Category = id, name, new(sdk.SessionConfigOptionCategory(id))
	return option
}

func (s *session) choose(option sdk.SessionConfigId, value string) error {
	set := map[sdk.SessionConfigId]func(string) error{optionMode: s.dialogue.SetMode, optionModel: s.dialogue.SetModel}[option]
	if set == nil {
		return refusal(codeInvalid, fmt.Errorf("%q is no option; there are mode and model", option))
	}
	before := s.dialogue.Terms()
	if err := set(value); err != nil {
		return refusal(codeInvalid, err)
	}
	s.sendChoices(before)
	s.say(s.dialogue.Belated().Text)
	return nil
}

// sendChoices tells the editor of a mode or a model that has changed.
func (s *session) sendChoices(before supervisor.Terms) {
	if now := s.dialogue.Terms(); now.Mode == before.Mode && now.Model == before.Model {
		return
	}
	modes, options := s.choices()
	s.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: modes.CurrentModeId}})
	s.send(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: options}})
}
