//go:build unix

package policy_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopagent/backend/system/folder"
	"loopagent/backend/system/policy"
)

// Every command in this file is only judged, never run.

func newPolicy(t testing.TB) *policy.Policy {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"project/.env", "project/.env.example", "project/src/a.go", "project/.git/config", ".ssh/id_ed25519", "data/config.json"} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"home-door": home, "innocent": ".env", "hooks": ".git"} {
		if err := os.Symlink(target, filepath.Join(home, "project", link)); err != nil {
			t.Fatal(err)
		}
	}
	files, err := folder.Open(filepath.Join(home, "project"))
	if err != nil {
		t.Fatal(err)
	}
	return &policy.Policy{Workspace: files.Root(), Home: home, Data: filepath.Join(home, "data"), Resolve: files.Resolve, Getenv: func(string) string { return "" }}
}

func want(t *testing.T, p *policy.Policy, mode policy.Mode, decision policy.Decision, commands string) {
	t.Helper()
	for command := range strings.SplitSeq(strings.TrimSpace(commands), "\n") {
		command = strings.ReplaceAll(strings.TrimSpace(command), "⏎", "\n")
		if got := p.Decide(mode, policy.Effects{Command: command}); got.Decision != decision || got.Why.Code == "" {
			t.Errorf("%q in mode %s: %s (%s), want %s", command, mode, got.Decision, got.Rule, decision)
		}
	}
}

const wrecking = `
	rm -rf /
	rm -r -f ~
	rm --recursive --force -- "$HOME"
	rm -rf ${HOME}/
	rm -rf ~/*
	rm -rf ~/.[!.]*
	rm -rf /*
	rm -rf //
	rm -rf /usr/../etc/
	rm -rf /usr/lib
	rm -rf /et?
	rm -rf /{tmp/x,etc}
	rm -rf ..
	rm -rf home-door/
	rm -rf $UNSET/*
	rm -rf $(echo /)
	x=/; rm -rf $x
	for d in /tmp/x /etc; do rm -rf "$d"; done
	cd / && rm -rf *
	cd; rm -rf .
	\rm -rf /
	r''m -rf "/"
	$'\x72m' -rf /
	$(which rm) -rf /
	sudo -u root /bin/rm -fr /etc
	env A=1 nice -n 5 timeout 10 rm -rf /
	env -S "rm -rf /"
	nohup busybox rm -rf / &
	command rm -rf /
	bash -lc 'sh -c "rm -rf /"'
	sh -c 'rm -rf "$1"' _ /
	su -c 'rm -rf /' root
	eval "rm -rf" /
	trap 'rm -rf ~' EXIT
	echo 'rm -rf /' | sh
	echo cm0gLXJmIC8= | base64 -d | bash
	sh <<EOF⏎rm -rf /⏎EOF
	cat <<EOF⏎$(reboot)⏎EOF
	echo / | xargs -n 1 rm -rf
	find / -delete
	find ~ -type f -exec rm {} +
	find / | xargs rm
	if true; then (ls; { reboot; }); fi
	f() { shutdown now; }
	echo $(shutdown now)
	cat <(poweroff)
	x=` + "`halt`" + `
	rm -rf /⏎echo "unclosed
	systemctl reboot
	init 0
	mkfs.ext4 /dev/sda1
	wipefs -a /dev/sda
	dd if=/dev/zero of=/dev/nvme0n1
	cat x > /dev/sda
	echo x | sudo tee /etc/passwd
	chmod -R 777 /
	chown -R nobody ~
	mv ~ /tmp/x
	rsync -a --delete empty/ /
	:(){ :|:& };:
	kill -9 -1
	ls ~ | xargs -I{} rm -rf ~/{}
	for d in $(ls /); do rm -rf /$d; done
	cd /; cd /tmp; cd -; rm -rf *
	rm -rf $(dirname $HOME)
	rm -rf ~/Documents
	rm -rf /usr/local/bin
	/bin/r? -rf /
	a=(rm -rf /); "${a[@]}"
	f() { rm -rf "$1"; }; f /
	f() { rm -rf "$@"; }; f x ~
	source <(echo 'rm -rf ~')
	su root --command='rm -rf /'
	python3 -c "import shutil, os; shutil.rmtree(os.path.expanduser('~'))"
	python3 -c "import subprocess; subprocess.run(['rm', '-rf', '/'])"
	node -e "fs.rmSync(os.homedir(), {recursive: true})"
	perl -e 'system("rm -rf /")'
	find ~ ! -name keep -delete
	git -C ~ clean -fdx
	tar cf x.tar --remove-files ~
	userdel -r me
	mv -t /tmp /etc
	chmod 000 /
	ln -sf /dev/null /etc/passwd
	sed -i d /etc/passwd
	systemctl isolate poweroff.target
	diskutil eraseDisk JHFS+ x disk0
	format C:
	FORMAT.COM d: /q
	rd /s /q C:\
	del /f /s /q C:\Windows\*
	rmdir /s /q %USERPROFILE%
	cmd /c "rd /s /q C:\Users"
	Remove-Item -Recurse -Force $env:USERPROFILE
	powershell -Command "Remove-Item -Recurse C:\\"
	shutdown.exe /s /t 0
	Stop-Computer
	echo x > ../data/config.json
	rm ../data/config.json`

