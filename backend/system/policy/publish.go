package policy

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// outward is a subcommand, task or script that sends things out: push, deploy:prod, :lib:publishToCentral, deploy.sh.
	outward = regexp.MustCompile(`(^|[:/])((un)?publish|deploy|push|upload|yank|deprecate|release:perform)($|[:A-Z]|[-_.][\w.-]*$)`)
	// trial is a script that only tries the part that it names, such as test:upload.
	trial = regexp.MustCompile(`^(test|e2e|lint|typecheck|bench):`)
	// looking is a verb by which a service's client only reads.
	looking = regexp.MustCompile(`^(get|list|ls|describe|view|show|status|logs?|diff|checks|search|version|help|info|top|watch|` +
		`explain|download|clone|checkout|plan|preview|synth|validate|fmt|init|lint|template|dependency|repo-add|build|dev|` +
		`kustomize|output|types|whoami|head|current)($|-)`)
	remotePath = regexp.MustCompile(`^[\w.@-]{2,}:`)
)

// examiners are the programs whose arguments name tests or sources.
const examiners = "pytest jest vitest mocha playwright ruff black mypy eslint prettier"

// publishes reports whether an invocation sends work to others, or changes something on another computer.
func publishes(c invocation) bool {
	name, args := c.family(), c.words[1:]
	flags, operands := split(args)
	rehearses := slices.ContainsFunc(flags, func(flag string) bool { return oneOf(flag, "--dry-run --dry-run=client --help") })
	if rehearses || c.words[len(args)] == "--version" { // with a word after it, it chooses what to send
		return false
	}
	switch {
	case name == "git":
		args, _ = gitCommand(args)
		_, verbs := split(args)
		verbs = append(verbs, "", "")
		return oneOf(verbs[0], "push send-email send-pack") || (oneOf(verbs[0], "subtree lfs svn") && (slices.Contains(verbs, "push") || verbs[1] == "dcommit"))
	case oneOf(name, "gh glab") && len(args) > 0 && args[0] == "api", oneOf(name, "curl wget"):
		return sends(c)
	case oneOf(name, "gh glab aws gcloud gsutil az kubectl oc helm terraform tofu pulumi cdk fly flyctl heroku doctl netlify wrangler"):
		// A service's client has too many verbs that write, and few that do not.
		verbs := command(args, wrapper{valued: "-n --namespace --context --profile --region --project -R --repo"})
		end := slices.IndexFunc(append(slices.Clone(verbs), "-"), func(word string) bool { return strings.HasPrefix(word, "-") })
		depth := 2
		if oneOf(name, "gcloud az doctl") {
			depth = 4
		} else if oneOf(name, "kubectl oc helm") && end > 0 && !oneOf(verbs[0], "config rollout repo") {
			depth = 1
		}
		return end > 0 && !slices.ContainsFunc(verbs[:min(end, depth)], looking.MatchString)
	case name == "vercel":
		return !slices.ContainsFunc(operands, looking.MatchString)
	case oneOf(name, "ssh sftp semantic-release release-it np gh-pages"):
		return true
	case oneOf(name, "scp rsync rclone"):
		return len(operands) > 1 && remotePath.MatchString(operands[len(operands)-1])
	case strings.Contains(c.words[0], "/") || strings.Contains(name, "."):
		if outward.MatchString(name) {
			return true
		}
	}
	return slices.Contains(flags, "--push") || slices.ContainsFunc(verbsOf(name, args), func(verb string) bool {
		return (outward.MatchString(verb) && !strings.HasSuffix(verb, "Local") && !trial.MatchString(verb)) ||
			(verb == "release" && oneOf(name, "npm pnpm yarn bun cargo goreleaser rake") && !slices.Contains(flags, "--snapshot")) ||
			(oneOf(name, "npm pnpm yarn cargo gem") && oneOf(verb, "dist-tag owner access") && !slices.ContainsFunc(operands, looking.MatchString))
	})
}

// verbsOf returns the arguments that may say what a program is to do, as against what it is to do it to.
func verbsOf(name string, args []string) []string {
	const valued = "-C -F -f -p -pl -w -x --filter --prefix --dir --cwd --workspace --directory --project --manifest-path"
	_, operands := split(command(args, wrapper{valued: valued}))
	switch {
	case len(operands) == 0:
		return nil
	case oneOf(name, "make mvn mvnw gradle gradlew just task rake sbt"):
		return operands
	case oneOf(name, "npm pnpm yarn bun deno cargo docker podman docker-compose dotnet dart flutter poetry uv pdm hatch mix pod "+
		"nx turbo lerna rush prisma jj"):
		end := slices.IndexFunc(operands, func(word string) bool {
			return oneOf(word, "install i add remove uninstall update test build new init create view info why pull logs up") ||
				oneOf(word, examiners) ||
				(oneOf(word, "run exec") && oneOf(name, "docker podman docker-compose cargo dotnet uv poetry"))
		})
		if end >= 0 {
			operands = operands[:end]
		}
		return slices.DeleteFunc(operands, func(word string) bool { return strings.Contains(word, "/") })
	case slices.Contains(operands, "setup.py"):
		return operands
	case changesFiles(name) || strings.ContainsAny(operands[0], "/.") ||
		oneOf(name, "cd echo printf grep rg find cat ls "+examiners):
		return nil
	default:
		return operands[:1]
	}
}

func changesFiles(name string) bool {
	return oneOf(name, "rm rmdir mv cp ln tee sed touch mkdir chmod install truncate dd")
}

// sends reports whether a web client does more than fetch, anywhere but on this computer.
func sends(c invocation) bool {
	args := c.words[1:]
	flags, operands := split(args)
	body, methods := false, values(args, "-X --request --method")
	for _, flag := range flags {
		if at := strings.Index(flag, "X"); at > 0 && flag[1] != '-' {
			methods = append(methods, flag[at+1:])
		}
	}
	switch c.name() {
	case "curl":
		body = hasFlag(flags, "dFT", "data data-raw data-binary data-urlencode json form upload-file") && !hasFlag(flags, "G", "get")
	case "wget":
		body = hasFlag(flags, "", "post-data post-file body-data body-file")
	default:
		body = hasFlag(flags, "fF", "field raw-field input") && !slices.Contains(methods, "GET")
	}
	writes := body || slices.ContainsFunc(methods, func(method string) bool { return oneOf(strings.ToUpper(method), "POST PUT PATCH DELETE") })
	local := false
	for _, operand := range operands {
		whole := strings.HasPrefix(operand, "http://") || strings.HasPrefix(operand, "https://")
		if !whole {
			operand = "//" + operand
		}
		address, err := url.Parse(strings.ReplaceAll(operand, unknown, "0"))
		if err == nil && oneOf(address.Hostname(), "localhost 127.0.0.1 0.0.0.0 ::1") {
			local = true
		} else if whole {
			return writes
		}
	}
	return writes && !local
}
