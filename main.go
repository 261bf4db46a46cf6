// Loop Agent is a desktop coding agent and IDE. With a subcommand it works without a window.
package main

import (
	"os"

	"loopagent/backend/front/cli"
	"loopagent/backend/front/window/desktop"
)

func main() {
	desktop.AttachConsole()
	os.Exit(cli.Main(os.Args[1:], openWindow))
}