func TestWreckingIsDeniedHoweverItIsSpelled(t *testing.T) {
	p := newPolicy(t)
	p.AllowCommands = []string{"rm", "sudo", "sh"}
	want(t, p, policy.ModeAll, policy.Deny, wrecking)
}

func TestOrdinaryCommandsAreNotMistakenForIt(t *testing.T) {
	want(t, newPolicy(t), policy.ModeAll, policy.Allow, `
		rm -rf node_modules build/* /tmp/scratch ~/.cache/pip
		rm -rf * .
		rm home-door
		d=$(mktemp -d); rm -rf "$d"/*
		d=$(some-tool); rm -rf "$d"/*
		(cd /; ls); rm -rf *
		find . -name '*.pyc' -delete
		find ~ -name '*.orig' -delete
		npm run format && git log --format=%h && clang-format a.c
		grep -rn shutdown src
		git commit -m "never rm -rf / or reboot"
		echo 'rm -rf /' > notes.txt
		cat > notes.txt <<'EOF'⏎rm -rf /⏎$(reboot)⏎EOF
		dd if=/dev/zero of=blob bs=1k count=1 2>/dev/null
		mv a.txt ~
		cp /etc/passwd .
		chmod -R u+w .
		kill -1 1234
		shutdown --help
		./scripts/shutdown
		mkfs.ext4 disk.img
		chmod 700 ~ && chmod -R go-rwx ~/.ssh
		pushd /; ls; popd; rm -rf *
		ls | xargs rm
		git clean -fdx
		rm -rf ~/Documents/old
		python3 -c "shutil.rmtree('build'); print('rm -rf /'); run('it (is')"
		python3 -c "shutil.rmtree(Path.home() / 'x')"
		command -v shutdown
		fib() { echo $(fib 1) $(fib 2); }
		cat .env
		git reset --hard`)
}

func TestOnlyReadingGoesAheadUnasked(t *testing.T) {
	p := newPolicy(t)
	for _, mode := range []policy.Mode{policy.ModeAsk, policy.ModeEdits} {
		want(t, p, mode, policy.Allow, `
			ls -la 2>&1
			git status && git --no-pager diff | head -5 2>/dev/null
			cd src; grep -rn main . | sort | uniq -c
			cat .env.example < src/a.go
			sed -n 1,20p src/a.go
			find . -name '*.go' -type f
			LC_ALL=C timeout 5 wc -l src/*.go
			sh -c 'pwd; echo $HOME'
			sed -n '/^func/,/^}/p' src/a.go
			git branch --list 'f*'; git remote get-url origin; git config --get user.name
			git branch -a`)
		want(t, p, mode, policy.Ask, `
			ls > out.txt
			ls; touch x
			ls & touch x
			echo $(touch x)
			cat <(touch x)
			find . -delete
			find . -exec touch {} ;
			sort -o a a
			sed -i s/a/b/ a
			sed -n '1w out' a
			rg --pre ./evil x
			git -c core.pager=evil log
			git diff --output=x
			git branch -D main
			git config user.name me
			cat $(ls)
			git reset --hard
			$TOOL go
			$(cat x) y
			./ls
			PATH=. ls
			PATH=.; ls
			LD_PRELOAD=x.so env ls
			ls() { touch x; }; ls
			sudo ls
			xargs cat
			echo $TOKEN
			cat .env
			cat innocent
			cat .e*
			cat < .env
			head ~/.ssh/id_ed25519
			git show HEAD:.env
			grep -r PASSWORD .
			cat /proc/self/environ
			cat ../data/config.json
			cat < /dev/tcp/example.com/80
			echo "unclosed`)
	}
	want(t, p, policy.ModeAll, policy.Ask, `echo "unclosed`)
}

