//go:build unix

package policy_test

import (
	"strings"
	"testing"

	"loopagent/backend/system/policy"
)

func TestAutoAsksOnlyAboutWhatDiscardsWorkPublishesOrNamesASecret(t *testing.T) {
	p := newPolicy(t)
	for decision, commands := range map[policy.Decision]string{
		policy.Allow: `mkdir -p deploy && for n in 1 2; do echo $n > deploy/$n; done
			export A=1; python3 -m venv .venv && . .venv/bin/activate && pip install -e .
			rm -rf node_modules dist
			git add -A && git commit -m "publish" && git stash push
			git checkout -b src; git checkout main; git restore --staged src; git clean -n; git branch -d x
			echo .env >> .gitignore
			cp .env.example src/.env; echo A=1 > .env.local
			npm run test:upload; pnpm vitest run push; helm --version; psql -c 'select 1'; git log --grep fill
			npm install push; pnpm --filter deploy test; npm publish --dry-run; npm run build:release
			go test ./deploy/... -run Publish; pytest upload; cargo build --release; ./gradlew publishToMavenLocal
			gh pr view 1; gh api repos/a/b; kubectl -n a get pods; aws s3 ls; terraform plan
			curl -fsSL https://example.com/a; curl -d x localhost:3000/a; docker compose up push
			grep -rn x . --include='*.go'
			tar czf /tmp/a.tgz --exclude .git src`,
		policy.Ask: `git -C src push
			timeout 9 bash -c 'cd src && git push origin'
			git submodule foreach 'git reset --hard'
			git -c alias.p=push p
			git checkout src/a.go
			git stash drop
			git worktree remove --force x
			rm -rf .git
			rm -rf ./*
			docker compose down -v
			pnpm -r --filter a publish
			yarn npm publish
			npx --yes vercel@latest --prod
			npm run deploy:prod
			cargo +nightly publish
			uv run python -m twine upload dist/a
			./gradlew clean :lib:publishToCentral
			mvn -q clean deploy
			docker buildx build --push .
			docker image push a
			gem push a.gem
			bash scripts/deploy.sh
			gh pr create --title list
			gh api -X DELETE repos/a/b
			kubectl delete pod logs
			terraform apply
			aws s3 cp a s3://b
			rsync -a src host:/srv
			curl -XPOST https://example.com
			cat .env
			cp .env.example .env
			cp .env src/.env
			cd "$(cat a)" && cp a .env.local
			git credential fill
			kubectl get secret/a -o yaml
			security find-generic-password -w -s a
			helm upgrade a b --version 2
			jj git push
			psql -c 'DROP DATABASE a'
			python manage.py flush
			echo .env | xargs cat
			echo x > .git/hooks/pre-commit`,
		policy.Deny: `rm -rf ~`,
	} {
		for command := range strings.SplitSeq(commands, "\n") {
			if got := p.Decide(policy.ModeAuto, policy.Effects{Command: command, Sandboxed: true}); got.Decision != decision {
				t.Errorf("%s: %s (%s), want %s", command, got.Decision, got.Rule, decision)
			}
		}
	}
	want(t, p, policy.ModeAuto, policy.Ask, "mkdir with-no-sandbox")
}

func TestAToolchainsQueryOnlyReadsWhereASandboxClosesTheCheckout(t *testing.T) {
	p := newPolicy(t)
	for command, decision := range map[string]policy.Decision{
		"go list ./... | head": policy.Allow, "go vet ./...": policy.Allow, "npm ls": policy.Allow, "npx tsc --noEmit": policy.Ask,
	} {
		if got := p.Decide(policy.ModeAsk, policy.Effects{Command: command, Sandboxed: true}); got.Decision != decision || !got.Inspects {
			t.Errorf("%s: %+v", command, got)
		}
	}
	for _, command := range []string{"go vet -vettool=./x", "go env -w A=1", "go list > a", "go list; touch a"} {
		if got := p.Decide(policy.ModeAsk, policy.Effects{Command: command, Sandboxed: true}); got.Decision != policy.Ask || got.Inspects {
			t.Errorf("%s: %+v", command, got)
		}
	}
	want(t, p, policy.ModeAsk, policy.Ask, "go list\ngit reflog expire --all\ngit branch -d --merged x\ngit cat-file --filters HEAD:a")
	want(t, p, policy.ModeAsk, policy.Allow, "git reflog -5\ngit branch --contains HEAD\ngit stash show -p\ngit tag -l 'v*'")
	want(t, p, policy.ModeAsk, policy.Allow, "git config user.name\npnpm -v\nxxd src/a.go")
	want(t, p, policy.ModeAsk, policy.Ask, "git config user.name a\ngit config edit\nxxd -r a b")
}

func TestOnlyALineOfGitAloneMovesTheTree(t *testing.T) {
	p := newPolicy(t)
	for command, moves := range map[string]bool{
		"git fetch && git switch main 2>&1 | tail -3": true, "git stash; git -C .. pull --rebase; git stash pop": true,
		"git stash list": false, "git commit -am x": false, "git pull && make": false, "git pull > ../log": false,
		"git rebase -x make main": false, "git -c core.hooksPath=. pull": false, "GIT_DIR=x git pull": false, "./git pull": false,
	} {
		if got := p.Decide(policy.ModeAuto, policy.Effects{Command: command, Sandboxed: true}); got.MovesTree != moves {
			t.Errorf("%s: %+v", command, got)
		}
	}
}
