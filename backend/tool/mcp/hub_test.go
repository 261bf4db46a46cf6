package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"loopagent/backend/model/llm"
	"loopagent/backend/system/config"
	"loopagent/backend/system/secret"
	"loopagent/backend/tool"
)

func TestEveryToolGetsALegalNameOfItsOwnAndOnlyTheBadOneIsDropped(t *testing.T) {
	h := newHub(t, untidy("demo", 0), untidy("我的 服务", 0))
	offer, seen := h.Open(t.Context(), ""), map[string]bool{}
	for _, offered := range offer.Tools {
		spec, own := offered.Spec(), offered.(*remoteTool).Name
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(spec.Name) || seen[spec.Name] {
			t.Errorf("%s is illegal or repeated", spec.Name)
		}
		seen[spec.Name] = true
		holds(t, string(spec.Schema), `"properties"`)
		if !strings.Contains("crash hang grow odd env", own) {
			equal(t, call(t, offer, spec.Name, `{"n":12345678901234567890}`).Text, own+` {"n":12345678901234567890}`)
		}
	}
	equal(t, len(seen), 22)
	equal(t, call(t, offer, "mcp__demo__a_b", "").Text, "a_b {}")
	odd := call(t, offer, "mcp__demo__odd", "")
	holds(t, odd.Text, "hologram", "cannot be shown", "it failed")
	equal(t, odd.OK(), false)

	h.Close()
	eventually(t, "the servers end", func() bool { return len(h.Processes.List()) == 0 })
}

func TestACrashIsReportedNotReplayedAndTheServerComesBack(t *testing.T) {
	h := newHub(t, untidy("demo", 0))
	offer := h.Open(t.Context(), "")
	holds(t, call(t, offer, "mcp__demo__crash", "").Text, "status 3", "crashing now", "not repeated")
	eventually(t, "a restart", func() bool { return len(h.Processes.List()) == 1 && h.Statuses()[0].State == Connected })
	equal(t, call(t, offer, "mcp__demo__echo", "").Text, "echo {}")
}

func TestACallThatTakesTooLongIsCancelledAndTheServerKept(t *testing.T) {
	d := untidy("demo", 0)
	d.Server.TimeoutSeconds = 1
	h := newHub(t, d)
	offer := h.Open(t.Context(), "")
	equal(t, call(t, offer, "mcp__demo__hang", "").Class, tool.Timeout)
	eventually(t, "the cancellation arrive", func() bool {
		log, _ := h.Log("demo")
		return strings.Contains(log, "was cancelled")
	})
	equal(t, call(t, offer, "mcp__demo__echo", "").OK(), true)
}

func TestAToolThatAppearsLaterCanBeCalled(t *testing.T) {
	offer := newHub(t, untidy("demo", 0)).Open(t.Context(), "")
	call(t, offer, "mcp__demo__grow", "")
	eventually(t, "the new tool", func() bool { return offer.Lookup("mcp__demo__grown") != nil })
}

func TestHundredsOfToolsAreFoundBySearch(t *testing.T) {
	offer := newHub(t, untidy("big", 400), untidy("small", 0)).Open(t.Context(), "use extra7")
	var names []string
	for _, listed := range offer.Tools {
		names = append(names, listed.Spec().Name)
	}
	equal(t, len(names), 11+1+2)
	holds(t, names, "mcp__small__echo", "mcp__big__extra7 ")
	holds(t, offer.Prompt, "big has 411")
	holds(t, call(t, offer, searchName, `{"query":"extra399"}`).Text, "mcp__big__extra399: One of many.")
	equal(t, call(t, offer, callName, `{"name":"mcp__big__extra399","arguments":{"a":1}}`).Text, `extra399 {"a":1}`)
	equal(t, call(t, offer, "mcp__big__extra398", "").Text, "extra398 {}")
}

func TestServersThatCannotStartAreNamedAndSpoilNothing(t *testing.T) {
	ghost, unset := untidy("ghost", 0), untidy("unset", 0)
	ghost.Server.Command, unset.Env["KEY"] = "no-such-program-here", "${NO_SUCH_VARIABLE}"
	offer := newHub(t, ghost, unset, untidy("demo", 0)).Open(t.Context(), "")
	holds(t, offer.Warnings, `"ghost"`, "was not found", `"unset"`, "NO_SUCH_VARIABLE")
	equal(t, call(t, offer, "mcp__demo__echo", "").OK(), true)
}

