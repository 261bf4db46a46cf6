package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"loopagent/backend/model/llm/scripted"
)

type workflowJob struct {
	If    string
	Steps []struct {
		Run string
		Env map[string]string
	}
}

// runner plays GitHub for the workflow in the docs. values stands for its expressions, and for what a user edits.
type runner struct {
	console
	jobs         map[string]workflowJob
	temp, remote string
	values       map[string]string
	log          string
}

func newRunner(t *testing.T, model *scripted.Server) *runner {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("the workflow needs jq, as GitHub's runners have it")
	}
	r := &runner{console: newConsole(t), temp: t.TempDir(), remote: t.TempDir()}
	page, _ := os.ReadFile("../../../docs/ci.md")
	var workflow struct{ Jobs map[string]workflowJob }
	if err := yaml.Unmarshal(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)[1], &workflow); err != nil {
		t.Fatal(err)
	}
	program, _ := os.Executable()
	download := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", program)
	r.put("download", download)
	r.put("bin/gh", "#!/bin/sh\necho \"$@\" > \"$RUNNER_TEMP/gh\"; cat > \"$RUNNER_TEMP/body\"\n")
	r.shell(r.dir, nil, `chmod +x bin/gh; git init -q --bare -b main "`+r.remote+`"; git init -q -b main seed; cd seed
		echo wrong > a.txt; printf 'test:\n\tgrep -q right a.txt\n' > Makefile; git add .
		git -c user.name=a -c user.email=a@b commit -qm start; git push -q "`+r.remote+`" main`)
	r.jobs, r.values = workflow.Jobs, map[string]string{
		"${{ vars.LOOPAGENT_URL }}":    "file://" + filepath.Join(r.dir, "download"),
		"${{ vars.LOOPAGENT_SHA256 }}": fmt.Sprintf("%x", sha256.Sum256([]byte(download))),
		"PROVIDER":                     "custom", "MODEL": "scripted", "BASE_URL": model.URL + "/v1",
	}
	return r
}

func (r *runner) shell(dir string, env []string, script string) (output string, ok bool) {
	cmd := exec.CommandContext(r.Context(), "bash", "-e", "-c", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	printed, err := cmd.CombinedOutput()
	r.log += string(printed)
	return string(printed), err == nil
}

// job runs the shell steps of one in a fresh clone, and reports whether all passed.
func (r *runner) job(name string) bool {
	clone := r.TempDir()
	r.shell(clone, nil, `git clone -q "`+r.remote+`" .`)
	for _, step := range r.jobs[name].Steps {
		if strings.Contains(step.Run, "${{") {
			r.Errorf("an expression is pasted into a script: %s", step.Run)
		}
		env := []string{
			"PATH=" + filepath.Join(r.dir, "bin") + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + r.temp,
			"GITHUB_OUTPUT=" + r.temp + "/output", "GITHUB_STEP_SUMMARY=" + r.temp + "/summary",
			"GITHUB_RUN_ID=7", "GITHUB_RUN_ATTEMPT=1", "GITHUB_REF_NAME=main",
		}
		for name, value := range step.Env {
			if edited, ok := r.values[name]; ok {
				value = edited
			} else if strings.HasPrefix(value, "${{") {
				value = r.values[value]
			}
			env = append(env, name+"="+value)
		}
		if _, ok := r.shell(clone, env, step.Run); !ok {
			return false
		}
	}
	return true
}

func (r *runner) workflow() bool {
	if r.jobs["propose"].If != "needs.repair.outputs.changed == 'true'" {
		r.Fatalf("the second job's condition is now %q", r.jobs["propose"].If)
	}
	return r.job("repair") && (r.wrote("output") != "changed=true\n" || r.job("propose"))
}

func (r *runner) wrote(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.temp, name))
	return string(text)
}

func mends() scripted.Step {
	return scripted.Call("file_edit", map[string]any{"filePath": "a.txt", "oldText": "wrong", "newText": "right"})
}

func TestTheWorkflowProposesAVerifiedRunAndAnIssueStaysText(t *testing.T) {
	model := scripted.Start(t, mends(), scripted.Say("::error::Mended."))
	r := newRunner(t, model)
	title, body := `/undo "; touch $RUNNER_TEMP/ran; " %s`, "$(touch $RUNNER_TEMP/ran) `touch $RUNNER_TEMP/ran`\n```\n@all <b>\nEOF"
	r.values["${{ github.event.issue.title }}"], r.values["${{ github.event.issue.body }}"] = title, body
	r.values["${{ github.event.issue.number }}"] = "12"
	if !r.workflow() {
		t.Fatal(r.log)
	}
	wasSent(t, model, title+"\n\n"+body)
	if _, err := os.Stat(filepath.Join(r.temp, "ran")); err == nil {
		t.Error("the shell ran the issue's text")
	}
	if got := r.wrote("gh"); got != "pr create --base main --head loopagent/7-1 --title Resolve #12 --body-file -\n" {
		t.Errorf("gh was called with %q", got)
	}
	if text := r.wrote("body"); text != r.wrote("summary") || !strings.Contains(text, ": verified\n") || !strings.Contains(text, body+"\n````") {
		t.Errorf("the pull request's text is not the report, with the issue fenced: %s", text)
	}
	if !regexp.MustCompile(`(?s)::stop-commands::\w{32}\n.*::error::Mended.*\n::\w{32}::`).MatchString(r.log) {
		t.Errorf("the model's words could command the runner: %s", r.log)
	}
	if pushed, _ := r.shell(r.remote, nil, "git diff --name-only main loopagent/7-1; git show loopagent/7-1:a.txt"); pushed != "a.txt\nright\n" {
		t.Errorf("the branch holds %q", pushed)
	}
}

func TestTheWorkflowProposesNothingElse(t *testing.T) {
	for name, test := range map[string]struct {
		steps  []scripted.Step
		check  string
		says   string
		passes bool
	}{
		"the check still fails": {steps: []scripted.Step{writes("b"), scripted.Call("give_up", map[string]any{"reason": "no"})}},
		"the check is bent":     {steps: []scripted.Step{scripted.Shell(`printf 'test:\n\ttrue\n' > Makefile`)}},
		"a workflow changed":    {steps: []scripted.Step{mends(), scripted.Shell("mkdir -p .github/workflows; echo 'on: push' > .github/workflows/a.yml")}, says: "changed .github"},
		"a file is in no patch": {steps: []scripted.Step{mends(), scripted.Shell("truncate -s 30M huge")}, says: "left out"},
		"nothing changed":       {check: "true", passes: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunner(t, scripted.Start(t, test.steps...))
			r.values["CHECK"] = cmp.Or(test.check, "make test")
			passed := r.workflow()
			branches, _ := r.shell(r.remote, nil, "git branch")
			if passed != test.passes || branches != "* main\n" || r.wrote("gh") != "" || !strings.Contains(r.wrote("summary"), "## Outcome") {
				t.Errorf("passed is %v: %s", passed, r.log)
			}
			if !strings.Contains(r.log, test.says) {
				t.Errorf("the log does not say %q: %s", test.says, r.log)
			}
		})
	}
}