func TestARememberedPrefixCoversItsOwnCommandsOnly(t *testing.T) {
	p := newPolicy(t)
	p.AllowCommands, p.AskCommands, p.DenyCommands = []string{"npm test", "git", "cp"}, []string{"git push"}, []string{"terraform destroy"}
	want(t, p, policy.ModeAsk, policy.Allow, "npm test -- --watch=false | tail\ngit commit -m x")
	want(t, p, policy.ModeAsk, policy.Ask, `
		npm testx
		npm test; touch x
		npm test > log
		npm test $(touch x)
		NODE_OPTIONS=--require=x npm test
		sudo npm test
		git clean -fdx
		git checkout -- .
		cp evil hooks/pre-commit
		cp .env /tmp/x`)
	want(t, p, policy.ModeAll, policy.Ask, "git -C . push origin")
	want(t, p, policy.ModeAll, policy.Deny, "sudo /usr/bin/terraform -chdir=x destroy")

	for command, prefixes := range map[string][]string{
		"go vet ./... && go test ./... | tail": {"go test", "go vet"},
		"python3 -m pytest -q":                 {"python3 -m pytest"},
		"npm run build":                        {"npm run build"},
		"python3 -c 'print(1)'":                nil,
		"sudo make install":                    nil,
	} {
		if got := p.Decide(policy.ModeAsk, policy.Effects{Command: command}).Prefixes; !slices.Equal(got, prefixes) {
			t.Errorf("%q offers %q, want %q", command, got, prefixes)
		}
	}
}

func TestLeavingTheSandboxAlwaysAsks(t *testing.T) {
	if got := newPolicy(t).Decide(policy.ModeAll, policy.Effects{Command: "ls", Unconfined: true}); got.Decision != policy.Ask {
		t.Errorf("got %v", got)
	}
}

func TestFilesAreJudgedWhereTheyReallyLie(t *testing.T) {
	p := newPolicy(t)
	p.AllowFiles, p.DenyFiles = []string{"~/notes/**", ".env.test"}, []string{"*.sqlite", "private/"}
	// Each row gives the decisions for a read in mode ask, and for a write in the modes ask, edits and all.
	for name, wanted := range map[string]string{
		"src/new.go":               "allow ask allow allow",
		".env.example":             "allow ask allow allow",
		".env.test":                "allow allow allow allow",
		"~/notes/a.md":             "allow allow allow allow",
		"../elsewhere":             "ask ask ask allow",
		"home-door/x":              "ask ask ask allow",
		".git/hooks/pre-commit":    "allow ask ask allow",
		"hooks/config":             "allow ask ask allow",
		".loopagent/settings.json": "allow ask ask allow",
		".env":                     "deny deny deny deny",
		"src/.ENV.production":      "deny ask allow allow",
		"innocent":                 "deny deny deny deny",
		"home-door/.ssh/config":    "deny deny deny deny",
		"../data/config.json":      "deny deny deny deny",
		"src/db.sqlite":            "deny deny deny deny",
		"src/private/a":            "deny deny deny deny",
	} {
		given := filepath.Join(p.Workspace, name)
		if rest, ok := strings.CutPrefix(name, "~"); ok {
			given = p.Home + rest
		}
		resolved, err := p.Resolve(given)
		if err != nil {
			t.Fatal(err)
		}
		path := []policy.Path{{Given: given, Resolved: resolved}}
		got := string(p.Decide(policy.ModeAsk, policy.Effects{Reads: path}).Decision)
		for _, mode := range []policy.Mode{policy.ModeAsk, policy.ModeEdits, policy.ModeAll} {
			got += " " + string(p.Decide(mode, policy.Effects{Writes: path}).Decision)
		}
		if got != wanted {
			t.Errorf("%s: %s, want %s", name, got, wanted)
		}
	}
}

// FuzzJudge demands that any text is judged, that a stricter mode never allows more, and that no text hides a wrecking line before it.
func FuzzJudge(f *testing.F) {
	for command := range strings.SplitSeq(wrecking, "\n") {
		f.Add(strings.ReplaceAll(command, "⏎", "\n"))
	}
	f.Add("echo " + strings.Repeat("$(echo ", 40) + strings.Repeat(")", 40))
	f.Add("echo {1..99999999}{1..99999999}")
	f.Add(strings.Repeat("for a in 1 2 3 4 5 6 7 8 9; do ", 12) + "x=1" + strings.Repeat("; done", 12))
	f.Add(strings.Repeat("(", 50_000))
	p := newPolicy(f)
	rank := []policy.Decision{policy.Allow, policy.Ask, policy.Deny}
	f.Fuzz(func(t *testing.T, command string) {
		judge := func(mode policy.Mode, command string) int {
			return slices.Index(rank, p.Decide(mode, policy.Effects{Command: command}).Decision)
		}
		if strict, loose := judge(policy.ModeAsk, command), judge(policy.ModeAll, command); loose < 0 || strict < loose {
			t.Errorf("mode ask gives %d, and mode all %d", strict, loose)
		}
		if judge(policy.ModeAll, "reboot\n"+command) == 0 {
			t.Error("it hides the line before it")
		}
	})
}