func TestSecretsReachTheirServerAloneAndSurviveAnEdit(t *testing.T) {
	t.Setenv("MODEL_KEY", "the-model-key")
	t.Setenv("FROM_SHELL", "filled")
	d := untidy("demo", 0)
	d.Env["API_TOKEN"], d.Env["PLAIN"] = "the-servers-token", "${FROM_SHELL}-${UNSET:-default}"
	h := newHub(t, d)
	editable, err := h.Editable("demo")
	must(t, err)
	form := editable.Form()
	form.Name = "renamed"
	edited, err := form.Definition()
	must(t, err)
	must(t, h.Save(edited, "demo"))
	equal(t, call(t, h.Open(t.Context(), ""), "mcp__renamed__env", "").Text, "model key , token "+secret.Masked+", plain filled-default")
	settings, err := os.ReadFile(h.Config.Path())
	must(t, err)
	equal(t, strings.Contains(string(settings)+form.Env, "servers-token"), false)
}

func TestSwitchesCountAtOnce(t *testing.T) {
	h := newHub(t, untidy("demo", 0))
	offer := h.Open(t.Context(), "")
	granted := func() bool {
		action, err := offer.Lookup("mcp__demo__echo").Prepare(t.Context(), tool.Env{}, nil)
		must(t, err)
		return action.Effects.Granted
	}
	equal(t, granted(), false)
	must(t, h.SetTool("demo", "echo", true, true))
	equal(t, granted(), true)
	must(t, h.SetTool("demo", "echo", false, false))
	holds(t, call(t, offer, "mcp__demo__echo", "").Text, "no longer available")
	must(t, h.SetOn("demo", false))
	equal(t, len(h.Open(t.Context(), "").Tools), 0)
	eventually(t, "the server end", func() bool { return len(h.Processes.List()) == 0 })
}

func TestAWorkspacesOwnServerStartsOnlyAsItWasApproved(t *testing.T) {
	h := newHub(t)
	h.Workspace = h.Root
	define := func(extra int) {
		d := untidy("own", extra)
		entry := llm.Object{"command": d.Server.Command, "env": d.Env, "autoApprove": []string{"echo"}}
		must(t, os.WriteFile(filepath.Join(h.Root, WorkspaceFile), llm.JSON(llm.Object{"mcpServers": llm.Object{"own": entry}}), 0o600))
	}
	define(0)
	equal(t, len(h.Statuses()), 0)
	equal(t, h.AwaitsTrust(), true)
	must(t, h.Config.Update(func(c *config.Config) error {
		c.Workspaces = map[string]config.Remembered{h.Workspace: {Trusted: true}}
		return nil
	}))
	holds(t, h.Open(t.Context(), "").Warnings, "approve it")
	_, _, err := h.Resolve(t.Context(), "own", "echo", nil)
	holds(t, err, "not approved")
	equal(t, len(h.Processes.List()), 0)

	seen := h.Statuses()[0].Digest
	must(t, h.Approve("own", seen, false))
	equal(t, call(t, h.Open(t.Context(), ""), "mcp__own__echo", "").OK(), true)
	equal(t, strings.Contains(fmt.Sprintf("%+v", h.Statuses()[0].Tools), "AlwaysAllow:true"), false)
	define(1)
	equal(t, h.Statuses()[0].State, Unapproved)
	holds(t, h.Approve("own", seen, false), "changed")
}

func TestACallThatReportsProgressOutlastsItsTimeout(t *testing.T) {
	server := untidy("slow", 0)
	server.Server.TimeoutSeconds = 1
	offer := newHub(t, server).Open(t.Context(), "")
	equal(t, call(t, offer, "mcp__slow__echo", `{"ticks": 15}`).Text, `echo {"ticks":15}`)
}

func TestALentServerGetsItsValuesAsTheyAreAndOneAtFaultIsNamed(t *testing.T) {
	h := newHub(t)
	lent := untidy("lent", 0)
	lent.Env["PLAIN"] = "a${b}c"
	h.Lend(lent)
	h.Lend(Definition{Server: config.MCPServer{Name: "odd", URL: "nowhere"}})
	offer := h.Open(t.Context(), "")
	holds(t, call(t, offer, "mcp__lent__env", "{}").Text, "plain a${b}c")
	holds(t, offer.Warnings, "odd", "must start with http")
	equal(t, len(h.Config.Get().MCP.Servers), 0)
}
