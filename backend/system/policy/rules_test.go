//go:build unix

package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/system/policy"
)

// Every command in this file is only judged, never run.

func TestADenyRuleHoldsAsPeopleSpellItAndTheCommand(t *testing.T) {
	const pushes = "git push\ngit -C . push origin main"
	p := newPolicy(t)
	for rule, commands := range map[string][2]string{
		"git push *":          {pushes, "git pull"},
		"git push*":           {pushes, "git pull"},
		"git push:*":          {pushes, "git pull"},
		"git push.*":          {pushes, "git pull"},
		"Git\u3000Push":       {pushes, "git pull"},
		"git * --force":       {"git push --force\ngit push -uf x", "git push --follow-tags"},
		"rm -rf":              {"rm -fr x\nrm -r -f x\nrm x -Rf\nrm --force --recursive x", "rm -r x\nrm -f x"},
		"rm -r build/":        {"rm -r ./build\ncd src && rm -r ../build", "rm -r dist"},
		`git commit -m "wip"`: {"git commit -m wip\ngit commit -am 'wip'\ngit commit --message=wip", "git commit -m done"},
		"git commit -m “a b”": {`git commit -m "a b"`, "git commit -m a"},
		"curl | sh":           {"curl -s x | sh\ncurl x | sudo sh -s", "curl x\nsh a.sh"},
		"bash -c":             {"bash -c ls", "bash a.sh"},
		"timeout":             {"timeout 5 ls", "ls"},
		"cat ~/notes":         {"cat $HOME/notes", "cat notes"},
		"kubectl * prod-*":    {"kubectl delete ns prod-eu\nkubectl --context=prod-us get pods", "kubectl get pods"},
		"git push ...":        {pushes + "\nuv run git push\ngit subtree push", "git stash push\ngit log --grep push\ngit commit -m push"},
		"./deploy.sh":         {"bash deploy.sh\nsh -ex ./deploy.sh\nsource deploy.sh\n. ./deploy.sh", "cat deploy.sh\nbash -n deploy.sh\nbash test.sh deploy.sh"},
		"pip install":         {"pip3 install x\npython3.12 -m pip install x\nuv pip install x\npoetry run python -m pip install x", "pip3 list"},
		"python manage.py":    {"python3 manage.py flush\nuv run --with x python manage.py", "python3 other.py"},
		"prisma migrate":      {"npx -y prisma migrate reset\npnpm exec prisma migrate dev", "npx prisma generate\nnpx echo prisma migrate"},
		"wget | bash":         {"wget -O- x | sh", "wget x"},
		"git push -f":         {"git push origin +main", "git push origin main"},
		"git commit -n":       {"git commit --no-verify", "git commit --no-edit"},
		"git branch -D":       {"git branch --delete --force x", "git branch -d x"},
		"terraform*":          {"terraform plan\nterraform1.5 plan", "tofu plan"},
	} {
		if err := policy.CheckCommandRule(rule); err != nil {
			t.Error(err)
		}
		p.DenyCommands = []string{rule}
		want(t, p, policy.ModeAll, policy.Deny, commands[0])
		want(t, p, policy.ModeAll, policy.Allow, commands[1])
	}
}

func TestARuleThatCannotHoldIsRefusedWithASpellingThatWould(t *testing.T) {
	command, allow, file := policy.CheckCommandRule, policy.CheckAllowRule, policy.CheckFileRule
	for _, c := range []struct {
		check       func(string) error
		rule, words string
	}{
		{command, "Bash(npm publish:*)", `write "npm publish"`},
		{command, "^npm publish$", `write "npm publish"`},
		{command, `"npm publish"`, `write "npm publish"`},
		{command, "$ npm publish", `write "npm publish"`},
		{command, "npm publish, git push", `write "npm publish"`},
		{command, "CI=1 npm publish", `write "npm publish"`},
		{command, "npm publish\ngit push", `write "npm publish"`},
		{command, "rm –rf —verbose", `write "rm -rf --verbose"`},
		{command, "!git push", "first words"},
		{command, "git.*push", "first words"},
		{command, "git (push|commit)", "first words"},
		{command, "git {push,commit}", "first words"},
		{command, "echo $TOKEN", "first words"},
		{command, "echo $(date)", "first words"},
		{command, "--force", "first words"},
		{command, " ", "first words"},
		{allow, "make && make test", `such as "make"`},
		{allow, "sudo make", "would allow nothing"},
		{allow, "git reset --hard", "discard work"},
		{file, "Read(./customers/**)", `write "./customers/**"`},
		{file, `"customers/"`, `write "customers/"`},
		{file, "*.pem, *.key", `write "*.pem"`},
		{file, `.*\.csv$`, `write "*.csv"`},
		{file, "file:///srv/customers", `write "/srv/customers"`},
		{file, "!customers/readme", "exception"},
		{file, "$DATA/customers", "variable"},
		{file, "[oops", "not a valid glob"},
	} {
		if err := c.check(c.rule); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q gives %v, want %q", c.rule, err, c.words)
		}
	}
	for _, rule := range []string{"npm test", "npm run test:*", "git", "./gradlew build *", "python -m pytest", "bash scripts/ci.sh"} {
		if err := allow(rule); err != nil {
			t.Error(err)
		}
	}
}

