package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/model/models"
	"loopagent/backend/system/proc"
)

// console runs subcommands in a workspace, a home and a data folder of its own.
type console struct {
	*testing.T
	dir string
}

func newConsole(t *testing.T) console {
	for _, name := range []string{"LOOPAGENT_HOME", "HOME", "USERPROFILE"} {
		t.Setenv(name, t.TempDir())
	}
	return console{t, t.TempDir()}
}

// expect runs a command line, and checks its exit code and that it printed each of the parts.
func (c console) expect(line string, code int, parts ...string) (stdout string) {
	c.Helper()
	var out, errs bytes.Buffer
	got := (&app{in: strings.NewReader(""), out: &out, err: &errs}).execute(append([]string{"--dir", c.dir}, strings.Fields(line)...), nil)
	printed := out.String() + errs.String()
	if got != code || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(printed, part) }) {
		c.Errorf("%s: want exit %d and %q, got exit %d and %s", line, code, parts, got, printed)
	}
	return out.String()
}

func (c console) put(name, content string) {
	c.Helper()
	path := filepath.Join(c.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		c.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		c.Fatal(err)
	}
}

func TestASavedModelIsUsedWithItsKeyAndCounted(t *testing.T) {
	c, server := newConsole(t), scripted.Start(t, scripted.Call("echo", nil))
	t.Setenv(models.KeyVariable, "the-saved-key")
	c.expect("models list --json", 0, "[]")
	c.expect("models add m --model scripted", exitUsage, "--base-url")
	c.expect("models add m --model scripted --priority 0 --price 1,2 --base-url "+server.URL+"/v1", 0, "encrypted")
	t.Setenv(models.KeyVariable, "")
	c.expect("models test", 0, "called a tool")
	c.expect("models test m", exitFailed, "called no tool")
	c.expect("run hello", 0, "Done")
	c.expect("models list --json", 0, `"name":"m"`, `"model":"scripted"`, `"calls":1,"errors":0`, `"outputTokens":20`, `"priority":0`)
	if key := server.Requests()[2].Key(); key != "the-saved-key" {
		t.Errorf("the run sent the key %q", key)
	}
	c.expect("models remove m", 0, "Removed")
	c.expect("models use m", exitUsage, "no saved model")
}

func TestASkillRunsThroughTheGateWithNoModelAndCanBeUndone(t *testing.T) {
	c := newConsole(t)
	c.put("in.txt", "abc")
	c.put(".env", "PASSWORD=1")
	c.put(".agents/skills/upper/SKILL.md", "---\nname: upper\ndescription: d\nmode: code\n---\n")
	c.put(".agents/skills/upper/main.js", "function main(i) { fs.writeFile('out.txt', fs.readFile(i.from).toUpperCase()); return fs.readFile('out.txt') }")
	c.expect("skills run upper --input from=in.txt", exitStopped, "Review")
	c.expect("skills run upper --input from=.env --approve all", exitFailed, "permission_error")
	if out := c.expect("skills run upper --input from=in.txt --approve edits", 0, "out.txt"); out != "ABC\n" {
		t.Errorf("standard output holds %q", out)
	}
	c.expect("audit --json", 0, `"target":".env"`, `"decision":"deny"`)
	c.expect("undo --last", 0, "out.txt")
	c.expect("skills run code-analysis", exitUsage, "instructions")
	c.expect("skills disable upper", 0, "off")
	c.expect("skills run upper", exitUsage, "switched off")
}

func TestServersAreAddedListedAndRemoved(t *testing.T) {
	c := newConsole(t)
	c.expect("mcp add ghost --env API_TOKEN=its-own-token -- no-such-program --flag", 0, "Saved")
	c.expect("mcp list --json", 0, `"state":"error"`, "no-such-program --flag", "was not found")
	c.expect("mcp call ghost tool", exitFailed, "was not found")
	c.expect("mcp call ghost tool {", exitUsage, "not valid JSON")
	c.expect("mcp list --mcp-config absent.json", exitUsage, "absent.json")
	c.expect("mcp remove ghost", 0, "Removed")
	c.expect("mcp list", 0, "No MCP server")
}

func TestAServerIsPutInTheSandboxWhenItIsAddedApprovedOrLater(t *testing.T) {
	c, confined := newConsole(t), `"sandbox":"on"`
	if proc.SandboxName() == "" {
		confined = `"sandbox":"unavailable"`
	}
	c.expect("mcp add ghost --sandbox -- no-such-program", 0, "Saved")
	c.expect("mcp list --json", 0, confined)
	c.expect("mcp sandbox ghost maybe", exitUsage, "on or off")
	c.expect("mcp sandbox ghost off --json", 0, `"sandbox":"off"`)
	c.put(".mcp.json", `{"own": {"command": "no-such-program"}}`)
	c.expect("trust", 0)
	c.expect("mcp approve own --sandbox", 0, "Approved")
	c.expect("mcp list --json", 0, confined)
	c.expect("mcp sandbox own off --json", 0, `"sandbox":"off"`)
}

func TestAListThatIsEmptyBecauseTheSettingsAreDamagedSaysSo(t *testing.T) {
	c := newConsole(t)
	c.expect("mcp add ghost -- no-such-program", 0, "Saved")
	console{t, os.Getenv("LOOPAGENT_HOME")}.put("config.json", `{"window": {"theme": "Light"}}`)
	for _, list := range []string{"mcp list", "skills list"} {
		c.expect(list, 0, "config.json", "window.theme")
	}
}
