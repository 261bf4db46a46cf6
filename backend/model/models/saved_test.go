package models

import (
	"fmt"
	"net/http/httptest"
	"os"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/system/config"
)

func TestSecretsFollowAModelThroughARenameAndStayOutOfTheSettings(t *testing.T) {
	s, server := newService(t), scripted.Start(t)
	model := at(server, Custom)
	model.BaseURL += "/chat/completions/"
	must(t, s.Save(Draft{Model: model, Key: new(" saved-key-123\r\n"), Headers: new("X-Team: blue-team\r\n")}))
	model.Name = "renamed"
	must(t, s.Save(Draft{Model: model, Replaces: Custom}))
	equal(t, s.Saved().Current, "renamed")

	result, err := s.Test(t.Context(), Draft{Model: model, Replaces: "renamed"})
	must(t, err)
	equal(t, result.Verdict, NoToolCall)
	equal(t, server.Requests()[0].Key()+" "+server.Requests()[0].Header.Get("X-Team"), "saved-key-123 blue-team")
	settings, err := os.ReadFile(s.cfg.Path())
	must(t, err)
	lacks(t, string(settings), "saved-key")
	lacks(t, string(settings), "blue-team")

	model.BaseURL = "http://localhost:1/v1"
	holds(t, fmt.Sprint(s.Save(Draft{Model: model, Replaces: "renamed"})), "enter them again")
	must(t, s.Remove("renamed"))
	_, err = s.secrets.Get(keyName("renamed"))
	holds(t, fmt.Sprint(err), "no such secret")
}

func TestMovingAModelDealsThePrioritiesAgain(t *testing.T) {
	s := newService(t)
	addFallback(t, s, "a", Custom, new(1))
	addFallback(t, s, "b", Custom, nil)
	addFallback(t, s, "c", Custom, new(7))
	must(t, s.Move("c", 0))
	saved := s.Saved().Saved
	equal(t, fmt.Sprintln(saved[0].Name, *saved[0].Priority, saved[1].Name, *saved[1].Priority, saved[2].Priority), "c 1 a 7 <nil>\n")
	holds(t, fmt.Sprint(s.Save(Draft{Model: saved[0]})), "saved already")
}

func TestAWrongChoiceSaysWhatToDo(t *testing.T) {
	s := newService(t)
	t.Setenv(KeyVariable, "")
	for want, choice := range map[string]Choice{
		"no model is set up":   {},
		"no saved model":       {Name: "ghost"},
		"not a model provider": {Provider: "acme", Model: "m"},
		"--base-url":           {Provider: Custom, Model: "m"},
		"--model":              {Provider: Ollama},
		"http://":              {BaseURL: "localhost:8080", Model: "m"},
		"OPENAI_API_KEY":       {Provider: OpenAI, Model: "m"},
		"positive":             {Provider: Ollama, Model: "m", ContextWindow: -1},
	} {
		_, err := s.Select(choice)
		holds(t, fmt.Sprint(err), want, "model")
	}
}

func TestTheConnectionTestSaysWhatIsWrong(t *testing.T) {
	for want, steps := range map[Verdict][]scripted.Step{
		Works:       {scripted.Call("echo", nil)},
		WorksAsText: {scripted.Refuse(400, "This model does not support tools"), scripted.Say("```tool_call\n{\"name\":\"echo\"}\n```")},
		BadKey:      {scripted.Refuse(401, "No")},
		NoCredit:    {scripted.Refuse(402, "No")},
		NotFound:    {scripted.Refuse(404, "No")},
		Busy:        {scripted.Refuse(503, "No")},
		Refused:     {scripted.Refuse(400, "No")},
	} {
		result, err := newService(t).Test(t.Context(), Draft{Model: at(scripted.Start(t, steps...), Custom)})
		must(t, err)
		equal(t, result.Verdict, want)
	}
}

func TestAModelIsOnlineWhileItsServerAnswers(t *testing.T) {
	s, listener := newService(t), httptest.NewServer(scripted.New())
	model := config.Model{Name: "m", Provider: Custom, BaseURL: listener.URL + "/v1", Model: "m"}
	must(t, s.Save(Draft{Model: model}))
	equal(t, s.Online(t.Context(), ""), true)
	listener.Close()
	equal(t, s.Online(t.Context(), "m"), false)
	result, err := s.Test(t.Context(), Draft{Model: model})
	must(t, err)
	equal(t, result.Verdict, Unreachable)
}

func TestDiscoveryFindsKeysAndLocalServersAndOllamaDownloadsAModel(t *testing.T) {
	s := newService(t)
	empty := scripted.Start(t).Serve("/api/tags", `{"models":[{"name":"nomic-embed-text"}]}`).
		Serve("/api/pull", `{"status":"pulling","digest":"a","total":10,"completed":4}`+"\n"+`{"status":"success"}`+"\n")
	t.Setenv("ANTHROPIC_API_KEY", "a-key-in-the-environment")
	t.Setenv(ServersVariable, "ollama="+empty.URL+",lmstudio="+scripted.Start(t).URL+"/v1")
	discovery := s.Discover(t.Context())
	equal(t, len(discovery.Found), 2)
	equal(t, fmt.Sprint(discovery.Found[0].Preset.ID, discovery.Found[1].Models), "anthropic[scripted]")

	var progress []Progress
	must(t, s.Download(t.Context(), *discovery.Download, func(p Progress) { progress = append(progress, p) }))
	equal(t, fmt.Sprint(progress[0]), "{pulling 4 10}")
	equal(t, s.Saved().Current, discovery.Download.Model)

	empty.Serve("/api/pull", `{"error":"no space left on device"}`)
	holds(t, fmt.Sprint(s.Download(t.Context(), *discovery.Download, func(Progress) {})), "no space left")
}