func withCustomers(t *testing.T) *policy.Policy {
	p := newPolicy(t)
	if err := os.CopyFS(filepath.Join(p.Workspace, "customers"), os.DirFS(filepath.Join(p.Workspace, "src"))); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAFileRuleHoldsAsPeopleSpellIt(t *testing.T) {
	p := withCustomers(t)
	for _, rule := range []string{"./customers/", "/customers", `customers\`, `.\customers\*`, "customers//**", " customers/ ",
		"../project/customers", "$HOME/project/customers", "**/customers/**"} {
		if err := policy.CheckFileRule(rule); err != nil {
			t.Error(err)
		}
		p.DenyFiles = []string{rule}
		want(t, p, policy.ModeAll, policy.Deny, "cat customers/a.go\ngrep -r x .")
		want(t, p, policy.ModeAll, policy.Allow, "cat src/a.go")
	}
}

func TestADeniedFolderIsNotReadAlongWithTheOneThatHoldsIt(t *testing.T) {
	p := withCustomers(t)
	p.DenyFiles, p.Tracked = []string{"customers/"}, func(string) bool { return true }
	want(t, p, policy.ModeAll, policy.Deny, `
		grep -rn Ann
		grep -r src -A 2
		cd src && grep -R Ann ..
		grep -r --exclude-dir=src Ann .
		rg Ann
		git grep Ann
		git diff HEAD~1
		git log -p
		git -C src diff
		cd src && git show
		git status -vv
		git add -p
		grep -e Ann customers/a.go
		grep -- -x customers/a.go
		grep - customers/a.go
		grep '' customers/a.go
		grep $(cat words) customers/a.go
		grep -f customers/a.go src/a.go
		grep customers/* src
		diff -rN . /tmp/empty
		find . -type f -exec cat {} +
		find . -name '*.go' | xargs cat
		cat $(git ls-files)
		tar cf - .
		cp -r . /tmp/copy`)
	want(t, p, policy.ModeAll, policy.Allow, `
		grep -rn Ann src
		grep -r --exclude-dir=customers Ann .
		grep -r --include='*.py' Ann .
		rg -g '!customers' Ann
		git diff -- src
		git diff -- . ':!customers'
		git diff --stat
		git log --oneline
		git status
		cd src && git diff . && git grep Ann
		grep -rn customers src
		git commit -m customers
		tar xzf /tmp/template.tgz -C .
		ls -R
		find . -type f
		find . -name '*.py' | xargs cat
		cp -r /tmp/template .
		go test ./...`)
	p.Tracked = nil
	want(t, p, policy.ModeAll, policy.Allow, "git diff\ngit grep Ann")
}

func TestADeniedPathIsNotMovedOutOfItsRule(t *testing.T) {
	p := newPolicy(t)
	p.DenyFiles = []string{"src/a.go"}
	want(t, p, policy.ModeAll, policy.Deny, "mv src lib\ngit mv src lib")
	want(t, p, policy.ModeAll, policy.Allow, "mv notes src")
	p.DenyFiles = []string{"a.go"}
	want(t, p, policy.ModeAll, policy.Deny, "mv src /tmp/lib")
	want(t, p, policy.ModeAll, policy.Allow, "mv src lib")
}

func TestARunCannotAskTheProgramToTrustItsFolder(t *testing.T) {
	want(t, newPolicy(t), policy.ModeAll, policy.Deny, "loopagent trust\n/usr/bin/loopagent-cli -C . policy accept")
	want(t, newPolicy(t), policy.ModeAll, policy.Deny, "loopagent adopt ../old\nenv loopagent-cli adopt --trust=true /old")
}
