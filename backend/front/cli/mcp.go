package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
	"loopagent/backend/model/models"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/config"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
	"loopagent/backend/tool/mcp"
)

// listTime is how long `mcp list` waits for servers to connect.
const listTime = 30 * time.Second

func (a *app) mcpCommand() *cobra.Command {
	approve := a.simple("approve NAME", "Let a server of the workspace's "+mcp.WorkspaceFile+" start", a.approveServer)
	approve.Flags().Bool("sandbox", false, "only in the sandbox")
	return group("mcp", "Add, list and call MCP servers",
		a.addServerCommand(),
		a.simple("import FILE", "Save the servers in a JSON file, or in standard input for -", a.importServers),
		a.withMCPConfig(a.simple("list [SERVER]", "Connect and list the servers, or one server's tools", a.listServers)),
		a.simple("remove NAME", "Remove a saved server, with its secrets", func(_ *cobra.Command, w *host.Workspace, args []string) error {
			if err := a.supervisor.RemoveServer(w, args[0]); err != nil {
				return err
			}
			return a.report(map[string]string{"removed": args[0]}, "Removed %s.", args[0])
		}),
		approve,
		a.simple("sandbox NAME on|off", "Put a stdio server in the sandbox, or take it out", a.sandboxServer),
		a.withMCPConfig(a.simple("login NAME", "Sign in to a server through the browser", func(cmd *cobra.Command, w *host.Workspace, args []string) error {
			if err := a.supervisor.SignIn(cmd.Context(), w, args[0], a.browse); err != nil {
				return failure(err)
			}
			return a.report(map[string]string{"signedIn": args[0]}, "Signed in to %s.", args[0])
		})),
		a.callServerCommand(),
	)
}

func addMCPConfigFlag(cmd *cobra.Command) {
	cmd.Flags().StringArray("mcp-config", nil, "more MCP servers, in the usual mcpServers JSON; repeatable")
}

func (a *app) withMCPConfig(cmd *cobra.Command) *cobra.Command {
	addMCPConfigFlag(cmd)
	return cmd
}

// loadMCPConfig adds the servers of --mcp-config, for a command that has the flag.
func loadMCPConfig(cmd *cobra.Command, w *host.Workspace) error {
	files, _ := cmd.Flags().GetStringArray("mcp-config")
	for _, file := range files {
		if err := w.Main.MCP.AddFile(file); err != nil {
			return fmt.Errorf("--mcp-config: %w", err)
		}
	}
	return nil
}

func (a *app) addServerCommand() *cobra.Command {
	var server config.MCPServer
	var env, headers []string
	var secret, keyFile string
	var roots bool
	cmd := &cobra.Command{
		Use: "add NAME (URL | -- COMMAND [ARG…])", Short: "Save a server", Args: cobra.MinimumNArgs(2),
		Example: "  loopagent mcp add files -- npx -y @modelcontextprotocol/server-filesystem .\n" +
			"  loopagent mcp add docs https://example.com/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'",
	}
	cmd.RunE = a.inWorkspace(func(_ *cobra.Command, w *host.Workspace, args []string) (err error) {
		server.Name = args[0]
		if len(args) == 2 && strings.Contains(args[1], "://") {
			server.URL = args[1]
		} else {
			server.Command, server.Args = args[1], args[2:]
		}
		if cmd.Flags().Changed("roots") {
			server.Roots = &roots
		}
		d := mcp.Definition{Server: server, Env: map[string]string{}, ClientSecret: secret}
		if keyFile != "" {
			key, err := textfile.ReadBytes(keyFile, mcp.MaxConfig)
			if err != nil {
				return fmt.Errorf("--private-key: %w", err)
			}
			d.PrivateKey = string(key)
		}
		for _, pair := range env {
			name, value, ok := strings.Cut(pair, "=")
			if d.Env[name] = value; !ok {
				return errors.New("--env takes NAME=VALUE")
			}
		}
		if d.Headers, err = models.ParseHeaders(strings.Join(headers, "\n")); err != nil {
			return err
		}
		if err := a.supervisor.SaveServer(w, d, ""); err != nil {
			return err
		}
		return a.report(map[string]string{"name": server.Name}, "Saved %s. To try it: loopagent mcp list %s",
			server.Name, server.Name)
	})
	set := cmd.Flags()
	set.StringVar(&server.Transport, "transport", "", "stdio, http or sse; by default a URL is tried as http, then as sse")
	set.StringArrayVar(&env, "env", nil, "a variable, as NAME=VALUE; repeatable")
	set.StringArrayVar(&headers, "header", nil, `a header, as "Name: value"; repeatable`)
	set.IntVar(&server.TimeoutSeconds, "timeout", 0, "the limit of a call, in seconds (default 120)")
	set.BoolVar(&server.Sandbox, "sandbox", false, "run the command in the sandbox")
	set.BoolVar(&roots, "roots", false, "tell the server of the checkout; by default it is told unless its arguments name a folder")
	set.StringVar(&server.Grant, "grant", "", mcp.ClientCredentials+", to sign in as a client with no browser")
	set.StringVar(&server.ClientID, "client-id", "", "an OAuth client that is registered already")
	set.StringVar(&secret, "client-secret", "", "its secret, or '${NAME}' for a variable")
	set.StringVar(&keyFile, "private-key", "", "a PEM file with its private key, for "+mcp.ClientCredentials)
	set.StringVar(&server.ClientMetadataURL, "client-metadata", "", "the https address of the client's metadata document")
	set.StringVar(&server.Scope, "scope", "", "the OAuth scopes to ask for, with spaces between")
	return cmd
}

