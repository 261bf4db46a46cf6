// Command loopagent-cli is Loop Agent without the window. It links no GTK, so it starts fast and needs no display.
package main

import (
	"os"

	"loopagent/backend/front/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], nil)) }