func (a *app) importServers(_ *cobra.Command, w *host.Workspace, args []string) error {
	from := a.in
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	text, err := io.ReadAll(io.LimitReader(from, mcp.MaxConfig+1))
	if err != nil {
		return err
	}
	added, faults, err := a.supervisor.ImportServers(w, text)
	if err != nil {
		return err
	}
	if err := a.report(map[string]any{"added": added, "faults": phrase.Texts(faults)}, "Saved %s.", strings.Join(added, ", ")); err != nil || len(faults) == 0 {
		return err
	}
	return failure(errors.New(strings.Join(phrase.Texts(faults), "\n")))
}

func (a *app) listServers(cmd *cobra.Command, w *host.Workspace, args []string) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), listTime)
	defer cancel()
	if len(args) > 0 {
		return a.listTools(ctx, w, args[0])
	}
	w.Main.MCP.Settle(ctx)
	statuses := w.Main.MCP.Statuses()
	for _, fault := range w.Main.MCP.Faults() {
		_, _ = fmt.Fprintln(a.err, "loopagent:", visible(fault.Text))
	}
	if a.json || len(statuses) == 0 {
		return a.report(statuses, "No MCP server is set up; see `loopagent mcp add --help`.")
	}
	rows := [][]string{{"NAME", "FROM", "STATE", "TOOLS", "SANDBOX", "TARGET", ""}}
	for _, s := range statuses {
		rows = append(rows, []string{
			s.Name, string(s.Origin), string(s.State), strconv.Itoa(len(s.Tools)), string(s.Sandbox), s.Target, s.Error,
		})
	}
	return a.printTable(rows)
}

func (a *app) listTools(ctx context.Context, w *host.Workspace, server string) error {
	tools, err := w.Main.MCP.Tools(ctx, server)
	if err != nil {
		return failure(err)
	}
	if a.json {
		return a.printJSON(tools)
	}
	rows := [][]string{{"TOOL", "DESCRIPTION"}}
	for _, t := range tools {
		rows = append(rows, []string{t.Name, t.Description})
	}
	return a.printTable(rows)
}

func (a *app) approveServer(cmd *cobra.Command, w *host.Workspace, args []string) error {
	statuses := w.Main.MCP.Statuses()
	at := slices.IndexFunc(statuses, func(s mcp.Status) bool { return s.Name == args[0] && s.State == mcp.Unapproved })
	if at < 0 {
		return fmt.Errorf("no server named %q waits for approval; a workspace's %s is read only after `loopagent trust`",
			args[0], mcp.WorkspaceFile)
	}
	sandbox, _ := cmd.Flags().GetBool("sandbox")
	if err := a.supervisor.ApproveServer(w, args[0], statuses[at].Digest, sandbox); err != nil {
		return err
	}
	return a.report(map[string]string{"approved": args[0]}, "Approved, for as long as it stays like this:\n%s",
		statuses[at].Definition)
}

func (a *app) sandboxServer(_ *cobra.Command, w *host.Workspace, args []string) error {
	if args[1] != "on" && args[1] != "off" {
		return fmt.Errorf("say on or off, not %q", args[1])
	}
	if err := a.supervisor.SandboxServer(w, args[0], args[1] == "on"); err != nil {
		return err
	}
	statuses := w.Main.MCP.Statuses()
	now := statuses[slices.IndexFunc(statuses, func(s mcp.Status) bool { return s.Name == args[0] })].Sandbox
	return a.report(map[string]any{"name": args[0], "sandbox": now}, "The sandbox is %s for %s.", now, args[0])
}

func (a *app) callServerCommand() *cobra.Command {
	var pairs []string
	var login bool
	forms := &formAnswers{app: a}
	cmd := a.withMCPConfig(a.simple("call SERVER TOOL [JSON]", "Call a tool, and print its result", func(cmd *cobra.Command, w *host.Workspace, args []string) error {
		inputs, err := readInputs(pairs)
		if err != nil {
			return err
		}
		given, err := tool.Object([]byte(append(args, "")[2]))
		if err != nil {
			return err
		}
		for name, value := range given {
			inputs[name] = value
		}
		if at := slices.IndexFunc(forms.pairs, func(pair string) bool { return !strings.Contains(pair, "=") }); at >= 0 {
			return fmt.Errorf("--answer takes FIELD=VALUE, not %q", forms.pairs[at])
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
		defer stop()
		var browse func(string) error
		if login {
			browse = a.browse
		}
		result, err := a.supervisor.CallServer(ctx, w, args[0], args[1], inputs, browse, forms.ask)
		if err != nil {
			return failure(err)
		}
		if err := a.report(map[string]any{"ok": result.OK(), "text": result.Text, "images": append([]llm.Image{}, result.Images...)}, "%s", result.Text); err != nil || result.OK() {
			return err
		}
		return exitError{code: exitFailed}
	}))
	cmd.Flags().StringArrayVar(&pairs, "input", nil, "an argument, as NAME=VALUE; repeatable")
	cmd.Flags().BoolVar(&login, "login", false, "sign in through the browser if the server asks for it")
	cmd.Flags().BoolVar(&forms.accept, "accept", false, "accept the server's forms, with their defaults")
	cmd.Flags().StringArrayVar(&forms.pairs, "answer", nil, "accept them with this value, as FIELD=VALUE; repeatable")
	return cmd
}

// browse opens an address with $BROWSER or the system's browser. It also prints it, so a browser that fails is no failure.
func (a *app) browse(address string) error {
	_, _ = fmt.Fprintln(a.err, "Sign in at:", visible(address))
	words, _ := mcp.SplitCommand(os.Getenv("BROWSER"))
	go func() {
		if len(words) > 0 {
			_ = exec.Command(words[0], append(words[1:], address)...).Run()
		} else {
			browser.Stdout = io.Discard
			_ = browser.OpenURL(address)
		}
	}()
	return nil
}
